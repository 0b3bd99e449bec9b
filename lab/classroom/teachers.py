"""The teachers of this server, and which browsers are theirs. Keys and tokens are stored only as digests."""

from threading import RLock

from lab.classroom.credentials import clean_name, digest_of, new_key, normalised
from lab.classroom.members import Member
from lab.classroom.records import Records
from lab.i18n.text import msg
from lab.notices import UserError, listed
from lab.workspace.user import OWNER

OWNING_TEACHER = Member(0, "", OWNER)  # who starts the lab


class Teachers:
    def __init__(self, records: Records) -> None:
        self._records, self._lock = records, RLock()
        self.owner_key = new_key()  # for the link in the terminal, so it lasts until the lab stops
        self._selected = {row["user"]: row["selected"] for row in records.ask("SELECT * FROM teachers")}
        owners = records.ask("SELECT token_digest FROM teacher_sign_ins WHERE teacher = ?", OWNER)
        self._owner_digest = owners[-1][0] if owners else None
        self.reread()

    # Signing in

    def reread(self) -> None:
        """The `teachers` command changes them from another process."""
        with self._lock:
            rows = self._records.ask(
                "SELECT token_digest, name, user FROM teacher_sign_ins JOIN teachers ON user = teacher WHERE user != ?",
                OWNER,
            )
            self._signed_in = {digest: Member(0, name, user) for digest, name, user in rows}

    def signed_in(self, token_digest: str) -> Member | None:
        return OWNING_TEACHER if token_digest == self._owner_digest else self._signed_in.get(token_digest)

    def admit(self, typed_key: str) -> str | None:
        """A token for the teacher whose key that is. Her other browsers stay signed in."""
        key_digest, token = _key_digest(typed_key), new_key()
        if key_digest == _key_digest(self.owner_key):
            return self.admit_owner()
        self._records.ask(
            "INSERT INTO teacher_sign_ins SELECT ?, user FROM teachers WHERE key_digest = ?",
            digest_of(token),
            key_digest,
        )
        self.reread()
        return token if self.signed_in(digest_of(token)) else None

    def admit_owner(self) -> str:
        """Returns the token. One browser at a time is the owner's, so a stolen link is noticed and does not last."""
        with self._lock:
            self._owner_digest = digest = digest_of(token := new_key())
            self._records.write_when_possible("DELETE FROM teacher_sign_ins WHERE teacher = ?", OWNER)
            self._records.write_when_possible("INSERT INTO teacher_sign_ins VALUES (?, ?)", digest, OWNER)
        return token

    def sign_out(self, token: str) -> None:
        """One browser of a teacher who has a key."""
        self._records.ask("DELETE FROM teacher_sign_ins WHERE token_digest = ?", digest_of(token))
        self.reread()

    # The class that a teacher's pages show

    def selected_by(self, teacher: Member) -> int | None:
        return self._selected.get(teacher.user)

    def select(self, teacher: Member, class_id: int) -> None:
        self._selected[teacher.user] = class_id
        self._records.write_when_possible("UPDATE teachers SET selected = ? WHERE user = ?", class_id, teacher.user)

    # Teachers with a key

    def listing(self) -> list[tuple[str, int]]:
        """Each name, with the number of classes."""
        rows = self._records.ask(
            """SELECT name, (SELECT count(*) FROM classes WHERE teacher = user) FROM teachers
            WHERE key_digest IS NOT NULL ORDER BY name"""
        )
        return [(name, count) for name, count in rows]

    def named(self, typed_name: str) -> Member:
        if not (teacher := self._find(typed_name)):
            raise UserError(msg("There is no teacher called {name}.", name=listed([typed_name])))
        return teacher

    def add(self, typed_name: str) -> str:
        """Returns her key."""
        if not (name := clean_name(typed_name)):
            raise UserError(msg("Give the teacher's name."))
        if self._find(name):
            raise UserError(msg("There is a teacher called {name} already.", name=listed([name])))
        values = f"teacher-{new_key()}", name, _key_digest(key := new_key())
        self._records.ask("INSERT INTO teachers (user, name, key_digest) VALUES (?, ?, ?)", *values)
        return key

    def renew_key(self, name: str) -> str:
        self._replace_key(self.named(name), _key_digest(key := new_key()))
        return key

    def remove(self, name: str) -> None:
        """Her work is left to the server to delete, as it may hold it in memory."""
        self._replace_key(self.named(name), None)

    def removed(self) -> list[Member]:
        rows = self._records.ask("SELECT name, user FROM teachers WHERE removed")
        return [Member(0, name, user) for name, user in rows]

    def forget(self, removed: Member) -> None:
        self._records.ask("DELETE FROM teachers WHERE user = ?", removed.user)

    def _find(self, typed_name: str) -> Member | None:
        rows = self._records.ask("SELECT name, user FROM teachers WHERE key_digest IS NOT NULL")
        wanted = clean_name(typed_name).casefold()
        return next((Member(0, name, user) for name, user in rows if name.casefold() == wanted), None)

    def _replace_key(self, teacher: Member, key_digest: str | None) -> None:
        """Whoever got in with the old one is signed out."""
        with self._records.transaction() as database:
            values = key_digest, key_digest is None, teacher.user
            database.execute("UPDATE teachers SET key_digest = ?, removed = ? WHERE user = ?", values)
            database.execute("DELETE FROM teacher_sign_ins WHERE teacher = ?", (teacher.user,))
        self.reread()


def _key_digest(key: str) -> str:
    return digest_of(normalised(key))
