"""The rows that training may see. Test rows never enter it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lab.data.catalog import load
from lab.data.dataset import Rows, Source
from lab.experiment.spec import Spec, split_of
from lab.notices import Notice
from lab.prepare.folds import Fold, FoldPlan, cut_folds
from lab.prepare.split import SplitPlan
from lab.settings import digest


@dataclass(frozen=True, eq=False)
class Material:
    key: str
    rows: Rows
    classes: tuple[str, ...]
    folds: list[Fold]
    is_hold_out: bool  # one fold, which holds out the validation rows
    notices: tuple[Notice, ...] = ()


def material_for(spec: Spec, plan: FoldPlan | None = None) -> Material:
    """For the hold-out run, or for cross-validation by that plan."""
    return _material(spec.data, spec.split, plan)


@lru_cache(maxsize=8)
def _material(data: Source, split: SplitPlan, plan: FoldPlan | None) -> Material:
    dataset, parts = load(data), split_of(data, split)
    rows = dataset.rows.take(parts.outside_test)
    if plan is None:
        fold = Fold(np.searchsorted(parts.outside_test, parts.validation), len(rows))
        return Material(digest(data, split), rows, dataset.classes, [fold], is_hold_out=True)
    folds, notices = cut_folds(rows.targets, dataset.classes, plan)
    return Material(digest(data, split, plan), rows, dataset.classes, folds, False, tuple(notices))
