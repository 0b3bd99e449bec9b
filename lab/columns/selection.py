"""Sorting, filtering and paging the rows of a table that is on show."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, NonNegativeInt

from lab.columns.dates import as_dates
from lab.columns.values import as_text
from lab.columns.writing import as_csv
from lab.i18n.text import translated
from lab.reading.typed import read_number

Style = Literal["plain", "percent", "date", "id"]
EXACTLY = "="  # before a value in a filter. Alone, it asks for the empty cells.
_COMPARISON = re.compile(r"(>=|<=|!=|>|<|=|)\s*(.*)", re.DOTALL)
_RANGE = re.compile(r"\s*\.{2,}\s*|\s*[…–]\s*")
_DATE = re.compile(r"\d{4}(-\d\d?){0,2}")
_DIGITS_SHOWN = 6


@dataclass(frozen=True, eq=False)
class GridColumn:
    name: str
    values: pd.Series
    style: Style = "plain"  # a date is a number of years, and a percentage is a share
    sealed: np.ndarray | None = None  # a mask of the cells that nobody may see
    remark: str = ""
    classes: tuple[str, ...] = ()  # if its cells name them; those of built-in data are shown translated

    @cached_property
    def cells(self) -> pd.Series:
        """All sorting, filtering and writing reads these, so it can learn nothing about a sealed cell."""
        cells = self.values.reset_index(drop=True)
        if cells.dtype.kind in "bO" and cells.dtype not in ("str", "category"):
            cells = cells.astype("str")
        if self.sealed is not None:
            cells = cells.mask(self.sealed)
        if cells.dtype == "category":
            return cells.cat.remove_unused_categories()
        if cells.dtype == "str":
            return cells.mask(cells == "")
        return as_dates(cells) if self.style == "date" and cells.dtype.kind != "M" else cells

    @property
    def is_number(self) -> bool:
        return self.values.dtype.kind in "iuf" and self.style != "date"

    @property
    def is_date(self) -> bool:
        return self.style == "date" or self.values.dtype.kind == "M"

    def texts(self, rows: np.ndarray) -> list[str | None]:
        """An empty cell is '', and a sealed one is None."""
        cells = self.cells.iloc[rows]
        if self.is_date:
            written = cells.dt.strftime("%Y-%m-%d %H:%M").str.removesuffix(" 00:00")
        elif self.is_number and self.style != "id":
            written = cells.map("{:.1%}".format if self.style == "percent" else short_number, "ignore")
        else:
            written = as_text(cells)
        sealed = np.zeros(len(rows), bool) if self.sealed is None else self.sealed[rows]
        return [None if hide else "" if pd.isna(text) else text for text, hide in zip(written, sealed, strict=True)]


class Query(BaseModel):
    """What the reader asks to see. Columns are given by their positions."""

    model_config = ConfigDict(frozen=True)

    sort: tuple[NonNegativeInt, bool] | None = None  # a column, and whether its largest value comes first
    filters: dict[NonNegativeInt, str] = {}
    search: str = ""
    page: NonNegativeInt = 0
    column_search: str = ""
    column_page: NonNegativeInt = 0


@dataclass(frozen=True, eq=False)
class Selection:
    rows: np.ndarray  # positions, in the order asked for
    unreadable: tuple[int, ...] = ()  # columns whose filter made no sense, and was not applied


def short_number(number: float) -> str:
    """Whole numbers keep all their digits, and money keeps its cents."""
    if 10_000 <= abs(number) < 1e15:
        return f"{number:.2f}".rstrip("0").rstrip(".")
    return f"{number:z.{_DIGITS_SHOWN}g}"


def select(columns: Sequence[GridColumn], query: Query, order: np.ndarray | None = None) -> Selection:
    """`order` lists the rows as they come before any sorting."""
    kept, unreadable = np.ones(len(columns[0].values), bool), []
    for place, text in query.filters.items():
        if place < len(columns) and text.strip():
            try:
                kept &= _matches(columns[place], text.strip())
            except ValueError:
                unreadable.append(place)
    if search := query.search.strip():
        found = np.zeros_like(kept)
        for column in columns:
            found |= _holds(column, search)
        kept &= found
    rows = np.flatnonzero(kept) if order is None else order[kept[order]]
    if query.sort and query.sort[0] < len(columns):
        rows = _sorted(columns[query.sort[0]], rows, descending=query.sort[1])
    return Selection(rows, tuple(unreadable))


def selection_csv(columns: Sequence[GridColumn], rows: np.ndarray) -> bytes:
    """Numbers keep their digits, and sealed cells are empty."""
    frame = pd.DataFrame({place: column.cells.array[rows] for place, column in enumerate(columns)})
    return as_csv(frame.set_axis([translated(column.name) for column in columns], axis=1))


def _sorted(column: GridColumn, rows: np.ndarray, descending: bool) -> np.ndarray:
    """Empty cells come last either way, and sealed ones after them. Equal cells keep their order."""
    cells = column.cells.iloc[rows]
    keys = cells.str.lower() if cells.dtype == "str" else cells
    order = keys.sort_values(ascending=not descending, kind="stable").index.to_numpy()
    return order if column.sealed is None else order[np.argsort(column.sealed[order], kind="stable")]


def _matches(column: GridColumn, text: str) -> np.ndarray:
    cells = column.cells
    if text == EXACTLY:
        return cells.isna().to_numpy() & (True if column.sealed is None else ~column.sealed)
    if column.is_number or column.is_date:
        return _in_range(column, text)
    if text.startswith(EXACTLY):
        return (cells == text.removeprefix(EXACTLY)).to_numpy(bool)
    return _contains(cells, text)


def _holds(column: GridColumn, text: str) -> np.ndarray | bool:
    if not (column.is_number or column.is_date):
        return _contains(column.cells, text)
    try:
        _span(column, text)
    except ValueError:
        return False
    return _in_range(column, text)


def _contains(cells: pd.Series, text: str) -> np.ndarray:
    if cells.dtype == "category":
        return np.append(_contains(pd.Series(cells.cat.categories, dtype="str"), text), False)[cells.cat.codes]
    return cells.str.contains(text, case=False, regex=False).to_numpy(bool)


def _in_range(column: GridColumn, text: str) -> np.ndarray:
    """For '5', '> 5', '<= 5', '!= 5' or '2..7'. Raises `ValueError` for anything else."""
    cells = column.cells.to_numpy()
    sign, rest = _COMPARISON.findall(text.replace("≥", ">=").replace("≤", "<=").replace("≠", "!="))[0]
    ends = [_span(column, end) for end in _RANGE.split(rest, maxsplit=1)]
    low, high = min(end[0] for end in ends), max(end[1] for end in ends)
    tests = {">": (operator.gt, high), ">=": (operator.ge, low), "<": (operator.lt, low), "<=": (operator.le, high)}
    if sign in tests:
        compare, end = tests[sign]
        return compare(cells, end)
    return (cells < low) | (cells > high) if sign == "!=" else (cells >= low) & (cells <= high)


def _span(column: GridColumn, text: str) -> tuple[float, float] | tuple[np.datetime64, np.datetime64]:
    """The lowest and the highest value that the text stands for: a whole year, or all that is shown as 0.333333."""
    if column.is_date:
        if not _DATE.fullmatch(text):
            raise ValueError(text)
        period = np.datetime64("-".join(part.zfill(2) for part in text.split("-")))
        return period.astype("datetime64[s]"), (period + 1).astype("datetime64[s]") - 1
    number = read_number(text.removesuffix("%").strip())
    if column.style == "percent":
        return (number - 0.05) / 100, (number + 0.05) / 100
    last_digit = 10.0 ** (np.floor(np.log10(abs(number))) + 1 - _DIGITS_SHOWN) if number else 0
    slack = 0 if column.style == "id" else min(last_digit, 0.01) / 2
    return number - slack, number + slack
