import json
import os
import random
import shutil
import sqlite3
import stat
import threading
from contextlib import closing
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import pytest

from lab.backup import snapshot
from lab.backup.contents import MANIFEST
from lab.backup.restoring import restore
from lab.backup.writing import back_up
from lab.classroom.records import Records
from lab.notices import UserError
from lab.storage.store import ProjectWrite, Store, UserWrite
from tests.kit import until


def ask(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def save(store, key):
    project = ProjectWrite(key, key, 0, 1.0, "{}", '["a checkpoint"]', {key}, {key: os.urandom(2000)})
    store.write([UserWrite("owner", key, key, [project])])


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    made = tmp_path / "Année 9 #1"
    save(store := Store(made / "work.sqlite"), "first")
    store._database.close()
    Records(made / "classes.sqlite")
    for name in ("owner.key", "lessons/mine/é.md", "pretrained/photos/weights", "running.json", "lab.lock"):
        (made / name).parent.mkdir(parents=True, exist_ok=True)
        (made / name).write_text(name, encoding="utf-8")
    return made


@pytest.fixture
def empty(tmp_path):
    (made := tmp_path / "empty").mkdir()
    return made


def test_all_that_cannot_be_made_again_comes_back_privately(folder, empty, tmp_path):
    backup = back_up(folder, tmp_path)
    assert restore(backup, empty).set_aside is None
    assert set(contents(empty)) == {"work.sqlite", "classes.sqlite", "owner.key", "lessons/mine/é.md"}
    assert (empty / "lessons/mine/é.md").read_text(encoding="utf-8") == "lessons/mine/é.md"
    assert ask(empty / "work.sqlite", "SELECT * FROM blobs") == ask(folder / "work.sqlite", "SELECT * FROM blobs")
    assert ask(empty / "work.sqlite", "SELECT key, checkpoint FROM projects") == [("first", None)]
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in (backup, *map(empty.joinpath, contents(empty)))} == {
            0o600
        }


def test_what_was_there_is_set_aside_with_its_journal_and_stays_out_of_backups(folder, tmp_path):
    backup = back_up(folder, tmp_path / "monday.zip")
    save(store := Store(folder / "work.sqlite"), "later")
    shutil.copytree(folder, crashed := tmp_path / "crashed")  # "later" is only in the write-ahead log
    store._database.close()
    set_aside = restore(backup, crashed).set_aside
    assert ask(crashed / "work.sqlite", "SELECT key FROM projects") == [("first",)]
    assert ask(set_aside / "work.sqlite", "SELECT key FROM projects") == [("first",), ("later",)]
    assert (crashed / "pretrained/photos/weights").exists()
    with ZipFile(back_up(crashed, tmp_path / "tuesday.zip")) as tuesday, ZipFile(backup) as monday:
        assert tuesday.namelist() == monday.namelist()


def test_the_databases_are_of_one_moment_while_they_are_written(folder, tmp_path):
    store, records, stop = Store(folder / "work.sqlite"), Records(folder / "classes.sqlite"), threading.Event()
    records.ask("CREATE TABLE written (key)")
    written = []

    def write():
        for number in count():
            records.ask("INSERT INTO written VALUES (?)", number)
            save(store, str(number))
            written.append(number)
            if stop.wait(0.002):
                return

    (writer := threading.Thread(target=write)).start()
    try:
        for turn in range(8):
            before = len(written)
            until(lambda before=before: len(written) > before)
            (restored := tmp_path / str(turn)).mkdir()
            restore(back_up(folder, tmp_path / f"{turn}.zip"), restored)
            [[in_records]] = ask(restored / "classes.sqlite", "SELECT count(*) FROM written")
            [[in_store]] = ask(restored / "work.sqlite", "SELECT count(*) - 1 FROM projects")
            assert in_store >= before and in_records - in_store in (0, 1)
        assert writer.is_alive()
    finally:
        stop.set()
        writer.join()


