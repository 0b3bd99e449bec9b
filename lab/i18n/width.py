"""Cutting and wrapping text to a width. A Chinese character is as wide as two letters."""

import textwrap
from itertools import accumulate, takewhile
from unicodedata import east_asian_width


def _width(letter: str) -> int:
    return 2 if east_asian_width(letter) in "WF" else 1


def _fitting(text: str, most: int) -> int:
    """How many characters from the start."""
    return sum(1 for _width_so_far in takewhile(lambda width: width <= most, accumulate(map(_width, text))))


def cut(text: str, most: int) -> str:
    """The middle goes, since a survey's questions often differ only at the end."""
    if len(text) <= most and (text.isascii() or _fitting(text, most) == len(text)):
        return text
    end = (most - 1) // 2
    head, tail = _fitting(text, most - 1 - end), _fitting(text[: -end - 1 : -1], end)
    return f"{text[:head].rstrip()}…{text[len(text) - tail :].lstrip()}"


def wrapped(text: str, most: int) -> list[str]:
    """Lines of at most that width. Text without spaces is broken anywhere."""
    return textwrap.wrap(text, most * len(text) // max(1, sum(map(_width, text))) or 1)
