"""Scoring a model with some columns shuffled. This runs on a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.evaluate.intervals import MeanEstimate
from lab.evaluate.scorer import Scorer
from lab.evaluate.scoring import ERRORS
from lab.experiment.pipeline import FittedPipeline
from lab.explain.mixing import Group, Mixer

_PREDICTIONS_AT_A_TIME = 200_000


@dataclass(frozen=True, eq=False)
class Shuffled:
    score: float  # before shuffling
    drops: np.ndarray  # how much worse each shuffle makes it
    error: float  # the standard error of their mean, had other rows been drawn


def permutations(rows: int, repeats: int) -> np.ndarray:
    """(repeats, rows), the same as those of scikit-learn's `permutation_importance` with `random_state=0`."""
    random = np.random.RandomState(np.random.RandomState(0).randint(2**31, dtype=np.int64))
    step, orders = np.arange(rows), [np.arange(rows)]
    for _repeat in range(repeats):
        random.shuffle(step)
        orders.append(orders[-1][step])
    return np.array(orders[1:])


def _distinct_rows(cells: pd.DataFrame, orders: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows and donors that need a prediction, and where each shuffled row's is, after the unshuffled rows' own.

    A row that gets its own value back, or one that it had in another shuffle, needs none. That spares nine in ten
    predictions for a column of yes and no.
    """
    rows = len(cells)
    codes = pd.factorize(cells.iloc[:, 0], use_na_sentinel=False)[0] if cells.shape[1] == 1 else np.arange(rows)
    changed = codes[orders] != codes
    own, donors = np.nonzero(changed)[1], orders[changed]
    _keys, first, inverse = np.unique(own * rows + codes[donors], return_index=True, return_inverse=True)
    places = np.tile(np.arange(rows), (len(orders), 1))
    places[changed] = rows + inverse
    return own[first], donors[first], places


def shuffled_scores(
    groups: Sequence[Group], positions: np.ndarray, repeats: int, scorer: Scorer, pipeline: FittedPipeline
) -> list[Shuffled]:
    data = pipeline.training_data
    rows, units = data.rows.take(positions), None if data.groups is None else data.groups[positions]
    features, targets, orders = rows.features, rows.targets, permutations(len(rows), repeats)
    mixer = Mixer(pipeline, features)
    unshuffled = mixer.own_outputs
    score, merits = scorer(unshuffled, targets), scorer.row_merits(unshuffled, targets)

    def scored(outputs: np.ndarray, places: np.ndarray) -> Shuffled:
        each = [outputs[order] for order in places]
        # A model that no longer says the positive class has lost all its precision.
        scores = np.nan_to_num([scorer(shuffled, targets) for shuffled in each])
        losses = merits - np.mean([scorer.row_merits(shuffled, targets) for shuffled in each], axis=0)
        error = MeanEstimate.of(losses, units).error * scorer.usual_error
        return Shuffled(score, scores - score if scorer.metric in ERRORS else score - scores, error)

    found, step = [], max(1, _PREDICTIONS_AT_A_TIME // orders.size)
    for some in (groups[start : start + step] for start in range(0, len(groups), step)):
        own, donors, places = zip(*(_distinct_rows(features.iloc[:, list(g)], orders) for g in some), strict=True)
        counts = [len(each) for each in own]
        taken = np.repeat(np.eye(len(some), dtype=bool), counts, axis=1)
        new = mixer.outputs(np.concatenate(own), np.concatenate(donors), some, taken)
        for outputs, where in zip(np.split(new, np.cumsum(counts)[:-1]), places, strict=True):
            found.append(scored(np.concatenate([unshuffled, outputs]), where))
    return found
