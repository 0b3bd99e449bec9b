"""The names of the built-in data's columns and classes. They are stored in English, and translated where shown."""

import json
from functools import cache

from lab.paths import ASSETS

NAMES = ASSETS / "data_names.json"


@cache
def names_by_data() -> dict[str, list[str]]:
    """By the data set's key."""
    return json.loads(NAMES.read_text(encoding="utf-8"))


def context_of(key: str) -> str:
    """One for each data set, as a diamond's clarity is not a voice's."""
    return f"data: {key}"
