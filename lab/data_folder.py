"""The folder that holds stored work and class records. Only the account that runs the lab can read its files."""

import errno
import os
import shutil
import sqlite3
from pathlib import Path
from urllib.parse import quote

from lab.i18n.text import msg
from lab.notices import UserError

FOLDER_VARIABLE = "HOLDOUT_LAB_DATA"
_FULL_BYTES = 1_000_000  # SQLite reports a full disk as an I/O error when it cannot make its journal


class StorageError(UserError):
    """The file as a whole cannot be used, perhaps only for now."""


class DiskFull(StorageError):
    def __init__(self) -> None:
        super().__init__(
            msg("The disk of the computer that runs the lab is full. The lab continues when there is space again.")
        )


def data_folder() -> Path:
    if not (folder := os.environ.get(FOLDER_VARIABLE)):
        import platformdirs

        folder = platformdirs.user_data_dir("holdout-lab", appauthor=False)
    return Path(folder)


def private_file(path: Path) -> Path:
    """Makes it, empty, if it is not there."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
    except OSError as error:
        raise storage_error(path, error) from None
    return path


def open_database(path: Path, seconds: float) -> sqlite3.Connection:
    """Never makes one. A statement waits that long for a lock."""
    name = quote(bytes(path), safe="")  # SQLite refuses what `as_uri` makes of a Windows share, \\server\folder
    return sqlite3.connect(f"file:{name}?mode=rw", uri=True, timeout=seconds)


def storage_error(path: Path, error: OSError | sqlite3.Error) -> StorageError:
    code = getattr(error, "sqlite_errorname", "")
    is_full = code == "SQLITE_FULL" or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if is_full or (code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) and _is_full(path.parent)):
        return DiskFull()
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return StorageError(
            msg("{file} is damaged. Put a backup in its place, or move it away to start again with no work.", file=path)
        )
    text = msg(
        "{file} cannot be used: {reason}. Set {variable} to a folder that you can write in.",
        file=path,
        reason=error,
        variable=FOLDER_VARIABLE,
    )
    return StorageError(text)


def _is_full(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).free < _FULL_BYTES
