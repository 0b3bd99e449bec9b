"""The glossary, and the terms that a text uses."""

import re
from functools import cache

from lab.paths import ASSETS


@cache
def glossary() -> dict[str, str]:
    return dict(
        re.findall(r"^\*\*(.+?):\*\* (.+)$", (ASSETS / "glossary.md").read_text(encoding="utf-8"), re.MULTILINE)
    )


def terms_in(text: str) -> list[str]:
    return [term for term in glossary() if re.search(rf"\b{re.escape(term)}(e?s)?(?!\w)", text, re.IGNORECASE)]
