"""What subgroups are compared by: the chosen score, and the two kinds of mistake."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lab.evaluate.gaps import Sample, mean_p_value, share_p_value
from lab.evaluate.intervals import mean_error, regression_intervals, share_interval
from lab.evaluate.scorer import Scorer

Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Predictions:
    outputs: np.ndarray
    targets: np.ndarray
    units: np.ndarray | None = None  # rows with the same number are those of one person

    def units_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.units is None else self.units[rows]


@dataclass(frozen=True, eq=False)
class Measure(ABC):
    """`rows` and `inside` are masks of the predictions."""

    key: str  # a score's, or "misses", "false_alarms" or "bias"
    predictions: Predictions

    @abstractmethod
    def value(self, rows: np.ndarray) -> float:
        """NaN where there is none."""

    @abstractmethod
    def interval(self, rows: np.ndarray) -> Interval | None: ...

    @abstractmethod
    def p_value(self, inside: np.ndarray) -> float:
        """Of the group doing worse than the other rows. NaN if that is not tested."""

    def counts(self, rows: np.ndarray) -> tuple[int, int] | None:
        """For a share: so many, out of so many."""
        return None

    def size(self, gap: float) -> float:
        """On one scale for all measures of a task, so that the largest gap can be named first."""
        if self.predictions.outputs.ndim > 1:
            return abs(gap)
        return abs(gap) / (abs(self.predictions.outputs - self.predictions.targets).mean() or 1)


@dataclass(frozen=True, eq=False)
class MistakeRate(Measure):
    wrong: np.ndarray
    counted: np.ndarray  # the rows on which this mistake is possible

    @cached_property
    def _sample(self) -> Sample:
        return Sample(self.wrong[self.counted].astype(float), self.predictions.units_of(self.counted))

    def counts(self, rows: np.ndarray) -> tuple[int, int]:
        return int((rows & self.counted & self.wrong).sum()), int((rows & self.counted).sum())

    def value(self, rows: np.ndarray) -> float:
        wrong, total = self.counts(rows)
        return wrong / total if total else math.nan

    def interval(self, rows: np.ndarray) -> Interval | None:
        if not (rows := rows & self.counted).any():
            return None
        return share_interval(self.value(rows), self.wrong[rows].astype(float), self.predictions.units_of(rows))

    def p_value(self, inside: np.ndarray) -> float:
        return share_p_value(self._sample, inside[self.counted])


@dataclass(frozen=True, eq=False)
class Score(Measure):
    scorer: Scorer
    rate: MistakeRate | None = None  # if the score falls exactly when this rises, which allows an exact test

    def value(self, rows: np.ndarray) -> float:
        return self.scorer(self.predictions.outputs[rows], self.predictions.targets[rows])

    def interval(self, rows: np.ndarray) -> Interval | None:
        each = self.predictions
        if each.outputs.ndim == 1:
            return regression_intervals(each.outputs[rows], each.targets[rows], each.units_of(rows)).get(self.key)
        return self.scorer.interval(each.outputs[rows], each.targets[rows], each.units_of(rows))

    def p_value(self, inside: np.ndarray) -> float:
        if self.key == "r2":  # it is low in any group whose targets are alike, however small the misses are
            return math.nan
        return (
            self.rate.p_value(inside) if self.rate else mean_p_value(self._sample, self._strata, inside, self._losses)
        )

    def _losses(self, rows: np.ndarray | slice) -> np.ndarray:
        outputs, targets = self.predictions.outputs[rows], self.predictions.targets[rows]
        return (outputs - targets) ** 2 if self.key == "rmse" else -self.scorer.row_merits(outputs, targets)

    @cached_property
    def _sample(self) -> Sample:
        return Sample(self._losses(slice(None)), self.predictions.units)

    @cached_property
    def _strata(self) -> list[np.ndarray]:
        targets = self.predictions.targets
        if self.predictions.outputs.ndim == 1:
            return [np.ones(len(targets), bool)]
        return [targets == label for label in np.unique(targets)]


class Bias(Measure):
    """The mean of the prediction minus the truth."""

    @cached_property
    def _sample(self) -> Sample:
        return Sample(self.predictions.outputs - self.predictions.targets, self.predictions.units)

    def value(self, rows: np.ndarray) -> float:
        return float(self._sample.values[rows].mean()) if rows.any() else math.nan

    def interval(self, rows: np.ndarray) -> Interval | None:
        from scipy.special import stdtrit

        if not (draws := self._sample.draws(rows)):
            return None
        error = mean_error(self._sample.values[rows], self.predictions.units_of(rows))
        if self.predictions.units is None:
            error *= math.sqrt(draws / (draws - 1))
        reach = float(stdtrit(max(1, draws - 1), 0.975) * error)
        return self.value(rows) - reach, self.value(rows) + reach

    def p_value(self, inside: np.ndarray) -> float:
        """Too high and too low are both bad, so the test is two-sided. The side that is nearer to 0 is not worse."""
        errors = self._sample.values
        higher = mean_p_value(self._sample, [np.ones(len(errors), bool)], inside, errors.__getitem__)
        if math.isnan(higher):
            return higher
        return 2 * min(higher, 1 - higher) if abs(self.value(inside)) > abs(self.value(~inside)) else 1.0


def measures_for(predictions: Predictions, scorer: Scorer) -> list[Measure]:
    """The chosen score comes first. With more than two classes, mistakes are about the positive one."""
    outputs, targets, metric = predictions.outputs, predictions.targets, scorer.metric
    if outputs.ndim == 1:
        metrics = (metric, "mae") if metric == "r2" else (metric,)
        return [*(Score(key, predictions, replace(scorer, metric=key)) for key in metrics), Bias("bias", predictions)]
    labels, positive = scorer.decision.labels(outputs), scorer.decision.positive
    said, actual, two = labels == positive, targets == positive, outputs.shape[1] == 2
    counted = {"accuracy": np.ones(len(targets), bool)}
    if two:
        counted |= {"recall": actual, "precision": said, "f1": said | actual}
    rates = {key: MistakeRate(key, predictions, labels != targets, rows) for key, rows in counted.items()}
    # Accuracy can be tested also for a group that lacks some of many classes.
    metrics = (metric,) if two or metric == "accuracy" else (metric, "accuracy")
    return [
        *(Score(key, predictions, replace(scorer, metric=key), rates.get(key)) for key in metrics),
        *([] if two and metric == "recall" else [MistakeRate("misses", predictions, ~said, actual)]),
        MistakeRate("false_alarms", predictions, said, ~actual),
    ]
