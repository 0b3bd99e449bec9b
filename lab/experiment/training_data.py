"""The rows that training may see. Test rows never enter it."""

from dataclasses import dataclass

import numpy as np

from lab.caches import weak_value_cache
from lab.data.dataset import Rows, Source
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import split_dataset
from lab.i18n.text import msg
from lab.notices import Notice, UserError
from lab.prepare.folds import Fold, FoldPlan, cut_folds
from lab.prepare.split import SplitPlan
from lab.prepare.words import BagOfWords
from lab.settings import digest


@dataclass(frozen=True, eq=False)
class TrainingData:
    key: str
    rows: Rows
    classes: tuple[str, ...]
    bag: BagOfWords
    folds: list[Fold]
    is_hold_out: bool  # one fold, which holds out the validation rows
    notices: tuple[Notice, ...] = ()
    groups: np.ndarray | None = None  # each row's, if the split is by group

    @property
    def held_targets(self) -> np.ndarray:
        """Fold after fold."""
        return self.rows.targets[self._held_out]

    @property
    def held_groups(self) -> np.ndarray | None:
        return None if self.groups is None else self.groups[self._held_out]

    @property
    def _held_out(self) -> np.ndarray:
        return np.concatenate([fold.held_out for fold in self.folds])


def training_data_for(spec: Spec, plan: FoldPlan | None = None) -> TrainingData:
    """For the hold-out run, or for cross-validation by that plan."""
    return _training_data(spec.data, spec.split, plan)


@weak_value_cache(recent=4)
def _training_data(data: Source, split: SplitPlan, plan: FoldPlan | None) -> TrainingData:
    split_data = split_dataset(data, split)
    dataset, positions = split_data.dataset, split_data.split.outside_test
    rows, classes = dataset.known, dataset.classes
    groups = None if split_data.groups is None else split_data.groups[positions]
    if plan is None:
        fold = Fold(np.searchsorted(positions, split_data.split.validation), len(rows), np.array([], int))
        return TrainingData(digest(data, split), rows, classes, dataset.bag, [fold], is_hold_out=True, groups=groups)
    if dataset.collected and len(np.unique(split_data.units[positions])) <= len(classes):
        raise UserError(msg("Folds need at least two recordings or examples of a class. Add another to each class."))
    folds, notices = cut_folds(
        rows.targets, classes, plan, split_data.units[positions], split.by == "time", dataset.collected
    )
    return TrainingData(digest(data, split, plan), rows, classes, dataset.bag, folds, False, tuple(notices), groups)
