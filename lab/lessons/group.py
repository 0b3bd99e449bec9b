"""The figures of one subgroup, for a step that shows who a model fails."""

import math

from lab.experiment.result import Result
from lab.experiment.subgroups import subgroups_of
from lab.i18n.text import msg
from lab.instruments.instrument import Findings
from lab.jobs.progress import Progress
from lab.notices import UserError, listed

_MEASURES = ("score", "misses", "false_alarms", "bias")
FIGURES = (*(f"{side}_{measure}" for side in ("group", "others") for measure in _MEASURES), "flagged")


def group_findings(result: Result, column: str, group: str) -> Findings:
    """`flagged` counts the measures by which that group is clearly worse."""
    subgroups = subgroups_of(result, result.spec.scored_part, Progress())
    if not (grouping := subgroups.groupings.get(column)):
        text = msg(
            "There are no groups by {column}. Choose from: {choices}.",
            column=listed([column]),
            choices=listed(subgroups.groupings, 20),
        )
        raise UserError(text)
    if group not in grouping.names:
        text = msg(
            "There is no group called {group}. Choose from: {choices}.",
            group=listed([group]),
            choices=listed(grouping.names, 20),
        )
        raise UserError(text)
    place, found = grouping.names.index(group), dict.fromkeys(FIGURES, math.nan)
    for side, rows in (("group", grouping.codes == place), ("others", grouping.codes != place)):
        values = {measure.key: measure.value(rows) for measure in subgroups.measures}
        values |= {
            "score": values[result.spec.metric],
            "misses": values.get("misses", 1 - values.get("recall", math.nan)),
        }
        found |= {f"{side}_{measure}": values[measure] for measure in _MEASURES if measure in values}
    return found | {"flagged": int((subgroups.p_values[column][:, place] < subgroups.limit).sum())}
