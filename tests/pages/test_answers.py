"""Numbers, written answers and goals, for a learner alone and in an assignment."""

import re
from dataclasses import replace

import pytest

from lab.classroom.marked_work import with_recorded_answers
from lab.classroom.stored_work import sheet_key
from lab.lessons.catalog import load_lessons
from lab.lessons.parser import parse
from lab.project.notebook import Notebook
from lab.project.project import Project
from tests.classroom import quiz
from tests.classroom.hosted import hosted_class
from tests.pages.conftest import Visit

QUIZ = """# Quiz
## Choice
### Which?
- [x] This
  > SECRET reason
- [ ] That
  > SECRET other reason

SECRET prose
## Number
### How many?
```answer
kind: number
value: 4711
```
SECRET working
## Written
### Why?
```answer
kind: written
```
SECRET model answer
## Goal
```lab
data: moons
model: tree
model.depth: 1
controls: model.depth
```
### Can you?
```answer
kind: goal
goal: training >= 0.99
```
SECRET hint
"""


def answer(visit, number):
    visit.app.text_input[0].set_value(number)
    return visit.press("Answer")


def sent(visit):
    """All that the page gives the browser."""
    return "".join(str(node.proto) for node in visit.app.main if getattr(node, "proto", None))


def test_a_number_that_cannot_be_read_costs_no_try(visit):
    assert "cannot read that" in answer(visit.open("lessons", lesson="accuracy", step="6"), "most").text
    assert "Your answer is right 0,95" in answer(visit, "0,95").text and "190 of the 200" in visit.text


def test_a_goal_is_reached_by_changing_the_model_and_not_the_rows(visit):
    assert "no room for the noise" not in visit.open("lessons", lesson="overfitting", step="7").text
    visit.workspace.change(Project.with_changes, "data", {"label_noise": 0})
    assert "does not count" in visit.settle().text and not visit.session.answers.project.notebook.answers
    visit.press("Undo my changes").workspace.dial("depth", 3, settled=True)
    assert "You have reached the goal" in visit.settle().text and "no room for the noise" in visit.text
    assert "You have reached the goal" in visit.press("Back").press("Next").text


@pytest.fixture
def room(tmp_path, monkeypatch, pool):
    monkeypatch.setenv("HOLDOUT_LAB_DATA", str(tmp_path))
    with hosted_class(tmp_path, pool) as made:
        yield made


def test_an_assignment_keeps_its_pace_and_its_key_until_the_teacher_gives_them_up(room, entry):
    set_work = room.assignments.add(parse("quiz.md", QUIZ), "up to")
    ada = Visit(entry, token=room.roster.admit("Ada")).open("lessons", assignment=str(set_work.id), step="4")
    assert "step 1 of 4" in ada.text and "will open the next step" in ada.press("That").press("This").text
    seen = sent(ada)
    room.assignments.set_pace(set_work, "free", 1)
    seen += sent(answer(ada.settle().press("Next"), "12"))
    ada.press("Next").app.text_area[0].set_value("Because.").run()
    seen += sent(ada.press("Next").press("Back"))
    ada.press("Next").workspace.dial("depth", 30, settled=True)
    seen += sent(ada.settle())
    assert "You have reached the goal" in seen
    assert not re.findall(r".{0,60}(?:SECRET|\b4711\b).{0,60}", seen)
    work = room.gradebooks.of(set_work).work(room.learners[0].id)
    assert [work.answer(number).chosen for number in (1, 2, 3)] == ["This", "12", "Because."]
    room.assignments.reveal(set_work, 2)
    assert "not right 12 The right answer 4711 SECRET working" in ada.open("lessons", step="2").text
    assert "SECRET" not in sent(ada.press("Back"))


def test_the_listed_copy_of_an_assigned_lesson_withholds_the_key_too(room, entry):
    room.assignments.add(load_lessons()[0]["loss"])
    ada = Visit(entry, token=room.roster.admit("Ada")).open("lessons", lesson="loss", step="6")
    assert "has set this lesson" in answer(ada, "9").text and "3 times 3" not in ada.text and "is right" not in ada.text


def test_the_listed_lesson_withholds_the_key_of_a_teachers_copy_that_is_reordered_and_reworded(room, entry):
    listed = load_lessons()[0]["loss"]
    room.assignments.add(replace(listed, steps=[replace(listed.steps[5], question="In my words?")]))
    ada = Visit(entry, token=room.roster.admit("Ada")).open("lessons", lesson="loss", step="6")
    assert "3 times 3" not in answer(ada, "9").text and "is right" not in ada.text


def test_a_figure_can_be_given_only_while_the_steps_own_model_is_on_show(room, entry):
    lab = "```lab\ndata: moons\nmodel: tree\nmodel.depth: 1\ncontrols: model.depth\n```"
    text = f"# Read\n## Off\n{lab}\n### What is it?\n```answer\nkind: number\nvalue: training%\n```"
    set_work = room.assignments.add(parse("read.md", text))
    ada = Visit(entry, token=room.roster.admit("Ada")).open("lessons", assignment=str(set_work.id))
    ada.workspace.dial("depth", 30, settled=True)
    assert "Undo your changes to answer it" in ada.settle().text and ada.app.text_input[0].disabled
    answer(ada.press("Undo my changes"), "80")
    assert room.gradebooks.of(set_work).work(room.learners[0].id).answer(1).chosen == "80"


def test_a_report_has_the_answer_that_homework_replaced_it_with(room):
    set_work, ada = room.assignments.add(quiz.QUIZ), room.roster.add("Ada")
    book = room.gradebooks.of(set_work)
    book.record_answer(ada.id, quiz.CHOICE, first := quiz.answer(quiz.CHOICE, 1))
    book.take_homework(
        ada.id, {step: quiz.answer(step, given) for step, given in ((quiz.CHOICE, 0), (quiz.NUMBER, "3"))}
    )
    opened = Notebook(answers={f"{sheet_key(set_work.id)}/{quiz.CHOICE}": first})
    assert [each.text for each in with_recorded_answers(room, ada, opened).answers.values()] == ["Training rows", "3"]


def test_a_learner_gets_no_editor(room, entry):
    ada = Visit(entry, token=room.roster.admit("Ada")).open("write")
    assert "Only a teacher" in ada.text and "New lesson" not in sent(ada)
