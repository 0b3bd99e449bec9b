"""The project's lists of libraries."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUNTIME, DEVELOPMENT, LOCK = "requirements.txt", "requirements-dev.txt", "requirements.lock"


def requirements_in(path: Path) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in path.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line]


def name_of(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def without(requirements: list[str], names: Collection[str]) -> list[str]:
    return [each for each in requirements if name_of(each) not in names]


def locked_version(root: Path, name: str) -> str:
    return next(each.split()[0].partition("==")[2] for each in requirements_in(root / LOCK) if name_of(each) == name)
