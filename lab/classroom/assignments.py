"""The lessons that are set for a class. Each is a frozen copy, so that a later edit never shifts an answer."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from threading import RLock
from typing import Literal

from lab.classroom.records import Records
from lab.i18n.language import current_language, using_language
from lab.i18n.text import msg
from lab.lessons.catalog import for_reader
from lab.lessons.files import from_bytes, to_bytes
from lab.lessons.lesson import Lesson
from lab.notices import UserError

# Free: any step. Up to: the teacher's step and those before it. Together: the teacher's step alone.
Pace = Literal["free", "up to", "together"]


@dataclass(frozen=True)
class Assignment:
    id: int
    class_id: int
    made: str  # UTC
    pace: Pace
    step: int  # the teacher's, counted from 1
    revealed: frozenset[int]  # the steps whose right answers the whole class may see
    records: Records = field(repr=False, compare=False)

    @property
    def lesson(self) -> Lesson:
        """With its answers, and in the reader's language."""
        return _lesson_in(self.records, self.id, current_language())

    def nearest_open(self, step: int) -> int:
        """Where a learner who asks for that step may be."""
        return {"free": step, "up to": min(step, self.step), "together": self.step}[self.pace]

    def is_open(self, step: int) -> bool:
        return self.nearest_open(step) == step


@lru_cache(maxsize=256)  # a learner's list reads every lesson of the class
def _lesson(records: Records, assignment: int) -> Lesson:
    for [content] in records.ask("SELECT lesson FROM assignments WHERE id = ?", assignment):
        return from_bytes(content)
    raise UserError(msg("This assignment has been deleted."))


class Assignments:
    def __init__(self, records: Records, class_id: int) -> None:
        self._records, self._class_id, self._lock = records, class_id, RLock()
        self.all: tuple[Assignment, ...] = ()  # the latest first
        self._read()

    def get(self, number: int) -> Assignment | None:
        """As it is now. None also for one of another class."""
        return next((each for each in self.all if each.id == number), None)

    def add(self, lesson: Lesson, pace: Pace = "free") -> Assignment:
        with self._lock:
            self._write(
                "INSERT INTO assignments (class, pace, lesson) VALUES (?, ?, ?)", self._class_id, pace, to_bytes(lesson)
            )
            return self.all[0]

    def set_pace(self, assignment: Assignment, pace: Pace, step: int) -> None:
        self._write("UPDATE assignments SET pace = ?, step = ? WHERE id = ?", pace, step, assignment.id)

    def reveal(self, assignment: Assignment, step: int) -> None:
        self._write(
            "UPDATE assignments SET revealed = json_insert(revealed, '$[#]', ?) WHERE id = ?", step, assignment.id
        )

    def delete(self, assignment: Assignment) -> None:
        """With its answers and marks."""
        self._write("DELETE FROM assignments WHERE id = ?", assignment.id)

    def _write(self, statement: str, *values: object) -> None:
        with self._lock:
            self._records.ask(statement, *values)
            self._read()

    def _read(self) -> None:
        rows = self._records.ask(
            "SELECT id, class, made, pace, step, revealed FROM assignments WHERE class = ? ORDER BY id DESC",
            self._class_id,
        )
        self.all = tuple(
            Assignment(number, class_id, made, pace, step, frozenset(json.loads(revealed)), self._records)
            for number, class_id, made, pace, step, revealed in rows
        )


@lru_cache(maxsize=200)
def _lesson_in(records: Records, assignment: int, language: str) -> Lesson:
    with using_language(language):
        return for_reader(_lesson(records, assignment))
