"""The teacher's grid of learners by steps, for the browser and in the reader's language."""

from typing import Any, Literal

from lab.classroom.credentials import digest_of
from lab.classroom.gradebook import Gradebook
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.work import Work
from lab.i18n.text import _, ngettext, pattern, translated
from lab.lessons.answers import words_for_reader
from lab.lessons.prose import plain_text

STUCK_MINUTES = 5
State = Literal["none", "opened", "guessed", "checking", "waiting", "right", "partly", "wrong", "stuck"]


def state_of(book: Gradebook, learner: int, work: Work, step: int) -> State:
    """Leaving aside whether they are stuck."""
    if (points := book.points(work, step)) is not None:
        return "right" if points == book.full_marks[step] else "partly" if points else "wrong"
    if step not in work.answered:
        return "opened" if step in work.opened else "none"
    if book.steps[step].kind == "guess":
        return "guessed"
    return "checking" if book.is_checking(learner, step) else "waiting"


def is_stuck(book: Gradebook, work: Work, seconds_on_step: float) -> bool:
    is_open = work.step in book.unanswered(work) and book.points(work, work.step) is None
    return is_open and not work.receipt and seconds_on_step >= 60 * STUCK_MINUTES


def words_of(book: Gradebook, work: Work, step: int) -> str:
    """An option is Markdown, and what a learner typed is not."""
    if not (answer := work.answer(step)):
        return ""
    words = words_for_reader(book.steps[step], answer)
    return plain_text(words) if book.steps[step].options else words


def columns_of(book: Gradebook) -> dict[str, Any]:
    steps = [
        {
            "title": plain_text(step.title),
            "kind": step.kind,
            "question": plain_text(step.question),
            "options": [plain_text(option.text) for option in step.options],
            "key": _key(book, number),
            "most": book.full_marks[number],
        }
        for number, step in book.steps.items()
    ]
    rule = _("A learner is stuck after {minutes} minutes on one question with no answer.", minutes=STUCK_MINUTES)
    return {"steps": steps, "rule": rule}


class GridRows:
    """For one socket: it gives only the rows that have changed since it was last asked."""

    def __init__(self, room: Classroom, book: Gradebook) -> None:
        self._room, self._book = room, book
        self._sent: dict[Member, object] = {}

    def changed(self) -> list[dict[str, Any]]:
        book, rows = self._book, []
        for learner in self._room.learners:
            checks = [book.is_checking(learner.id, step) for step in book.work(learner.id).answers]
            seconds, work = self._room.gradebooks.seconds_on_step(book.id, learner), book.work(learner.id)
            online = seconds is not None
            stuck = online and not self._room.paused and is_stuck(book, work, seconds or 0)
            if (version := (work, online, stuck, checks, book.full_marks)) != self._sent.get(learner):
                self._sent[learner] = version
                rows.append(_row(book, learner, work, online, stuck))
        return rows


def _row(book: Gradebook, learner: Member, work: Work, online: bool, stuck: bool) -> dict[str, Any]:
    cells = {step: _cell(book, learner.id, work, step) for step in book.steps}
    if stuck:
        cells[work.step]["state"] = "stuck"
    receipt = work.receipt
    return {
        "id": learner.id,
        "name": learner.nickname,
        "shuffled": int(digest_of(f"{book.id} {learner.user}")[:8], 16),
        "online": online,
        "step": work.step,
        "answered": f"{len(work.answered)} / {len(book.questions)}",
        "total": translated(pattern("{total:g} / {full}", total=book.total(work), full=book.full_total)),
        "receipt": receipt and {"made": receipt.made, "code": receipt.code, "returned": receipt.returned},
        "cells": list(cells.values()),
    }


def _cell(book: Gradebook, learner: int, work: Work, step: int) -> dict[str, Any]:
    answer = work.answer(step)
    return {
        "state": state_of(book, learner, work, step),
        "answer": words_of(book, work, step),
        "option": answer and answer.option,
        "revision": work.revision(step),
        "points": book.points(work, step),
        "comment": work.mark(step).comment,
        "remark": _remark(book, learner, work, step),
    }


def _remark(book: Gradebook, learner: int, work: Work, step: int) -> str:
    recorded, given = work.answers.get(step), work.mark(step).points
    if given is not None and work.teachers_points(step) is None:
        return _("This answer has changed since you gave it {points:g}. That mark no longer counts.", points=given)
    if not recorded or book.steps[step].kind in ("guess", "written"):
        return ""
    if not recorded.verdict:
        checking = book.is_checking(learner, step)
        return _("The lab is checking this answer.") if checking else _("The lab could not check this answer.")
    if given is not None and given != book.full_marks[step] * (recorded.verdict == "right"):
        return _("The lab marked this right.") if recorded.verdict == "right" else _("The lab marked this wrong.")
    return ngettext("{count} try", "{count} tries", recorded.revision) if recorded.revision > 1 else ""


def _key(book: Gradebook, step: int) -> str:
    if not (key := translated(book.key(step))):
        return ""
    match book.steps[step].kind:
        case "guess":
            return _("The experiment shows: {answer}", answer=key)
        case "goal":
            return _("The goal: {goal}", goal=key)
        case "written":
            return _("The lesson's own answer: {answer}", answer=key)
    return _("The right answer: {answer}", answer=key)
