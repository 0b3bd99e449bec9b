"""The model's scores for two classes as a histogram, with the mistakes at each threshold that can be chosen."""

import math
from dataclasses import dataclass

import numpy as np

from lab.evaluate.metrics import Decision

_LEAST_REACH, _MOST_REACH = 3, 12  # of an axis of decision values, to either side of 0
_MANY_ROWS = 400


@dataclass(frozen=True, eq=False)
class ScoreHistogram:
    bars: np.ndarray  # (2, bins) counts: the rows of the positive class, then the others
    thresholds: np.ndarray  # rising, with the present one among them
    places: np.ndarray  # of each threshold on the axis, from 0 to 1
    misses: np.ndarray
    false_alarms: np.ndarray


def score_histogram(outputs: np.ndarray, targets: np.ndarray, decision: Decision, margins: bool) -> ScoreHistogram:
    """With `margins`, the axis shows decision values. Outputs and thresholds hold those as their logistic function."""
    chances = np.exp(outputs[:, decision.positive]).round(14)  # as `Decision.labels` rounds them
    actual = targets == decision.positive
    if margins:
        reach = math.ceil(np.clip(abs(_log_odds(np.array(decision.threshold))).round(6), _LEAST_REACH, _MOST_REACH))
        stops = _logistic(np.arange(-10 * reach, 10 * reach + 1) / 10)
        edges = stops[2:-1:2]
    else:
        stops, bins = np.arange(1, 100) / 100, 50 if len(targets) >= _MANY_ROWS else 20
        edges = np.arange(1, bins) / bins
    thresholds = np.union1d(stops[~np.isclose(stops, decision.threshold, rtol=0, atol=1e-9)], [decision.threshold])
    places = np.clip(0.5 + _log_odds(thresholds) / (2 * reach), 0, 1) if margins else thresholds

    sides = [np.sort(chances[side]) for side in (actual, ~actual)]
    bars = np.array([np.diff([0, *side.searchsorted(edges, "right"), len(side)]) for side in sides])
    misses, rightly_left = (side.searchsorted(thresholds, "right") for side in sides)
    false_alarms = len(sides[1]) - rightly_left
    said = (
        Decision(decision.positive).labels(outputs) == decision.positive
    )  # at one half, a tie goes to the first class
    misses[thresholds == 0.5], false_alarms[thresholds == 0.5] = np.sum(actual & ~said), np.sum(said & ~actual)
    return ScoreHistogram(bars, thresholds, places, misses, false_alarms)


def _logistic(values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-values))


def _log_odds(chances: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(chances) - np.log1p(-chances)
