"""The glossary, and the terms that a text uses."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from lab.i18n.language import current_language
from lab.lessons.translation import prose, translation_of
from lab.paths import ASSETS

# A translation ends the line with the English term, and perhaps more forms: <!-- Matrix | matrices -->
_ENTRY = re.compile(r"^\*\*(.+?)[:：]\*\* *(.+?)(?: *<!-- *(.+?) *(?:\|(.*))?-->)? *$", re.MULTILINE)
_ENDING = r"[^\W\d]{0,2}"  # of a plural, in many languages
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese put no space between words


class Entry(NamedTuple):
    term: str
    meaning: str
    english: str
    forms: tuple[str, ...]


def entries(text: str) -> list[Entry]:
    return [
        Entry(term, meaning, english or term, (term, *filter(None, map(str.strip, re.split("[,，、]", forms)))))
        for term, meaning, english, forms in _ENTRY.findall(text)
    ]


def glossary() -> dict[str, str]:
    """In the reader's language."""
    return {entry.term: entry.meaning for entry in _entries(current_language())}


def terms_in(text: str) -> tuple[str, ...]:
    return _terms_in(text, current_language())


def folded(text: str) -> str:
    """Without capitals and accents, which a plural may move and a learner may not type."""
    return "".join(each for each in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(each))


@cache
def _entries(language: str) -> list[Entry]:
    file = own if (own := translation_of("glossary.md", language)).exists() else ASSETS / "glossary.md"
    return entries(prose(file.read_text(encoding="utf-8-sig"), language))


@lru_cache(maxsize=200)
def _terms_in(text: str, language: str) -> tuple[str, ...]:
    text = folded(text)
    return tuple(entry.term for entry in _entries(language) if any(_uses(text, form) for form in entry.forms))


def _uses(text: str, form: str) -> bool:
    # A pattern takes milliseconds to compile, which a whole class would spend at once, so plain search comes first.
    return all(word in text for word in folded(form).split()) and bool(re.search(_pattern(form), text))


@cache
def _pattern(form: str) -> str:
    """Each word may have an ending, as in 'redes neuronales'."""
    if re.search(f"[{_UNSPACED}]", form):
        return " ?".join(map(re.escape, folded(form).split()))
    letter = rf"[^\W{_UNSPACED}]"
    return rf"(?<!{letter})" + " ".join(re.escape(word) + _ENDING for word in folded(form).split()) + f"(?!{letter})"
