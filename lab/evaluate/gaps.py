"""How often chance alone would make a group do this much worse than the other rows (a one-sided p-value).

`units` numbers the rows so that those of one person share a number. It is None if every row is a draw of its own.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lab.evaluate.intervals import mean_error

FEWEST_UNITS = 5  # on each side, or nothing is tested


@dataclass(frozen=True, eq=False)
class Sample:
    """One value for each row, of which more is worse."""

    values: np.ndarray
    units: np.ndarray | None = None

    @cached_property
    def likeness(self) -> float:
        """How alike the values of one unit are, from 0 to 1 (the intraclass correlation).

        It is the upper 95% limit, so that with few units the doubt counts against a flag.
        """
        from scipy.special import fdtri

        if self.units is None:
            return 0
        _, units, sizes = np.unique(self.units, return_inverse=True, return_counts=True)
        rows, count = len(units), len(sizes)
        means = np.bincount(units, self.values) / sizes
        within = ((self.values - means[units]) ** 2).sum()
        if count < 2 or within < 1e-12:
            return 1
        between = (sizes * (means - self.values.mean()) ** 2).sum()
        ratio = between / (count - 1) / (within / (rows - count)) * fdtri(rows - count, count - 1, 0.95)
        usual_size = (rows - (sizes**2).sum() / rows) / (count - 1)
        return float(np.clip((ratio - 1) / (ratio + usual_size - 1), 0, 1))

    def draws(self, rows: np.ndarray) -> float:
        """How many independent rows those of this mask are worth. 0 if they have too few units to be tested."""
        if self.units is None:
            return count if (count := int(rows.sum())) >= FEWEST_UNITS else 0
        sizes = np.bincount(self.units[rows])
        if np.count_nonzero(sizes) < FEWEST_UNITS:
            return 0
        return float(sizes.sum() / (1 + ((sizes**2).sum() / sizes.sum() - 1) * self.likeness))


def share_p_value(wrong: Sample, inside: np.ndarray) -> float:
    """Fisher's exact test, for values of 0 and 1. NaN if a side is too small."""
    ours, theirs = wrong.draws(inside), wrong.draws(~inside)
    if not (ours and theirs):
        return math.nan
    own, other = wrong.values[inside].mean(), wrong.values[~inside].mean()
    # Parts of a draw are rounded so that the gap shrinks.
    a, d = (math.floor(count + 1e-6) for count in (own * ours, (1 - other) * theirs))
    b, c = (math.ceil(count - 1e-6) for count in ((1 - own) * ours, other * theirs))
    return _fisher(a, b, c, d)


def _fisher(a: int, b: int, c: int, d: int) -> float:
    """The chance of `a` or more in the table [[a, b], [c, d]]. scipy.stats has this, but takes a second to import."""
    from scipy.special import gammaln

    more = np.arange(min(b, c) + 1)
    margins = gammaln(np.array([a + b, c + d, a + c, b + d]) + 1).sum() - gammaln(a + b + c + d + 1)
    cells = gammaln(np.array([a + more, b - more, c - more, d + more]) + 1).sum(axis=0)
    return min(1.0, float(np.exp(margins - cells).sum()))


def mean_p_value(
    losses: Sample, strata: list[np.ndarray], inside: np.ndarray, losses_of: Callable[[np.ndarray], np.ndarray]
) -> float:
    """A t-test, for a score that is the mean of `losses_of(rows)`. NaN if a side has too few rows of a stratum.

    A few rows can be alike by chance. So a side's variance is its own or that of all rows, whichever is larger.
    """
    from scipy.special import stdtr

    draws = np.array([[losses.draws(side & stratum) for stratum in strata] for side in (inside, ~inside)])
    if not draws.all():
        return math.nan
    spreads = np.array([losses.values[stratum].var() * stratum.mean() ** 2 for stratum in strata])
    means, variance = [], 0.0
    for side, counts in zip((inside, ~inside), draws, strict=True):
        values = losses_of(side)
        own = mean_error(values, None if losses.units is None else losses.units[side]) ** 2
        means.append(values.mean())
        variance += max(own, (spreads / counts).sum())
    return float(stdtr(max(1, draws.min() - 1), (means[1] - means[0]) / variance**0.5)) if variance > 1e-24 else 1.0
