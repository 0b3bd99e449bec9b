"""Bars of each subgroup's scores. They are HTML, so that the panels stack on a phone and long names wrap."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lab.evaluate.formatting import METRICS
from lab.evaluate.measures import Measure
from lab.evaluate.metrics import baseline_outputs
from lab.evaluate.scorer import Scorer
from lab.evaluate.subgroups import GroupScore, Subgroups
from lab.experiment.spec import Spec
from lab.experiment.subgroups import format_measure
from lab.figures.colours import PARTS
from lab.i18n.templates import render_html
from lab.i18n.text import Message, msg
from lab.notices import shortened


@dataclass(frozen=True)
class Bar:
    name: str
    rows: int
    score: GroupScore
    baseline: float  # NaN unless the measure is a score
    largest_gap: bool  # the one that the sentence above the picture is about


@dataclass(frozen=True)
class Panel:
    key: str
    title: Message
    meaning: Message
    overall: float
    bars: list[Bar]

    def text(self, value: float) -> str:
        return format_measure(self.key, value)

    @cached_property
    def ends(self) -> tuple[float, float]:
        if self.key not in ("mae", "rmse", "bias", "r2"):
            return 0, 1
        values = [each for bar in self.bars for each in (bar.score.value, *(bar.score.interval or ()))]
        values = [each for each in (*values, self.overall, 0) if math.isfinite(each)]
        if self.key == "r2":
            return max(-1, min(values)), 1
        reach = max(map(abs, values)) or 1
        return -reach if self.key == "bias" else 0, reach

    def holds(self, value: float) -> bool:
        return self.ends[0] <= value <= self.ends[1]

    def place(self, value: float) -> float:
        """In percent of the panel's width."""
        return round(float(np.interp(value, self.ends, (0, 100))), 1)

    def span(self, *values: float) -> str:
        left, right = sorted(map(self.place, values))
        return f"left: {left}%; width: {right - left:.1f}%"


def panels(spec: Spec, subgroups: Subgroups, column: str) -> list[Panel]:
    grouping, found = subgroups.groupings[column], []
    groups = [grouping.codes == group for group in range(len(grouping.names))]
    largest = next(((gap.measure, gap.group) for gap in subgroups.gaps() if gap.grouping is grouping), None)
    for place, measure in enumerate(subgroups.measures):
        bars = [
            Bar(
                *(grouping.names[group], int(rows.sum()), score, _baseline(spec, measure, rows)),
                largest_gap=(measure, group) == largest,
            )
            for group, (rows, score) in enumerate(zip(groups, subgroups.scores(column, place), strict=True))
        ]
        overall = measure.value(np.ones(len(grouping.codes), bool))
        found.append(Panel(measure.key, *_words(spec, measure.key), overall, bars))
    return found


def subgroup_bars(drawn: list[Panel], part: str) -> str:
    return render_html("subgroups.html", panels=drawn, colour=PARTS[part], known=math.isfinite)


def _baseline(spec: Spec, measure: Measure, rows: np.ndarray) -> float:
    if measure.key not in METRICS:
        return math.nan
    targets = measure.predictions.targets[rows]
    outputs = baseline_outputs(spec.rows("training").targets, len(spec.dataset.classes), len(targets))
    return Scorer(measure.key, spec.baseline_decision)(outputs, targets)


def _words(spec: Spec, key: str) -> tuple[Message, Message]:
    if key == "bias":
        return msg("Too low or too high (mean error)"), msg("Predicted minus actual, on average. Near 0 is better.")
    if key == "r2":
        return METRICS[key], msg("It is low in any group whose targets are alike, so the lab does not judge by it.")
    if key in ("mae", "rmse"):
        return METRICS[key], msg("The usual size of a miss. Lower is better.")
    if key in METRICS:
        return METRICS[key], msg("Higher is better.")
    name = shortened(spec.dataset.classes[spec.decision.positive], 20)
    if key == "misses":
        return msg("Misses"), msg("'{name}' rows that it does not find", name=name)
    return msg("False alarms"), msg("Other rows that it calls '{name}'", name=name)
