import csv
import io
import time
from contextlib import contextmanager
from unittest.mock import Mock

import pytest

from lab.classroom.grid import GridRows
from lab.classroom.homework import add_as_new_learner, add_to_learner, take_in
from lab.classroom.mark_sheets import answers_csv, totals_csv
from lab.classroom.marked_work import marks_to_print
from lab.data_folder import DiskFull, StorageError
from lab.lessons.parser import parse
from lab.notices import UserError
from lab.server.grid_socket import Command, obey
from lab.workspace.sessions import present
from tests.classroom.quiz import (
    CHOICE,
    GOAL,
    GUESS,
    MARKDOWN,
    NUMBER,
    QUIZ,
    WRITTEN,
    answer,
    checked,
    homework,
    tree_of,
)
from tests.kit import until


@pytest.fixture
def assignment(room):
    return room.set_lesson(QUIZ)


@pytest.fixture
def book(room, assignment):
    return room.gradebooks.of(assignment)


@pytest.fixture
def ada(room):
    return room.roster.add("Ada")


def give(room, learner, answers):
    for step, given in answers.items():
        room.record_answer(room.assignments.all[0], learner, step, answer(step, given))


def states(room, book):
    return {row["name"]: [cell["state"] for cell in row["cells"]] for row in GridRows(room, book).changed()}


