"""One row's answer with its reasons, and the same row with other values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lab.columns.recipes import needed_for
from lab.data.new_columns import feature_recipes, left_out_sources
from lab.experiment.pipeline import FittedPipeline
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.explain.answers import AnswerScale
from lab.explain.contributions import Contributions, contributions
from lab.explain.mixing import checked
from lab.explain.values import common_categories, round_steps, written
from lab.explain.varying import VariedRows, cells_of
from lab.i18n.text import Message, msg, nmsg
from lab.jobs.progress import Progress
from lab.notices import listed
from lab.prepare.inputs import MOST_LEVELS

LINES, _SLIDER_STEPS = 8, 80


@dataclass(frozen=True)
class Question:
    position: int  # of the row, in the data set
    changes: tuple[tuple[str, int], ...] = ()  # columns, each with a place among its `Line.values`
    added: tuple[str, ...] = ()  # columns to show besides the strongest
    label: int | None = None  # among many classes, the one to explain; by default the model's answer for the real row


@dataclass(frozen=True, eq=False)
class Line:
    """One column of the row."""

    name: str
    contribution: float | None  # None if the model sees the column only through others
    value: Any
    values: list[Any]  # that it can be given; none for text and for a new column
    real: int  # the place of the real row's value among those
    chosen: int
    outputs: np.ndarray  # for each of the values, with all other columns as they are now
    is_category: bool
    remark: Message | None


@dataclass(frozen=True, eq=False)
class RowExplanation:
    spec: Spec
    question: Question
    real: Contributions
    shown: Contributions  # with the changes
    outputs: np.ndarray  # of the real row, and of the changed one
    lines: list[Line]
    others: list[str]  # columns that can be added

    @property
    def rest(self) -> tuple[int, float]:
        """How many features have no line, and their contributions' sum."""
        own = [line.contribution for line in self.lines if line.contribution is not None]
        return self.spec.dataset.rows.width - len(own), float(self.shown.values.sum() - sum(own))

    @property
    def finding(self) -> Message:
        scale, dataset = self.shown.scale, self.spec.dataset
        top = max(self.lines, key=lambda line: abs(line.contribution or 0))
        if abs(top.contribution or 0) < 1e-12:
            return msg("No column moves this answer away from the typical one.")
        words = {"column": listed([top.name]), "value": written(dataset, top.name, top.value), "answer": scale.name}
        if (top.contribution or 0) > 0:
            return msg("The strongest push comes from {column} ({value}). It raises {answer}.", **words)
        return msg("The strongest push comes from {column} ({value}). It lowers {answer}.", **words)

    @property
    def method(self) -> list[Message]:
        shown = self.shown
        typical = nmsg(
            "The typical answer is the model's answer for {count:,} training row.",
            "The typical answer is the model's average answer for {count:,} training rows, from low to high answers.",
            len(shown.background),
        )
        sharing = msg(
            "The lab gives those rows this row's values, one column after another, and sees how far each column moves "
            "the answer. The average over all orders of the columns is called the Shapley value. "
            "The pushes add up exactly to the distance from the typical answer to this one."
        )
        if shown.error is None:
            accuracy = msg("The lab tried every order.")
        else:
            error = 2 * shown.error
            accuracy = (
                msg(
                    "There are too many orders, so the lab tried some. A push may be off by {points:.1f} points.",
                    points=100 * error,
                )
                if shown.scale.kind == "chance"
                else msg(
                    "There are too many orders, so the lab tried some. A push may be off by {amount}.",
                    amount=shown.scale.format(round(error, shown.scale.decimals(shown.values))),
                )
            )
        shared = msg("Columns can work together, so a change in one column can also change the push of another.")
        units = {
            "chance": [msg("The pushes are in percentage points.")],
            "decision value": [msg("This model gives no chances. A higher decision value means more like that class.")],
        }
        return [typical, sharing, *units.get(shown.scale.kind, []), accuracy, shared]


