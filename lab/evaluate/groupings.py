"""Sorting rows into subgroups by one column: its categories, or bands of its numbers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from lab.columns.dates import as_dates
from lab.i18n.text import Message, msg, verbatim
from lab.notices import short_names

MOST_GROUPS = 10  # besides that of the empty cells
_BANDS, _FEW_VALUES = 4, 8


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    names: tuple[Message, ...]
    codes: np.ndarray  # each row's place in `names`
    of_categories: bool = True


def grouping(cells: pd.Series, known: pd.Series, is_date: bool = False) -> Grouping:
    """`known` holds the column's cells outside the test set, so that every part of a split gets the same groups.

    Groups without a row in `cells` are left out.
    """
    if cells.dtype == "category":
        names, codes = _categories(cells, known)
    else:
        names, codes = _bands(cells.to_numpy(float), known.dropna().to_numpy(float), is_date)
    names, codes = [*names, msg("no value")], np.where(cells.isna(), len(names), codes)
    present = np.bincount(codes, minlength=len(names)) > 0
    kept = tuple(name for name, has_rows in zip(names, present, strict=True) if has_rows)
    return Grouping(str(cells.name), kept, (np.cumsum(present) - 1).astype(np.int8)[codes], cells.dtype == "category")


def _categories(cells: pd.Series, known: pd.Series) -> tuple[list[Message], np.ndarray]:
    levels, seen = cells.cat.categories, known.cat.codes.to_numpy()
    own = np.arange(len(levels))
    if len(levels) > MOST_GROUPS:
        counts = np.bincount(seen[seen >= 0], minlength=len(levels))
        own = np.sort(np.argsort(-counts, kind="stable")[: MOST_GROUPS - 1])
    places = np.full(len(levels) + 1, len(own))
    places[own] = np.arange(len(own))
    names = map(verbatim, short_names(map(str, levels[own]), 40).values())
    return [*names, msg("all other values")], places[cells.cat.codes]


def _bands(values: np.ndarray, known: np.ndarray, is_date: bool) -> tuple[list[Message], np.ndarray]:
    if len(distinct := np.unique(known)) <= _FEW_VALUES:
        written = _days(distinct) if is_date else [_written(value) for value in distinct]
        places = np.where(np.isin(values, distinct), distinct.searchsorted(values), len(distinct))
        return [*map(verbatim, written), msg("all other values")], places
    edges = np.quantile(known, np.arange(1, _BANDS) / _BANDS, method="higher")
    edges = np.unique(np.maximum(edges, distinct[1]))  # if most rows hold the lowest value, that is one band
    if is_date:
        days = as_dates(pd.Series(edges)).dt.ceil("D").drop_duplicates()
        written = _days(days)
        names = [msg("before {day}", day=written[0])]
        names += [msg("from {first}, before {last}", first=low, last=high) for low, high in pairwise(written)]
        places = days.to_numpy().searchsorted(as_dates(pd.Series(values)).to_numpy(), "right")
        return [*names, msg("from {day}", day=written[-1])], places
    edges = _rounded(edges, distinct)
    written = [_written(edge) for edge in edges]
    names = [msg("under {high}", high=written[0])]
    if (values[~np.isnan(values)] % 1).any() or (distinct % 1).any():
        names += [msg("{low} to under {high}", low=low, high=high) for low, high in pairwise(written)]
    else:
        names += [_whole_band(low, high - 1) for low, high in pairwise(edges)]
    return [*names, msg("{low} or more", low=written[-1])], edges.searchsorted(values, "right")


def _whole_band(low: float, high: float) -> Message:
    return verbatim(_written(low)) if low == high else msg("{low} to {high}", low=_written(low), high=_written(high))


def _rounded(edges: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """The shortest numbers that make nearly the same bands. The rows are sorted by these, so the names are exact."""
    places = distinct.searchsorted(edges)
    for digits in range(2, 16):
        short = np.array([float(f"{edge:.{digits}g}") for edge in edges])
        moved = distinct.searchsorted(short)
        if np.all(abs(moved - places) <= 0.02 * len(distinct)) and np.all(np.diff(moved, prepend=0) > 0):
            return short
    return edges


def _written(value: float) -> str:
    return (f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:z.15g}").replace("-", "−", int(value < 0))


def _days(days: np.ndarray | pd.Series) -> list[str]:
    dates = days if isinstance(days, pd.Series) else as_dates(pd.Series(days))
    return dates.dt.strftime("%Y-%m-%d %H:%M").str.removesuffix(" 00:00").tolist()
