"""One class. Everything is written to the records first, and answered from memory."""

import time

from lab.classroom.assignments import Assignments
from lab.classroom.challenge import Challenge
from lab.classroom.challenges import Challenges
from lab.classroom.members import Member, Roster
from lab.classroom.records import Records
from lab.classroom.sendings import Sendings
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.jobs.executor import Executor

LONGEST_PAUSE_SECONDS = 3600  # a forgotten pause must not keep learners from their homework


class Classroom:
    def __init__(self, records: Records, class_id: int, executor: Executor) -> None:
        self.records, self.id = records, class_id
        [row] = records.ask("SELECT * FROM classes WHERE id = ?", class_id)
        self.teacher: str = row["teacher"]  # her user
        self.code: str = row["code"]
        self.invitation: str = row["invitation"]  # the key in the QR code
        self.name: str = row["name"]
        self.ended = bool(row["ended"])
        self._paused_until = 0.0
        self.roster = Roster(records, class_id)
        self.sendings = Sendings(records, class_id)
        self.assignments = Assignments(records, class_id)
        self.challenges = Challenges(records, class_id, executor)

    @property
    def title(self) -> str:
        return self.name or msg("Class {number}", number=self.id)

    @property
    def learners(self) -> list[Member]:
        """In the order of joining."""
        return list(self.roster.codes)

    @property
    def challenge(self) -> Challenge | None:
        return self.challenges.latest

    @property
    def paused(self) -> bool:
        return time.time() < self._paused_until

    def set_paused(self, paused: bool) -> None:
        self._paused_until = time.time() + LONGEST_PAUSE_SECONDS if paused else 0

    def invitation_link(self, address: str) -> str:
        return f"{address}/join?key={self.invitation}"

    def start_challenge(self, spec: Spec) -> None:
        self.challenges.start(spec)
        self.sendings.send("challenge", spec.data.name, {})

    def remove(self, learner: Member) -> None:
        """With their stored work, answers and submissions."""
        self.roster.remove(learner)
        self.challenges.reread_submissions()

    def end(self) -> None:
        """Its learners are signed out for good. Its records and their work stay."""
        self.records.ask("UPDATE classes SET ended = 1 WHERE id = ?", self.id)
        self.ended = True
