"""Copies of several SQLite databases as they all were at one moment, while another process writes to them."""

import sqlite3
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from lab.data_folder import open_database
from lab.i18n.text import msg
from lab.notices import UserError

PATIENCE_SECONDS = 60
_LOCK_SECONDS = 0.2  # short, as the lab may be waiting for a database that is locked here already


def copy_together(copies: Mapping[Path, Path]) -> None:
    """From each key to its value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not _try_to_copy(copies):
        if time.monotonic() > deadline:
            raise UserError(msg("The lab's databases stayed locked, so no backup was made. Try again."))
        time.sleep(_LOCK_SECONDS)


def _try_to_copy(copies: Mapping[Path, Path]) -> bool:
    with ExitStack() as reading:
        readers = {path: reading.enter_context(closing(open_database(path, _LOCK_SECONDS))) for path in copies}
        try:
            _start_reading(readers)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                return False
            raise
        # Without a write-ahead log, a reader holds up the lab's writes. So those databases go first.
        for path in sorted(readers, key=lambda path: _has_log(readers[path])):
            with closing(readers[path]) as reader, closing(sqlite3.connect(copies[path])) as copy:
                copy.execute("PRAGMA synchronous = OFF")
                reader.backup(copy)
    return True


def _start_reading(readers: Mapping[Path, sqlite3.Connection]) -> None:
    """Nothing can be written to any of them until each reader has its view, which then stays as it is."""
    with ExitStack() as locks:
        for path in readers:
            locks.enter_context(closing(open_database(path, _LOCK_SECONDS))).execute("BEGIN IMMEDIATE")
        for reader in readers.values():
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM sqlite_master").fetchall()


def _has_log(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA journal_mode").fetchone()[0] == "wal")
