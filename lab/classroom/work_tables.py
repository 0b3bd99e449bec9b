"""Reading and writing learners' work in the class records."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple, replace

from lab.classroom.records import Records
from lab.classroom.work import Receipt, RecordedAnswer, TeacherMark, Work
from lab.project.notebook import Answer

Statement = tuple[str, tuple[object, ...]]


def read_work(records: Records, assignment: int) -> dict[int, Work]:
    """By learner."""
    found = defaultdict[int, Work](Work)

    def rows(table: str) -> list[tuple]:
        return [row[1:] for row in records.ask(f"SELECT * FROM {table} WHERE assignment = ?", assignment)]

    for learner, step, answer, *rest in rows("answers"):
        recorded = RecordedAnswer(Answer.model_validate_json(answer), *rest)
        found[learner] = replace(found[learner], answers={**found[learner].answers, step: recorded})
    for learner, step, *mark in rows("marks"):
        found[learner] = replace(found[learner], marks={**found[learner].marks, step: TeacherMark(*mark)})
    for learner, step, opened in rows("progress"):
        found[learner] = replace(found[learner], step=step, opened=frozenset(json.loads(opened)))
    for learner, made, code, source, returned in rows("hand_ins"):
        found[learner] = replace(found[learner], receipt=Receipt(made, code, source, bool(returned)))
    return dict(found)


def statements(assignment: int, learner: int, old: Work, new: Work) -> Iterator[Statement]:
    """Those that turn the old work into the new. They do nothing if the learner or the assignment has been deleted."""

    def row(table: str, *values: object) -> Statement:
        return (
            f"""REPLACE INTO {table} SELECT assignments.id, learners.id{", ?" * len(values)}
            FROM assignments, learners WHERE assignments.id = ? AND learners.id = ?""",
            (*values, assignment, learner),
        )

    for step, each in new.answers.items():
        if each != old.answers.get(step):
            yield row("answers", step, each.answer.model_dump_json(), each.made, each.revision, each.verdict)
    for step, mark in new.marks.items():
        if mark != old.marks.get(step):
            yield row("marks", step, *astuple(mark))
    if (new.step, new.opened) != (old.step, old.opened):
        yield row("progress", new.step, json.dumps(sorted(new.opened)))
    if new.receipt and new.receipt != old.receipt:
        yield row("hand_ins", *astuple(new.receipt))
    if old.receipt and not new.receipt:
        yield "DELETE FROM hand_ins WHERE assignment = ? AND learner = ?", (assignment, learner)
