"""The held-out positions of each fold, exactly as scikit-learn's splitters choose them.

Importing those takes as long as importing torch, and a network needs nothing else of scikit-learn.
"""

import numpy as np


def shuffled_folds(size: int, count: int, random: np.random.RandomState) -> list[np.ndarray]:
    """As `KFold(shuffle=True)`."""
    return [np.sort(part) for part in np.array_split(random.permutation(size), count)]


def stratified_folds(labels: np.ndarray, count: int, random: np.random.RandomState) -> list[np.ndarray]:
    """As `StratifiedKFold(shuffle=True)`: the classes are dealt out in turn, in the order that they first appear."""
    fold_of, dealt = np.empty(len(labels), int), 0
    for first in np.sort(np.unique(labels, return_index=True)[1]):
        members = np.flatnonzero(labels == labels[first])
        fold_of[members] = random.permutation(np.sort(np.arange(dealt, dealt + len(members)) % count))
        dealt += len(members)
    return [np.flatnonzero(fold_of == fold) for fold in range(count)]


def time_folds(size: int, count: int) -> list[np.ndarray]:
    """As `TimeSeriesSplit`."""
    return np.split(np.arange(size - count * (size // (count + 1)), size), count)
