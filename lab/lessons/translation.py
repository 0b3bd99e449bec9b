"""Lessons and the glossary are not in the catalog. A language brings its own files, beside its messages.po."""

from pathlib import Path

from lab.i18n.catalog import LOCALE, PSEUDO, pseudo


def translation_of(name: str, language: str) -> Path:
    """Where that language has its `lessons` folder or its `glossary.md`, if it has one."""
    return LOCALE / language / name


def prose(text: str, language: str) -> str:
    """The pseudo-language has no files, so it gives the English prose its accents."""
    return pseudo(text) if language == PSEUDO else text
