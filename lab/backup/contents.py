"""What a backup holds: a ZIP file with a manifest, and all of the data folder but what the lab can make again."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

VERSION = 1
MANIFEST, DATA = "holdout-lab-backup.json", "data/"
SET_ASIDE, UNPACKING = "before-restore-", ".unpacking-"
_LEFT_OUT = ("lab.lock", "running.json", "pretrained", "lost+found", f"{SET_ASIDE}*", f"{UNPACKING}*")
_JOURNALS = (".sqlite-wal", ".sqlite-shm", ".sqlite-journal")


class Manifest(BaseModel):
    format: Literal["holdout-lab-backup"]
    version: int
    made: str = ""  # with its time zone
    files: list[str] = []


def is_left_out(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in _LEFT_OUT)


def entries_of(folder: Path) -> list[Path]:
    """The files and folders that a restore replaces."""
    return sorted(entry for entry in folder.iterdir() if not is_left_out(entry.name))


def files_of(folder: Path) -> Iterator[Path]:
    """Without the databases' journals, which are part of a snapshot."""
    for entry in entries_of(folder):
        if entry.is_dir():
            for place, _folders, names in os.walk(entry, onerror=_fail, followlinks=True):
                yield from (Path(place, name) for name in sorted(names) if not name.endswith(_JOURNALS))
        elif entry.is_file() and not entry.name.endswith(_JOURNALS):
            yield entry


def is_database(path: Path) -> bool:
    return path.suffix == ".sqlite"


def is_sound(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False


def _fail(error: OSError) -> None:
    raise error
