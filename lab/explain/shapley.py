"""Shapley values: each column's share of the way from one row's answer to another's. This runs on a worker.

A share is what a column adds when it gets the row's value, averaged over all the orders of the columns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.experiment.pipeline import FittedPipeline
from lab.explain.answers import AnswerScale
from lab.explain.mixing import Group, Mixer, features_at


@dataclass(frozen=True, eq=False)
class Shares:
    """Against one background row."""

    start: float  # that row's answer
    values: np.ndarray  # for each group of columns
    variances: np.ndarray  # from sampling the orders


def shares(
    background: np.ndarray,
    row: pd.DataFrame,
    groups: Sequence[Group],
    pairs: int | None,
    scale: AnswerScale,
    pipeline: FittedPipeline,
) -> list[Shares]:
    """For each background row. Exact without `pairs`, and otherwise from that many orders and their reverses."""
    mixer = Mixer(pipeline, pd.concat([features_at(pipeline, background), row], ignore_index=True))

    def answers(taken: np.ndarray) -> np.ndarray:
        """(background rows, ..., groups) to (background rows, ...)."""
        flat = taken.reshape(-1, len(groups))
        own = np.repeat(np.arange(len(background)), len(flat) // len(background))
        outputs = mixer.outputs(own, np.full(len(own), len(background)), groups, np.ascontiguousarray(flat.T))
        return scale(outputs).reshape(taken.shape[:-1])

    count = len(groups)
    if pairs is None:
        subsets = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
        found = answers(np.broadcast_to(subsets, (len(background), *subsets.shape)))
        return [Shares(each[0], _exact(each, subsets), np.zeros(count)) for each in found]
    # Each background row has its own seed, so that it gets the same orders in whichever job it is.
    turns = np.array([np.random.default_rng(seed).random((pairs, count)).argsort(axis=1) for seed in background])
    turns = np.stack([turns, count - 1 - turns], axis=2)  # (background rows, pairs, 2, groups)
    found = answers(turns[..., None, :] < np.arange(count + 1)[:, None])
    gains = np.take_along_axis(np.diff(found), turns, axis=-1).mean(axis=2)
    return [
        Shares(start, each.mean(axis=0), each.var(axis=0, ddof=1) / pairs)
        for start, each in zip(found[:, 0, 0, 0], gains, strict=True)
    ]


def _exact(answers: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """Subset number `n` holds the groups whose bits are set in `n`."""
    count = subsets.shape[1]
    weights = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)] + [0])
    with_each = np.arange(len(subsets))[:, None] | 1 << np.arange(count)
    return weights[subsets.sum(axis=1)] @ (answers[with_each] - answers[:, None])