def test_work_saved_during_the_copying_neither_waits_nor_gets_in(folder, empty, tmp_path, monkeypatch):
    store, has_log, numbers = Store(folder / "work.sqlite"), snapshot._has_log, count()
    monkeypatch.setattr(snapshot, "_has_log", lambda reader: save(store, str(next(numbers))) or has_log(reader))
    restore(back_up(folder, tmp_path), empty)
    assert next(numbers) and ask(empty / "work.sqlite", "SELECT key FROM projects") == [("first",)]


def changed(backup, replaced=None, **fields):
    with ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | (replaced or {})
    members[MANIFEST] = json.dumps(json.loads(members[MANIFEST]) | fields)
    zipped(backup, members)


def zipped(path, members):
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def newer(backup, name):
    ask(database := backup.with_name("newer.sqlite"), "PRAGMA user_version = 999")
    changed(backup, {f"data/{name}": database.read_bytes()})


SPOILED = {
    "missing": (Path.unlink, "no file"),
    "empty": (lambda path: path.write_bytes(b""), "not a backup"),
    "text": (lambda path: path.write_text("a,b\n1,2\n"), "not a backup"),
    "another zip": (lambda path: zipped(path, {"project.json": "{}"}), "not a backup"),
    "another manifest": (lambda path: zipped(path, {MANIFEST: "[]"}), "not a backup"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-100]), "damaged"),
    "a file lost": (lambda path: changed(path, files=["gone"]), "damaged"),
    "a bad database": (lambda path: changed(path, {"data/work.sqlite": b"x" * 5000}), "damaged"),
    "newer": (lambda path: changed(path, version=2), "newer"),
    "newer work": (lambda path: newer(path, "work.sqlite"), "newer"),
    "newer classes": (lambda path: newer(path, "classes.sqlite"), "newer"),
    "outside the folder": (lambda path: changed(path, {"data/../x": ""}, files=["../x"]), "not a backup"),
    "the lock": (lambda path: changed(path, {"data/lab.lock": ""}, files=["lab.lock"]), "not a backup"),
}


@pytest.mark.parametrize("way", SPOILED)
def test_a_bad_file_is_named_and_changes_nothing(folder, tmp_path, way):
    spoil, reason = SPOILED[way]
    spoil(backup := back_up(folder, tmp_path))
    before = contents(folder)
    with pytest.raises(UserError, match=reason):
        restore(backup, folder)
    assert contents(folder) == before


def test_any_wrong_byte_is_refused_or_harmless(folder, empty, tmp_path):
    restore(backup := back_up(folder, tmp_path), empty)
    whole, right, chance = backup.read_bytes(), contents(empty), random.Random(0)
    for place in (*chance.sample(range(len(whole)), 30), *chance.sample(range(len(whole) - 400, len(whole)), 50)):
        backup.write_bytes(whole[:place] + bytes([whole[place] ^ chance.randrange(1, 256)]) + whole[place + 1 :])
        (restored := tmp_path / "restored").mkdir()
        try:
            restore(backup, restored)
            assert contents(restored) == right
        except UserError:
            assert not contents(restored)
        shutil.rmtree(restored)


def test_a_restore_that_fails_halfway_puts_everything_back(folder, tmp_path, monkeypatch):
    backup, rename, calls = back_up(folder, tmp_path), Path.rename, count()
    (folder / "owner.key").write_text("newer")
    before = contents(folder)

    def failing(source, target):
        if next(calls) == 6:
            raise PermissionError("in use")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(UserError, match="in use"):
        restore(backup, folder)
    assert contents(folder) == before


def test_a_backup_that_cannot_be_made_leaves_no_file(folder, empty, tmp_path, monkeypatch):
    def refused(source, target, reason):
        with pytest.raises(UserError, match=reason):
            back_up(source, target)
        assert not list(empty.iterdir())

    refused(tmp_path / "nowhere", empty, "no work")
    refused(folder, back_up(folder, tmp_path), "there already")
    refused(folder, folder, "outside the data folder")
    refused(folder, empty / "no" / "backup.zip", "no folder")
    monkeypatch.setattr(snapshot, "PATIENCE_SECONDS", 0)
    with closing(sqlite3.connect(folder / "work.sqlite")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        refused(folder, empty, "stayed locked")
    with (folder / "work.sqlite").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 8192)
    refused(folder, empty, "work.sqlite is damaged")
