"""Which rows stay together under a plan, and the split that follows."""

import numpy as np
import pandas as pd

from lab.columns.values import as_text
from lab.data.dataset import Dataset
from lab.i18n.text import joined, msg
from lab.notices import UserError, listed
from lab.prepare.by_class import split_each_class
from lab.prepare.groups import merged_groups
from lab.prepare.split import Split, SplitPlan, split_as_given, split_rows
from lab.screening.names import FILE_NAME, file_names, given_parts
from lab.screening.near_copies import near_copy_groups
from lab.screening.neighbours import stretches
from lab.screening.pieces import Pieces


def key_columns(dataset: Dataset, by: str) -> list[str]:
    """Those that could hold each row's "group" or "time", the likeliest first."""
    kinds = ("date", "quantitative", "ordinal") if by == "time" else ("nominal", "ordinal", "quantitative", "date")
    names = [c.name for kind in kinds for c in dataset.columns if c.kind == kind and c.role != "target"]
    return names + [FILE_NAME] * (by == "group" and bool(dataset.paths))


def key_cells(dataset: Dataset, name: str) -> pd.Series:
    if name == FILE_NAME and dataset.paths:
        return file_names(dataset.paths)
    assert dataset.every_column is not None
    return (dataset.every_column if name in dataset.every_column else dataset.rows.features)[name]


def ways_to_split(dataset: Dataset) -> tuple[str, ...]:
    """Examples are collected class by class, so the latest would all be of one class."""
    return ("random", "group") if dataset.collected else ("random", "group", "time")


def units_of(dataset: Dataset, plan: SplitPlan) -> np.ndarray:
    """Rows with the same number stay together. By time, lower numbers are earlier."""
    rows, copies = len(dataset.rows), dataset.copies
    if plan.by == "random":
        return np.arange(rows) if copies is None else copies
    if plan.by not in ways_to_split(dataset):
        raise UserError(msg("Examples from the studio cannot be split by time. Split them at random."))
    values = _key_values(dataset, plan)
    if plan.by == "time":
        return pd.factorize(
            values if copies is None else pd.Series(values).groupby(copies).transform("min"), sort=True
        )[0]
    return merged_groups(merged_groups(values, copies), near_copy_groups(dataset) if plan.column == FILE_NAME else None)


def _key_values(dataset: Dataset, plan: SplitPlan) -> np.ndarray:
    if plan.basis == "order":
        return np.arange(len(dataset.rows)) if plan.by == "time" else stretches(dataset)
    if plan.basis == "near-copies" and plan.by == "group":
        return near_copy_groups(dataset)
    if plan.basis == "given" and dataset.given_units is not None:
        return dataset.given_units
    if plan.column not in (keys := key_columns(dataset, plan.by)):
        need = (
            msg("To split by time, the lab needs a column with the time of each row.")
            if plan.by == "time"
            else msg("To split by group, the lab needs a column with the group of each row.")
        )
        choices = msg("Choose from {columns}.", columns=listed(keys, 20)) if keys else msg("This data has none.")
        raise UserError(joined([need, choices]))
    # A row without a value counts as the earliest, or as one more group. In an id that the lab found, it stands alone.
    cells = key_cells(dataset, plan.column)
    if plan.by == "time":
        return pd.factorize(cells, sort=True)[0] + 1
    groups = Pieces(as_text(cells)).groups(plan.pieces) if plan.pieces else pd.factorize(cells)[0] + 1
    return np.where(cells.isna(), groups.max() + 1 + np.arange(len(cells)), groups) if plan.found else groups


def suits(plan: SplitPlan, dataset: Dataset) -> bool:
    has_key = plan.by == "random" or plan.basis != "column" or plan.column in key_columns(dataset, plan.by)
    return has_key and plan.by in ways_to_split(dataset)


def split_of(dataset: Dataset, plan: SplitPlan, units: np.ndarray) -> Split:
    targets, classes = dataset.rows.targets, dataset.classes
    if plan.own_folders and (given := given_parts(dataset.paths)) is not None:
        return split_as_given(targets, classes, plan, units, given)
    if dataset.collected:
        return split_each_class(targets, classes, plan, units, dataset.turns)
    return split_rows(targets, classes, plan, units, dataset.shuffle_keys)
