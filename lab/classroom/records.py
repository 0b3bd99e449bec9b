"""The SQLite file that holds every class. Each statement is on disk before it returns."""

import json
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock, Thread

from lab.data_folder import DiskFull, data_folder, private_file, storage_error
from lab.i18n.text import Message, from_json, msg, to_json
from lab.notices import UserError

# Each script brings the file from one version to the next. A new file starts at 0.
_MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
VERSION = len(_MIGRATIONS)


def records_path() -> Path:
    return data_folder() / "classes.sqlite"


def packed_text(text: str) -> str:
    """For a column whose name ends in `_message`."""
    return json.dumps(to_json(text))


def unpacked_text(english: str, packed: str | None) -> Message:
    """Older records hold only the English."""
    return from_json(json.loads(packed) if packed else english)


class Records:
    def __init__(self, path: Path) -> None:
        """Makes the file if there is none."""
        self.path = private_file(path)
        self._waiting: deque[tuple[str, tuple[object, ...]]] = deque()
        self._lock = Lock()
        with self.transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise UserError(
                    msg("The class records in {path} are from a newer Holdout Lab. Upgrade it to use them.", path=path)
                )
            for number, script in enumerate(_MIGRATIONS[version:], version + 1):
                statements = script.read_text(encoding="utf-8")
                database.executescript(f"BEGIN; {statements} PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=20)) as database, database:
                database.row_factory = sqlite3.Row
                database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
                yield database
        except sqlite3.Error as error:
            raise storage_error(self.path, error) from None

    def ask(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self.transaction() as database:
            return database.execute(statement, values).fetchall()

    def write_all(self, statements: Iterable[tuple[str, tuple[object, ...]]]) -> None:
        """All or none, and only after those that wait for room on the disk."""
        with self._lock:
            if not self._write_waiting():
                raise DiskFull
            with self.transaction() as database:
                for statement, values in statements:
                    database.execute(statement, values)

    def write_when_possible(self, statement: str, *values: object) -> None:
        """For what must not be lost to a full disk: it then waits in memory, and is written once there is room."""
        with self._lock:
            self._waiting.append((statement, values))
            if len(self._waiting) == 1 and not self._write_waiting():
                Thread(target=self._keep_trying, daemon=True).start()

    def _write_waiting(self) -> bool:
        while self._waiting:
            statement, values = oldest = self._waiting.popleft()
            try:
                self.ask(statement, *values)
            except DiskFull:
                self._waiting.appendleft(oldest)
                return False
        return True

    def _keep_trying(self) -> None:
        while True:
            time.sleep(1)
            with self._lock, suppress(UserError):  # a statement that fails otherwise must not hold up the later ones
                if self._write_waiting():
                    return
