"""Running the checks on new data, and joining what they find with the learner's own choices."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from threading import Event

import pandas as pd

from lab.data.catalog import load
from lab.data.dataset import Dataset, Source
from lab.data.own import Own
from lab.data.pretrained import MayBePretrained
from lab.data.tabular import Tabular
from lab.experiment.spec import Spec
from lab.jobs.executor import Executor
from lab.notices import UserError
from lab.prepare.split import SplitPlan
from lab.screening.screen import honest_plan
from lab.screening.units import suits


def starting_split(data: Source, plan: SplitPlan, executor: Executor, stop: Event) -> SplitPlan:
    """With that plan's shares and seed."""
    if not (isinstance(data, Own) or data.has_dependent_rows):
        return plan.for_other_data()
    dataset = _checked(data)
    # A column's values are in `rows` or else in `every_column`, so that the worker is sent each just once.
    nothing, every = pd.Series(dtype=float), dataset.every_column
    light = replace(
        dataset,
        contents=None,
        columns=tuple(replace(column, values=nothing, conversion=None) for column in dataset.columns),
        every_column=None if every is None else every.drop(columns=dataset.rows.features.columns),
    )
    return executor.call(partial(honest_plan, light, plan), "checks", stop)


def split_after_change(before: Spec, data: Source, executor: Executor, stop: Event) -> SplitPlan:
    """On the same data, what the learner chose about the split holds for as long as it can."""
    old = before.split
    if data.identity != before.data.identity:
        return starting_split(data, old, executor, stop)
    if _what_is_checked(_checked(data)) == _what_is_checked(_checked(before.data)) and suits(old, load(data)):
        return old
    new = starting_split(data, old, executor, stop)
    new = new.changed(own_folders=new.own_folders and old.own_folders)
    if old.by != "random" and not old.found and suits(old, load(data)):
        return old.changed(give_aways=new.give_aways)
    went_back = old.found and old.by == "random" and load(data).target == load(before.data).target
    return new.changed(by="random") if went_back else new


def _checked(data: Source) -> Dataset:
    """In pixels or words, so that both kinds of feature get the same split and can be compared."""
    data = data.plain if isinstance(data, MayBePretrained) else data
    with suppress(UserError):  # new columns may be the only features
        return load(data.for_checks() if isinstance(data, Tabular) else data)
    return load(data)


def _what_is_checked(dataset: Dataset) -> object:
    return len(dataset.rows), dataset.task, [(c.name, c.kind, c.role, c.guessed_target) for c in dataset.columns]
