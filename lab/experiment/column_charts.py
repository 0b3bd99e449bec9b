"""What the charts of a table's columns show. They read only the rows outside the test set."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.columns.grouping import MOST_GROUPS, Grouping, grouping_of
from lab.columns.leaks import leak_sample, likeliest_columns
from lab.data.dataset import Column
from lab.evaluate.breakdown import Breakdown, breakdown, strengths
from lab.evaluate.formatting import number
from lab.experiment.spec import Spec
from lab.i18n.text import Message, msg, numeral
from lab.jobs.progress import Progress
from lab.notices import Cancelled, listed, shortened


def open_rows(spec: Spec) -> np.ndarray:
    assert spec.dataset.open_rows is not None
    return spec.dataset.open_rows


@dataclass(frozen=True, eq=False)
class OpenColumn:
    """A column in the rows outside the test set. Text is measured by its length."""

    column: Column
    values: pd.Series
    targets: np.ndarray
    target: str
    classes: tuple[str, ...]
    positive: int
    units: np.ndarray | None

    @classmethod
    def of(cls, spec: Spec, column: Column, rows: np.ndarray | None = None) -> "OpenColumn":
        dataset, groups = spec.dataset, spec.split_data.groups
        rows = open_rows(spec) if rows is None else rows
        values = column.values.iloc[rows]
        if column.kind == "text":
            values = values.str.len().astype(float).replace(0, np.nan)
        units = None if groups is None else groups[rows]
        return cls(
            column, values, dataset.rows.targets[rows], dataset.target, dataset.classes, spec.decision.positive, units
        )

    @property
    def name(self) -> str:
        name = self.column.name if isinstance(self.column.name, Message) else shortened(self.column.name, 40)
        return msg("the length of {column}", column=name) if self.column.kind == "text" else name

    def grouping(self, most: int = MOST_GROUPS) -> Grouping:
        is_new = bool(self.column.conversion and self.column.conversion.recipe)  # bands and months have an order
        return grouping_of(self.values, self.column.kind == "date", is_new, most)

    def by_target(self, label: int | None = None) -> Breakdown:
        """Unless a class is given, it is the positive one of two, or the one that the column tells most about."""
        grouping = self.grouping()
        if self.classes and label is None:
            is_binary = len(self.classes) == 2
            label = self.positive if is_binary else int(strengths(grouping, self.targets, len(self.classes)).argmax())
        return breakdown(grouping, self.targets, label, self.units)


def ranked(spec: Spec, columns: list[Column], progress: Progress) -> list[Column]:
    """The features that tell most about the target come first, and the columns that are left out come last."""
    rows = open_rows(spec)[leak_sample(len(open_rows(spec)))]
    features = [column for column in columns if column.role == "feature"]
    amounts = pd.DataFrame({c.name: c.values.to_numpy()[rows] for c in features if c.values.dtype == float})
    classes = len(spec.dataset.classes)
    unlikely = set(amounts) - set(likeliest_columns(amounts, spec.dataset.rows.targets[rows], bool(classes)))
    merits = {}
    for done, column in enumerate(likely := [column for column in features if column.name not in unlikely]):
        if progress.stop.is_set():
            raise Cancelled
        progress.report({"columns": done / len(likely)})
        part = OpenColumn.of(spec, column, rows)
        weights = np.bincount(part.targets, minlength=classes) if classes else None
        merits[column.name] = np.average(strengths(part.grouping(), part.targets, classes), weights=weights)
    features.sort(key=lambda column: -merits.get(column.name, -np.inf))
    return [*features, *(column for column in columns if column.role == "ignored")]


def finding(column: OpenColumn, found: Breakdown) -> Message:
    target = shortened(column.target, 40)
    if not found.contrast:
        return msg("These rows show no clear link between {column} and {target}.", column=column.name, target=target)
    above, below = found.contrast
    first, second = (name if isinstance(name, Message) else listed([name]) for name in (above.name, below.name))
    words = {"target": target, "column": column.name, "first": first, "second": second}
    high, low = (format_mean(group.mean, found) for group in (above, below))
    if found.label is None:
        return msg(
            "The mean of {target} is {high} where {column} is {first}, but {low} where it is {second}.",
            **words | {"high": high, "low": low},
        )
    return msg(
        "{target} is {name} in {high} of the rows where {column} is {first}, but in {low} where it is {second}.",
        **words | {"name": listed([column.classes[found.label]]), "high": high, "low": low},
    )


def format_mean(value: float, found: Breakdown) -> str:
    """A share near 0 or 1 gets a decimal, so that it does not pass for none or all."""
    if found.label is None:
        return number(value)
    return numeral(value, ".1%") if 0 < min(value, 1 - value) < 0.02 else numeral(value, ".0%")
