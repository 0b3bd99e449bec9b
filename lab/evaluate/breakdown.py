"""The target by a column: a class's share, or an amount's mean, in each group of rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from lab.columns.grouping import MISSING, OTHER, Grouping
from lab.evaluate.intervals import mean_error, share_interval, wilson_interval

_FEWEST_ROWS = 5  # for a group to be named in the finding
_MOST_CHANCE = 0.01  # stricter than 5%, since a learner looks at many columns


@dataclass(frozen=True)
class Group:
    code: int
    name: str
    rows: int
    mean: float
    low: float  # the ends of the 95% interval. A mean of one row has none, and then they are NaN.
    high: float


@dataclass(frozen=True)
class Breakdown:
    groups: tuple[Group, ...]
    overall: float
    label: int | None  # the class whose share this is
    p_value: float  # of an analysis of variance across the groups

    @property
    def contrast(self) -> tuple[Group, Group] | None:
        """The two groups that differ most, of those whose intervals lie apart. None if it could all be chance."""
        groups = [group for group in self.groups if group.rows >= _FEWEST_ROWS and group.name is not OTHER]
        pairs = [(above, below) for above in groups for below in groups if above.low > below.high]
        if not pairs or self.p_value > _MOST_CHANCE:
            return None
        return max(pairs, key=lambda pair: (pair[0].mean - pair[1].mean, abs(pair[0].code - pair[1].code)))


def breakdown(grouping: Grouping, targets: np.ndarray, label: int | None, units: np.ndarray | None = None) -> Breakdown:
    """Rows with the same number in `units`, such as one person's, do not count as independent."""
    values, groups = targets if label is None else (targets == label).astype(float), []
    for code, name in enumerate(grouping.names):
        rows = grouping.codes == code
        own, own_units = values[rows], None if units is None else units[rows]
        interval = _mean_interval(own, own_units) if label is None else _share_interval(own, own_units)
        groups.append(Group(code, name, len(own), float(own.mean()), *interval))
    if not grouping.in_order:
        groups.sort(key=lambda group: (group.name is MISSING, group.name is OTHER, -group.mean))
    return Breakdown(tuple(groups), float(values.mean()), label, _p_value(groups, values))


def _p_value(groups: list[Group], values: np.ndarray) -> float:
    freedom, overall = (len(groups) - 1, len(values) - len(groups)), values.mean()
    between = sum(group.rows * (group.mean - overall) ** 2 for group in groups)
    within = ((values - overall) ** 2).sum() - between
    if not (all(freedom) and between):
        return 1
    return float(fdtrc(*freedom, between / freedom[0] / (within / freedom[1]))) if within > 0 else 0


def _share_interval(values: np.ndarray, units: np.ndarray | None) -> tuple[float, float]:
    share = float(values.mean())
    return wilson_interval(share, len(values)) if units is None else share_interval(share, values, units)


def _mean_interval(values: np.ndarray, units: np.ndarray | None) -> tuple[float, float]:
    """Student's interval."""
    if (count := len(values if units is None else np.unique(units))) < 2:
        return np.nan, np.nan
    error = values.std(ddof=1) / np.sqrt(count) if units is None else mean_error(values, units)
    reach = stdtrit(count - 1, 0.975) * error
    return float(values.mean() - reach), float(values.mean() + reach)


def strengths(grouping: Grouping, targets: np.ndarray, classes: int) -> np.ndarray:
    """The share of the variance that lies between the groups, less what chance gives (adjusted R²).

    There is one for each class, or one for an amount.
    """
    sizes, rows = np.bincount(grouping.codes), len(targets)
    if classes:
        sums = np.bincount(grouping.codes * classes + targets, minlength=len(sizes) * classes).reshape(-1, classes)
        means = sums.sum(axis=0) / rows
        total = rows * means * (1 - means)
    else:
        offsets = targets - targets.mean()
        sums, means, total = np.bincount(grouping.codes, offsets)[:, None], 0, np.array([offsets @ offsets])
    between = sizes @ (sums / sizes[:, None] - means) ** 2
    if rows <= len(sizes):
        return np.zeros(len(total))
    return np.where(total > 0, 1 - (1 - between / total.clip(1e-300)) * (rows - 1) / (rows - len(sizes)), 0)
