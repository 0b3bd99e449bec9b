"""Whose language is being written. Learners share the server, so it belongs to a request or a thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from lab.i18n.catalog import ENGLISH, PSEUDO, languages

P = ParamSpec("P")
T = TypeVar("T")
_language = ContextVar[str | None]("language", default=None)
_finders: list[Callable[[], str | None]] = []


def negotiated(accept_language: str) -> str:
    """The first that the lab has, of those in a browser's Accept-Language header."""
    known = {language.lower(): language for language in (*languages(), PSEUDO)}
    for entry in accept_language.lower().split(","):
        tag = entry.partition(";")[0].strip().replace("-", "_")
        if language := known.get(tag) or known.get(tag.partition("_")[0]):
            return language
    return ENGLISH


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
