"""Five-fold cross-validation of a 2-8-8-1 network against cross_validate(MLPClassifier), on one thread."""

import warnings
from statistics import median

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import against, in_turns
from tests.kit import cross_validated, experiment


def race(batch: int | str, epochs: int) -> None:
    spec = experiment("singapore", layers=(8, 8), batch=batch, epochs=epochs)
    rows = spec.dataset.rows.take(spec.parts.outside_test)
    size = len(rows) * 4 // 5 if batch == "all" else batch
    network = MLPClassifier((8, 8), batch_size=size, max_iter=epochs, n_iter_no_change=epochs, alpha=0, random_state=0)
    pipeline, folds = make_pipeline(StandardScaler(), network), StratifiedKFold(5, shuffle=True, random_state=0)
    contenders = {
        "lab": lambda: cross_validated(spec),
        "theirs": lambda: cross_validate(pipeline, rows.features.to_numpy(np.float32), rows.targets, cv=folds),
    }
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = map(median, in_turns(contenders, 3).values())
    print(f"Batch {batch}, {epochs} epochs: {ours:.2f} s")
    against(f"cross_validate at {theirs:.2f} s", theirs / ours, 10)


def main() -> None:
    race("all", 1000)
    race(200, 300)
    race(32, 100)
