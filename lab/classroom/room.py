"""The class that this server hosts. Everything is written to the records first, and answered from memory."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import RLock
from typing import Literal

from cachetools import LRUCache

from lab.classroom.archive import delete_class
from lab.classroom.challenge import Challenge
from lab.classroom.credentials import clean_nickname, digest_of, matches, new_code, new_key
from lab.classroom.records import Records, packed_text, unpacked_text
from lab.classroom.rows import is_drawn_afresh, split_privately
from lab.classroom.scorer import SubmissionScorer
from lab.experiment.spec import Spec
from lab.i18n.text import Message, msg
from lab.jobs.executor import Executor
from lab.notices import UserError, listed
from lab.workspace.sessions import erase_user
from lab.workspace.user import OWNER, learner_user

MOST_LEARNERS = 1000
Kind = Literal["experiment", "lesson", "challenge"]


@dataclass(frozen=True)
class Member:
    id: int
    nickname: str
    user: str  # whose stored work is theirs

    @property
    def teaches(self) -> bool:
        return self == TEACHER


TEACHER = Member(0, "Teacher", OWNER)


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


class Classroom:
    """Takes up the latest class in the records, or starts the first."""

    def __init__(self, records: Records, executor: Executor, addresses: Sequence[str]) -> None:
        """`addresses` are where learners can reach the lab, the likeliest first."""
        self.records, self.addresses, self._lock = records, addresses, RLock()
        self.teacher_key = new_key()
        self.codes: dict[Member, str] = {}  # each learner's personal one
        self.answered: dict[Member, int | None] = {}  # the sending that each has opened or put off
        self._teacher = next((digest for [digest] in records.ask("SELECT token_digest FROM teacher")), None)
        self._joined: LRUCache[tuple[str, str], str] = LRUCache(MOST_LEARNERS)  # tokens, by form and nickname
        self.challenge: Challenge | None = None
        self._unfinished: list[Challenge] = []  # earlier challenges, whose last submissions are still owed a score
        self._scorer = SubmissionScorer(executor, lambda: [*self._unfinished, *filter(None, [self.challenge])])
        if not records.ask("SELECT id FROM classes"):
            self._add_class()
        self._read_class()

    def close(self) -> None:
        self._scorer.close()

    @property
    def invitation_link(self) -> str:
        return f"{self.addresses[0]}/join?key={self.invitation}"

    @property
    def learners(self) -> list[Member]:
        return list(self.codes)

    def member(self, token: str | None) -> Member | None:
        digest = digest_of(token) if token else ""
        return TEACHER if digest == self._teacher else self._signed_in.get(digest)

    def admit(self, typed_nickname: str, form: str = "") -> str:
        """Returns the new learner's token. The server makes it, so that nobody can choose another's.

        `form` is a random name of the form that was sent. Sent twice, it makes one learner.
        """
        nickname, token = clean_nickname(typed_nickname), new_key()
        with self._lock:
            if form and (earlier := self._joined.get((form, nickname))) and self.member(earlier):
                return earlier
            if nickname.casefold() in {member.nickname.casefold() for member in (TEACHER, *self.learners)}:
                raise UserError(
                    msg(
                        "The nickname {nickname} is taken. If it is yours, use your personal code below. "
                        "If not, choose another nickname.",
                        nickname=listed([nickname]),
                    )
                )
            if len(self.learners) >= MOST_LEARNERS:
                raise UserError(
                    msg("The class is full: the limit is {most:,} learners. Tell your teacher.", most=MOST_LEARNERS)
                )
            with self.records.transaction() as database:
                values = self.id, nickname, new_key(), new_code()
                row = database.execute("INSERT INTO learners (class, nickname, work, code) VALUES (?, ?, ?, ?)", values)
                database.execute("INSERT INTO sign_ins VALUES (?, ?)", (digest_of(token), row.lastrowid))
            self._joined[form, nickname] = token
            self._read_members()
        return token

    def learner_with(self, typed_code: str) -> Member | None:
        return next((each for each, code in self.codes.items() if matches(typed_code, code)), None)

    def readmit(self, learner: Member) -> str:
        """A token for another device. The learner's other devices stay signed in."""
        with self._lock:
            self.records.ask("INSERT INTO sign_ins VALUES (?, ?)", digest_of(token := new_key()), learner.id)
            self._read_members()
        return token

    def sign_out(self, token: str) -> None:
        """One browser, for whoever uses the device next."""
        with self._lock:
            self.records.ask("DELETE FROM sign_ins WHERE token_digest = ?", digest_of(token))
            self._read_members()

    def renew_code(self, learner: Member) -> None:
        """Whoever got in with the old one is signed out."""
        with self._lock:
            with self.records.transaction() as database:
                database.execute("UPDATE learners SET code = ? WHERE id = ?", (new_code(), learner.id))
                database.execute("DELETE FROM sign_ins WHERE learner = ?", (learner.id,))
            self._read_members()

    def admit_teacher(self) -> str:
        """One browser at a time is the teacher's, so a stolen link neither goes unnoticed nor lasts."""
        with self._lock:
            self._teacher = digest_of(token := new_key())
            self.records.write_when_possible("REPLACE INTO teacher (rowid, token_digest) VALUES (1, ?)", self._teacher)
        return token

    def remove(self, learner: Member) -> None:
        """With their stored work, guesses and submissions."""
        with self._lock:
            erase_user(learner.user)
            self.records.ask("DELETE FROM learners WHERE id = ?", learner.id)
            self._read_members()
            for challenge in filter(None, [*self._unfinished, self.challenge]):
                challenge.reread()
            self._scorer.wake()

    def note_answered(self, member: Member, sent: Broadcast) -> None:
        if self.answered.get(member) != sent.id:
            self.answered[member] = sent.id
            self.records.write_when_possible("UPDATE learners SET answered = ? WHERE id = ?", sent.id, member.id)

    def start_new_class(self) -> None:
        """With a new code. The last class stays in the records, and its learners are signed out."""
        with self._lock:
            self._add_class()
            self._read_class()

    def delete(self, class_id: int) -> None:
        with self._lock:
            if class_id == self.id:
                self._add_class()
            delete_class(self.records, class_id)
            self._read_class()

    def send(self, kind: Kind, title: str, query: Mapping[str, str], options: Sequence[str] = ()) -> None:
        """Without options to guess from, nothing waits to be revealed."""
        with self._lock:
            self.records.ask(
                """INSERT INTO sendings (class, kind, title, title_message, query, options, revealed)
                VALUES (?, ?, ?, ?, ?, ?, ?)""",
                *(self.id, kind, str(title), packed_text(title)),
                *(json.dumps(dict(query)), json.dumps(list(options)), not options),
            )
            self._read_sending()

    def reveal(self) -> None:
        """What was sent last."""
        with self._lock:
            self.records.ask("UPDATE sendings SET revealed = 1 WHERE id = ?", self.sent and self.sent.id)
            self._read_sending()

    def sent_step(self, lesson: str, step: int) -> Broadcast | None:
        """If that step is what was sent last."""
        sent = self.sent
        return sent if sent and sent.is_step(lesson, step) else None

    def last_sending_of(self, lesson: str, step: int) -> Broadcast | None:
        """Also if something else has been sent since."""
        return self.sent_step(lesson, step) or self._latest_sending(json.dumps(step_query(lesson, step)))

    def note_guess(self, learner: Member, lesson: str, step: int, option: int) -> None:
        """The first guess stands, and one after the reveal is no guess."""
        with self._lock:
            if not ((sent := self.sent_step(lesson, step)) and sent.revealed):
                self.records.write_when_possible(
                    """INSERT OR IGNORE INTO guesses (learner, lesson, step, option)
                    SELECT id, ?, ?, ? FROM learners WHERE id = ?""",
                    *(lesson, step, option, learner.id),
                )

    def guesses(self, lesson: str, step: int) -> Counter[int]:
        rows = self.records.ask(
            "SELECT option FROM guesses JOIN learners ON id = learner WHERE class = ? AND lesson = ? AND step = ?",
            *(self.id, lesson, step),
        )
        return Counter(option for [option] in rows)

    def start_challenge(self, spec: Spec) -> None:
        private, name = split_privately(spec.data, spec.split, spec.decision.positive), spec.data.name
        origin = "" if is_drawn_afresh(spec.data) else str(spec.data.identity)
        with self._lock:
            if self.challenge and not self.challenge.opened:
                raise UserError(msg("A challenge is still running. Open its test set before you start another."))
            if origin and self.records.ask("SELECT id FROM challenges WHERE class = ? AND origin = ?", self.id, origin):
                raise UserError(
                    msg(
                        "This class has seen most rows of {data}, so they cannot be test rows. Choose other data.",
                        data=name,
                    )
                )
            self.records.ask(
                """INSERT INTO challenges (class, title, title_message, origin, metric, split, open_rows, test_rows)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                *(self.id, str(name), packed_text(name), origin, spec.metric, private.split.model_dump_json()),
                *(private.open_rows, private.test_rows),
            )
            self._read_challenges()
            self.send("challenge", name, {})

    def submit(self, learner: Member, challenge: Challenge, spec: Spec, step: int | None = None) -> None:
        challenge.submit(learner.id, spec, step)
        self._scorer.wake()

    def _add_class(self) -> None:
        self.records.ask("INSERT INTO classes (code, invitation) VALUES (?, ?)", new_code(), new_key())

    def _read_class(self) -> None:
        [latest] = self.records.ask("SELECT id, code, invitation FROM classes ORDER BY id DESC LIMIT 1")
        self.id, self.code, self.invitation = latest
        self._read_members()
        self._read_sending()
        self._read_challenges()

    def _read_members(self) -> None:
        for [number] in self.records.ask("SELECT id FROM learners WHERE class = ? AND code IS NULL", self.id):
            self.records.ask("UPDATE learners SET code = ? WHERE id = ?", new_code(), number)  # from version 1
        rows = self.records.ask("SELECT id, nickname, work, code, answered FROM learners WHERE class = ?", self.id)
        members = {row["id"]: Member(row["id"], row["nickname"], learner_user(row["work"])) for row in rows}
        sign_ins = self.records.ask("SELECT token_digest, learner FROM sign_ins")
        self._signed_in = {digest: members[number] for digest, number in sign_ins if number in members}
        self.codes = {members[row["id"]]: row["code"] for row in rows}
        self.answered = {members[row["id"]]: row["answered"] for row in rows} | self.answered

    def _read_sending(self) -> None:
        self.sent = self._latest_sending()

    def _latest_sending(self, query: str | None = None) -> Broadcast | None:
        for row in self.records.ask(
            "SELECT * FROM sendings WHERE class = ? AND query = coalesce(?, query) ORDER BY id DESC LIMIT 1",
            *(self.id, query),
        ):
            title = unpacked_text(row["title"], row["title_message"])
            return Broadcast(row["id"], row["kind"], title, json.loads(row["query"]), bool(row["revealed"]))
        return None

    def _read_challenges(self) -> None:
        known = {each.id: each for each in filter(None, [*self._unfinished, self.challenge])}
        [[latest]] = self.records.ask("SELECT max(id) FROM challenges WHERE class = ?", self.id)
        owed = self.records.ask(
            "SELECT DISTINCT challenge FROM submissions WHERE coalesce(validation, failure) IS NULL"
        )
        self._unfinished = [known.get(each) or Challenge(self.records, each) for [each] in owed if each != latest]
        self.challenge = latest and (known.get(latest) or Challenge(self.records, latest))
        self._scorer.wake()
