"""Whose language is being written. Learners share the server, so it belongs to a request or a thread."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from lab.i18n.catalog import ENGLISH, PSEUDO, languages
from lab.i18n.formats import symbols

_MOST_TAGS = 20
P = ParamSpec("P")
T = TypeVar("T")
_language = ContextVar[str | None]("language", default=None)
_finders: list[Callable[[], str | None]] = []


def negotiated(accept_language: str, chosen: str = "") -> str:
    """The chosen language, or else the first that the lab has of those in a browser's Accept-Language header.

    It ends in the browser's region if that writes numbers in its own way, as es_MX does.
    """
    entries = (entry.partition(";")[0].strip() for entry in accept_language.split(",")[:_MOST_TAGS])
    asked = [(_catalog_for(tag), _region_of(tag)) for tag in (entry.replace("-", "_") for entry in entries)]
    language = chosen if chosen in languages() else next((each for each, _region in asked if each), ENGLISH)
    regions = [region for each, region in asked if each == language] or [region for _each, region in asked]
    return _with_region(language, next(filter(None, regions), ""))


def tag_of(language: str) -> str:
    """As HTML and HTTP write it."""
    return language.replace("_", "-")


def _catalog_for(tag: str) -> str | None:
    """Of several for one language, the one with the reader's script. A lone zh_Hans also serves zh_TW."""
    if tag.lower() == PSEUDO.lower():
        return PSEUDO
    found = [each for each in languages() if each.partition("_")[0] == tag.partition("_")[0].lower()]
    if len(found) > 1:
        found.sort(key=lambda each: (each.lower() != tag.lower(), _script_of(each) != _script_of(tag)))
    return found[0] if found else None


def _script_of(tag: str) -> str | None:
    from babel.core import get_global  # late, as English needs no Babel

    likely = get_global("likely_subtags")
    whole = likely.get(tag) or f"{tag}_{likely.get(tag.partition('_')[0], '')}"
    return next((part.title() for part in whole.split("_") if len(part) == 4), None)


def _region_of(tag: str) -> str:
    return match[1].upper() if (match := re.search(r"_([A-Za-z]{2}|[0-9]{3})(?:_|$)", tag)) else ""


def _with_region(language: str, region: str) -> str:
    if language in (ENGLISH, PSEUDO) or not region:
        return language
    from babel.localedata import exists  # late, as English needs no Babel

    regional = f"{language}_{region}"
    return regional if exists(regional) and symbols(regional) != symbols(language) else language


def find_language_with(finder: Callable[[], str | None]) -> None:
    """For threads that a library starts for one reader. The finder's answer holds for the rest of that thread."""
    _finders.append(finder)


def current_language() -> str:
    if language := _language.get():
        return language
    for finder in _finders:
        if language := finder():
            _language.set(language)
            return language
    return ENGLISH


@contextmanager
def using_language(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def in_current_language(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that another thread will call, such as the maker of a download."""
    language = current_language()

    def call(*arguments: P.args, **options: P.kwargs) -> T:
        with using_language(language):
            return function(*arguments, **options)

    return call
