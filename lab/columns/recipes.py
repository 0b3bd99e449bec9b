"""New columns, worked out row by row from others. A recipe learns nothing from the rows, and runs no typed code."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from lab.columns.dates import as_dates
from lab.i18n.text import Message, msg
from lab.notices import listed

Operation = Literal["ratio", "difference", "log", "log1p", "bands", "days", "year", "month", "day", "weekday", "hour"]
DATE_PARTS: tuple[Operation, ...] = ("year", "month", "day", "weekday", "hour")
MOST_RECIPES, MOST_EDGES, LONGEST_NAME = 50, 19, 120
LARGEST = 1e30  # scikit-learn's trees hold numbers as float32
# Categories and the names of columns are data, so they are the same in every language.
_CALENDAR = {
    "month": (
        *("January", "February", "March", "April", "May", "June"),
        *("July", "August", "September", "October", "November", "December"),
    ),
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
}
_NAMES = {
    "ratio": "{} / {}",
    "difference": "{} − {}",
    "days": "{} − {} (days)",
    "log": "log({})",
    "log1p": "log(1 + {})",
    **{operation: f"{{}} ({operation})" for operation in ("bands", *DATE_PARTS)},
}


@dataclass(frozen=True)
class Recipe:
    name: str
    operation: Operation
    sources: tuple[str, ...]
    edges: tuple[float, ...] = ()  # for bands. A value on an edge is in the higher band.

    def __post_init__(self) -> None:
        if not (self.name.strip() and self.name.isprintable() and len(self.name) <= LONGEST_NAME):
            raise ValueError(msg("A new column needs a name of 1 to {most} characters.", most=LONGEST_NAME))
        if len(self.sources) != source_count(self.operation) or len(set(self.sources)) < len(self.sources):
            two = source_count(self.operation) == 2
            raise ValueError(msg("Choose two different columns.") if two else msg("Choose one column."))
        rising = all(low < high for low, high in pairwise((-math.inf, *self.edges, math.inf)))
        if self.operation == "bands" and not (rising and 0 < len(self.edges) <= MOST_EDGES):
            raise ValueError(msg("Bands need 1 to {most} edges, from low to high.", most=MOST_EDGES))
        if len(set(self.levels)) < len(self.levels):
            raise ValueError(msg("These edges are too close to each other."))

    def __str__(self) -> str:
        return self.name

    @property
    def levels(self) -> tuple[str, ...]:
        """Its categories, or none if it holds amounts."""
        return band_names(self.edges) if self.operation == "bands" else _CALENDAR.get(self.operation, ())

    @property
    def source_kind(self) -> Literal["date", "quantitative"]:
        return "date" if self.operation in ("days", *DATE_PARTS) else "quantitative"

    @property
    def description(self) -> Message:
        a, b = listed(self.sources[:1]), listed(self.sources[-1:])
        return {
            "ratio": msg("It is {first} divided by {second}.", first=a, second=b),
            "difference": msg("It is {first} minus {second}.", first=a, second=b),
            "days": msg("It is the number of days from {second} to {first}.", first=a, second=b),
            "log": msg("It is the logarithm of {column}, to base 10.", column=a),
            "log1p": msg("It is the logarithm of 1 plus {column}, to base 10.", column=a),
            "bands": msg("It is {column}, cut into bands.", column=a),
            "year": msg("It is the year of {column}.", column=a),
            "month": msg("It is the month of {column}.", column=a),
            "day": msg("It is the day of the month in {column}.", column=a),
            "weekday": msg("It is the day of the week in {column}.", column=a),
            "hour": msg("It is the hour of {column}.", column=a),
        }[self.operation]

    def values(self, columns: Mapping[str, pd.Series] | pd.DataFrame) -> pd.Series:
        """A gap in a source gives a gap, and so does a result that does not exist."""
        first, second = columns[self.sources[0]], columns[self.sources[-1]]
        if self.levels:
            codes = pd.Series(self._codes(first)).fillna(-1).to_numpy(int)
            return pd.Series(pd.Categorical.from_codes(codes, pd.Index(self.levels)), first.index, name=self.name)
        with np.errstate(all="ignore"):
            amounts = self._amounts(first, second).astype(float)
        return amounts.where(amounts.abs() < LARGEST).rename(self.name)

    def _codes(self, cells: pd.Series) -> pd.Series | np.ndarray:
        if self.operation == "bands":
            return np.where(cells.isna(), -1, np.searchsorted(self.edges, cells, "right"))
        dates = as_dates(cells).dt
        return dates.month - 1 if self.operation == "month" else dates.day_of_week

    def _amounts(self, first: pd.Series, second: pd.Series) -> pd.Series:
        match self.operation:
            case "ratio":
                return first / second
            case "difference":
                return first - second
            case "log":
                return np.log10(first)
            case "log1p":
                return np.log10(1 + first)
            case "days":
                return (as_dates(first) - as_dates(second)).dt.total_seconds() / 86_400
            case part:
                return getattr(as_dates(first).dt, part)


def source_count(operation: Operation) -> int:
    return 2 if operation in ("ratio", "difference", "days") else 1


def suggested_name(operation: Operation, sources: Sequence[str]) -> str:
    is_arithmetic = source_count(operation) == 2
    terms = (f"({name})" if is_arithmetic and (" / " in name or " − " in name) else name for name in sources)
    return " ".join(_NAMES[operation].format(*terms).split())


def band_names(edges: Sequence[float]) -> tuple[str, ...]:
    return between([f"{edge:z.12g}" for edge in edges])


def between(edges: Sequence[str]) -> tuple[str, ...]:
    return (f"< {edges[0]}", *(f"{low} – {high}" for low, high in pairwise(edges)), f"≥ {edges[-1]}")


def made_from(names: Collection[str], recipes: Iterable[Recipe]) -> list[str]:
    """The new columns that need any of those columns, also by way of other new columns."""
    found: list[str] = []
    for recipe in recipes:
        if any(source in names or source in found for source in recipe.sources):
            found.append(recipe.name)
    return found


def needed_for(names: Collection[str], recipes: Iterable[Recipe]) -> list[str]:
    """The columns that those are made from, also by way of other new columns."""
    found: dict[str, None] = {}
    for recipe in reversed(list(recipes)):
        if recipe.name in names or recipe.name in found:
            found |= dict.fromkeys(recipe.sources)
    return list(found)
