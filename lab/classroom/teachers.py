"""The teachers of this server, and which browsers are theirs."""

from threading import RLock

from lab.classroom.credentials import digest_of, new_key
from lab.classroom.members import Member
from lab.classroom.records import Records
from lab.workspace.user import OWNER

OWNING_TEACHER = Member(0, "", OWNER)  # who starts the lab


class Teachers:
    def __init__(self, records: Records) -> None:
        self._records, self._lock = records, RLock()
        self.owner_key = new_key()  # for the link in the terminal, so it lasts until the lab stops
        self._selected = {row["user"]: row["selected"] for row in records.ask("SELECT * FROM teachers")}
        self.reread()

    def reread(self) -> None:
        with self._lock:
            rows = self._records.ask(
                "SELECT token_digest, name, user FROM teacher_sign_ins JOIN teachers ON user = teacher"
            )
            self._signed_in = {digest: Member(0, name, user) for digest, name, user in rows}

    def signed_in(self, token_digest: str) -> Member | None:
        return self._signed_in.get(token_digest)

    def admit_owner(self) -> str:
        """Returns the token. One browser at a time is the owner's, so a stolen link is noticed and does not last."""
        digest = digest_of(token := new_key())
        with self._lock:
            others = {each: teacher for each, teacher in self._signed_in.items() if teacher != OWNING_TEACHER}
            self._signed_in = others | {digest: OWNING_TEACHER}
            self._records.write_when_possible("DELETE FROM teacher_sign_ins WHERE teacher = ?", OWNER)
            self._records.write_when_possible("INSERT INTO teacher_sign_ins VALUES (?, ?)", digest, OWNER)
        return token

    def selected_by(self, teacher: Member) -> int | None:
        """The class that her pages show."""
        return self._selected.get(teacher.user)

    def select(self, teacher: Member, class_id: int) -> None:
        self._selected[teacher.user] = class_id
        self._records.write_when_possible("UPDATE teachers SET selected = ? WHERE user = ?", class_id, teacher.user)
