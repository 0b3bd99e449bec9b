"""Making a backup. The lab may be running."""

import os
import sqlite3
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from lab.backup.contents import DATA, MANIFEST, VERSION, Manifest, files_of, is_database, is_sound
from lab.backup.snapshot import copy_together
from lab.i18n.text import msg
from lab.notices import UserError


def back_up(folder: Path, target: Path) -> Path:
    """Returns the file, which appears only once it is whole. In a `target` that is a folder, its name is the time."""
    now = datetime.now().astimezone()
    try:
        if target.is_dir():
            target /= f"holdout-lab-{now:%Y-%m-%d-%H%M%S}.zip"
        files = list(files_of(folder)) if folder.is_dir() else []
        _check_places(folder, files, target)
        with TemporaryDirectory(prefix=".unfinished-backup-", dir=target.parent) as scratch:
            _write(folder, files, whole := Path(scratch, "backup.zip"), now.isoformat(" ", "seconds"))
            whole.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise UserError(msg("No backup was made of {folder}: {reason}.", folder=folder, reason=error)) from None
    return target


def _check_places(folder: Path, files: list[Path], target: Path) -> None:
    if not any(map(is_database, files)):
        raise UserError(msg("There is no work in {folder} to back up.", folder=folder))
    if target.exists():
        raise UserError(msg("{file} is there already. Choose another name.", file=target))
    if not target.parent.is_dir():
        raise UserError(msg("There is no folder {folder}.", folder=target.parent))
    if target.resolve().is_relative_to(folder.resolve()):
        raise UserError(msg("Keep the backup outside the data folder, {folder}.", folder=folder))


def _write(folder: Path, files: list[Path], path: Path, made: str) -> None:
    copies = {file: path.with_name(f"{number}.sqlite") for number, file in enumerate(filter(is_database, files))}
    copy_together(copies)
    for database, copy in copies.items():
        if not is_sound(copy):
            raise UserError(msg("{file} is damaged, so no backup was made. Keep the earlier ones.", file=database))
    names = {file: file.relative_to(folder).as_posix() for file in files}
    manifest = Manifest(format="holdout-lab-backup", version=VERSION, made=made, files=list(names.values()))
    path.touch(0o600)
    with path.open("wb") as stream:
        with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            for file, name in names.items():
                archive.write(copies.get(file, file), DATA + name)
        stream.flush()
        os.fsync(stream.fileno())
