"""What pushed one row's answer which way, from the typical answer to its own."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from lab.experiment.pipeline import FittedPipeline
from lab.experiment.result import Result
from lab.explain.answers import AnswerScale
from lab.explain.columns import column_groups
from lab.explain.cost import affordable, evenly_sampled, in_jobs
from lab.explain.mixing import Group, checked, features_at, open_positions
from lab.explain.shapley import Shares, shares
from lab.jobs.progress import Progress

ALWAYS_EXACT, MOST_EXACT = 6, 12  # columns
_SECONDS = 0.25
_FEWEST_ROWS, _ROWS_FOR_EXACT, _MOST_ROWS, _ROWS_SORTED = 16, 30, 100, 1000
_FEWEST_PAIRS, _MOST_PAIRS = 2, 16


@dataclass(frozen=True, eq=False)
class Contributions:
    scale: AnswerScale
    groups: tuple[Group, ...]
    background: np.ndarray  # the training rows that stand for a typical one, by their positions in the data set
    typical: float  # their mean answer
    values: np.ndarray  # for each group
    error: float | None  # the largest standard error among the values, unless they are exact

    @property
    def answer(self) -> float:
        return self.typical + float(self.values.sum())


def _outputs_at(positions: np.ndarray, pipeline: FittedPipeline) -> np.ndarray:
    return checked(pipeline.predict(features_at(pipeline, positions)))


def background_rows(result: Result, scale: AnswerScale, count: int, progress: Progress) -> np.ndarray:
    """Training rows from the lowest answers to the highest, so that even a few have about the mean answer of all."""
    spec = result.spec
    rows = evenly_sampled(spec.parts.train, affordable(result, _SECONDS / 4, 1, _MOST_ROWS, _ROWS_SORTED))
    answers = scale(result.remote.ask(result.step, partial(_outputs_at, open_positions(spec, rows)), progress.stop))
    count = min(count, len(rows))
    return rows[np.argsort(answers, kind="stable")[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]]


def _plan(result: Result, columns: int) -> tuple[int, int | None]:
    """How many background rows, and how many pairs of orders for each unless all orders are affordable."""
    if columns <= MOST_EXACT:
        rows = affordable(result, _SECONDS, 2**columns, _FEWEST_ROWS, _MOST_ROWS)
        if columns <= ALWAYS_EXACT or rows >= _ROWS_FOR_EXACT:
            return rows, None
    rows = affordable(result, _SECONDS, 2 * _FEWEST_PAIRS * (columns + 1), _FEWEST_ROWS, _MOST_ROWS)
    return rows, affordable(result, _SECONDS, 2 * rows * (columns + 1), _FEWEST_PAIRS, _MOST_PAIRS)


def contributions(
    result: Result, row: pd.DataFrame, scale: AnswerScale, progress: Progress | None = None
) -> Contributions:
    spec, progress = result.spec, progress or Progress()
    groups = column_groups(spec)
    rows, pairs = _plan(result, len(groups))
    background = background_rows(result, scale, rows, progress)
    found: list[Shares] = in_jobs(
        result,
        open_positions(spec, background).tolist(),
        len(background) * (2 * pairs * (len(groups) + 1) if pairs else 2 ** len(groups)),
        lambda some: partial(shares, np.array(some), row, groups, pairs, scale),
        progress,
    )
    typical, values = np.mean([each.start for each in found]), np.mean([each.values for each in found], axis=0)
    error = float(np.sqrt(np.sum([each.variances for each in found], axis=0).max()) / len(found)) if pairs else None
    return Contributions(scale, groups, background, float(typical), values, error)
