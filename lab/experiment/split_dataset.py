"""A data set split into its parts, with the checks that must not see the test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lab.caches import weak_value_cache
from lab.columns.leaks import find_leaks, leak_sample
from lab.data.catalog import load
from lab.data.collection import Collection
from lab.data.dataset import Dataset, Rows, Source
from lab.data.new_columns import without_new_features
from lab.experiment.new_column_leaks import Leaks, with_new_columns
from lab.i18n.text import Message, joined, msg, nmsg
from lab.notices import Fix, Notice, listed, percent
from lab.prepare.by_class import with_merging_explained
from lab.prepare.inputs import MOST_LEVELS, is_nominal
from lab.prepare.split import Split, SplitPlan
from lab.screening.units import split_of, units_of
from lab.screening.wording import as_found, finding_notices


@dataclass(frozen=True, eq=False)
class SplitDataset:
    dataset: Dataset  # without the columns that give the target away
    split: Split
    units: np.ndarray  # rows with the same number stay together; by time, lower numbers are earlier
    groups: np.ndarray | None  # the units, if they are groups or recordings, which count once in an interval
    loaded: Dataset  # as its source gave it. The reference keeps it cached

    @cached_property
    def rows(self) -> dict[str, Rows]:
        return {part: self.dataset.rows.take(positions) for part, positions in self.split.parts.items()}


@weak_value_cache(recent=6)
def split_dataset(data: Source, plan: SplitPlan) -> SplitDataset:
    dataset = loaded = load(data)
    units = units_of(without_new_features(dataset), plan)
    split = split_of(dataset, plan, units)
    if isinstance(data, Collection):
        split = with_merging_explained(split, dataset.rows.targets, dataset.classes, plan, units, data.recordings())
    dataset = replace(dataset, open_rows=split.outside_test)
    if dataset.columns and not dataset.pretrained:
        dataset = _without_leaks(_without_group_column(dataset, plan), plan.give_aways)
        split = replace(split, notices=(*split.notices, *_unknown_categories(dataset.rows.features, split)))
    notices = (*finding_notices(dataset, plan), *dataset.notices, *_target_notices(dataset))
    are_groups = plan.by == "group" or (dataset.collected and plan.by == "random" and units.max() + 1 < len(units))
    return SplitDataset(replace(dataset, notices=notices), split, units, units if are_groups else None, loaded)


def _set_aside(dataset: Dataset, names: list[str], reason: Message) -> Dataset:
    columns = tuple(replace(c, role="ignored", reason=reason) if c.name in names else c for c in dataset.columns)
    return replace(dataset, rows=Rows(dataset.rows.features.drop(columns=names), dataset.rows.targets), columns=columns)


def _without_group_column(dataset: Dataset, plan: SplitPlan) -> Dataset:
    features, kept = dataset.rows.features, not plan.drops_column or plan.column in dataset.trusted
    if (
        (as_found(plan).by, plan.basis) != ("group", "column")
        or kept
        or plan.column not in features
        or features.shape[1] == 1
    ):
        return dataset
    return _set_aside(dataset, [plan.column], msg("It names each row's group, and new groups have new names."))


def _without_leaks(dataset: Dataset, give_aways: tuple[str, ...]) -> Dataset:
    known, features = dataset.known, dataset.rows.features
    known = known.take(leak_sample(len(known)))
    single = find_leaks(known.features, known.targets, bool(dataset.classes))
    leaks: Leaks = {(name,): how for name, how in single.items()}
    if together := tuple(name for name in give_aways if name in features and (name,) not in leaks):
        leaks[together] = msg("The target can be calculated from them.")
    leaks = with_new_columns(leaks, dataset)
    suspects = [name for names in leaks for name in names if name not in dataset.trusted]
    aside = suspects if len(suspects) < features.shape[1] else []  # with nothing else, it is what is being studied
    notices = [_leak_notice(names, how, aside, dataset) for names, how in leaks.items()]
    without = _set_aside(dataset, aside, msg("It gives the target away."))
    return replace(without, notices=(*notices, *dataset.notices))


def _leak_notice(names: tuple[str, ...], how: str, aside: list[str], dataset: Dataset) -> Notice:
    finding = nmsg(
        "{columns} gives the target away.",
        "{columns} together give the target away.",
        len(names),
        columns=listed(names),
    )
    if not (gone := [name for name in names if name in aside]):
        outcome = nmsg(
            "It is in use, so the scores may look better than they are.",
            "They are in use, so the scores may look better than they are.",
            len(names),
        )
        return Notice("leak", "warning", joined([finding, how, outcome]))
    if len(gone) == len(names):
        outcome = nmsg("It is set aside.", "They are set aside.", len(gone))
    else:
        outcome = nmsg("{columns} is set aside.", "{columns} are set aside.", len(gone), columns=listed(gone))
    back = Fix(msg("Bring {columns} back", columns=listed(gone)), "data", {"trusted": (*dataset.trusted, *gone)})
    return Notice("leak", "warning", joined([finding, how, outcome]), (back,))


def _target_notices(dataset: Dataset) -> Iterator[Notice]:
    counts, classes = dataset.class_counts, dataset.classes
    if (rare := dataset.rare_class) is not None:
        text = msg(
            "Only {share} of the rows are {name}. A model can miss them all and still have a high accuracy. "
            "Balanced accuracy counts every class the same.",
            share=percent(counts[rare] / counts.sum()),
            name=listed([classes[rare]]),
        )
        yield Notice("rare-class", "info", text)
    if dataset.every_column is not None and 4 <= len(classes) <= 11 and all(map(str.isdecimal, classes)):
        text = msg(
            "{target} goes from {lowest} to {highest}, and the lab treats each value as a class. "
            "If it is a rating, predict it as an amount. Then a small miss costs less than a big one.",
            target=listed([dataset.target]),
            lowest=classes[0],
            highest=classes[-1],
        )
        yield Notice("rating", "info", text, (Fix(msg("Predict it as an amount"), "data", {"task": "regression"}),))


def _unknown_categories(features: pd.DataFrame, split: Split) -> Iterator[Notice]:
    unseen, crowded = dict[str, None](), []
    for name, cells in features.items():
        if is_nominal(cells.dtype):
            seen, held = cells.iloc[split.train].dropna().unique(), cells.iloc[split.validation].dropna()
            unseen |= {f"{name}: {level}": None for level in held[~held.isin(seen)].unique()}
            crowded += [name] if len(seen) > MOST_LEVELS else []
    if unseen:
        text = nmsg(
            "The validation rows have {count:,} value that no training row has: {values}. "
            "The model treats it as no known category.",
            "The validation rows have {count:,} values that no training row has: {values}. "
            "The model treats them as no known category.",
            len(unseen),
            values=listed(unseen),
        )
        yield Notice("unseen-category", "info", text)
    if crowded:
        text = msg(
            "In {columns}, only the {most} most common categories get an input of their own.",
            columns=listed(crowded),
            most=MOST_LEVELS,
        )
        yield Notice("many-categories", "info", text)
