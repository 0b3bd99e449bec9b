"""The values that a column can be given, and how they are written."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lab.columns.dates import as_day
from lab.data.dataset import Dataset
from lab.evaluate.formatting import number
from lab.i18n.text import Message, msg, numeral, verbatim
from lab.notices import shortened

_MISSING = msg("(missing)")


def written(dataset: Dataset, name: str, value: Any) -> Message:
    if pd.isna(value) or value == "":
        return _MISSING
    if isinstance(value, str):
        return verbatim(shortened(value, 40))
    if any(column.name == name and column.kind == "date" for column in dataset.columns):
        return as_day(min(max(value, 2), 9998))
    if not 1e-4 <= abs(value) < 1e12 and value:
        return verbatim(number(value))
    # A value with few digits keeps them all. A year gets no comma.
    rounded = value if float(f"{value:.7g}") == value else round(value, max(0, 4 - math.floor(math.log10(abs(value)))))
    return numeral(rounded, "z,.12g" if abs(value) >= 10_000 else "z.12g", "−")


def round_steps(known: np.ndarray, count: int) -> np.ndarray:
    """At most about that many round numbers across these values, or the values themselves if they are few."""
    if len(distinct := np.unique(known)) <= count:
        return distinct
    low, high = distinct[0], distinct[-1]
    power = math.floor(math.log10((high - low) / count))
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10.0**power) >= (high - low) / count)
    inner = (np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step).round(max(0, -power))
    return np.unique([low, *inner.clip(low, high), high])


def common_categories(cells: pd.Series, most: int) -> pd.Series:
    """How many rows have each, in the column's own order. A gap counts as a category, and comes last."""
    counts = cells.value_counts(sort=False, dropna=False)
    return counts[(counts > 0) & (counts.rank(method="first", ascending=False) <= most)]