def rows_of(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_choices_and_numbers_are_marked_and_a_guess_never_is(room, assignment, book, ada):
    room.roster.add("Bo")
    room.gradebooks.note_step(assignment, ada, 1)
    give(room, ada, {GUESS: 0, CHOICE: 1, NUMBER: "1/2", WRITTEN: "To test it."})
    give(room, ada, {GUESS: 1})
    assert book.work(ada.id).answer(GUESS).chosen == "Yes"
    assert states(room, book) == {"Ada": ["opened", "guessed", "wrong", "right", "waiting", "none"], "Bo": ["none"] * 6}
    assert (book.total(book.work(ada.id)), book.full_total) == (1, 5)
    with pytest.raises(UserError):
        book.set_points(ada.id, GUESS, 1, 0)


def test_the_teacher_overrules_and_her_mark_is_for_the_answer_that_she_saw(room, book, ada):
    give(room, ada, {CHOICE: 1, WRITTEN: "First."})
    book.set_points(ada.id, CHOICE, 1, 1)
    book.set_points(ada.id, WRITTEN, 1, 1.5)
    book.set_comment(ada.id, WRITTEN, "Say more.")
    assert states(room, book)["Ada"][2:5] == ["right", "none", "partly"] and book.total(book.work(ada.id)) == 2.5
    for refused in (lambda: book.set_full_mark(WRITTEN, 1), lambda: book.set_points(ada.id, WRITTEN, 1, 3)):
        with pytest.raises(UserError):
            refused()
    give(room, ada, {WRITTEN: "Second."})
    book.set_points(ada.id, CHOICE, 1, None)
    work = book.work(ada.id)
    assert (book.total(work), book.unmarked(work), work.mark(WRITTEN).comment) == (0, [WRITTEN], "Say more.")


def test_handed_in_or_revealed_answers_cannot_change_until_given_back(room, assignment, book, ada):
    give(room, ada, {CHOICE: 1})
    book.hand_in(ada.id)
    receipt = book.work(ada.id).receipt
    book.hand_in(ada.id)
    assert book.work(ada.id).receipt == receipt
    with pytest.raises(UserError, match="handed in"):
        give(room, ada, {CHOICE: 0})
    book.give_back(ada.id)
    give(room, ada, {CHOICE: 0})
    room.assignments.reveal(assignment, NUMBER)
    with pytest.raises(UserError, match="already shown"):
        give(room, ada, {NUMBER: "0.5"})
    assert book.total(book.work(ada.id)) == 1


def test_marks_go_only_to_those_whose_work_is_in(room, book, ada):
    bo, absent = room.roster.add("Bo"), room.roster.add("Cy")
    give(room, ada, {CHOICE: 0}), give(room, bo, {CHOICE: 0}), book.hand_in(ada.id)
    news = room.gradebooks.news_for(ada)
    book.set_comment(ada.id, CHOICE, "Good.")
    assert room.gradebooks.news_for(ada) == news
    obey(room, book, Command(do="return"))
    assert [book.work(each.id).is_returned for each in (ada, bo, absent)] == [True, False, False]
    assert room.gradebooks.news_for(ada) != news
    obey(room, book, Command(do="collect")), obey(room, book, Command(do="return"))
    assert [book.work(each.id).is_returned for each in (ada, bo, absent)] == [True, True, False]


def test_everything_outlasts_a_restart_and_an_unfinished_check_starts_again(room, assignment, book, ada, open_room):
    room.gradebooks.note_step(assignment, ada, GUESS)
    take_in(room, book, "", homework("Ada", {GUESS: 1, NUMBER: "3", WRITTEN: "Ünï\ncode", GOAL: tree_of(8)}))
    book.set_full_mark(WRITTEN, 5), book.set_points(ada.id, WRITTEN, 1, 4), book.set_comment(ada.id, WRITTEN, "Yes")
    book.return_marks(ada.id)
    before = checked(book, ada)
    room.records.ask("UPDATE answers SET verdict = NULL WHERE step = ?", GOAL)
    room = open_room()
    again = room.gradebooks.of(room.assignments.all[0])
    assert checked(again, ada) == before and (again.total(before), again.full_total) == (5, 8)
    room.remove(ada)
    assert not any(room.records.ask(f"SELECT * FROM {name}") for name in ("answers", "marks", "hand_ins", "progress"))


def test_on_a_full_disk_answers_wait_and_no_receipt_is_given(room, book, ada, monkeypatch):
    @contextmanager
    def full():
        raise DiskFull
        yield

    with monkeypatch.context() as patch:
        patch.setattr(room.records, "transaction", full)
        book.record_answer(ada.id, WRITTEN, answer(WRITTEN, "First."))
        book.record_answer(ada.id, WRITTEN, answer(WRITTEN, "Second."))
        with pytest.raises(DiskFull):
            book.hand_in(ada.id)
        assert book.work(ada.id).answer(WRITTEN).chosen == "Second." and not book.work(ada.id).receipt
    until(lambda: any("Second." in text for [text] in room.records.ask("SELECT answer FROM answers")))


def test_an_answer_that_the_records_refuse_does_not_count_as_saved(room, book, ada, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(room.records, "transaction", Mock(side_effect=StorageError("The database is locked.")))
        with pytest.raises(StorageError):
            give(room, ada, {CHOICE: 0})
    assert not book.work(ada.id).answered


def test_a_learner_is_stuck_by_the_stated_rule(room, assignment, book, ada, monkeypatch):
    def after(minutes):
        now = time.time()
        monkeypatch.setattr("lab.classroom.gradebooks.time.time", lambda: now + 60 * minutes)
        return "stuck" in states(room, book)["Ada"]

    room.gradebooks.note_step(assignment, ada, CHOICE)
    with present(ada.user):
        assert [after(4.9), after(0.2)] == [False, True]
        room.set_paused(True)
        assert not after(6)
        room.set_paused(False)
        assert [after(1), after(5), after(24 * 60)] == [False, True, False]
        room.gradebooks.note_step(assignment, ada, WRITTEN)
        give(room, ada, {WRITTEN: "Because"})
        assert not after(6)
        give(room, ada, {WRITTEN: ""})
        assert after(0)
        room.gradebooks.note_step(assignment, ada, NUMBER)
        assert [after(0), after(6)] == [False, True]
    assert not after(0)


def test_the_grid_sends_only_rows_that_have_changed(room, book, ada):
    room.roster.add("Bo")
    rows = GridRows(room, book)
    assert (len(rows.changed()), rows.changed()) == (2, [])
    give(room, ada, {GUESS: 1})
    assert [(row["name"], row["cells"][GUESS - 1]["answer"]) for row in rows.changed()] == [("Ada", "No")]


def test_the_sheets_hold_names_questions_answers_and_marks_as_text(room, book):
    zoe, _absent = room.roster.add("=Zoë 李"), room.roster.add("Bo")
    give(room, zoe, {GUESS: 0, CHOICE: 0, NUMBER: "1/2", WRITTEN: '- to "test",\nfairly'})
    book.set_points(zoe.id, WRITTEN, 1, 1.5), book.set_comment(zoe.id, WRITTEN, "@good"), book.hand_in(zoe.id)
    rows = rows_of(answers_csv(room, book))
    assert [list(row.values())[:-1] for row in rows[:5]] == [
        ["'=Zoë 李", "2", "Can one question separate the moons?", "Yes", "A guess is not marked", "", "", ""],
        ["'=Zoë 李", "3", "Which rows does a model learn from?", "Training rows", "Right", "1", "1", ""],
        ["'=Zoë 李", "4", "What share of four rows are two rows?", "'1/2", "Right", "1", "1", ""],
        ["'=Zoë 李", "5", "Why do we hold rows out?", '\'- to "test",\nfairly', "Partly right", "1.5", "2", "'@good"],
        ["'=Zoë 李", "6", "Can you reach 90% on the training rows?", "", "No answer", "", "1", ""],
    ]
    totals = rows_of(totals_csv(room, book))
    assert [(row["Name"], row["Total"], row["Out of"]) for row in totals] == [("'=Zoë 李", "3.5", "5"), ("Bo", "", "5")]
    assert totals[0]["Receipt"].lstrip("'") == book.work(zoe.id).receipt.code


def test_each_learner_who_has_handed_in_gets_a_page_with_only_their_own_marks(room, book, ada):
    for name, option in (("Cy", 1), ("<b>Bo", 0)):
        take_in(room, book, "", homework(name, {CHOICE: option, WRITTEN: f"<script>{option}"}))
    book.set_comment(room.roster.named("Cy").id, WRITTEN, "Say <why>.")
    _head, bo, cy = marks_to_print(room, book).decode().split("<section")
    assert all(text in bo for text in ("&lt;b&gt;Bo", "1 out of 5", "&lt;script&gt;0")) and "why" not in bo
    assert all(text in cy for text in ("Cy", "0 out of 5", "Say &lt;why&gt;."))


def test_homework_is_marked_here_and_a_goal_is_trained_again(room, book, ada):
    other_rows = {"model": {"model": "tree", "model.depth": "8", "model.smallest_leaf": "2"}, "step": 8}
    files = {"ADA": tree_of(8), "Bo": tree_of(1), "Maximiliana Konstantinopoulou": other_rows}
    outcomes = [take_in(room, book, "", homework(name, {CHOICE: 0, GOAL: goal})) for name, goal in files.items()]
    assert [(each.kind, "new learner" in each.text) for each in outcomes] == [("added", n > 0) for n in range(3)]
    assert all(checked(book, each).receipt for each in room.learners)
    goals = {name: cells[GOAL - 1] for name, cells in states(room, book).items()}
    assert goals == {"Ada": "right", "Bo": "wrong", "Maximiliana Konstant": "wrong"}


def test_homework_overwrites_nothing_unless_the_teacher_says_so(room, book, ada):
    give(room, ada, {CHOICE: 1})
    second = take_in(room, book, "", code := homework("Ada", {CHOICE: 0, WRITTEN: "Mine."}))
    assert second.kind == "ask" and "step 3" in second.text and not book.work(ada.id).answer(WRITTEN)
    add_to_learner(ada, room, book, second)
    work = book.work(ada.id)
    assert book.total(work) == 1 and take_in(room, book, "", code.encode("utf-16")).kind == "same"
    assert take_in(room, book, "", homework("Ada", {NUMBER: "1"})).kind == "ask"
    add_as_new_learner(room, book, take_in(room, book, "", homework("Ada", {CHOICE: 1})))
    similar = take_in(room, book, "", homework("Áda Lind", {CHOICE: 0}))
    assert (similar.kind, similar.candidates[0]) == ("ask", ada)
    assert book.work(ada.id) == work and [each.nickname for each in room.learners] == ["Ada", "Ada 2"]


@pytest.mark.parametrize("name", ["Ada", "Mohammed Abdul Rahman Khan"])
def test_the_teacher_says_which_of_two_namesakes_sent_the_homework(room, book, name):
    take_in(room, book, "", homework(name, {CHOICE: 0}))
    add_as_new_learner(room, book, take_in(room, book, "", homework(name, {CHOICE: 1})))
    first, second = room.learners
    next_week = room.gradebooks.of(room.set_lesson(QUIZ))
    asked = take_in(room, next_week, "", homework(name, {CHOICE: 1}))
    assert asked.kind == "ask" and asked.candidates == (first, second)
    add_to_learner(second, room, next_week, asked)
    assert [next_week.work(each.id).answered for each in room.learners] == [[], [CHOICE]]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (homework("Bo", {CHOICE: 0}, parse("trees.md", MARKDOWN.replace("Test rows", "All rows"))), "another version"),
        (homework("Bo", {CHOICE: 0}, parse("roots.md", MARKDOWN.replace("Why do", "Do"))), "another lesson"),
        (homework("Bo", {CHOICE: 0})[:-20], "missing"),
        (homework("Bo", {}), "no question"),
        (homework("\u200b", {CHOICE: 0}), "no name"),
        (b"", "no code"),
    ],
    ids=range(6),
)
def test_homework_that_does_not_fit_names_the_cause_and_adds_nobody(room, book, given, cause):
    outcome = take_in(room, book, "", given)
    assert outcome.kind == "refused" and cause in outcome.text and not room.learners
