"""Checking that the folder suits any disk, and zipping it."""

from collections import Counter
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from installer.uv import InstallError

LONGEST_PATH = 160  # Windows stops at 259 characters, which leaves about 100 for where the user puts the folder


def check_paths(folder: Path, for_windows: bool) -> None:
    paths = {path.relative_to(folder.parent).as_posix(): path for path in folder.rglob("*")}
    spellings = Counter(name.lower() for name in paths)
    for name, path in paths.items():
        if for_windows and len(name) > LONGEST_PATH:
            raise InstallError(f"{name} is longer than {LONGEST_PATH} characters, which Windows may refuse.")
        if path.is_symlink():
            raise InstallError(f"{name} is a link, which a USB stick cannot hold.")
        if spellings[name.lower()] > 1:
            raise InstallError(f"{name} differs from another name only in case, which a USB stick cannot hold.")


def write_zip(folder: Path, archive: Path) -> None:
    unfinished = archive.with_suffix(".part")
    with ZipFile(unfinished, "w", strict_timestamps=False) as zipped:
        for path in sorted(folder.rglob("*")):
            method = ZIP_STORED if path.suffix == ".safetensors" else ZIP_DEFLATED  # weights hardly shrink
            zipped.write(path, path.relative_to(folder.parent), method)
    unfinished.replace(archive)
