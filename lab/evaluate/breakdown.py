"""The target by a column: a class's share, or an amount's mean, in each group of rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from lab.columns.grouping import MISSING, OTHER, Grouping
from lab.evaluate.intervals import mean_error, share_interval, wilson_interval

_FEWEST_ROWS = 5  # for a group to be named in the finding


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

    @property
    def contrast(self) -> tuple[Group, Group] | None:
        """The surest high group and the surest low one, if their intervals lie apart."""
        groups = [group for group in self.groups if group.rows >= _FEWEST_ROWS and not np.isnan(group.low)]
        if not groups:
            return None
        above, below = max(groups, key=lambda group: group.low), min(groups, key=lambda group: group.high)
        return (above, below) if above.low > below.high else None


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
    return Breakdown(tuple(groups), float(values.mean()), label)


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
