"""Renewing requirements.lock."""

from __future__ import annotations

from pathlib import Path

from installer.project import DEVELOPMENT, LOCK, RUNTIME
from installer.system import OLDEST
from installer.uv import Uv, get_uv, say

_FURTHER_SOURCES = ("find-links", "extra-index-url")  # they may hold builds that nobody else can get


def renew_lock(root: Path, options: list[str]) -> None:
    """Versions that are locked already stay, unless the options say --upgrade."""
    uv = get_uv(root)
    uv = Uv(uv.program, {name: value for name, value in uv.pip.items() if name not in _FURTHER_SOURCES})
    uv.run(
        *("pip", "compile", "--directory", root, RUNTIME, DEVELOPMENT, "--output-file", LOCK, "--no-annotate"),
        *("--universal", f"--python-version=3.{OLDEST}"),
        "--fork-strategy=fewest",  # the same versions on every Python, so that a test on one speaks for the others
        "--custom-compile-command=python start.py lock",
        *options,
        failure=f"{LOCK} was not renewed.",
    )
    say(f"{LOCK} is up to date.")
