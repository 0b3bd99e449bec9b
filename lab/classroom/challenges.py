"""The challenges of one class: starting one, and seeing that every submission is scored."""

import sqlite3
from threading import RLock

from lab.classroom.challenge import Challenge
from lab.classroom.members import Member
from lab.classroom.origins import origins_of, was_given
from lab.classroom.records import Records, packed_text
from lab.classroom.rows import is_drawn_afresh, split_privately
from lab.classroom.scorer import SubmissionScorer
from lab.data.challenge import ChallengeRows
from lab.data.dataset import Source
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.jobs.executor import Executor
from lab.notices import UserError


class Challenges:
    def __init__(self, records: Records, class_id: int, executor: Executor) -> None:
        self._records, self._class_id, self._lock = records, class_id, RLock()
        self.latest: Challenge | None = None
        self._unfinished: list[Challenge] = []  # earlier ones, whose last submissions are still owed a score
        self._scorer = SubmissionScorer(executor, self._in_memory)
        self._read()

    def close(self) -> None:
        self._scorer.close()

    def start(self, spec: Spec) -> None:
        private, name = split_privately(spec.data, spec.split, spec.decision.positive), spec.data.name
        origin = "" if is_drawn_afresh(spec.data) else "\n".join(sorted(origins_of(spec.data)))
        with self._lock:
            if self.latest and not self.latest.opened:
                raise UserError(msg("A challenge is still running. Open its test set before you start another."))
            if origin and (self._sharing_rows_with(spec.data) or was_given(self._records, self._class_id, spec.data)):
                raise UserError(
                    msg(
                        "This class has seen most rows of {data}, so they cannot be test rows. Choose other data.",
                        data=name,
                    )
                )
            self._records.ask(
                """INSERT INTO challenges (class, title, title_message, origin, metric, split, open_rows, test_rows)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                *(self._class_id, str(name), packed_text(name), origin, spec.metric, private.split.model_dump_json()),
                *(private.open_rows, private.test_rows),
            )
            self._read()

    def check_not_secret(self, data: Source) -> None:
        """Before the class is given that data."""
        if not all(challenge["opened"] for challenge in self._sharing_rows_with(data)):
            text = msg("{data} holds the challenge's secret test rows. Open the test set first.", data=data.name)
            raise UserError(text)
        if isinstance(data, ChallengeRows) and not (self.latest and self.latest.data == data):
            raise UserError(msg("These rows belong to another challenge. Go back to your own work, and send that."))

    def submit(self, learner: Member, challenge: Challenge, spec: Spec, step: int | None = None) -> None:
        challenge.submit(learner.id, spec, step)
        self._scorer.wake()

    def reread_submissions(self) -> None:
        with self._lock:
            for challenge in self._in_memory():
                challenge.reread()
            self._scorer.wake()

    def _sharing_rows_with(self, data: Source) -> list[sqlite3.Row]:
        origins = origins_of(data)
        rows = self._records.ask("SELECT origin, opened FROM challenges WHERE class = ?", self._class_id)
        return [row for row in rows if not origins.isdisjoint(row["origin"].split("\n"))]

    def _in_memory(self) -> list[Challenge]:
        return [*self._unfinished, *filter(None, [self.latest])]

    def _read(self) -> None:
        records, known = self._records, {each.id: each for each in self._in_memory()}
        [[latest]] = records.ask("SELECT max(id) FROM challenges WHERE class = ?", self._class_id)
        owed = records.ask(
            """SELECT DISTINCT challenge FROM submissions JOIN challenges ON challenges.id = challenge
            WHERE class = ? AND coalesce(validation, failure) IS NULL""",
            self._class_id,
        )
        self._unfinished = [known.get(each) or Challenge(records, each) for [each] in owed if each != latest]
        self.latest = latest and (known.get(latest) or Challenge(records, latest))
        self._scorer.wake()
