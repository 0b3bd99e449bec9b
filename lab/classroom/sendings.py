"""What the teacher sends to a class, and the learners' guesses at a lesson step that was sent."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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

    @property
    def is_experiment(self) -> bool:
        """The class picture is stored as one too."""
        return self.kind == "experiment" and "picture" not in self.query

    def is_step(self, lesson: str, step: int) -> bool:
        return self.kind == "lesson" and self.query == step_query(lesson, step)


def step_query(lesson: str, step: int) -> dict[str, str]:
    return {"lesson": lesson, "step": str(step)}


def assignment_query(assignment: int) -> dict[str, str]:
    return {"assignment": str(assignment)}


class Sendings:
    def __init__(self, records: Records, class_id: int) -> None:
        self._records, self._class_id, self._lock = records, class_id, RLock()
        rows = records.ask("SELECT * FROM learners WHERE class = ?", class_id)
        # By learner and column: the last sending that they have opened or put off.
        self._answered = {(row["id"], name): row[name] for row in rows for name in ("answered", "answered_experiment")}
        self._read()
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
            self._read()

    def withdraw(self, query: Mapping[str, str]) -> None:
        with self._lock:
            self._records.ask("DELETE FROM sendings WHERE class = ? AND query = ?", self._class_id, json.dumps(query))
            self._read()

    def reveal(self) -> None:
        """What was sent last."""
        with self._lock:
            self._records.ask("UPDATE sendings SET revealed = 1 WHERE id = ?", self.last and self.last.id)
            self._read()

    def on_offer(self, member: Member) -> list[Broadcast]:
        """What this learner has neither opened nor put off, the latest first."""
        available = () if member.teaches else self.available
        return [sent for sent in available if (self._answered.get((member.id, _column(sent))) or 0) < sent.id]

    def note_answered(self, member: Member, sent: Broadcast) -> None:
        if self._answered.get((member.id, column := _column(sent))) != sent.id:
            self._answered[member.id, column] = sent.id
            self._records.write_when_possible(f"UPDATE learners SET {column} = ? WHERE id = ?", sent.id, member.id)

    def sent_step(self, lesson: str, step: int) -> Broadcast | None:
        """If that step is what was sent last."""
        sent = self.last
        return sent if sent and sent.is_step(lesson, step) else None

    def last_sending_of(self, lesson: str, step: int) -> Broadcast | None:
        """Also if something else has been sent since."""
        return self.sent_step(lesson, step) or next(self._sent(json.dumps(step_query(lesson, step))), None)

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

    def _read(self) -> None:
        """An experiment may be the only way to the teacher's data, so only another experiment replaces it."""
        self.last = last = next(self._sent(), None)
        experiment = next((sent for sent in self._sent() if sent.is_experiment), None)
        self.available = tuple(filter(None, [last, experiment if experiment != last else None]))

    def _sent(self, query: str | None = None) -> Iterator[Broadcast]:
        """The latest first."""
        for row in self._records.ask(
            "SELECT * FROM sendings WHERE class = ? AND query = coalesce(?, query) ORDER BY id DESC",
            *(self._class_id, query),
        ):
            title = unpacked_text(row["title"], row["title_message"])
            yield Broadcast(row["id"], row["kind"], title, json.loads(row["query"]), bool(row["revealed"]))


def _column(sent: Broadcast) -> str:
    return "answered_experiment" if sent.is_experiment else "answered"
