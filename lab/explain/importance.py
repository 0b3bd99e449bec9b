"""Permutation importance: how much worse the score gets when one column is shuffled."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from lab.evaluate.formatting import METRICS, SHARES, format_score, number
from lab.evaluate.scoring import ERRORS
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.explain.columns import ALIKE, alike_groups, column_groups, group_name, has_columns
from lab.explain.cost import affordable, evenly_sampled, in_jobs, rows_used, seconds_per_row
from lab.explain.mixing import Group, open_positions
from lab.explain.shuffling import Shuffled, shuffled_scores
from lab.i18n.text import Message, joined, mid_sentence, msg, nmsg, numeral
from lab.jobs.progress import Progress
from lab.notices import UserError, listed

_SECONDS, _FEWEST_ROWS, _MOST_ROWS = 0.55, 200, 5000
_FEW_REPEATS, _MANY_REPEATS = 5, 10
_STANDARD_ERRORS, _MOST_ALIKE_GROUPS = 2, 5
NOT_CAUSES = msg("This shows what the model uses. It does not show what causes what in the real world.")


@dataclass(frozen=True, eq=False)
class Importance:
    name: Message
    columns: tuple[str, ...]  # several, if they were shuffled together
    drops: np.ndarray  # one for each shuffle
    error: float

    @property
    def mean(self) -> float:
        return float(self.drops.mean())

    @property
    def spread(self) -> float:
        return float(self.drops.std())

    @property
    def clear(self) -> bool:
        """Whether it can be told from zero. The spread alone would not say: every shuffle uses the same rows."""
        return self.mean > max(1e-12, _STANDARD_ERRORS * self.error)


@dataclass(frozen=True, eq=False)
class Importances:
    spec: Spec
    positions: np.ndarray  # of the rows that were scored, in the data set
    score: float  # on those rows, before shuffling
    ranked: list[Importance]
    alike: list[Importance]  # sets of columns that can stand in for each other

    @property
    def repeats(self) -> int:
        return len(self.ranked[0].drops)

    def format(self, drop: float) -> str:
        """Shares are in percentage points."""
        if (metric := self.spec.metric) in SHARES:
            return numeral(100 * drop, "z.1f", "−")
        return number(drop) if metric in ERRORS else format_score(metric, drop)

    def _score_without(self, shuffled: Importance) -> str:
        metric = self.spec.metric
        return format_score(metric, self.score + shuffled.mean if metric in ERRORS else self.score - shuffled.mean)

    @property
    def axis_title(self) -> Message:
        metric, name = self.spec.metric, mid_sentence(METRICS[self.spec.metric])
        if metric in ERRORS:
            return msg("Rise in {score_name} when shuffled", score_name=name)
        if metric in SHARES:
            return msg("Points of {score_name} lost when shuffled", score_name=name)
        return msg("Fall in {score_name} when shuffled", score_name=name)

    @property
    def finding(self) -> Message:
        top, metric = next((each for each in self.ranked if each.clear), None), self.spec.metric
        if not top:
            return msg("No single column clearly matters to this model's score.")
        words = {
            "score_name": mid_sentence(METRICS[metric]),
            "before": format_score(metric, self.score),
            "after": self._score_without(top),
        }
        if len(top.columns) > 1:
            return msg(
                "The model relies on many columns a little: with {columns} shuffled, "
                "{score_name} goes from {before} to {after}.",
                columns=top.name,
                **words,
            )
        if top is not self.ranked[0]:
            return msg(
                "{column} clearly matters: with it shuffled, {score_name} goes from {before} to {after}.",
                column=listed(top.columns),
                **words,
            )
        rivals = (each for each in self.ranked[1:] if each.clear and len(each.columns) == 1)
        if tied := [each.name for each in rivals if top.mean - each.mean < math.hypot(top.error, each.error)]:
            return msg("The model relies most on {columns}, about equally.", columns=listed([top.name, *tied]))
        return msg(
            "The model relies most on {column}: with it shuffled, {score_name} goes from {before} to {after}.",
            column=listed(top.columns),
            **words,
        )

    @property
    def basis(self) -> Message:
        """Which rows the numbers come from."""
        return rows_used(self.spec, len(self.positions))

    @property
    def unclear_remark(self) -> Message | None:
        if not (unclear := [each.name for each in self.ranked if not each.clear and len(each.columns) == 1]):
            return None
        return nmsg(
            "The importance of {columns} cannot be told from zero. It may be luck.",
            "The importances of {columns} cannot be told from zero. They may be luck.",
            len(unclear),
            columns=listed(unclear),
        )

    def alike_remark(self, group: Importance) -> Message:
        return msg(
            "{columns} are very alike, so they can hide each other. "
            "Shuffled together, they take {score_name} to {after}.",
            columns=listed(group.columns),
            score_name=mid_sentence(METRICS[self.spec.metric]),
            after=self._score_without(group),
        )

    @property
    def method(self) -> list[Message]:
        spec, targets = self.spec, self.spec.dataset.rows.targets[self.positions]
        baseline = msg(
            "On these rows the model scores {score}. The baseline ({baseline_name}) scores {baseline}.",
            score=format_score(spec.metric, self.score),
            baseline_name=spec.baseline_name,
            baseline=format_score(spec.metric, spec.baseline(targets)[spec.metric]),
        )
        shuffling = msg(
            "The lab shuffles one column between the rows, so that its values tell the model nothing. "
            "Then it scores the model again. The change is the column's permutation importance."
        )
        repeats = msg("Shuffles of each column: {repeats}.", repeats=self.repeats)
        zero = msg(
            "Other rows would give other numbers. A column clearly matters if its importance is more than twice "
            "that uncertainty (the standard error). Below zero, shuffling helped by luck."
        )
        alike = msg(
            "Columns count as very alike if their correlation is at least {correlation}. "
            "When one is shuffled, the model can still get much of the same information from the other.",
            correlation=ALIKE,
        )
        return [joined([shuffling, repeats]), baseline, zero, *([alike] if self.alike else [])]


def importance_seconds(result: Result) -> float:
    """Roughly how long `column_importances` takes, if the workers have not answered it before."""
    spec = result.spec
    if not has_columns(spec.dataset):
        return 0
    each_row = len(column_groups(spec)) * _FEW_REPEATS
    rows = affordable(result, _SECONDS, each_row, _FEWEST_ROWS, _MOST_ROWS)
    return min(rows, len(spec.parts.parts[spec.scored_part])) * each_row * seconds_per_row(result)


def column_importances(result: Result, progress: Progress | None = None) -> Importances | None:
    """None for photos and sentences. Raises `UserError` if the model has no score to lose."""
    spec, dataset = result.spec, result.spec.dataset
    if not has_columns(dataset):
        return None
    groups = column_groups(spec)
    alike = alike_groups(spec, [group[0] for group in groups if len(group) == 1])[:_MOST_ALIKE_GROUPS]
    every, held = [*groups, *alike], spec.parts.parts[spec.scored_part]
    rows = affordable(result, _SECONDS, len(every) * _FEW_REPEATS, _FEWEST_ROWS, _MOST_ROWS)
    positions = _sample(spec, held, rows)
    repeats = _MANY_REPEATS if rows >= len(positions) * _MANY_REPEATS / _FEW_REPEATS else _FEW_REPEATS
    places = open_positions(spec, positions)
    found: list[Shuffled] = in_jobs(
        result,
        every,
        len(every) * repeats * len(positions),
        lambda some: partial(shuffled_scores, some, places, repeats, spec.scorer),
        progress or Progress(),
    )
    if math.isnan(found[0].score):
        text = msg(
            "On these rows, this model has no {score_name} to lose. Choose another score or another threshold.",
            score_name=mid_sentence(METRICS[spec.metric]),
        )
        raise UserError(text)

    def named(group: Group, shuffled: Shuffled) -> Importance:
        columns = tuple(dataset.rows.features.columns[list(group)])
        return Importance(group_name(dataset, group), columns, shuffled.drops, shuffled.error)

    items = [named(*pair) for pair in zip(every, found, strict=True)]
    ranked, together = (
        sorted(some, key=lambda each: -each.mean) for some in (items[: len(groups)], items[len(groups) :])
    )
    return Importances(spec, positions, found[0].score, ranked, [each for each in together if each.clear])


def _sample(spec: Spec, positions: np.ndarray, count: int) -> np.ndarray:
    """Each class keeps its share, and at least one row."""
    if len(positions) <= count or not spec.dataset.classes:
        return evenly_sampled(positions, count)
    targets = spec.dataset.rows.targets[positions]
    classes = [positions[targets == label] for label in np.unique(targets)]
    chosen = [evenly_sampled(rows, max(1, round(count * len(rows) / len(positions)))) for rows in classes]
    return np.sort(np.concatenate(chosen))
