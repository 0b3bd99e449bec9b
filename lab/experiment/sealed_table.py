"""All rows of an experiment as a table, with nothing in it that tells a test row's target."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.columns.leaks import find_leaks, leak_sample
from lab.columns.recipes import made_from
from lab.columns.selection import GridColumn, Style
from lab.data.dataset import Column, Dataset
from lab.data.new_columns import recipes_of
from lab.data.row_names import row_names
from lab.experiment.spec import Spec
from lab.i18n.text import msg, verbatim

_REMARKS = {"target": msg("target"), "ignored": msg("left out"), "feature": msg("new")}
_TELLING_LIKENESS = 0.5  # of neighbouring rows' targets, from 0 by chance to 1


@dataclass(frozen=True, eq=False)
class SealedTable:
    columns: list[GridColumn]  # the row's number comes first, and then the target
    order: np.ndarray  # the rows' positions, as they are listed before any sorting
    order_tells: bool  # the file's own order would tell the target, so the test rows are shuffled and come last


def table_columns(dataset: Dataset) -> list[Column]:
    """Row for row with `dataset.rows`, also for data that did not come as a table. Pixels are no columns."""
    if (every := dataset.every_column) is not None:
        return [Column(c.name, c.kind, c.role, c.reason, every[c.name], c.conversion) for c in dataset.columns]
    nothing, targets = verbatim(""), dataset.rows.targets
    values = pd.Series(pd.Categorical.from_codes(targets, pd.Index(dataset.classes)) if dataset.classes else targets)
    target = Column(dataset.target, "nominal" if dataset.classes else "quantitative", "target", nothing, values)
    if dataset.medium == "photos":
        return [target]
    if dataset.medium:
        return [target, Column(msg("Text"), "text", "feature", nothing, pd.Series(dataset.examples, dtype="str"))]
    features = dataset.rows.features.reset_index(drop=True).items()
    return [target, *(Column(name, "quantitative", "feature", nothing, cells) for name, cells in features)]


def sealed_table(spec: Spec, columns: list[Column]) -> SealedTable:
    """A test row shows its features and its name. A column that is left out could hold anything, so it is sealed."""
    dataset, test, names = spec.dataset, spec.parts.test, row_names(spec.data, spec.dataset)
    is_test = np.zeros(len(dataset.rows), bool)
    is_test[test] = True
    in_order, new = np.argsort(names.numbers, kind="stable"), recipes_of(dataset)
    known = in_order[~is_test[in_order]]
    order_tells = bool(len(test)) and _neighbours_are_alike(dataset, known)
    hidden = _give_aways_in_use(dataset)

    def shown(column: Column) -> GridColumn:
        is_name = column.name in names.identifiers
        if is_name:
            is_sealed = order_tells or _name_tells(dataset, column.values, known)
        else:
            is_sealed = column.role != "feature" or column.name in hidden
        style: Style = "date" if column.kind == "date" else "id" if is_name else "plain"
        remark = _REMARKS[column.role] if column.role != "feature" or column.name in new else ""
        classes = dataset.classes if column.role == "target" else ()
        return GridColumn(column.name, column.values, style, is_test if is_sealed else None, remark, classes)

    number = GridColumn(msg("Row"), pd.Series(names.numbers), "id", is_test if order_tells else None)
    ordered = sorted(columns, key=lambda column: (column.role != "target", column.name not in new))
    listed = [number, *map(shown, ordered)]
    if dataset.paths:  # the folder is the class
        listed.append(GridColumn(msg("File"), pd.Series(dataset.paths, dtype="str"), sealed=is_test))
    if not order_tells:
        return SealedTable(listed, in_order, False)
    return SealedTable(listed, np.concatenate([known, np.random.default_rng(0).permutation(test)]), True)


def sealed_in_file(spec: Spec, names: Collection[str]) -> dict[str, np.ndarray]:
    """For those of a table's columns that are sealed: the test rows, as the file numbers them from 0.

    The file's rows keep their order. If that tells the target, all of a test row's cells are sealed.
    """
    dataset = spec.dataset
    table = sealed_table(spec, [column for column in table_columns(dataset) if column.name in names])
    rows = row_names(spec.data, dataset).numbers[spec.parts.test] - 1
    return {each.name: rows for each in table.columns[1:] if table.order_tells or each.sealed is not None}


def _give_aways_in_use(dataset: Dataset) -> set[str]:
    """Those that were brought back. If every feature gives the target away, none was set aside."""
    features, leaks = set(dataset.rows.features), [notice for notice in dataset.notices if notice.code == "leak"]
    if not leaks:
        return set()
    if features.isdisjoint(dataset.trusted) and not all(notice.fixes for notice in leaks):
        return features
    return {*dataset.trusted, *made_from(dataset.trusted, recipes_of(dataset).values())}


def _name_tells(dataset: Dataset, names: pd.Series, known: np.ndarray) -> bool:
    """As 'spam-017' does, or a number that was given out class by class."""
    sample = known[leak_sample(len(known))]
    if find_leaks(names.iloc[sample].to_frame(), dataset.rows.targets[sample], bool(dataset.classes)):
        return True
    order = names.iloc[sample].reset_index(drop=True).sort_values(kind="stable").index
    return _neighbours_are_alike(dataset, sample[order])


def _neighbours_are_alike(dataset: Dataset, rows: np.ndarray) -> bool:
    """Cohen's kappa, or the correlation of ranks, between each row's target and the next one's."""
    targets = dataset.rows.targets[rows]
    if len(targets) < 3 or not np.ptp(targets):
        return False
    if not dataset.classes:
        ranks = pd.Series(targets).rank().to_numpy() - (len(targets) + 1) / 2
        return bool(ranks[1:] @ ranks[:-1] > _TELLING_LIKENESS * (ranks @ ranks))
    by_chance = ((np.bincount(targets) / len(targets)) ** 2).sum()
    return bool(np.mean(targets[1:] == targets[:-1]) - by_chance > _TELLING_LIKENESS * (1 - by_chance))
