"""A column's rows in a few groups: its categories, or bands between round numbers or dates."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from lab.columns.dates import as_dates
from lab.i18n.text import msg, numeral, verbatim
from lab.notices import short_names

MISSING, OTHER = msg("missing"), msg("something else")
MOST_GROUPS, _MOST_VALUES = 25, 12
_MOST_BANDS, _ROWS_FOR_A_BAND, _ROWS_FOR_EDGES = 8, 12, 50_000


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    codes: np.ndarray  # each row's group
    names: tuple[str, ...]  # a category is plain text, and the rest are messages
    in_order: bool
    of_categories: bool


def grouping_of(
    values: pd.Series,
    is_date: bool = False,
    in_order: bool = False,
    most: int = MOST_GROUPS,
    known: pd.Series | None = None,
) -> Grouping:
    """For categories or numbers. No group is empty, and the rows without a value come last.

    Of more than `most` categories in no order, the rarest are put together. If `known` cells are given, they decide
    the groups, so that every part of a split gets the same ones.
    """
    known = values if known is None else known
    if of_categories := values.dtype == "category":
        in_order = in_order or values.cat.ordered
        codes, names = _categories(values, known, MOST_GROUPS if in_order else most)
    elif is_date:
        codes, names = _date_bands(values, known)
    else:
        codes, names = _number_bands(values.to_numpy(float), known.to_numpy(float))
    codes, names = np.where(values.isna(), len(names), codes), [*names, MISSING]
    used = np.bincount(codes, minlength=len(names)) > 0
    kept = tuple(names[at] for at in np.flatnonzero(used))
    return Grouping(str(values.name), (used.cumsum() - 1)[codes], kept, in_order or not of_categories, of_categories)


def round_edges(values: np.ndarray, bands: int) -> list[float]:
    """Round numbers that cut the values into up to that many bands of about the same number of rows."""
    values = values[~np.isnan(values)]
    values = np.sort(values[:: len(values) // _ROWS_FOR_EDGES + 1])
    edges = set()
    for band in range(1, bands if len(values) and values[0] < values[-1] else 0):
        low, high = (values[int((band + side) / bands * (len(values) - 1))] for side in (-0.25, 0.25))
        if high == values[0]:  # many rows have the lowest value, so they are a band of their own
            high = values[np.searchsorted(values, low, "right")]
        edges.add(_roundest(low, high))
    return sorted(edges)


def _roundest(low: float, high: float) -> float:
    """Above `low` and up to `high`, if the two differ."""
    if low < 0 <= high or low == high:
        return 0.0 if low < high else float(high)
    largest = math.ceil(math.log10(max(abs(low), abs(high))))
    for power in range(largest, max(largest - 12, -300), -1):
        for step in (10.0**power, 10.0**power / 2):
            first = math.floor(low / step) + 1
            middle = max(first, round((low / 2 + high / 2) / step))
            for multiple in (middle, first):
                if low < (edge := float(f"{multiple * step:.13g}")) <= high:
                    return edge
    return float(high)


def _categories(values: pd.Series, known: pd.Series, most: int) -> tuple[np.ndarray, list[str]]:
    codes, seen = values.cat.codes.to_numpy(int), known.cat.codes.to_numpy(int)
    counts = np.bincount(seen[seen >= 0], minlength=len(values.cat.categories))
    kept = np.flatnonzero(counts)
    if len(kept) > most:
        kept = np.sort(np.argsort(-counts, kind="stable")[: most - 1])
    places = np.full(len(counts) + 1, len(kept))
    places[kept] = np.arange(len(kept))
    return places[codes], [*short_names(map(str, values.cat.categories[kept]), 28).values(), OTHER]


def _band_count(rows: int) -> int:
    return min(_MOST_BANDS, max(2, rows // _ROWS_FOR_A_BAND))


def _written(number: float) -> str:
    return numeral(number, "z,.12g" if abs(number) >= 10_000 else "z.12g")  # a year has no comma


def _number_bands(values: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, list[str]]:
    distinct = pd.unique(known[~np.isnan(known)])
    if len(distinct) <= _MOST_VALUES:
        distinct.sort()
        codes = np.where(np.isin(values, distinct), np.searchsorted(distinct, values), len(distinct))
        return codes, [*(verbatim(_written(each)) for each in distinct), OTHER]
    edges = round_edges(known, _band_count(len(known))) or [float(distinct.max())]
    are_whole = not ((distinct % 1).any() or (values % 1 > 0).any())
    edges = sorted({math.ceil(edge) for edge in edges}) if are_whole else edges
    names = [
        msg("under {number}", number=_written(edges[0])),
        *(_span(_written(low), _written(high - are_whole)) for low, high in pairwise(edges)),
        msg("{number} or more", number=_written(edges[-1])),
    ]
    return np.searchsorted(edges, values, "right"), names


def _date_bands(years: pd.Series, known_years: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each band is made of whole years, months, days or minutes: the largest that give enough bands."""
    dates = as_dates(years).to_numpy()
    known = dates if known_years is years else as_dates(known_years).to_numpy()
    if not len(present := known[~np.isnat(known)]):
        return np.zeros(len(dates), int), [OTHER]
    present, bands = np.sort(present[:: len(present) // _ROWS_FOR_EDGES + 1]), _band_count(len(present))
    for unit in "YMDm":
        periods = present.astype(f"datetime64[{unit}]")
        starts = np.unique(periods[np.arange(bands) * len(present) // bands])
        if len(starts) > bands / 2 or (periods == present).all():
            break
    periods = dates.astype(starts.dtype)
    every = np.append(periods, known.astype(starts.dtype))
    starts[0] = np.nanmin(every)
    ends = [*(starts[1:] - 1), np.nanmax(every)]
    names = [_span(*(str(end).replace("T", " ") for end in both)) for both in zip(starts, ends, strict=True)]
    return np.searchsorted(starts, periods, "right") - 1, names


def _span(low: str, high: str) -> str:
    return verbatim(low) if low == high else msg("{low} to {high}", low=low, high=high)
