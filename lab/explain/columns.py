"""Which columns an explanation speaks of, and which of them are alike."""

from functools import lru_cache

import numpy as np
import pandas as pd

from lab.data.dataset import Dataset
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import SplitDataset
from lab.explain.cost import evenly_sampled
from lab.explain.mixing import Group
from lab.i18n.text import Message, nmsg, verbatim
from lab.prepare.inputs import is_nominal

MOST_COLUMNS, COLUMNS_OF_A_WIDE_TABLE = 100, 30
ALIKE = 0.8
_ROWS_COMPARED, _ROWS_PER_CATEGORY = 1000, 10


def has_columns(dataset: Dataset) -> bool:
    """Photos and sentences have thousands of inputs, and none of them means much alone."""
    return not dataset.medium and len(dataset.texts) < dataset.rows.width


def column_groups(spec: Spec) -> tuple[Group, ...]:
    """Each column alone. In a wide table only those most related to the target are, and all others make one group."""
    return _column_groups(spec.split_data)


@lru_cache(maxsize=4)
def _column_groups(split_data: SplitDataset) -> tuple[Group, ...]:
    dataset = split_data.dataset
    if dataset.rows.width <= MOST_COLUMNS:
        return tuple((place,) for place in range(dataset.rows.width))
    rows = dataset.rows.take(evenly_sampled(split_data.split.train, _ROWS_COMPARED))
    target = _basis(pd.Series(rows.targets, dtype="category" if dataset.classes else float), any_categories=True)
    features, is_amount = rows.features, np.array([dtype.kind == "f" for dtype in rows.features.dtypes])
    related = np.zeros(rows.width)
    related[is_amount] = ((target.T @ _unit_length(features.loc[:, is_amount].to_numpy(float))) ** 2).sum(axis=0)
    for place in np.flatnonzero(~is_amount):
        basis = _basis(features.iloc[:, place])  # less what so many categories would explain by chance
        related[place] = ((target.T @ basis) ** 2).sum() - target.shape[1] * (basis.shape[1] - 1) / len(rows)
    order = np.argsort(-related, kind="stable").tolist()
    chosen, others = sorted(order[:COLUMNS_OF_A_WIDE_TABLE]), sorted(order[COLUMNS_OF_A_WIDE_TABLE:])
    return (*((place,) for place in chosen), tuple(others))


def group_name(dataset: Dataset, group: Group) -> Message:
    return verbatim(dataset.rows.features.columns[group[0]]) if len(group) == 1 else other_columns(len(group))


def other_columns(count: int) -> Message:
    return nmsg("{count:,} other column", "{count:,} other columns", count)


def alike_groups(spec: Spec, places: list[int]) -> list[Group]:
    """Sets of these columns in which every pair is alike, in the training rows."""
    features = spec.dataset.rows.features.iloc[evenly_sampled(spec.parts.train, _ROWS_COMPARED), places]
    alike, groups = likeness(features), list[list[int]]()
    np.fill_diagonal(alike, 0)
    free = set(range(len(places)))
    for first, second in sorted(np.argwhere(np.triu(alike) >= ALIKE).tolist(), key=lambda pair: -alike[tuple(pair)]):
        if {first, second} <= free:
            groups.append(group := [first, second])
            for other in sorted(free - {first, second}):
                group += [other] * bool((alike[other, group] >= ALIKE).all())
            free -= set(group)
    return [tuple(sorted(places[member] for member in group)) for group in groups]


def likeness(features: pd.DataFrame) -> np.ndarray:
    """From 0 to 1, for each pair of columns.

    It is Spearman's correlation for two numbers, Cramér's V for two categories, and the correlation ratio of the
    ranks for one of each. All three are the overlap of the spaces that the columns span.
    """
    bases = [_basis(cells) for _name, cells in features.items()]
    sizes, stacked = np.array([basis.shape[1] for basis in bases]), np.hstack(bases)
    members = np.repeat(np.eye(len(bases)), sizes, axis=0)
    return np.sqrt(members.T @ (stacked.T @ stacked) ** 2 @ members / np.minimum.outer(sizes, sizes).clip(1))


def _basis(cells: pd.Series, any_categories: bool = False) -> np.ndarray:
    """Orthonormal and centred. It is empty for text, and for so many categories that they would match anything."""
    if is_nominal(cells.dtype):
        codes, counts = np.unique(cells.cat.codes, return_inverse=True, return_counts=True)[1:]
        if len(counts) * _ROWS_PER_CATEGORY > len(cells) and len(counts) > 2 and not any_categories:
            return np.empty((len(cells), 0))
        constant_first = np.column_stack([np.sqrt(counts), np.eye(len(counts))[:, 1:]])
        return (np.linalg.qr(constant_first)[0][:, 1:] / np.sqrt(counts)[:, None])[codes]
    if isinstance(cells.dtype, pd.StringDtype):
        return np.empty((len(cells), 0))
    amounts = cells.cat.codes.where(cells.notna()) if cells.dtype == "category" else cells
    return _unit_length(amounts.rank().to_numpy(float)[:, None])


def _unit_length(columns: np.ndarray) -> np.ndarray:
    """Centred, with a gap at the centre."""
    known = np.isfinite(columns)
    centred = np.where(known, columns - np.where(known, columns, 0).sum(axis=0) / known.sum(axis=0).clip(1), 0)
    return centred / np.linalg.norm(centred, axis=0).clip(1e-100)
