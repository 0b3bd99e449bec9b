"""Putting a backup in the data folder. No lab may be running on it."""

import os
import shutil
import sqlite3
import zlib
from contextlib import closing
from datetime import datetime
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from pydantic import ValidationError

from lab.backup import contents
from lab.backup.contents import DATA, MANIFEST, Manifest, entries_of
from lab.classroom import records
from lab.data_folder import private_file
from lab.i18n.text import msg
from lab.notices import UserError
from lab.storage import store

_VERSIONS = {"work.sqlite": store.VERSION, "classes.sqlite": records.VERSION}
_LONGEST_MANIFEST = 2**24
# What the ZIP reader raises, depending on which byte is wrong.
_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError)
_FOREIGN = msg("This file is not a backup of Holdout Lab. Nothing was changed.")
_DAMAGED = msg("This backup is damaged or incomplete. Nothing was changed. Try an earlier one.")
_NEWER = msg("This backup is from a newer Holdout Lab. Nothing was changed. Upgrade this one first.")


class Restored(NamedTuple):
    made: str
    set_aside: Path | None  # the folder with what was there before


def restore(backup: Path, folder: Path) -> Restored:
    """The whole backup is unpacked and checked before anything is moved."""
    if not backup.is_file():
        raise UserError(msg("There is no file {file}.", file=backup))
    try:
        with TemporaryDirectory(prefix=contents.UNPACKING, dir=folder) as scratch:
            manifest = _unpack(backup, unpacked := Path(scratch))
            for database in filter(contents.is_database, list(contents.files_of(unpacked))):
                _prepare(database)
            return Restored(manifest.made, _swap(unpacked, folder))
    except (OSError, sqlite3.Error) as error:
        raise UserError(msg("The backup could not be restored: {reason}.", reason=error)) from None


def _unpack(backup: Path, folder: Path) -> Manifest:
    with backup.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise UserError(_FOREIGN)
        try:
            with ZipFile(stream) as archive:
                manifest = _manifest_of(archive)
                size = sum(archive.getinfo(DATA + name).file_size for name in manifest.files)
                if size > shutil.disk_usage(folder).free:
                    raise UserError(msg("The backup needs {size:,.0f} MB of free disk space.", size=size / 1e6))
                for name in manifest.files:
                    with archive.open(DATA + name) as packed, private_file(folder / name).open("wb") as file:
                        shutil.copyfileobj(packed, file)  # the reader checks the checksum
                        file.flush()
                        os.fsync(file.fileno())
        except _UNREADABLE:
            raise UserError(_DAMAGED) from None
    return manifest


def _manifest_of(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise UserError(_FOREIGN)
    try:
        with archive.open(MANIFEST) as text:
            manifest = Manifest.model_validate_json(text.read(_LONGEST_MANIFEST))
    except ValidationError:
        raise UserError(_FOREIGN) from None
    if manifest.version > contents.VERSION:
        raise UserError(_NEWER)
    if not manifest.files or not all(map(_stays_inside, manifest.files)):
        raise UserError(_FOREIGN)
    return manifest


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # it knows both kinds of slash, and drives
    return bool(path.parts) and not (path.anchor or ".." in path.parts or contents.is_left_out(path.parts[0]))


def _prepare(path: Path) -> None:
    if not contents.is_sound(path):
        raise UserError(_DAMAGED)
    with closing(sqlite3.connect(path)) as database, database:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > _VERSIONS.get(path.name, version):
            raise UserError(_NEWER)
        if path.name == "work.sqlite" and version:
            # Checkpoints are pickles, which must never come from a file. The models are replayed instead.
            database.execute("UPDATE projects SET checkpoint = NULL")


def _swap(unpacked: Path, folder: Path) -> Path | None:
    moves, set_aside = [], None
    if present := entries_of(folder):
        set_aside = Path(mkdtemp(prefix=f"{contents.SET_ASIDE}{datetime.now():%Y-%m-%d}-", dir=folder))
        moves += [(entry, set_aside / entry.name) for entry in present]
    moves += [(entry, folder / entry.name) for entry in entries_of(unpacked)]
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
    return set_aside
