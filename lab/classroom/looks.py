"""When the teacher looks at a learner's work, so that the learner can be told."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from lab.classroom.records import Records


class Looks:
    def __init__(self, records: Records, class_id: int) -> None:
        self._records = records
        rows = records.ask("SELECT looks.* FROM looks JOIN learners ON id = learner WHERE class = ?", class_id)
        self.last: dict[int, float] = {row["learner"]: row["looked"] for row in rows}  # by learner
        self._dismissed = {row["learner"] for row in rows if row["dismissed"]}
        self._open_tabs: Counter[int] = Counter()

    def news_for(self, learner: int) -> Literal["looking", "looked", ""]:
        if self._open_tabs[learner]:
            return "looking"
        return "looked" if learner in self.last and learner not in self._dismissed else ""

    def note(self, learner: int) -> None:
        self.last[learner] = time.time()
        self._dismissed.discard(learner)
        self._records.write_when_possible(
            "REPLACE INTO looks (learner, looked) SELECT id, ? FROM learners WHERE id = ?", self.last[learner], learner
        )

    def dismiss(self, learner: int) -> None:
        self._dismissed.add(learner)
        self._records.write_when_possible("UPDATE looks SET dismissed = 1 WHERE learner = ?", learner)

    @contextmanager
    def looking_at(self, learner: int) -> Iterator[None]:
        """For as long as a tab of the teacher's shows that learner's work. Only the event loop enters it."""
        self._open_tabs[learner] += 1
        try:
            yield
        finally:
            self._open_tabs[learner] -= 1
