"""Records of version 1, as a release wrote them. `released_exports.json` holds what that release exported from them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import ANY

import pytest

from lab.classroom.archive import export, row_counts, table_of
from lab.classroom.board import board_of
from lab.classroom.challenge import Challenge
from lab.classroom.credentials import digest_of
from lab.classroom.records import VERSION
from lab.classroom.school import open_school
from lab.classroom.teachers import OWNING_TEACHER
from lab.evaluate.scoring import Scoring
from lab.models.classical.neighbours import Neighbours
from lab.models.classical.tree import Tree
from lab.sharing.link import read_link
from tests.kit import until

RELEASED = Path(__file__).with_name("released.sqlite")
ROWS = {"teacher": 1, "classes": 2, "learners": 5, "sendings": 9, "guesses": 4, "challenges": 2, "submissions": 3}
SCORES = [(0.675, 0.6875), (0.7125, 0.725), (0.7625, 0.7875)]  # validation and test


@pytest.fixture
def path(tmp_path):
    return shutil.copyfile(RELEASED, tmp_path / "classes.sqlite")


@pytest.fixture
def room(path, open_room):
    return open_room()


def contents(path):
    """The file's version, and every row of every table."""
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        names = [name for [name] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        tables = {name: list(map(dict, database.execute(f"SELECT * FROM {name} ORDER BY rowid"))) for name in names}
        return database.execute("PRAGMA user_version").fetchone()[0], tables


def test_every_row_of_every_table_is_kept(path, open_room):
    version, tables = contents(path)
    assert version == 1 and {name: len(tables[name]) for name in ROWS} == ROWS
    added = {"scoring": Scoring().model_dump_json(), "step": None, "summary_message": None, "failure_message": None}
    tables["submissions"] = [row | added for row in tables["submissions"]]
    for name in ("sendings", "challenges"):
        tables[name] = [row | {"title_message": None} for row in tables[name]]
    tables["sign_ins"] = [{"token_digest": row["token_digest"], "learner": row["id"]} for row in tables["learners"]]
    for row in tables["learners"]:
        row |= {"work": row.pop("token_digest"), "code": ANY, "answered": None, "answered_experiment": None}
    tables["sendings"] = [row | {"handout": None} for row in tables["sendings"]]
    tables["teacher_sign_ins"] = [row | {"teacher": "owner"} for row in tables.pop("teacher")]
    tables["classes"] = [row | {"teacher": "owner", "name": "", "ended": row["id"] == 1} for row in tables["classes"]]
    for _ in range(2):  # the second start finds nothing to migrate
        room = open_room()
        version, migrated = contents(path)
        assert version == VERSION and {name: migrated[name] for name in tables} == tables
        assert all(room.roster.codes.values())
    assert not room.records.ask("PRAGMA foreign_key_check")
    assert (room.code, [each.nickname for each in room.learners], room.sendings.last.id) == ("799Z-48NM", ["Dee"], 9)


def test_the_exports_are_the_releases(room):
    exports = {
        f"{each.id} {name}": export(room.records, each.id, name).decode("utf-8-sig")
        for each in open_school().classes_of(OWNING_TEACHER)
        for name in row_counts(room.records, each.id)
    }
    released = json.loads(RELEASED.with_name("released_exports.json").read_text(encoding="utf-8"))
    assert exports.keys() == released.keys()
    for name, text in released.items():
        if "guesses" in name:  # two columns have been added at the end
            lines = zip(exports[name].splitlines(), text.splitlines(), strict=True)
            assert all(line.startswith(old + ",") for line, old in lines)
        else:
            assert exports[name] == text


def test_old_guesses_read_as_words_also_if_their_step_was_never_sent(room):
    room.records.ask("DELETE FROM sendings")
    room.records.ask("INSERT INTO guesses (learner, lesson, step, option) VALUES (2, 'zoo', 1, 0), (2, 'spam', 99, 7)")
    table = table_of(room.records, 1, "guesses")[["lesson title", "question", "guess"]].values.tolist()
    assert ["Splitting the rows", "How well will that model do on new data?", "As well as reported"] in table
    assert table[-1] == ["zoo", "", ""] and table[0][1:] == ["", ""]


def test_a_stored_sendings_link_gives_the_experiment_that_its_title_names(room):
    sendings = room.records.ask("SELECT title, query FROM sendings WHERE kind = 'experiment' ORDER BY id")
    available = [Challenge(room.records, 2).data]
    specs = [read_link(json.loads(query), available).spec for _, query in sendings]
    for spec, (title, _query) in zip(specs, sendings, strict=True):
        sizes = ", ".join(f"{len(rows):,} {part}" for part, rows in spec.parts.parts.items() if len(rows))
        assert title == f"{spec.data.name} · {sizes} rows · {spec.model.summary}"
    assert [spec.model for spec in specs] == [Tree(depth=4), Neighbours(k=1), Neighbours(k=1)]
    assert (specs[0].data.points, specs[0].data.label_noise) == (400, 0.2)


def test_the_scores_and_the_ranking_are_kept(room):
    challenge = Challenge(room.records, 1)
    assert [(each.validation, each.test) for each in challenge.submissions] == SCORES
    shown = [[row["cells"][name] for name in ("rank", "name", "model", "tries")] for row in board_of(challenge)["rows"]]
    assert shown == [["1", "Dee", "Network 64-32", "2"], ["2", '=Bø, "李" *x*', "Linear model, degree 1", "1"]]


def test_the_stored_models_earn_their_stored_scores_again(room, open_room):
    room.records.ask("UPDATE submissions SET validation = NULL, test = NULL")
    challenge = Challenge(open_room().records, 1)
    until(lambda: challenge.reread() or not any(each.waiting for each in challenge.submissions))
    assert [(each.validation, each.test) for each in challenge.submissions] == SCORES


@pytest.mark.parametrize("deleted", [None, 2])
def test_a_class_that_a_later_one_had_ended_stays_ended(path, open_room, deleted):
    """Also if that later class has been deleted."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("DELETE FROM classes WHERE id = ?", (deleted,))
        database.execute("UPDATE learners SET token_digest = ? WHERE id = 2", (digest_of("ada"),))
        database.execute("UPDATE teacher SET token_digest = ?", (digest_of("teacher"),))
    open_room()
    school = open_school()
    first = school.classes_of(school.member("teacher"))[-1]
    assert [each.id for each in school.running] == ([] if deleted else [2]) and first.learners[0].id == 2
    assert school.member("ada") is school.with_code(first.code) is school.with_invitation(first.invitation) is None
