"""Looking through the subgroups of many columns for those that a model fails."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lab.columns.grouping import Grouping
from lab.evaluate.measures import Interval, Measure

FALSE_FLAG_CHANCE = 0.05  # of any flag at all, over all columns, groups and measures, if there is no real gap


@dataclass(frozen=True, eq=False)
class Gap:
    """A group that does worse than the other rows, by more than chance explains."""

    grouping: Grouping
    group: int
    measure: Measure
    value: float
    others: float


@dataclass(frozen=True)
class GroupScore:
    value: float
    interval: Interval | None
    counts: tuple[int, int] | None
    tested: bool
    flagged: bool


@dataclass(frozen=True, eq=False)
class Subgroups:
    measures: Sequence[Measure]
    groupings: dict[str, Grouping]
    p_values: dict[str, np.ndarray]  # for each column, (measures, groups); NaN where nothing was tested

    @classmethod
    def of(cls, measures: Sequence[Measure], groupings: Iterable[Grouping]) -> "Subgroups":
        by_column, p_values = {}, {}
        for each in groupings:
            groups = [each.codes == group for group in range(len(each.names))]
            by_column[each.column] = each
            p_values[each.column] = np.array([[measure.p_value(rows) for rows in groups] for measure in measures])
        return cls(measures, by_column, p_values)

    @property
    def comparisons(self) -> int:
        return sum(int(np.isfinite(each).sum()) for each in self.p_values.values())

    @property
    def limit(self) -> float:
        """Bonferroni's correction. It holds however the comparisons depend on each other."""
        return FALSE_FLAG_CHANCE / max(1, self.comparisons)

    def gaps(self) -> list[Gap]:
        """The largest first, but categories before numbers: every good feature has a band with more misses."""
        found, limit = [], self.limit
        for column, p_values in self.p_values.items():
            grouping = self.groupings[column]
            for place, group in np.argwhere(p_values < limit).tolist():
                measure, inside = self.measures[place], grouping.codes == group
                found.append(Gap(grouping, group, measure, measure.value(inside), measure.value(~inside)))
        return sorted(
            found, key=lambda gap: (not gap.grouping.of_categories, -gap.measure.size(gap.value - gap.others))
        )

    def scores(self, column: str, place: int) -> list[GroupScore]:
        """Of each group, by the measure at that place."""
        measure, codes, limit, found = self.measures[place], self.groupings[column].codes, self.limit, []
        for group, p_value in enumerate(self.p_values[column][place].tolist()):
            rows = codes == group
            numbers = measure.value(rows), measure.interval(rows), measure.counts(rows)
            found.append(GroupScore(*numbers, tested=not math.isnan(p_value), flagged=p_value < limit))
        return found
