"""An assignment's answers and totals as CSV files, in the reader's language."""

import pandas as pd

from lab.classroom.gradebook import Gradebook
from lab.classroom.grid import state_of, words_of
from lab.classroom.room import Classroom
from lab.columns.writing import as_csv, kept_as_typed
from lab.i18n.text import _, msg, pmsg, translated
from lab.lessons.prose import plain_text

_RESULTS = {
    "right": msg("Right"),
    "partly": msg("Partly right"),
    "wrong": msg("Wrong"),
    "guessed": msg("A guess is not marked"),
    "checking": msg("Not marked yet"),
    "waiting": msg("Not marked yet"),
    "opened": msg("No answer"),
    "none": msg("No answer"),
}


def answers_csv(room: Classroom, book: Gradebook) -> bytes:
    """One row for each learner and question."""
    header = [_("Name"), translated(pmsg("of a lesson", "Step")), _("Question"), _("Answer"), _("Result")]
    header += [_("Mark"), _("Out of"), _("Comment"), _("Answered (UTC)")]
    rows: list[list[object]] = []
    for learner in room.learners_by_name:
        work = book.work(learner.id)
        for step in book.questions:
            typed = learner.nickname, plain_text(book.steps[step].question), words_of(book, work, step)
            name, question, answer = map(kept_as_typed, typed)
            result = translated(_RESULTS[state_of(book, learner.id, work, step)])
            marks = book.points(work, step), book.full_marks[step] or None
            made = _time(work.answers[step].made) if step in work.answered else ""
            rows.append([name, step, question, answer, result, *marks, kept_as_typed(work.mark(step).comment), made])
    return _csv(header, rows)


def totals_csv(room: Classroom, book: Gradebook) -> bytes:
    """One row for each learner."""
    marked = [step for step, most in book.full_marks.items() if most]
    header = [_("Name"), *(_("Step {step} (out of {most})", step=n, most=book.full_marks[n]) for n in marked)]
    header += [_("Total"), _("Out of"), _("Not marked yet"), _("No answer"), _("Handed in (UTC)"), _("Receipt")]
    rows: list[list[object]] = []
    for learner in room.learners_by_name:
        work = book.work(learner.id)
        total = book.total(work) if work.answered or work.receipt or work.marks else None  # absent is not zero
        counts = total, book.full_total, len(book.unmarked(work)), len(book.unanswered(work))
        receipt = (_time(work.receipt.made), kept_as_typed(work.receipt.code)) if work.receipt else ("", "")
        rows.append([kept_as_typed(learner.nickname), *(book.points(work, step) for step in marked), *counts, *receipt])
    return _csv(header, rows)


def _time(made: str) -> str:
    return made[:19].replace("T", " ")


def _csv(header: list[str], rows: list[list[object]]) -> bytes:
    return as_csv(pd.DataFrame(rows, columns=header))
