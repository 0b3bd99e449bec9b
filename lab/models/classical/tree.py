"""The decision tree."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np

from lab.i18n.text import Message, msg
from lab.models.classical.estimator import SklearnEstimator
from lab.models.classical.sklearn_adapter import leaves_of, node_depths
from lab.models.explanations import Explanation, TreeNode
from lab.models.model import DataShape, EncodedFold, Estimator, ModelConfig, StopReason, loss_setting
from lab.models.steps import LEVELS
from lab.settings import setting

CRITERIA = {"l2": "squared_error", "l1": "absolute_error"}
_LEVELS_DESCRIBED = 8


def depth_setting(default: int, place: str) -> Any:
    help = msg("The most questions that a tree may ask about one row.")
    return setting(default, msg("Depth"), help, low=1, high=100, stops=(*range(1, 13), 15, 20, 30, 50), place=place)


def leaf_setting() -> Any:
    help = msg("A leaf is the end of a branch, and gives an answer. It must hold at least this many training rows.")
    return setting(1, msg("Smallest leaf"), help, low=1, high=10_000, stops=(1, 2, 3, 5, 10, 20, 50, 100))


def unfitted_tree(model: Any, classifies: bool, **options: Any) -> Any:
    """scikit-learn's decision tree, with the settings of a `Tree` or a `Forest`."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    options |= {"max_depth": model.depth, "min_samples_leaf": model.smallest_leaf}
    if classifies:
        return DecisionTreeClassifier(**options)
    return DecisionTreeRegressor(criterion=CRITERIA[model.loss], **options)


class Tree(ModelConfig):
    key = "tree"
    title = msg("Decision tree")
    explanation = msg(
        "It asks yes-or-no questions, each about one feature. It picks the questions that sort the training rows best. "
        "A deeper tree asks more questions."
    )
    form: ClassVar[Message] = msg("Boxes, by a list of rules")
    step_words = LEVELS
    remedy_titles: ClassVar = {
        ("depth", "lower"): msg("Ask fewer questions"),
        ("depth", "higher"): msg("Ask more questions"),
        ("smallest_leaf", "higher"): msg("Base each answer on more rows"),
    }

    depth: int = depth_setting(6, "dial")
    smallest_leaf: int = leaf_setting()
    loss: Literal["l2", "l1"] = loss_setting()

    @classmethod
    def suited_to(cls, shape: DataShape) -> Self:
        return cls(depth=20) if shape.text else cls()  # each question looks at one word only

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        return TreeEstimator(self, folds[0])

    @property
    def summary(self) -> Message:
        return msg("Tree of depth {depth}", depth=self.depth)

    @property
    def steps(self) -> int:
        return self.depth

    def stopped_at(self, step: int) -> Self:
        return self.changed(depth=max(1, min(step, self.depth)))

    def simpler(self, rows: int) -> list[Self]:
        depth, leaf = max(1, min(4, self.depth // 2)), min(10_000, 10 * self.smallest_leaf)
        return [self.changed(depth=depth), self.changed(smallest_leaf=leaf)]

    def more_flexible(self) -> list[Self]:
        return [self.changed(depth=min(100, max(8, self.depth + 4)), smallest_leaf=min(3, self.smallest_leaf))]

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        return {"depth": (2, 3, 4, 6, 8, 12, 20), "smallest_leaf": (1, 3, 10, 20)}


class TreeEstimator(SklearnEstimator[Tree]):
    """The tree is fitted once. Step n predicts with its first n levels, so that all steps show the same tree."""

    def fit_until(self, until: int) -> None:
        if self.fitted is None:
            estimator = unfitted_tree(self.model, self.classifies, random_state=self.model.seed)
            self.fitted = estimator.fit(self.fold.inputs, self.fold.targets, self.row_weights)
        reached = max(1, self.fitted.get_depth())
        if reached <= until and reached < self.model.depth:
            self.step, self.stop_reasons = reached, [StopReason("complete", reached)]

    def _values_at(self, depth: int) -> np.ndarray:
        """For each node, the prediction of its ancestor at that depth."""
        tree = self.fitted.tree_
        depths, ancestors = node_depths(tree), np.arange(tree.node_count)
        for level in range(depth, tree.max_depth):
            parents = np.flatnonzero((depths == level) & (tree.children_left >= 0))
            ancestors[tree.children_left[parents]] = ancestors[tree.children_right[parents]] = ancestors[parents]
        return tree.value[ancestors, 0] if self.classifies else tree.value[ancestors, 0, 0]

    def raw_predict(self, inputs: Any) -> np.ndarray:
        return self._values_at(self.step)[leaves_of(self.fitted.tree_, inputs)]

    def staged_raw_predictions(self, start: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        training, held = (leaves_of(self.fitted.tree_, inputs) for inputs in (self.fold.inputs, self.held_inputs))
        for depth in range(start + 1, self.step + 1):
            values = self._values_at(depth)
            yield values[training], values[held]

    def describe(self) -> list[Explanation]:
        whole = self.step >= self.fitted.get_depth()
        return [self._branch(0, 0), *([self.importance_bars()] if whole else [])]

    def _branch(self, node: int, depth: int) -> TreeNode:
        tree, fold = self.fitted.tree_, self.fold
        rows, prediction = int(tree.n_node_samples[node]), tree.value[node, 0]
        value = self.with_unseen_classes(prediction[None])[0] if self.classifies else fold.target_scale.undo(prediction)
        splits = tree.children_left[node] >= 0 and depth < self.step
        if not splits or depth == _LEVELS_DESCRIBED:
            return TreeNode(rows, value, hidden_below=bool(splits))
        question = fold.encoder.question(tree.feature[node], tree.threshold[node])
        yes, no = (self._branch(child[node], depth + 1) for child in (tree.children_left, tree.children_right))
        return TreeNode(rows, value, question, yes, no)
