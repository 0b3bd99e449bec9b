"""One learner's work on an assignment, as a frozen value, and the marks that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from lab.lessons.marking import Mark
from lab.project.notebook import Answer

HandInSource = Literal["learner", "collected", "homework"]


@dataclass(frozen=True)
class RecordedAnswer:
    answer: Answer
    made: str
    revision: int  # 1 for the first answer, and one more with each change
    verdict: Mark | None = None  # the lab's own


@dataclass(frozen=True)
class TeacherMark:
    points: float | None = None
    revision: int = 0  # of the answer that the points are for
    comment: str = ""


@dataclass(frozen=True)
class Receipt:
    made: str
    code: str
    source: HandInSource
    returned: bool = False  # whether the learner sees their marks


@dataclass(frozen=True)
class Work:
    """Steps are counted from 1."""

    answers: Mapping[int, RecordedAnswer] = field(default_factory=dict)
    marks: Mapping[int, TeacherMark] = field(default_factory=dict)
    opened: frozenset[int] = frozenset()
    step: int = 0  # the last that was open
    receipt: Receipt | None = None

    @property
    def is_returned(self) -> bool:
        return bool(self.receipt and self.receipt.returned)

    @property
    def answered(self) -> list[int]:
        """A written answer that was emptied again is none. It stays in `answers`, as its revision must go on rising."""
        return sorted(step for step, recorded in self.answers.items() if recorded.answer.chosen)

    def answer(self, step: int) -> Answer | None:
        return self.answers[step].answer if step in self.answered else None

    def revision(self, step: int) -> int:
        return self.answers[step].revision if step in self.answers else 0

    def mark(self, step: int) -> TeacherMark:
        return self.marks.get(step, TeacherMark())

    def teachers_points(self, step: int) -> float | None:
        """They count only for the answer that she saw."""
        mark = self.mark(step)
        return mark.points if mark.revision == self.revision(step) else None

    def points(self, step: int, full_mark: int) -> float | None:
        """The teacher's, or else the lab's. None while there is no mark."""
        if (points := self.teachers_points(step)) is not None:
            return points
        verdict = self.answers[step].verdict if step in self.answers else None
        return None if verdict is None else full_mark * (verdict == "right")


def is_same(first: Answer | None, second: Answer | None) -> bool:
    """An option's words depend on the language, and a goal's on where it was met. So the place or model decides."""
    if first and second and first.model:
        return (first.model, first.step) == (second.model, second.step)
    if first and second and first.option is not None:
        return first.option == second.option
    return first == second
