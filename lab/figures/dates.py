"""Axes for dates, which the lab holds as years with a fraction."""

import math

import pandas as pd

from lab.columns.dates import DAYS_IN_A_YEAR, as_years
from lab.data.dataset import Dataset

_MOST_TICKS = 6
# Each with its length in days, finest first. The labels are numbers, which read the same in every language.
_SPACINGS = (
    *((f"{hours}h", hours / 24, "%Y-%m-%d %H:%M") for hours in (1, 6)),
    *((f"{days}D", days, "%Y-%m-%d") for days in (1, 2, 7, 14)),
    *(("MS", 31, "%Y-%m"), ("QS", 92, "%Y-%m"), ("2QS", 183, "%Y-%m")),
)
_YEARS_APART = (1, 2, 5, 10, 20, 50, 100, 200, 500, 2000)


def is_date(dataset: Dataset, name: str) -> bool:
    return any(column.name == name and column.kind == "date" for column in dataset.columns)


def date_ticks(low: float, high: float) -> dict[float, str]:
    """A few round dates in that range, each under its position."""
    if high - low > _MOST_TICKS / 2:
        apart = next((years for years in _YEARS_APART if high - low <= _MOST_TICKS * years), _YEARS_APART[-1])
        return {year: str(year) for year in range(apart * math.ceil(low / apart), math.floor(high) + 1, apart)}
    days = [(min(max(year, 1), 9999) - 1970) * DAYS_IN_A_YEAR for year in (low, high)]
    start, end = (pd.Timestamp(round(each * 86_400), unit="s") for each in days)
    spacing, _days, layout = next(each for each in _SPACINGS if days[1] - days[0] <= _MOST_TICKS * each[1])
    dates = pd.Series(pd.date_range(start.normalize(), end, freq=spacing, unit="s"))
    ticks = zip(as_years(dates), dates.dt.strftime(layout), strict=True)
    return {place: label for place, label in ticks if low <= place <= high}
