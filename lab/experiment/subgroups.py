"""A result's scores in the subgroups of its data, and what they show."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from lab.columns.grouping import Grouping, grouping_of
from lab.columns.recipes import made_from
from lab.data.new_columns import recipes_of
from lab.data.row_names import row_names
from lab.evaluate.formatting import METRICS, format_score, number
from lab.evaluate.measures import Predictions, measures_for
from lab.evaluate.subgroups import Gap, Subgroups
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.i18n.text import Message, data_name, mid_sentence, msg, pattern
from lab.jobs.progress import Progress
from lab.notices import Cancelled, shortened
from lab.screening.units import suits, units_of
from lab.screening.wording import as_found

MOST_COLUMNS, MOST_CATEGORIES = 200, 10


def has_subgroups(spec: Spec) -> bool:
    """A quick answer, for the menu."""
    if not spec.dataset.columns:
        return not spec.dataset.medium
    return any(each.role != "target" and each.kind not in ("text", "list") for each in spec.dataset.columns)


@lru_cache(maxsize=2)
def subgroup_columns(spec: Spec) -> tuple[str, ...]:
    """Features or not, with categories first."""
    dataset = spec.dataset
    if not dataset.columns:
        return tuple(dataset.rows.features) if has_subgroups(spec) else ()
    skipped = {dataset.target, *row_names(spec.data, dataset).identifiers}
    parts = [each.name for each in dataset.columns if each.made_from == dataset.target]
    skipped |= {*parts, *made_from([dataset.target, *parts], recipes_of(dataset).values())}
    if as_found(spec.split).by == "group" and spec.split.basis == "column" and not spec.split.pieces:
        skipped.add(spec.split.column)  # each of its values is one draw
    usable = (each for each in dataset.columns if each.kind not in ("text", "list") and each.name not in skipped)
    return tuple(each.name for each in sorted(usable, key=lambda each: each.values.dtype != "category"))


def grouping_in(spec: Spec, part: str, column: str) -> Grouping:
    dataset = spec.dataset
    cells = (dataset.rows.features if dataset.every_column is None else dataset.every_column)[column]
    is_date = any((each.name, each.kind) == (column, "date") for each in dataset.columns)
    known = cells.iloc[spec.parts.outside_test]
    found = grouping_of(cells.iloc[spec.parts.parts[part]], is_date, most=MOST_CATEGORIES, known=known)
    names = [data_name(spec.data.key, name) for name in found.names]
    return replace(
        found, column=column, names=tuple(names), codes=found.codes.astype(np.int8)
    )  # every column's are kept


def predictions_of(result: Result, part: str) -> Predictions:
    """Rows of one person count as one draw, also if the learner has chosen to shuffle them."""
    spec, found = result.spec, as_found(result.spec.split)
    shuffled = found != spec.split and found.by == "group" and suits(found, spec.dataset)
    units = (units_of(spec.dataset, found) if shuffled else spec.split_data.units)[spec.parts.parts[part]]
    units, distinct = pd.factorize(units)
    return Predictions(result.outputs(part), spec.rows(part).targets, units if len(distinct) < len(units) else None)


def subgroups_of(result: Result, part: str, progress: Progress) -> Subgroups:
    """It compares nothing if the model's outputs are not numbers."""
    spec, predictions = result.spec, predictions_of(result, part)
    columns = subgroup_columns(spec)[:MOST_COLUMNS] if np.isfinite(predictions.outputs).all() else ()

    def groupings() -> Iterator[Grouping]:
        for done, column in enumerate(columns):
            if progress.stop.is_set():
                raise Cancelled
            progress.report({"columns": done / len(columns)})
            if len((each := grouping_in(spec, part, column)).names) > 1:
                yield each

    return Subgroups.of(measures_for(predictions, spec.scorer), groupings())


def format_measure(key: str, value: float) -> str:
    if key == "bias" and np.isfinite(value):
        return pattern("+{value}", value=number(value)) if value > 0 else number(value)
    return format_score("accuracy" if key in ("misses", "false_alarms") else key, value)


def gap_sentence(spec: Spec, gap: Gap) -> Message:
    key, classes = gap.measure.key, spec.dataset.classes
    words = {
        "group": msg("{column}: {value}", column=shortened(gap.grouping.column), value=gap.grouping.names[gap.group]),
        "own": format_measure(key, gap.value),
        "others": format_measure(key, gap.others),
    }
    if key == "bias":
        return (
            msg(
                "The model predicts too high in the group '{group}': {own} on average, against {others} elsewhere.",
                **words,
            )
            if gap.value > 0
            else msg(
                "The model predicts too low in the group '{group}': {own} on average, against {others} elsewhere.",
                **words,
            )
        )
    if key not in ("misses", "false_alarms"):
        return msg(
            "The model does worse in the group '{group}': its {score_name} is {own}, against {others} elsewhere.",
            score_name=mid_sentence(METRICS[key]),
            **words,
        )
    words["name"] = shortened(classes[spec.decision.positive], 30)
    if key == "misses":
        return msg(
            "The model misses {own} of the '{name}' rows in the group '{group}', but {others} elsewhere.", **words
        )
    return msg(
        "The model gives more false '{name}' alarms in the group '{group}': {own}, against {others} elsewhere.", **words
    )


def column_finding(spec: Spec, subgroups: Subgroups, gaps: list[Gap], column: str) -> Message:
    if gap := next((each for each in gaps if each.grouping.column == column), None):
        return gap_sentence(spec, gap)
    if np.isnan(subgroups.p_values[column]).all():
        return msg("There are too few rows to compare the groups of '{column}'.", column=shortened(column))
    return msg("No group of '{column}' clearly does worse. Chance could explain these gaps.", column=shortened(column))
