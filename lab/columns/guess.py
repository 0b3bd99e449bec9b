"""Guessing a column's kind: a chain of small rules, each of which accepts or declines and gives its reason."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from lab.columns.answers import common_answers, holds_several_answers, likeliest_separator
from lab.columns.dates import DateStyle, from_numbers, read_dates
from lab.columns.labels import are_lettered, are_signed, are_versions, are_year_spans, with_digits
from lab.columns.quantities import NumberStyle, number_style
from lab.columns.scales import scale_in
from lab.columns.spelling import is_no_answer, plain, words_of
from lab.columns.values import UNTICKED, Conversion, Kind, as_text, categories, sample_of
from lab.i18n.text import Message, joined, msg
from lab.notices import listed
from lab.reading.numbers import is_number

_ID_WORDS = {"id", "no", "nr", "num", "number", "index", "idx", "key", "uuid", "serial", "row", "rownames", "#"}
_ID_WORDS |= {"code", "phone", "ref", "respondent", "participant", "subject", "patient"}
_PERSON_WORDS = {"name", "surname", "email", "mail", "phone", "address", "url", "username"}
_TEXT_WORDS = {"text", "message", "review", "comment", "sms", "tweet", "body", "sentence"}
_TIMESTAMP_WORDS = {"timestamp", "submitted", "created", "start", "end", "completion"}
_DATE_WORDS = {"date", "day", "datum", "fecha", "data", "日期"}
_MEASURE_WORDS = {"year", "age", "day", "days", "month", "week", "hour", "hours", "time", "x", "of"}
_RANK_WORDS = {"rank", "ranking", "place", "position", "rang", "platz", "puesto"}
_WHEN_WORDS = _DATE_WORDS | _TIMESTAMP_WORDS | {"time", "month", "zeit", "tag", "monat", "born", "dob", "birthday"}
_TIME_REASONS = {
    "h": msg("Its values are amounts, in hours."),
    **dict.fromkeys(("min", "m"), msg("Its values are amounts, in minutes.")),
    "s": msg("Its values are amounts, in seconds."),
    "y": msg("Its values are amounts, in years."),
}
# Made once, as a table may have thousands of such columns.
_NUMBERS = msg("Its values are numbers.")
_EMPTY, _CONSTANT = msg("It is empty."), msg("Every row has the same value.")
_CATEGORIES = msg("Its values are categories, in no known order.")
_IDENTIFIER = msg("Its name and its values show that it is an identifier. It only tells the rows apart.")
_TIME_OF_DAY = re.compile(r"\d:(?!00:00|00$)\d\d")
_POSTCODE = re.compile(
    r"(?:^| )(?:zip|(?:zip|post|postal|pin|area) ?code|plz|postleitzahl|c[oó]d(?:e|igo) postal|codice postale|cep"
    r"|postnummer|postnr|poskod|kode pos|kod pocztowy|邮编|邮政编码|郵便番号|우편번호)$"
)
MOST_CLASSES = 100


@dataclass(frozen=True)
class Guess:
    kind: Kind
    reason: Message
    left_out: str = ""  # a notice's code, if the column should not be a feature
    order: tuple[str, ...] = ()
    has_way_out: bool = False  # whether `order` leaves out answers such as 'Prefer not to say'
    conversion: Conversion | None = None  # for a tick box, or one answer out of a column of lists

    @property
    def source(self) -> str:
        """The column of lists that this is one answer of, if any."""
        return self.conversion.source if self.conversion else ""


class ColumnStats:
    def __init__(self, cells: pd.Series, declared: str | None, decimal: str) -> None:
        self.cells, self.declared, self.decimal = cells, declared, decimal
        self.numeric, self.words = cells.dtype == float, words_of(str(cells.name))
        if self.numeric:  # NumPy alone, since pandas' overhead adds up over thousands of columns
            numbers = cells.to_numpy()
            self.in_row_order = numbers = numbers[~np.isnan(numbers)]
            self.numbers = np.unique(numbers)
            self.filled, self.distinct = len(numbers), len(self.numbers)
        else:
            self.counts = cells.value_counts(sort=False)
            self.filled, self.distinct = int(self.counts.to_numpy().sum()), len(self.counts)
        self.distinct_share = self.distinct / max(1, self.filled)

    @cached_property
    def sample(self) -> list[str]:
        return [] if self.numeric else sample_of(self.cells, 300)

    @cached_property
    def _sample_counts(self) -> Counter[str]:
        return Counter(self.sample)

    @cached_property
    def levels(self) -> list[str]:
        """Without other spellings of the same answer. Empty for a column of many values."""
        if self.distinct > 100:
            return []
        written = as_text(pd.Series(self.numbers)).tolist() if self.numeric else list(map(str, self.counts.index))
        if len(set(map(plain, written))) == len(written):
            return sorted(written, key=plain)
        return categories(self.cells).cat.categories.tolist()

    @cached_property
    def style(self) -> NumberStyle:
        return number_style(self.sample, self.words, self.decimal)

    def share(self, test: Callable[[str], object]) -> float:
        return sum(count for cell, count in self._sample_counts.items() if test(cell)) / max(1, len(self.sample))

    def share_of_amounts(self, exactly: bool) -> float:
        """Among the real answers."""
        if self.share(re.compile(r"\d").search) < 0.5:
            return 0
        amounts = self.share(lambda cell: not math.isnan(self.style.read(cell, exactly)))
        return amounts / max(0.5, 1 - self.share(is_no_answer))

    def named(self, words: set[str]) -> bool:
        return 0 < len(self.words) <= 3 and self.words[-1] in words

    @property
    def looks_like_id(self) -> bool:
        """A name such as 'number' or 'code' counts only if nearly all values differ."""
        return self.named(_ID_WORDS) and self.distinct_share > 0.9

    @property
    def is_identifier(self) -> bool:
        """Under the name 'id', values may repeat."""
        return self.named({"id", "uuid"}) or self.looks_like_id


def _constant(column: ColumnStats) -> Guess | None:
    kind: Kind = "quantitative" if column.numeric else "nominal"
    if column.distinct == 0:
        return Guess(kind, _EMPTY, "empty")
    if column.distinct > 1 and (column.numeric or len(column.levels) != 1):
        return None
    rows, [level] = len(column.cells), column.levels
    could_be_tick = column.cells.dtype.kind != "M" and column.declared != "ignored" and level != UNTICKED
    if could_be_tick and column.filled >= 2 and rows - column.filled >= max(2, rows / 20):
        box = Conversion("nominal", decimal=column.decimal, tick=level)
        return Guess("nominal", msg("It is a tick box. An empty cell means not ticked."), conversion=box)
    return Guess(kind, _CONSTANT, "constant")


def _row_numbers(column: ColumnStats) -> Guess | None:
    if not column.numeric or column.declared == "nominal":
        return None
    if not (column.is_identifier or column.distinct_share == 1) or (column.numbers % 1).any():
        return None
    if column.is_identifier:
        return Guess("quantitative", _IDENTIFIER, "identifier")
    steps = np.diff(column.in_row_order)
    counts = column.filled >= 8 and max(np.mean(steps == 1), np.mean(steps == -1)) > 0.8
    if counts and (_MEASURE_WORDS | _RANK_WORDS).isdisjoint(column.words):
        return Guess("quantitative", msg("It just counts the rows."), "identifier")
    return None


def _declared(column: ColumnStats) -> Guess | None:
    if column.declared == "ignored":
        return Guess(
            "quantitative" if column.numeric else "nominal", msg("The file says that it is not a feature."), "meta"
        )
    if column.declared == "nominal" and (scale := _scale(column)):
        return scale
    return (
        Guess(cast(Kind, column.declared), msg("The file says what kind of column it is.")) if column.declared else None
    )


def _codes(column: ColumnStats) -> Guess | None:
    """A month such as 08, or a time such as 0830, is a number all the same."""
    if _POSTCODE.search(" ".join(column.words)):
        return _identifiers(column) or Guess("nominal", msg("Its values are postcodes, which are not amounts."))
    if column.numeric or column.share(str.isdecimal) < 0.9:
        return None
    padded = column.cells.str.fullmatch("0[0-9]{2,}").any() and not _MEASURE_WORDS & set(column.words)
    if column.is_identifier:
        return Guess("nominal", _IDENTIFIER, "identifier")
    if padded or column.share(lambda cell: len(cell) > 15) > 0.5:
        return _identifiers(column) or Guess("nominal", msg("Its values are codes such as 007, which are not amounts."))
    return None


def _numbers(column: ColumnStats) -> Guess | None:
    named_date = column.numeric and not _DATE_WORDS.isdisjoint(column.words)
    if named_date and column.numbers[0] > 1e7 and from_numbers(pd.Series(column.numbers)).notna().all():
        return Guess("date", msg("Its values are dates such as 20241231. A model sees them as years."))
    return Guess("quantitative", _NUMBERS) if column.numeric else None


def _labels(column: ColumnStats) -> Guess | None:
    """Before the rules for dates and amounts, which would accept these."""
    cells = [] if column.cells.dtype.kind == "M" else with_digits(column.sample)
    if len(cells) <= len(column.sample) / 2:
        return None
    if column.levels and are_year_spans(column.levels):
        return Guess("ordinal", msg("Its values are years such as 2010-11."), order=tuple(column.levels))
    is_version = are_versions(cells) and _WHEN_WORDS.isdisjoint(column.words)
    if is_version or are_year_spans(cells) or are_signed(cells) or are_lettered(cells, column.style):
        labels = Guess(
            "nominal", msg("Its values are labels such as {example}, which are not amounts.", example=listed(cells[:1]))
        )
        return _scale(column) or _identifiers(column) or labels
    return None


def _dates(column: ColumnStats) -> Guess | None:
    if column.cells.dtype.kind != "M":
        if column.share(re.compile(r"\d\d\D+\d|\d\D+\d\d|\D\d{4}").search) < 0.6:
            return None
        dates = read_dates(pd.Series(column.sample, dtype="str"), DateStyle()).notna().mean()
        if dates < 0.6 or dates + column.share(lambda cell: is_no_answer(cell) or re.fullmatch(r"\d{5}", cell)) < 0.9:
            return None
    # A 'start date' without a time of day is a fact about the row, and no record of when a form was filled in.
    is_stamped = "timestamp" in column.words or column.share(_TIME_OF_DAY.search) > 0.5
    if is_stamped and _TIMESTAMP_WORDS & set(column.words) and column.distinct_share > 0.3:
        return Guess("date", msg("It only records when each row was made."), "identifier")
    return Guess("date", msg("Its values are dates. A model sees them as years."))


def _with_units(column: ColumnStats) -> Guess | None:
    """With few values, every one must be an amount: 1, 2 and '3 or more' are a scale."""
    if column.distinct < 3 or column.share_of_amounts(exactly=True) < (0.9 if column.distinct > 10 else 0.999):
        return None
    if column.looks_like_id:
        return None
    unit = column.style.unit
    if unit and not column.style.dimension and column.distinct <= 10 and column.share(is_number) > 0.5:
        return None  # the words after one of the numbers are no unit
    return Guess("quantitative", _amounts_reason(column.style))


def _amounts_reason(style: NumberStyle) -> Message:
    if style.is_time_of_day:
        return msg("Its values are times of day, in hours after midnight.")
    if style.unit.startswith("/") and style.unit[1:].isdecimal():
        return msg("Its values are scores out of {highest}.", highest=style.unit[1:])
    if style.dimension == "time" and style.unit in _TIME_REASONS:
        return _TIME_REASONS[style.unit]
    return msg("Its values are amounts, in '{unit}'.", unit=style.unit) if style.unit else _NUMBERS


def _scale(column: ColumnStats) -> Guess | None:
    if column.numeric or not 3 <= len(column.levels) <= 25 or not (order := scale_in(column.levels)):
        return None
    if column.distinct > 10 and column.share(is_number) >= 0.9:
        return None
    return Guess(
        "ordinal", msg("Its values are steps of a scale."), order=order, has_way_out=len(order) < len(column.levels)
    )


def _mostly_numbers(column: ColumnStats) -> Guess | None:
    if column.share_of_amounts(exactly=True) < 0.5 or column.looks_like_id:
        return None
    needed = 0.8 if column.distinct > 10 and column.distinct_share < 0.5 else 0.9
    if column.share_of_amounts(exactly=False) < needed:
        return None
    return Guess("quantitative", joined([_amounts_reason(column.style), msg("A few cells hold something else.")]))


def _lists(column: ColumnStats) -> Guess | None:
    if column.distinct < 4 or column.named(_TEXT_WORDS | _PERSON_WORDS) or not holds_several_answers(column.sample):
        return None
    return Guess("list", msg("A cell holds several answers. Each answer becomes a feature."))


def _sentences(column: ColumnStats) -> Guess | None:
    # In scripts without spaces, count characters instead of words.
    wordy = column.share(lambda cell: cell.count(" ") >= 2 or sum(character > "\u0e00" for character in cell) >= 6)
    varied = column.distinct_share > 0.5 or column.distinct > 200
    named = column.named(_TEXT_WORDS)
    if wordy >= 0.6 and (varied or named) and not column.named(_PERSON_WORDS):
        return Guess("text", msg("Its values are sentences."))
    return None


def _identifiers(column: ColumnStats) -> Guess | None:
    if column.distinct_share > (0.5 if column.distinct > 30 else 0.9) and column.distinct >= 8:
        return Guess("nominal", msg("Most rows have their own value, like a name."), "identifier")
    return None


_RULES = (
    *(_constant, _row_numbers, _declared, _codes, _numbers, _labels, _dates, _with_units),
    *(_scale, _mostly_numbers, _lists, _sentences, _identifiers),
)


def guess_kind(cells: pd.Series, declared: str | None = None, decimal: str = ".") -> Guess:
    column = ColumnStats(cells, declared, decimal)
    guesses = filter(None, (rule(column) for rule in _RULES))
    return next(guesses, Guess("nominal", _CATEGORIES))


def guess_answers(cells: pd.Series) -> list[Guess]:
    """A column of lists as one yes-or-no column for each of its common answers."""
    name, separator = str(cells.name), likeliest_separator(sample_of(cells, 300))
    answers = common_answers(as_text(cells), separator)
    whole = Conversion("nominal", source=name, separator=separator, answers=answers)
    reason = msg("It says whether this answer was given.")
    return [Guess("nominal", reason, conversion=replace(whole, answer=answer)) for answer in answers]
