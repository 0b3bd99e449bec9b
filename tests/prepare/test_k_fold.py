"""The folds are scikit-learn's."""

import numpy as np
import pytest
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, TimeSeriesSplit

from lab.prepare.folds import FoldPlan, cut_folds


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("seed", range(40))
def test_folds_hold_out_the_rows_that_scikit_learn_does(seed):
    random = np.random.default_rng(seed)
    count, repeats = int(random.integers(2, 8)), int(random.integers(1, 4))
    labels = random.choice(4, random.integers(30, 90), p=[0.3, 0.03, 0.5, 0.17])
    options = {"n_splits": count, "n_repeats": repeats, "random_state": seed}
    for classes, by_time, splitter in (
        (tuple("abcd"), False, RepeatedStratifiedKFold(**options)),
        ((), False, RepeatedKFold(**options)),
        ((), True, TimeSeriesSplit(count)),
    ):
        plan = FoldPlan(folds=count, repeats=repeats, seed=seed)
        folds, _ = cut_folds(labels, classes, plan, np.arange(len(labels)), by_time)
        assert [(list(fold.train), list(fold.held_out)) for fold in folds] == [
            (list(train), list(held)) for train, held in splitter.split(labels, labels)
        ]
