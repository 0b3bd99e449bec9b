import csv
import io
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from lab.classroom.addresses import own_addresses
from lab.classroom.archive import export
from lab.classroom.credentials import FREE_GUESSES, SECONDS_PER_GUESS, LoginRateLimit
from lab.classroom.records import VERSION, Records
from lab.classroom.school import open_school
from lab.classroom.teachers import OWNING_TEACHER
from lab.cli.main import main
from lab.data_folder import DiskFull
from lab.notices import UserError
from lab.project.project import Project
from lab.storage.store import store
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.sessions import session_for
from lab.workspace.user import OWNER
from tests.kit import experiment, until


def exported(room, name, class_id=None):
    return list(csv.DictReader(io.StringIO(export(room.records, class_id or room.id, name).decode("utf-8-sig"))))


def test_records_of_version_1_still_open_and_their_waiting_submission_is_scored(open_room, tmp_path):
    with closing(sqlite3.connect(tmp_path / "classes.sqlite")) as database:
        database.executescript(Path(__file__).with_name("version_1.sql").read_text(encoding="utf-8"))
    room = open_room()
    assert open_school().member("a" * 32).nickname == "Ada" and room.sendings.guesses("overfitting", 2) == {1: 1}
    until(lambda: not any(each.waiting for each in room.challenge.submissions))
    room.challenge.open_test_set()
    stored, fresh = exported(room, "submissions")  # the same model, scored then and now
    assert stored["test"] and (fresh["validation"], fresh["test"]) == (stored["validation"], stored["test"])


def test_a_newer_or_damaged_file_is_refused_and_left_alone(tmp_path):
    newer, damaged = tmp_path / "newer", tmp_path / "damaged"
    Records(newer).ask(f"PRAGMA user_version = {VERSION + 1}")
    damaged.write_bytes(b"not a database" * 100)
    for path, words in ((newer, "newer Holdout Lab"), (damaged, "move it away")):
        before = path.read_bytes()
        with pytest.raises(UserError, match=words):
            Records(path)
        assert path.read_bytes() == before


def test_guesses_count_once_and_only_before_the_reveal_and_export_as_text(open_room):
    room = open_room()
    first, second = (open_school().member(room.roster.admit(name)) for name in ("=1+1", "'); DROP TABLE--"))
    room.sendings.send("lesson", "Overfitting", {"lesson": "overfitting", "step": "2"}, ["It rises", "It falls"])
    room.sendings.note_guess(first, "overfitting", 2, 0)
    room.sendings.note_guess(first, "overfitting", 2, 1)
    room.sendings.reveal()
    room = open_room()
    room.sendings.note_guess(second, "overfitting", 2, 0)
    assert [(row["nickname"], row["guess"]) for row in exported(room, "guesses")] == [("'=1+1", "It rises")]
    assert [row["nickname"] for row in exported(room, "learners")] == ["'=1+1", "'); DROP TABLE--"]


def test_classes_run_side_by_side_until_one_is_ended_and_deleting_leaves_no_trace(open_room):
    room, school = open_room(), open_school()
    token, teacher, other = (
        room.roster.admit("Wilhelmina"),
        school.teachers.admit_owner(),
        school.add_class(OWNING_TEACHER, "9b"),
    )
    namesake = other.roster.admit("Wilhelmina".upper())
    assert school.room_of(school.member(token)) is room and school.room_of(school.member(namesake)) is other
    assert school.with_code(room.code) is room and school.room_of(school.member(teacher)) is other
    room.end()
    assert open_room().name == "9b"
    school = open_school()
    assert school.member(token) is school.with_code(room.code) is school.with_invitation(room.invitation) is None
    assert school.member(namesake) and school.member(teacher).teaches
    stored = room.records.path.read_bytes()
    assert b"Wilhelmina" in stored and token.encode() not in stored
    school.delete(school.classes_of(OWNING_TEACHER)[-1])
    assert [each.id for each in school.classes_of(OWNING_TEACHER)] == [other.id]
    assert b"Wilhelmina" not in room.records.path.read_bytes()
    school.teachers.admit_owner()
    assert school.member(teacher) is None


