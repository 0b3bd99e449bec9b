"""The database. Each write is whole or not at all, and is on disk when it returns."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from lab.data_folder import data_folder, private_file, storage_error
from lab.i18n.text import msg
from lab.notices import UserError

VERSION = 1
_LARGE_BLOB = 2**24


@dataclass(frozen=True)
class ProjectWrite:
    key: str
    title: str
    runs: int
    changed: float | None  # None if only the checkpoint has
    parts: str
    checkpoint: str | None
    digests: Set[str]  # of all that it uses
    blobs: Mapping[str, bytes]  # at least those that its last write did not use


@dataclass(frozen=True)
class UserWrite:
    user: str
    own: str
    active: str
    projects: Sequence[ProjectWrite]


class Listed(NamedTuple):
    key: str
    title: str
    runs: int
    changed: float
    deleted: bool
    picture: str | None


class Store:
    def __init__(self, path: Path) -> None:
        self.path, self._lock = private_file(path), RLock()
        with self._errors_explained():
            self._database = database = sqlite3.connect(path, timeout=20, check_same_thread=False)
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise UserError(
                    msg("The work in {file} was stored by a newer Holdout Lab. Upgrade this one to open it.", file=path)
                )
            database.executescript(
                """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8000000;"""
            )
            if not version:
                schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
                database.executescript(f"BEGIN; {schema} PRAGMA user_version = {VERSION}; COMMIT;")

    def write(self, users: Sequence[UserWrite]) -> None:
        with self._transaction() as database:
            for each in users:
                database.execute("REPLACE INTO users VALUES (?, ?, ?)", (each.user, each.own, each.active))
                for project in each.projects:
                    _write_project(database, each.user, project)

    def users(self, prefix: str) -> list[str]:
        return [user for [user] in self._ask("SELECT id FROM users WHERE id LIKE ?", f"{prefix}%")]

    def last_opened(self, user: str) -> tuple[str, str] | None:
        return next(iter(self._ask("SELECT own, active FROM users WHERE id = ?", user)), None)

    def project(self, user: str, key: str) -> tuple[str, str | None] | None:
        """Its parts and its checkpoint."""
        return next(
            iter(self._ask("SELECT parts, checkpoint FROM projects WHERE user = ? AND key = ?", user, key)), None
        )

    def blob(self, digest: str) -> bytes:
        """Raises `LookupError` if it is missing or damaged."""
        [content] = self._ask("SELECT content FROM blobs WHERE digest = ?", digest)[0]
        if not isinstance(content, bytes) or hashlib.sha256(content).hexdigest() != digest:
            raise LookupError(digest)
        return content

    def listing(self, user: str, prefix: str) -> list[Listed]:
        """The latest first."""
        rows = self._ask(
            """SELECT key, title, runs, changed, deleted, url FROM projects LEFT JOIN pictures ON project = id
            WHERE user = ? AND key LIKE ? ORDER BY changed DESC""",
            *(user, f"{prefix}%"),
        )
        return [Listed(*row) for row in rows]

    def bytes_used(self, user: str) -> int:
        """What several of the user's projects share counts once."""
        own = "SELECT DISTINCT digest, bytes FROM projects JOIN uses ON project = id WHERE user = ?"
        return int(self._ask(f"SELECT total(bytes) FROM ({own})", user)[0][0])

    def set_picture(self, user: str, key: str, url: str) -> None:
        self._ask("REPLACE INTO pictures SELECT id, ? FROM projects WHERE user = ? AND key = ?", url, user, key)

    def set_deleted(self, user: str, key: str, deleted: bool) -> None:
        self._ask("UPDATE projects SET deleted = ? WHERE user = ? AND key = ?", deleted, user, key)

    def hand_over(self, user: str, to: str, prefix: str) -> None:
        self._ask("UPDATE projects SET user = ? WHERE user = ? AND key LIKE ?", to, user, f"{prefix}%")

    def erase_project(self, user: str, key: str) -> None:
        self._ask("DELETE FROM projects WHERE user = ? AND key = ?", user, key)
        self._empty_log()

    def erase_user(self, user: str) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM projects WHERE user = ?", (user,))
            database.execute("DELETE FROM users WHERE id = ?", (user,))
        self._empty_log()

    def _empty_log(self) -> None:
        """`secure_delete` overwrites deleted bytes in the database, but the write-ahead log still holds them."""
        self._ask("PRAGMA wal_checkpoint(TRUNCATE)")

    def _ask(self, statement: str, *values: object) -> list[tuple]:
        with self._transaction() as database:
            return database.execute(statement, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors_explained(), self._database:
            yield self._database

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise storage_error(self.path, error) from None


def _write_project(database: sqlite3.Connection, user: str, project: ProjectWrite) -> None:
    [[number]] = database.execute(
        """INSERT INTO projects (user, key, title, runs, changed, parts, checkpoint)
        VALUES (:user, :key, :title, :runs, coalesce(:changed, 0), :parts, :checkpoint)
        ON CONFLICT (user, key) DO UPDATE SET
            title = :title, runs = :runs, parts = :parts, checkpoint = :checkpoint,
            changed = coalesce(:changed, changed)
        RETURNING id""",
        vars(project) | {"user": user},
    ).fetchall()
    used = {digest for [digest] in database.execute("SELECT digest FROM uses WHERE project = ?", (number,))}
    for digest in project.digests - used:
        content = project.blobs[digest]
        _put_blob(database, digest, content)
        database.execute("INSERT INTO uses VALUES (?, ?, ?)", (number, digest, len(content)))
    unused = [(number, digest) for digest in used - project.digests]
    database.executemany("DELETE FROM uses WHERE project = ? AND digest = ?", unused)


_opened, _opening = cache(Store), RLock()


def store() -> Store:
    with _opening:
        return _opened(data_folder() / "work.sqlite")


def _put_blob(database: sqlite3.Connection, digest: str, content: bytes) -> None:
    """A damaged copy is mended. A large one is written in place, as SQLite would hold two more copies in memory."""
    if len(content) < _LARGE_BLOB:
        mend = "ON CONFLICT DO UPDATE SET content = excluded.content WHERE content != excluded.content"
        database.execute(f"INSERT INTO blobs VALUES (?, ?) {mend}", (digest, content))
        return
    database.execute("DELETE FROM blobs WHERE digest = ?", (digest,))
    row = database.execute("INSERT INTO blobs VALUES (?, zeroblob(?))", (digest, len(content))).lastrowid
    with database.blobopen("blobs", "content", row or 0) as blob:
        blob.write(content)