def values_for(spec: Spec, name: str, real: Any) -> list[Any]:
    """The real one, among values from the training rows' range."""
    cells = cells_of(spec.dataset, name, spec.parts.train)
    if isinstance(cells.dtype, pd.StringDtype) or name in feature_recipes(spec.dataset):
        return []
    if cells.dtype == "category":
        common = common_categories(cells, MOST_LEVELS).index
        levels = [level for level in cells.cat.categories if level in common or level == real]
        return levels + [np.nan] * bool(pd.isna(real) or common.hasnans)
    steps = round_steps(cells.dropna().to_numpy(), _SLIDER_STEPS)
    return [np.nan, *steps.tolist()] if pd.isna(real) else np.union1d(steps, real).tolist()


def _outputs(
    real: VariedRows, changed: VariedRows, choices: Sequence[tuple[str, list[Any]]], pipeline: FittedPipeline
) -> list[np.ndarray]:
    """For the two rows, and then for the changed row with each choice of each column."""
    first = pipeline.predict(real.features)
    both = np.concatenate([first, first if changed is real else pipeline.predict(changed.features)])
    return [checked(both), *changed.outputs_at(pipeline, choices)]


def _scale(result: Result, question: Question, row: VariedRows) -> AnswerScale:
    spec = result.spec
    if len(spec.dataset.classes) <= 2:
        return AnswerScale.of(spec)
    if question.label is not None:
        return AnswerScale.of(spec, question.label)
    return AnswerScale.of(spec, int(spec.decision.labels(result.predict(row.features))[0]))


def explain_row(result: Result, question: Question, progress: Progress | None = None) -> RowExplanation:
    spec, dataset, progress = result.spec, result.spec.dataset, progress or Progress()
    assert question.position not in spec.parts.parts["test"], "a test row was asked for"
    row, recipes = VariedRows.of(dataset, np.array([question.position])), feature_recipes(dataset)
    scale, features = _scale(result, question, row), dataset.rows.features.columns
    key = (result.remote.key, result.step, "contributions", question.position, scale)
    real = result.answers.once(key, partial(contributions, result, row.features, scale, progress), progress.stop)
    # The real row decides the order, so that a slider stays under the finger.
    places = {features[group[0]]: place for place, group in enumerate(real.groups) if len(group) == 1}
    ranked = sorted(places, key=lambda name: -abs(real.values[places[name]]))
    every = [*ranked, *left_out_sources(dataset)]
    names = [*ranked[: LINES + (len(features) == LINES + 1)], *question.added]
    names += needed_for(names, recipes.values())
    names = [name for name in dict.fromkeys([*names, *dict(question.changes)]) if name in row.table]
    values = {name: values_for(spec, name, row.table[name].iloc[0]) for name in names}
    chosen = {name: place for name, place in question.changes if 0 <= place < len(values.get(name, ()))}
    changed = row.with_values({name: values[name][place] for name, place in chosen.items()}) if chosen else row
    shown = contributions(result, changed.features, scale, progress) if chosen else real
    choices = [(name, each) for name, each in values.items() if each]
    both, *curves = result.remote.ask(result.step, partial(_outputs, row, changed, choices), progress.stop)
    outputs = dict(zip(dict(choices), curves, strict=True))

    def line(name: str) -> Line:
        real_place = int(pd.Index(values[name]).get_indexer([row.table[name].iloc[0]])[0])
        return Line(
            name,
            float(shown.values[places[name]]) if name in places else None,
            changed.table[name].iloc[0],
            values[name],
            real_place,
            chosen.get(name, real_place),
            outputs.get(name, both[:0]),
            bool(row.table[name].dtype == "category"),
            recipes[name].description if name in recipes else None,
        )

    others = [name for name in every if name not in names]
    return RowExplanation(spec, question, real, shown, both, [line(name) for name in names], others)
