"""The effect of one column: the mean answer when every row gets the same value in it (partial dependence)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lab.columns.recipes import made_from
from lab.data.dataset import Dataset
from lab.data.new_columns import feature_recipes, left_out_sources
from lab.experiment.pipeline import FittedPipeline
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.explain.answers import AnswerScale
from lab.explain.cost import affordable, evenly_sampled, in_jobs, rows_used
from lab.explain.values import common_categories, written
from lab.explain.varying import VariedRows, cells_of
from lab.i18n.text import Message, msg, nmsg
from lab.jobs.progress import Progress
from lab.notices import UserError, listed

GRID_VALUES, MOST_CATEGORIES, _TAIL = 40, 12, 0.02
_SECONDS, _FEWEST_ROWS, _MOST_ROWS = 0.3, 50, 2000
_FLAT = 0.04  # of the range of all the answers
_SETBACK = 0.25  # of its range, by which a curve may turn back and still count as rising or falling


@dataclass(frozen=True, eq=False)
class Effect:
    spec: Spec
    scale: AnswerScale
    column: str
    cells: pd.Series  # the column, in the training rows
    values: list[Any]
    positions: np.ndarray  # of the rows that were asked about, in the data set
    curves: np.ndarray  # (rows, values) answers

    @property
    def mean(self) -> np.ndarray:
        return self.curves.mean(axis=0)

    @property
    def is_category(self) -> bool:
        return bool(self.cells.dtype == "category")

    @property
    def labels(self) -> list[Message]:
        return [written(self.spec.dataset, self.column, value) for value in self.values]

    @property
    def finding(self) -> Message:
        mean, show = self.mean, self.scale.format
        words = {"column": listed([self.column]), "answer": self.scale.name}
        each_row, flat = np.ptp(self.curves, axis=1), _FLAT * np.ptp(self.curves)
        if not each_row.any():
            return msg("Changing {column} does not change {answer} in any of these rows.", **words)
        if each_row.mean() > max(3 * np.ptp(mean), 3 * flat):
            return msg("{column} raises {answer} in some rows and lowers it in others.", **words)
        if np.ptp(mean) <= flat or show(mean.min()) == show(mean.max()):
            return msg("On average, {column} hardly changes {answer}.", **words)
        if self.is_category:
            return msg(
                "On average, {answer} is {high} when {column} is '{highest}', and {low} when it is '{lowest}'.",
                high=show(mean.max()),
                low=show(mean.min()),
                highest=self.labels[mean.argmax()],
                lowest=self.labels[mean.argmin()],
                **words,
            )
        rising = mean if mean[-1] > mean[0] else -mean
        if (np.maximum.accumulate(rising) - rising).max() > _SETBACK * np.ptp(mean):
            ends = {"low": show(mean.min()), "high": show(mean.max())}
            return msg("As {column} grows, {answer} goes both up and down, between {low} and {high}.", **words, **ends)
        ends = {"first": show(mean[0]), "last": show(mean[-1])}
        if mean[-1] > mean[0]:
            return msg("As {column} grows, {answer} rises from {first} to {last} on average.", **words, **ends)
        return msg("As {column} grows, {answer} falls from {first} to {last} on average.", **words, **ends)

    @property
    def basis(self) -> Message:
        return rows_used(self.spec, len(self.positions))

    @property
    def method(self) -> list[Message]:
        said = [
            msg(
                "The lab gives every row the same value in this column, and leaves the other columns as they are. "
                "The average of the model's answers is called the partial dependence."
            ),
            msg(
                "This can make rows that could never exist, such as a tall person with a child's weight. "
                "Trust the picture less where there are few training rows."
            ),
        ]
        if following := made_from([self.column], feature_recipes(self.spec.dataset).values()):
            said.append(
                msg("The new columns that are made from it change with it: {columns}.", columns=listed(following))
            )
        if (left_out := self.cells.nunique(dropna=not self.is_category) - len(self.values)) > 0:
            said.append(
                nmsg("{count:,} rarer category is not shown.", "{count:,} rarer categories are not shown.", left_out)
                if self.is_category
                else msg("The lowest and the highest {share:.0%} of the values are not shown.", share=_TAIL)
            )
        return said


def grid_of(cells: pd.Series) -> list[Any]:
    if cells.dtype == "category":
        return common_categories(cells, MOST_CATEGORIES).index.tolist()
    known = cells.dropna().to_numpy()
    if len(distinct := np.unique(known)) <= GRID_VALUES:
        return distinct.tolist()
    low, high = np.quantile(known, [_TAIL, 1 - _TAIL])
    low, high = (low, high) if low < high else (distinct[0], distinct[-1])
    return np.linspace(low, high, GRID_VALUES).tolist()


def effect_columns(dataset: Dataset) -> list[str]:
    """Those that can be given other values."""
    texts = set(dataset.texts)
    return [name for name in (*dataset.rows.features, *left_out_sources(dataset)) if name not in texts]


def _curves(
    rows: VariedRows, column: str, values: list[Any], scale: AnswerScale, pipeline: FittedPipeline
) -> list[np.ndarray]:
    [outputs] = rows.outputs_at(pipeline, [(column, values)])
    return list(scale(outputs).reshape(-1, len(values)))


def column_effect(result: Result, column: str, label: int | None = None, progress: Progress | None = None) -> Effect:
    spec, scale = result.spec, AnswerScale.of(result.spec, label)
    cells = cells_of(spec.dataset, column, spec.parts.train)
    if not (values := grid_of(cells)):
        raise UserError(msg("{column} has no values in the training rows.", column=listed([column])))
    rows = affordable(result, _SECONDS, len(values), _FEWEST_ROWS, _MOST_ROWS)
    positions = evenly_sampled(spec.parts.parts[spec.scored_part], rows)
    curves = in_jobs(
        result,
        positions.tolist(),
        len(positions) * len(values),
        lambda some: partial(_curves, VariedRows.of(spec.dataset, np.array(some)), column, values, scale),
        progress or Progress(),
    )
    return Effect(spec, scale, column, cells, values, positions, np.array(curves))
