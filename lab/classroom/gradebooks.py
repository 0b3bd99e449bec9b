"""The gradebooks of one class, and where its learners are now."""

import time
from dataclasses import dataclass, replace
from threading import Lock

from lab.classroom.assignments import Assignment
from lab.classroom.gradebook import Gradebook
from lab.classroom.members import Member
from lab.classroom.records import Records
from lab.jobs.executor import Executor
from lab.workspace.sessions import connected_users

LEFT_AFTER_SECONDS = 30 * 60  # a tab that stays open overnight does not keep a learner on a step


@dataclass(frozen=True)
class Visit:
    assignment: int
    step: int
    arrived: float
    seen: float  # when the step's page last ran


class Gradebooks:
    def __init__(self, records: Records, executor: Executor) -> None:
        self._records, self._executor, self._lock = records, executor, Lock()
        self._open: dict[int, Gradebook] = {}
        self._visits: dict[Member, Visit] = {}

    def of(self, assignment: Assignment) -> Gradebook:
        """The first call reads the records, so not on the event loop."""
        with self._lock:
            if assignment.id not in self._open:
                self._open[assignment.id] = Gradebook(self._records, assignment.id, assignment.lesson, self._executor)
            return self._open[assignment.id]

    def note_step(self, assignment: Assignment, learner: Member, step: int) -> None:
        now, visit = time.time(), self._recent_visit(learner)
        arrived = visit.arrived if visit and (visit.assignment, visit.step) == (assignment.id, step) else now
        self._visits[learner] = Visit(assignment.id, step, arrived, now)
        self.of(assignment).note_step(learner.id, step)

    def seconds_on_step(self, assignment: int, learner: Member) -> float | None:
        """None unless they have the lab open, and were last in that assignment."""
        visit = self._recent_visit(learner)
        is_here = visit and visit.assignment == assignment and learner.user in connected_users()
        return time.time() - visit.arrived if visit and is_here else None

    def restart_clocks(self) -> None:
        """After a pause, which is no time spent on a step."""
        self._visits = {each: replace(visit, arrived=time.time()) for each, visit in list(self._visits.items())}

    def news_for(self, learner: Member) -> int:
        """Changes whenever something that the teacher did changes this learner's pages."""
        seen: list[object] = []
        for book in list(self._open.values()):
            if (work := book.work(learner.id)).receipt:
                seen.append(work.receipt)
            if work.is_returned:
                seen += [*work.marks.items(), book.total(work), book.full_total]
        return hash(tuple(seen))

    def forget(self, learner: Member) -> None:
        for book in list(self._open.values()):
            book.forget(learner.id)

    def _recent_visit(self, learner: Member) -> Visit | None:
        visit = self._visits.get(learner)
        return visit if visit and time.time() - visit.seen < LEFT_AFTER_SECONDS else None
