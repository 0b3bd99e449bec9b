"""How each language and region writes numbers, lists and dates. The symbols are Babel's."""

import re
from datetime import datetime
from functools import cache
from typing import NamedTuple

from lab.i18n.catalog import ENGLISH, PSEUDO, catalog_of

_PSEUDO_NUMBERS = "pl"  # it has a decimal comma and no point at all, so a point shows a number that was missed


class Symbols(NamedTuple):
    decimal: str
    group: str
    percent: str  # a template for the number
    between_items: str


def number_locale(language: str) -> str:
    return _PSEUDO_NUMBERS if language == PSEUDO else language


@cache
def symbols(language: str) -> Symbols:
    if language == ENGLISH:
        return Symbols(".", ",", "{}%", ", ")
    from babel import Locale, numbers  # late, as English needs no Babel

    locale = Locale.parse(number_locale(language))
    percent = numbers.format_percent(0, locale=locale).replace("0", "{}")
    between = locale.list_patterns["standard"]["middle"].format("", "")
    return Symbols(numbers.get_decimal_symbol(locale), numbers.get_group_symbol(locale), percent, between)


def localised(number: str, language: str) -> str:
    """A number as Python's `format` wrote it, with the language's symbols. Its rounding stays the same."""
    marks = symbols(language)
    digits = number.removesuffix("%").translate({ord("."): marks.decimal, ord(","): marks.group})
    return marks.percent.format(digits) if number.endswith("%") else digits


def for_region(translation: str, language: str, english: str | None = None) -> str:
    """A translator's 0,5 becomes 0.5 in Mexico. Given the English text, only the numbers that it has with a point."""
    own, wanted = symbols(catalog_of(language)).decimal, symbols(language).decimal
    if own == wanted:
        return translation

    def changed(number: re.Match[str]) -> str:
        is_decimal = english is None or ".".join(number.groups()) in english
        return wanted.join(number.groups()) if is_decimal else number[0]

    return re.sub(rf"(\d+){re.escape(own)}(\d+)", changed, translation)


def between_items(items: list[str], language: str) -> str:
    """A semicolon where a comma would run into decimal commas."""
    marks = symbols(language)
    return "; " if marks.decimal == "," and any(re.search(r"\d,\d", item) for item in items) else marks.between_items


def day(moment: datetime, language: str) -> str:
    """English has the order of ISO 8601, as its regions disagree on any other."""
    if language in (ENGLISH, PSEUDO):
        return f"{moment:%Y-%m-%d}"
    from babel.dates import format_date  # late, as English needs no Babel

    return format_date(moment, locale=language)


def without_region(text: str) -> str:
    """For comparing texts that `for_region` may have changed."""
    return re.sub(r"(?<=\d),(?=\d)", ".", text)
