"""What the teacher sends to a class, and the learners' guesses at a lesson step that was sent."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import RLock
from typing import Literal

from lab.classroom.members import Member
from lab.classroom.records import Records, packed_text, unpacked_text
from lab.i18n.text import Message

Kind = Literal["experiment", "lesson", "challenge"]


@dataclass(frozen=True)
class Broadcast:
    id: int
    kind: Kind
    title: Message
    query: dict[str, str]
    revealed: bool

    def is_step(self, lesson: str, step: int) -> bool:
        return self.kind == "lesson" and self.query == step_query(lesson, step)


def step_query(lesson: str, step: int) -> dict[str, str]:
    return {"lesson": lesson, "step": str(step)}


def assignment_query(assignment: int) -> dict[str, str]:
    return {"assignment": str(assignment)}


class Sendings:
    def __init__(self, records: Records, class_id: int) -> None:
        self._records, self._class_id, self._lock = records, class_id, RLock()
        rows = records.ask("SELECT id, answered FROM learners WHERE class = ?", class_id)
        self._answered = {row["id"]: row["answered"] for row in rows}  # the sending that each has opened or put off
        self.last = self._latest()
        self.guesses_noted = 0  # tells a page that `guesses` may have changed

    def send(
        self, kind: Kind, title: str, query: Mapping[str, str], options: Sequence[str] = (), handout: str | None = None
    ) -> None:
        """Without options to guess from, nothing waits to be revealed."""
        with self._lock:
            self._records.ask(
                """INSERT INTO sendings (class, kind, title, title_message, query, options, revealed, handout)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                *(self._class_id, kind, str(title), packed_text(title)),
                *(json.dumps(dict(query)), json.dumps(list(options)), not options, handout),
            )
            self.last = self._latest()

    def withdraw(self, query: Mapping[str, str]) -> None:
        with self._lock:
            self._records.ask("DELETE FROM sendings WHERE class = ? AND query = ?", self._class_id, json.dumps(query))
            self.last = self._latest()

    def reveal(self) -> None:
        """What was sent last."""
        with self._lock:
            self._records.ask("UPDATE sendings SET revealed = 1 WHERE id = ?", self.last and self.last.id)
            self.last = self._latest()

    def on_offer(self, member: Member) -> Broadcast | None:
        """What this learner has neither opened nor put off."""
        sent = self.last
        return sent if sent and not member.teaches and (self._answered.get(member.id) or 0) < sent.id else None

    def note_answered(self, member: Member, sent: Broadcast) -> None:
        if self._answered.get(member.id) != sent.id:
            self._answered[member.id] = sent.id
            self._records.write_when_possible("UPDATE learners SET answered = ? WHERE id = ?", sent.id, member.id)

    def sent_step(self, lesson: str, step: int) -> Broadcast | None:
        """If that step is what was sent last."""
        sent = self.last
        return sent if sent and sent.is_step(lesson, step) else None

    def last_sending_of(self, lesson: str, step: int) -> Broadcast | None:
        """Also if something else has been sent since."""
        return self.sent_step(lesson, step) or self._latest(json.dumps(step_query(lesson, step)))

    def note_guess(self, learner: Member, lesson: str, step: int, option: int) -> None:
        """The first guess stands, and one after the reveal is no guess."""
        with self._lock:
            if not ((sent := self.sent_step(lesson, step)) and sent.revealed):
                self._records.write_when_possible(
                    """INSERT OR IGNORE INTO guesses (learner, lesson, step, option)
                    SELECT id, ?, ?, ? FROM learners WHERE id = ?""",
                    *(lesson, step, option, learner.id),
                )
                self.guesses_noted += 1

    def guesses(self, lesson: str, step: int) -> Counter[int]:
        rows = self._records.ask(
            "SELECT option FROM guesses JOIN learners ON id = learner WHERE class = ? AND lesson = ? AND step = ?",
            *(self._class_id, lesson, step),
        )
        return Counter(option for [option] in rows)

    def _latest(self, query: str | None = None) -> Broadcast | None:
        for row in self._records.ask(
            "SELECT * FROM sendings WHERE class = ? AND query = coalesce(?, query) ORDER BY id DESC LIMIT 1",
            *(self._class_id, query),
        ):
            title = unpacked_text(row["title"], row["title_message"])
            return Broadcast(row["id"], row["kind"], title, json.loads(row["query"]), bool(row["revealed"]))
        return None
