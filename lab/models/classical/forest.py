"""The random forest."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np

from lab.i18n.text import Message, msg, nmsg
from lab.models.classical.estimator import SklearnEstimator
from lab.models.classical.sklearn_adapter import forest_importances, forest_trees, tree_predictions
from lab.models.classical.tree import depth_setting, leaf_setting, unfitted_tree
from lab.models.explanations import Explanation
from lab.models.model import EncodedFold, Estimator, ModelConfig, SweepRange, loss_setting
from lab.models.steps import TREES
from lab.settings import Task, setting

TREE_COUNTS = (1, 2, 3, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500)


class Forest(ModelConfig):
    key = "forest"
    title = msg("Random forest")
    explanation = msg(
        "It grows many decision trees, each on a different random sample of the training rows. "
        "The trees make different mistakes, so their average is better than one tree."
    )
    form: ClassVar[Message] = msg("Boxes, averaged over many trees")
    step_words = TREES
    steps_add_flexibility = False
    remedy_titles: ClassVar = {
        ("smallest_leaf", "higher"): msg("Base each answer on more rows"),
        ("depth", "higher"): msg("Use deeper trees"),
        ("smallest_leaf", "lower"): msg("Base each answer on fewer rows"),
        ("trees", "lower"): msg("Use fewer trees"),
    }
    length_setting = "trees"

    trees: int = setting(
        100, msg("Trees"), msg("More trees give a steadier answer."), low=1, high=2000, stops=TREE_COUNTS, place="dial"
    )
    depth: int = depth_setting(50, "dial")
    smallest_leaf: int = leaf_setting()
    loss: Literal["l2", "l1"] = loss_setting()

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        return ForestEstimator(self, folds[0])

    @property
    def summary(self) -> Message:
        return nmsg("Forest of {count:,} tree", "Forest of {count:,} trees", self.trees)

    def sweep_ranges(self, task: Task) -> dict[str, SweepRange]:
        ranges = super().sweep_ranges(task)
        return {"depth": ranges["depth"], **ranges}

    def simpler(self, rows: int) -> list[Self]:
        return [self.changed(smallest_leaf=min(10_000, factor * self.smallest_leaf)) for factor in (5, 15)]

    def more_flexible(self) -> list[Self]:
        return [self.changed(depth=50, smallest_leaf=min(3, self.smallest_leaf))]

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        return {"trees": (50,), "depth": (5, 10, 50), "smallest_leaf": (1, 3, 10, 20)}


class ForestEstimator(SklearnEstimator[Forest]):
    # A count of trees and their summed predictions for the training and held-out rows, so that no tree predicts twice.
    _sums: tuple[int, Any, Any] = 0, 0.0, 0.0

    def fit_until(self, until: int) -> None:
        """`fitted` is a list of trees."""
        model, fold, trees = self.model, self.fold, self.fitted or []
        estimator = unfitted_tree(model, self.classifies, max_features="sqrt" if self.classifies else None)
        grown = forest_trees(
            estimator, fold.inputs, fold.targets, self.row_weights, model.seed, range(len(trees), until)
        )
        self.fitted = [*trees, *grown]

    def _each_tree(self, inputs: Any, start: int = 0) -> Iterator[np.ndarray]:
        return (each if self.classifies else each[:, 0] for each in tree_predictions(self.fitted[start:], inputs))

    def raw_predict(self, inputs: Any) -> np.ndarray:
        return np.divide(sum(self._each_tree(inputs)), self.step)

    def staged_raw_predictions(self, start: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        done, training_sum, held_sum = self._sums  # `done` lags behind `start` after steps that were not recorded
        trees = zip(self._each_tree(self.fold.inputs, done), self._each_tree(self.held_inputs, done), strict=True)
        for count, (training, held) in enumerate(trees, done + 1):
            training_sum, held_sum = training_sum + training, held_sum + held
            self._sums = count, training_sum, held_sum
            if count > start:
                yield training_sum / count, held_sum / count

    def describe(self) -> list[Explanation]:
        return [self.importance_bars(forest_importances(self.fitted))]
