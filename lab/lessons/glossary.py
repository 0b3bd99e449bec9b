"""The glossary, and the terms that a text uses."""

import re
from functools import cache, lru_cache

from lab.i18n.language import current_language
from lab.lessons.translation import prose, translation_of
from lab.paths import ASSETS

_ENDING = r"[^\W\d]{0,2}"  # of a plural, in many languages


def glossary() -> dict[str, str]:
    """In the reader's language."""
    return _glossary(current_language())


def terms_in(text: str) -> tuple[str, ...]:
    return _terms_in(text, current_language())


@cache
def _glossary(language: str) -> dict[str, str]:
    file = own if (own := translation_of("glossary.md", language)).exists() else ASSETS / "glossary.md"
    return dict(re.findall(r"^\*\*(.+?):\*\* (.+)$", prose(file.read_text(encoding="utf-8"), language), re.MULTILINE))


@lru_cache(maxsize=200)
def _terms_in(text: str, language: str) -> tuple[str, ...]:
    text = text.lower()
    return tuple(
        term for term in _glossary(language) if re.search(rf"\b{re.escape(term.lower())}{_ENDING}(?!\w)", text)
    )
