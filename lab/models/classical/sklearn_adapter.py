"""Every use of scikit-learn's private interfaces, tried with 1.9.0 and 1.9.1.

A `tree` here is the `tree_` of a fitted decision tree. The public methods spend longer on checks and dispatch than on
predicting a picture's worth of points.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

_LARGEST_INT = np.iinfo(np.int32).max


def forest_trees(
    estimator: Any, inputs: Any, targets: np.ndarray, weights: np.ndarray | None, seed: int, numbers: range
) -> Iterator[Any]:
    """The same trees as those of a random forest with that seed. `estimator` has the settings of one tree.

    Its `fit` would check and encode the targets again for each, which takes longer than growing a small tree.
    """
    from sklearn.base import is_classifier
    from sklearn.tree._classes import CRITERIA_CLF, CRITERIA_REG, DENSE_SPLITTERS, SPARSE_SPLITTERS
    from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

    inputs, (rows, width) = inputs.astype(np.float32), inputs.shape
    inputs, splitters = (
        (inputs, DENSE_SPLITTERS) if isinstance(inputs, np.ndarray) else (inputs.tocsc(), SPARSE_SPLITTERS)
    )
    if is_classifier(estimator):
        labels, targets = np.unique(targets, return_inverse=True)
        classes = np.array([len(labels)], np.intp)
        criterion = CRITERIA_CLF[estimator.criterion](1, classes)
    else:
        classes, criterion = np.ones(1, np.intp), CRITERIA_REG[estimator.criterion](1, rows)
    column, leaf = np.ascontiguousarray(targets[:, None], np.float64), estimator.min_samples_leaf
    tried = max(1, int(np.sqrt(width))) if estimator.max_features == "sqrt" else width
    depth, random = estimator.max_depth or _LARGEST_INT, np.random.RandomState(seed)
    for tree_seed in random.randint(_LARGEST_INT, size=numbers.stop)[numbers.start :]:
        random.seed(tree_seed)
        drawn = (
            random.randint(0, rows, rows) if weights is None else random.choice(rows, rows, p=weights / weights.sum())
        )
        bootstrap = np.bincount(drawn, minlength=rows).astype(float)
        random.seed(tree_seed)
        splitter, tree = splitters["best"](criterion, tried, leaf, 0.0, random, None), Tree(width, classes, 1)
        DepthFirstTreeBuilder(splitter, 2 * leaf, leaf, 0.0, depth, 0.0).build(tree, inputs, column, bootstrap, None)
        yield tree


def tree_predictions(trees: Iterable[Any], inputs: Any) -> Iterator[np.ndarray]:
    """For each tree, (rows, classes) probabilities or (rows, 1) amounts."""
    inputs = inputs.astype(np.float32, copy=False)
    return (tree.predict(inputs) for tree in trees)


def leaves_of(tree: Any, inputs: Any) -> np.ndarray:
    return tree.apply(inputs.astype(np.float32))


def node_depths(tree: Any) -> np.ndarray:
    """The root has depth 0."""
    return tree.compute_node_depths() - 1


def forest_importances(trees: Iterable[Any]) -> np.ndarray:
    summed = np.sum([tree.compute_feature_importances() for tree in trees], axis=0)
    return summed / (summed.sum() or 1)