@pytest.mark.parametrize("nickname", ["", " \u200b", "x" * 21, "ADA", "A\u200bda", "Ａｄａ", "teacher"])
def test_a_nickname_is_short_and_nobody_elses(room, nickname):
    room.roster.admit("Ada")
    with pytest.raises(UserError, match="nickname"):
        room.roster.admit(nickname)


def test_wrong_guesses_slow_down_their_own_address_only():
    now = 1000
    limit = LoginRateLimit(lambda: now)

    def guesses_allowed():
        count = 0
        while limit.allows("guesser"):
            limit.record_failure("guesser")
            count += 1
        return count

    assert guesses_allowed() == FREE_GUESSES and limit.allows("learner")
    now += 2 * SECONDS_PER_GUESS
    assert guesses_allowed() == 2


def test_the_classrooms_network_comes_first(monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "en1": "169.254.3.4", "down": "10.0.0.2", "en0": "192.168.1.9"}
    entries = {name: [SimpleNamespace(family=2, address=address)] for name, address in cards.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "down") for name in cards})
    assert own_addresses() == ["192.168.1.9", "169.254.3.4", "172.17.0.1"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--listen 127.0.0.1", "need --classroom"),
        ("--classroom --listen laptop", "not an IPv4 address"),
        ("--classroom --listen 127.0.0.1 --public-url lab", "is not like https://"),
    ],
)
def test_a_wrong_flag_is_explained(capsys, monkeypatch, words, message):
    monkeypatch.setattr("lab.cli.launch._answers", lambda address, port: False)
    with pytest.raises(SystemExit):
        main(words.split())
    assert message in capsys.readouterr().err


def test_a_personal_code_leads_to_the_same_work_until_it_is_renewed(open_room):
    room = open_room()
    ada = open_school().member(first := room.roster.admit("Ada"))
    code, room = room.roster.codes[ada], open_room()
    assert (
        open_school().member(second := room.roster.readmit(room.roster.with_code(code.lower())))
        == open_school().member(first)
        == ada
    )
    assert room.roster.with_code(room.code) is None
    room.roster.renew_code(ada)
    assert room.roster.with_code(code) is open_school().member(first) is open_school().member(second) is None
    assert room.roster.with_code(room.roster.codes[ada]) == ada


def test_a_form_sent_twice_makes_one_learner(room):
    assert room.roster.admit("Ada", "form") == room.roster.admit("Ada", "form") and len(room.learners) == 1
    with pytest.raises(UserError, match="personal code"):
        room.roster.admit("Ada", "another form")


def test_removing_a_learner_or_a_class_deletes_their_work(room):
    ada, bo = (open_school().member(room.roster.admit(name)) for name in ("Ada", "Bo"))
    for each in (ada, bo):
        session_for(each.user).own.change(Project.with_notebook, notes=f"by {each.user}")
    AUTOSAVE.flush()
    room.remove(ada)
    assert not store().last_opened(ada.user) and store().last_opened(bo.user)
    open_school().delete(room)
    left = b"".join(path.read_bytes() for path in store().path.parent.glob("work.sqlite*"))
    assert ada.user.encode() not in left and bo.user.encode() not in left


def test_on_a_full_disk_the_teacher_gets_in_and_a_guess_waits_for_room(room, monkeypatch):
    def full(*arguments):
        raise DiskFull

    ada = open_school().member(room.roster.admit("Ada"))
    with monkeypatch.context() as patch:
        patch.setattr(room.records, "ask", full)
        assert open_school().member(open_school().teachers.admit_owner()).teaches
        room.sendings.note_guess(ada, "overfitting", 2, 1)
    until(lambda: room.sendings.guesses("overfitting", 2) == {1: 1})


def test_deleting_a_class_takes_its_challenge_from_the_teacher_too(room):
    room.start_challenge(experiment("moons"))
    room.challenge.open_in(teacher := session_for(OWNER))
    teacher.workspace(key := teacher.active).change(Project.with_model, "tree")
    AUTOSAVE.flush()
    open_school().delete(room)
    assert teacher.active == teacher.own_key and not teacher.exists(key)
