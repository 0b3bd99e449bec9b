"""From a table's cells to its columns' values, with all that the learner should know about the way there."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lab.columns.dates import as_day
from lab.columns.guess import Guess
from lab.columns.mixed_units import hundredfold
from lab.columns.placeholders import placeholders_in, zero_distance
from lab.columns.scales import numbered_order, scale_in
from lab.columns.values import Conversion, are_costly, as_text, categories, conversion_for, convert_columns, without
from lab.i18n.text import Message, joined, msg, nmsg, numeral, pattern
from lab.notices import Fix, Notice, listed
from lab.reading.isolation import on_a_worker
from lab.reading.numbers import decimal_warning, is_number
from lab.reading.table import Table

_FAR, _FAIRLY_FAR = 0.4, 0.1  # of `zero_distance`
_MOST_EXAMPLES, _CELLS_FOR_AN_EXAMPLE = 3, 50


@dataclass
class ReadColumn:
    guess: Guess
    conversion: Conversion
    values: pd.Series
    notices: list[Notice]
    order_is_open: bool
    merged: tuple[str, str] | None = None  # a spelling that became another category, and that category

    def add_gaps(self, numbers: tuple[float, ...]) -> None:
        self.conversion = replace(self.conversion, gaps=(*self.conversion.gaps, *numbers))
        self.values = without(self.values, numbers)

    def count(self, numbers: tuple[float, ...]) -> int:
        return int(np.isin(self.values.to_numpy(), numbers).sum())


def costly_part(table: Table) -> Table | None:
    """Its columns of text, if they take long to understand. Numbers are quick, and a worker would only copy them."""
    written = table.cells.select_dtypes("str")
    return replace(table, cells=written, layout=None) if are_costly(c for _, c in written.items()) else None


def read_columns(table: Table, guesses: Mapping[str, Guess], apart: Collection[str] = ()) -> dict[str, ReadColumn]:
    """In the columns named in `apart`, every spelling is a category of its own."""
    read = {}
    if written := costly_part(table):
        costly = {name: guess for name, guess in guesses.items() if (guess.source or name) in written.cells}
        read = _read_on_a_worker(written, costly, apart)
    read |= _read_columns(table, {name: guess for name, guess in guesses.items() if name not in read}, apart)
    return {name: read[name] for name in guesses}


@on_a_worker
def _read_on_a_worker(table: Table, guesses: Mapping[str, Guess], apart: Collection[str]) -> dict[str, ReadColumn]:
    return _read_columns(table, guesses, apart)


def _read_columns(table: Table, guesses: Mapping[str, Guess], apart: Collection[str]) -> dict[str, ReadColumn]:
    cells, decimal = {str(name): each for name, each in table.cells.items()}, table.assumed.decimal or "."
    conversions, unordered = {}, set()
    for name, guess in guesses.items():
        if guess.conversion and guess.kind == "nominal":
            conversions[name] = guess.conversion
        elif name in apart and guess.kind == "nominal":
            conversions[name] = Conversion("nominal", (), decimal, spellings_apart=True)
        elif guess.kind == "ordinal" and not guess.order and cells[name].dtype == "str":
            levels = categories(cells[name]).cat.categories.tolist()
            order, settled = (scale, True) if (scale := scale_in(levels)) else numbered_order(levels)
            conversions[name] = Conversion("ordinal", order, decimal)
            unordered |= set() if settled else {name}
        else:
            conversions[name] = conversion_for(cells[name], guess.kind, guess.order, decimal)
    # A file writes all its dates one way, so one column can settle another.
    if settled_dates := next((each.dates for each in conversions.values() if each.dates.settled), None):
        for name in [name for name, each in conversions.items() if each.kind == "date" and not each.dates.settled]:
            conversions[name] = conversion_for(cells[name], "date", (), decimal, settled_dates)
    read = {}
    for name, (values, notices) in convert_columns(cells, conversions).items():
        guess, conversion, is_open = guesses[name], conversions[name], name in unordered
        if guess.source:  # answers that were too rare to become features need no warning
            read[name] = ReadColumn(guess, conversion, values, [], is_open)
            continue
        is_used = guess.kind == "nominal" and not (guess.conversion or guess.left_out)
        merged = _merged(cells[name], values) if is_used else None
        notices = [*_doubts(name, conversion, is_open), *notices]
        read[name] = ReadColumn(guess, conversion, values, notices, is_open, merged)
    return read


def _merged(cells: pd.Series, values: pd.Series) -> tuple[str, str] | None:
    if cells.dtype != "str" or cells.nunique() == len(values.cat.categories):
        return None
    row = int((cells.notna() & ~cells.isin(values.cat.categories)).argmax())
    return cells.iloc[row], values.iloc[row]


def _doubts(name: str, conversion: Conversion, order_is_open: bool) -> Iterator[Notice]:
    if example := conversion.dates.doubtful:
        is_month_first = any(mark in example for mark in conversion.dates.month_first)
        text = joined(
            [
                msg(
                    "In {column}, a date such as {date} could have the day or the month first.",
                    column=listed([name]),
                    date=example,
                ),
                msg("It is read as month first.") if is_month_first else msg("It is read as day first."),
                msg("Write dates as 2024-12-31 to be sure."),
            ]
        )
        yield Notice("date-order", "warning", text)
    if (example := conversion.numbers.doubtful) and conversion.numbers.unit:  # the reader speaks of plain numbers
        yield decimal_warning(example, conversion.numbers.decimal, name)
    if order_is_open:
        text = msg(
            "The lab does not know the order of {column}, so for now it uses the alphabet: {values}. "
            "Give the right order under Columns, on the Data page.",
            column=listed([name]),
            values=listed(conversion.levels),
        )
        yield Notice("order", "warning", text)


def rewritten_notices(table: Table, read: Mapping[str, ReadColumn]) -> list[Notice]:
    """One for all the columns whose text became amounts or dates."""
    written = [str(name) for name, dtype in table.cells.dtypes.items() if isinstance(dtype, pd.StringDtype)]
    names = [name for name in written if name in read and read[name].guess.kind in ("quantitative", "date")]
    if not (names := [name for name in names if not _are_iso_dates(table.cells[name])]):
        return []
    examples = filter(None, (_example(table.cells[name], read[name]) for name in names[:_MOST_EXAMPLES]))
    kinds = {read[name].guess.kind for name in names}
    columns = listed(names, 6)
    if kinds == {"date"}:
        finding = msg("Text is read as dates in {columns}.", columns=columns)
    elif kinds == {"quantitative"}:
        finding = msg("Text is read as amounts in {columns}.", columns=columns)
    else:
        finding = msg("Text is read as amounts or dates in {columns}.", columns=columns)
    text = joined([finding, *examples, msg("If that is wrong, change it under Columns.")])
    return [Notice("rewritten", "info", text)]


def _are_iso_dates(cells: pd.Series) -> bool:
    """Those can be read in one way only, so they need no notice."""
    return bool(cells.dropna().str.match(r"\d{4}-\d\d-\d\d").all())


def _example(cells: pd.Series, read: ReadColumn) -> Message | None:
    if not len(rows := np.flatnonzero(read.values.notna())[:_CELLS_FOR_AN_EXAMPLE]):
        return None
    written = as_text(cells.iloc[rows]).tolist()
    place = next((place for place, cell in enumerate(written) if not is_number(cell)), 0)
    value, unit = read.values.iloc[rows[place]], read.conversion.numbers.unit
    cell = listed([written[place]])
    if read.guess.kind == "date":
        return msg("{cell} is {value}.", cell=cell, value=as_day(value))
    amount = numeral(value, ",.0f" if abs(value) >= 1000 else ".4g")
    return msg(
        "{cell} is {value}.",
        cell=cell,
        value=pattern("{amount} ({unit})", amount=amount, unit=unit) if unit[:1].isalpha() else amount,
    )


def spelling_notices(read: Mapping[str, ReadColumn], apart: tuple[str, ...]) -> list[Notice]:
    notices = []
    if merged := {name: each.merged for name, each in read.items() if each.merged}:
        pairs = list(merged.values())[:_MOST_EXAMPLES]
        examples = [
            msg("{spelling} counts as {main}.", spelling=listed([one]), main=listed([main])) for one, main in pairs
        ]
        finding = msg("Different spellings of one answer are put together in {columns}.", columns=listed(merged, 6))
        text = joined([finding, *examples])
        fix = Fix(msg("Keep them apart"), "data", {"spellings_apart": (*apart, *merged)})
        notices.append(Notice("spellings", "info", text, (fix,)))
    if kept := [name for name, each in read.items() if each.conversion.spellings_apart]:
        fix = Fix(msg("Put them together"), "data", {"spellings_apart": ()})
        text = msg("Each spelling is its own category in {columns}.", columns=listed(kept, 6))
        notices.append(Notice("spellings", "info", text, (fix,)))
    return notices


def scale_notices(amounts: Mapping[str, ReadColumn]) -> Iterator[Notice]:
    for name, each in amounts.items():
        examples = hundredfold(each.values.to_numpy())
        if examples and all(notice.code != "mixed-units" for notice in each.notices):
            text = msg(
                "{column} has values such as {one:.6g} beside values such as {other:.6g}. "
                "They may be in two units, like metres and centimetres. If so, write them all in one unit in the file.",
                column=listed([name]),
                one=examples[0],
                other=examples[1],
            )
            yield Notice("mixed-units", "warning", text)


def mark_placeholders(amounts: Mapping[str, ReadColumn], are_gaps: bool, chosen: tuple[str, ...]) -> list[Notice]:
    """Finds the codes for no answer. Sure ones become gaps if `are_gaps`, and likely ones in the `chosen` columns."""
    found = {name: placeholders_in(each.values.to_numpy()) for name, each in amounts.items()}
    sure = {name: each.sure for name, each in found.items() if each.sure}
    doubted = {name: each.likely for name, each in found.items() if each.likely and name not in chosen}
    accepted = {name: each.likely for name, each in found.items() if each.likely and name in chosen}

    def said(codes: Mapping[str, tuple[float, ...]], outcome: Message) -> Message:
        named = listed(f"{code:.15g}" for code in sorted({code for each in codes.values() for code in each}))
        finding = nmsg(
            "The lab found {codes} in {count:,} cell of {columns}, far from every other value.",
            "The lab found {codes} in {count:,} cells of {columns}, far from every other value.",
            sum(amounts[name].count(codes[name]) for name in codes),
            codes=named,
            columns=listed(codes),
        )
        return joined([finding, outcome])

    notices = []
    if sure and are_gaps:
        text = said(sure, msg("Such a code usually means 'no answer', so it counts as a missing value."))
        fix = Fix(msg("Keep them as numbers"), "data", {"placeholders_are_gaps": False})
        notices.append(Notice("placeholder", "info", text, (fix,)))
    elif sure:
        text = said(sure, msg("Such a code usually means 'no answer', but here it counts as a number."))
        fix = Fix(msg("Treat these codes as missing"), "data", {"placeholders_are_gaps": True})
        notices.append(Notice("placeholder", "warning", text, (fix,)))
    if doubted:
        text = said(doubted, msg("It counts as a number, but it may be a code for 'no answer'."))
        fix = Fix(msg("Treat these as missing"), "data", {"codes_are_gaps": (*chosen, *doubted)})
        notices.append(Notice("likely-placeholder", "warning", text, (fix,)))
    if accepted:
        fix = Fix(msg("Keep them as numbers"), "data", {"codes_are_gaps": ()})
        notices.append(
            Notice("likely-placeholder", "info", said(accepted, msg("It counts as a missing value.")), (fix,))
        )
    for name, codes in [*(sure.items() if are_gaps else ()), *accepted.items()]:
        amounts[name].add_gaps(codes)
    return notices


def mark_zeros(amounts: Mapping[str, ReadColumn], chosen: tuple[str, ...], look: bool) -> list[Notice]:
    """Turns the chosen columns' zeros into gaps. With `look`, names other zeros that seem to be no measurement."""
    notices = []
    distances = {name: zero_distance(each.values.to_numpy()) for name, each in amounts.items()} if look else {}
    # Where one column writes 0 for a gap, others are likely to.
    needed = _FAIRLY_FAR if max(distances.values(), default=0) >= _FAR else _FAR

    def zeros(names: list[str]) -> int:
        return sum(amounts[name].count((0,)) for name in names)

    if suspects := [name for name, distance in distances.items() if distance >= needed and name not in chosen]:
        text = nmsg(
            "{count:,} cell of {columns} holds 0, but no other value is near 0. It may mean 'not measured'.",
            "{count:,} cells of {columns} hold 0, but no other value is near 0. It may mean 'not measured'.",
            zeros(suspects),
            columns=listed(suspects, 6),
        )
        fix = Fix(msg("Treat these zeros as missing"), "data", {"zeros_are_gaps": (*chosen, *suspects)})
        notices.append(Notice("zeros", "warning", text, (fix,)))
    if gaps := [name for name in chosen if name in amounts]:
        fix = Fix(msg("Keep them as zeros"), "data", {"zeros_are_gaps": ()})
        text = nmsg(
            "0 counts as a missing value in {count:,} cell of {columns}.",
            "0 counts as a missing value in {count:,} cells of {columns}.",
            zeros(gaps),
            columns=listed(gaps, 6),
        )
        notices.append(Notice("zeros", "info", text, (fix,)))
    for name in gaps:
        amounts[name].add_gaps((0,))
    return notices
