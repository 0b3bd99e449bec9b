"""Who is in a class, and which browsers are theirs."""

from dataclasses import dataclass
from threading import RLock

from cachetools import LRUCache

from lab.classroom.credentials import clean_nickname, digest_of, matches, new_code, new_key
from lab.classroom.records import Records
from lab.i18n.text import msg
from lab.notices import UserError, listed
from lab.workspace.sessions import erase_user
from lab.workspace.user import learner_user

MOST_LEARNERS = 1000


@dataclass(frozen=True)
class Member:
    """A learner or a teacher."""

    id: int  # a learner's row in the records; 0 for a teacher
    nickname: str
    user: str  # whose stored work is theirs
    class_id: int | None = None  # a teacher is in no one class

    @property
    def teaches(self) -> bool:
        return self.class_id is None


class Roster:
    """The learners of one class."""

    def __init__(self, records: Records, class_id: int) -> None:
        self._records, self._class_id, self._lock = records, class_id, RLock()
        self.codes: dict[Member, str] = {}  # each learner's personal one
        self._joined: LRUCache[tuple[str, str], str] = LRUCache(MOST_LEARNERS)  # tokens, by form and nickname
        for [number] in records.ask("SELECT id FROM learners WHERE class = ? AND code IS NULL", class_id):
            records.ask("UPDATE learners SET code = ? WHERE id = ?", new_code(), number)  # from version 1
        self._read()

    def signed_in(self, token_digest: str) -> Member | None:
        return self._signed_in.get(token_digest)

    def with_code(self, typed_code: str) -> Member | None:
        return next((each for each, code in self.codes.items() if matches(typed_code, code)), None)

    def named(self, nickname: str) -> Member | None:
        """Letter case does not matter."""
        return next((each for each in self.codes if each.nickname.casefold() == nickname.casefold()), None)

    def is_free(self, nickname: str) -> bool:
        return nickname.casefold() != "teacher" and not self.named(nickname)

    def add(self, typed_nickname: str) -> Member:
        """A learner who is signed in nowhere yet."""
        nickname = clean_nickname(typed_nickname)
        with self._lock:
            if not self.is_free(nickname):
                raise UserError(
                    msg(
                        "The nickname {nickname} is taken. If it is yours, use your personal code below. "
                        "If not, choose another nickname.",
                        nickname=listed([nickname]),
                    )
                )
            if len(self.codes) >= MOST_LEARNERS:
                raise UserError(
                    msg("The class is full: the limit is {most:,} learners. Tell your teacher.", most=MOST_LEARNERS)
                )
            values = self._class_id, nickname, new_key(), new_code()
            self._records.ask("INSERT INTO learners (class, nickname, work, code) VALUES (?, ?, ?, ?)", *values)
            self._read()
            return next(reversed(self.codes))

    def admit(self, typed_nickname: str, form: str = "") -> str:
        """Returns the new learner's token. The server makes it, so that nobody can choose another's.

        `form` is a random name of the form that was sent. Sent twice, it makes one learner.
        """
        sent = form, clean_nickname(typed_nickname)
        with self._lock:
            if not (form and sent in self._joined and self.signed_in(digest_of(self._joined[sent]))):
                self._joined[sent] = self.readmit(self.add(typed_nickname))
            return self._joined[sent]

    def readmit(self, learner: Member) -> str:
        """A token for another device. The learner's other devices stay signed in."""
        self._write("INSERT INTO sign_ins VALUES (?, ?)", digest_of(token := new_key()), learner.id)
        return token

    def sign_out(self, token: str) -> None:
        """One browser, for whoever uses the device next."""
        self._write("DELETE FROM sign_ins WHERE token_digest = ?", digest_of(token))

    def renew_code(self, learner: Member) -> None:
        """Whoever got in with the old one is signed out."""
        with self._lock:
            with self._records.transaction() as database:
                database.execute("UPDATE learners SET code = ? WHERE id = ?", (new_code(), learner.id))
                database.execute("DELETE FROM sign_ins WHERE learner = ?", (learner.id,))
            self._read()

    def remove(self, learner: Member) -> None:
        erase_user(learner.user)
        self._write("DELETE FROM learners WHERE id = ?", learner.id)

    def _write(self, statement: str, *values: object) -> None:
        with self._lock:
            self._records.ask(statement, *values)
            self._read()

    def _read(self) -> None:
        rows = self._records.ask("SELECT * FROM learners WHERE class = ? ORDER BY id", self._class_id)
        members = {r["id"]: Member(r["id"], r["nickname"], learner_user(r["work"]), self._class_id) for r in rows}
        sign_ins = self._records.ask(
            "SELECT token_digest, learner FROM sign_ins JOIN learners ON id = learner WHERE class = ?", self._class_id
        )
        self._signed_in = {digest: members[number] for digest, number in sign_ins}
        self.codes = {members[row["id"]]: row["code"] for row in rows}
