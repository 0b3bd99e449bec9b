"""Gradient boosting."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np

from lab.i18n.text import Message, msg, nmsg
from lab.models.classical.estimator import SklearnEstimator
from lab.models.classical.forest import TREE_COUNTS
from lab.models.classical.sklearn_adapter import tree_predictions
from lab.models.classical.tree import CRITERIA, depth_setting
from lab.models.explanations import Explanation
from lab.models.losses import probabilities_of
from lab.models.model import EncodedFold, Estimator, ModelConfig, loss_setting
from lab.models.steps import ROUNDS
from lab.settings import setting


class Boosting(ModelConfig):
    key = "boosting"
    title = msg("Gradient boosting")
    explanation = msg("It adds one small tree in each round. Each new tree corrects mistakes of the trees before it.")
    form: ClassVar[Message] = msg("Boxes, summed over many trees")
    step_words = ROUNDS
    remedy_titles: ClassVar = {
        ("depth", "lower"): msg("Use smaller trees"),
        ("depth", "higher"): msg("Use deeper trees"),
        ("rounds", "lower"): msg("Stop earlier"),
        ("learning_rate", "lower"): msg("Take smaller steps"),
    }
    length_setting = "rounds"

    rounds: int = setting(
        100,
        msg("Rounds"),
        msg("Each round fits the training rows more closely."),
        low=1,
        high=5000,
        stops=TREE_COUNTS,
        place="dial",
    )
    depth: int = depth_setting(3, "dial")
    learning_rate: float = setting(
        0.1,
        msg("Learning rate"),
        msg("How much of each new tree's correction is used."),
        low=0.0001,
        high=1,
        stops=(0.01, 0.03, 0.1, 0.3, 1.0),
        place="shown",
    )
    loss: Literal["l2", "l1"] = loss_setting()

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        return BoostingEstimator(self, folds[0])

    @property
    def summary(self) -> Message:
        return nmsg("Boosting, {count:,} round", "Boosting, {count:,} rounds", self.rounds)

    def simpler(self, rows: int) -> list[Self]:
        rate = min(0.1, self.learning_rate)
        return [self.changed(depth=min(3, self.depth), learning_rate=rate, rounds=min(30, self.rounds))]

    def more_flexible(self) -> list[Self]:
        rate = max(0.1, self.learning_rate)
        return [self.changed(depth=min(100, self.depth + 2), rounds=max(100, self.rounds), learning_rate=rate)]

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        return {"rounds": (30, 100, 200), "depth": (1, 2, 3, 5), "learning_rate": (0.03, 0.1, 0.3)}


class BoostingEstimator(SklearnEstimator[Boosting]):
    _sums: tuple[int, Any] = 0, None  # a count of rounds and their summed predictions, so that no tree predicts twice

    def fit_until(self, until: int) -> None:
        from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

        model = self.model
        if self.fitted is None:
            options = {"max_depth": model.depth, "learning_rate": model.learning_rate, "random_state": model.seed}
            if self.fold.inputs.shape[1] > 100:  # trying every pixel or word at every split would take an hour
                options["max_features"] = 0.05
            self.fitted = (
                GradientBoostingClassifier(warm_start=True, **options)
                if self.classifies
                else GradientBoostingRegressor(warm_start=True, loss=CRITERIA[model.loss], **options)
            )
        self.fitted.n_estimators = until
        self.fitted.fit(self.fold.inputs, self.fold.targets, self.row_weights)

    def staged_raw_predictions(self, start: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        from scipy import sparse

        estimator, rows, parts = self.fitted, len(self.fold.targets), [self.fold.inputs, self.held_inputs]
        both = sparse.vstack(parts, "csr", np.float32) if self.fold.sparse else np.vstack(parts, dtype=np.float32)
        done, sums = self._sums
        for count, trees in enumerate(estimator.estimators_[done:], done + 1):
            if sums is None:
                staged = estimator.staged_decision_function if self.classifies else estimator.staged_predict
                sums = next(staged(both)).reshape(both.shape[0], -1)
            else:
                corrections = tree_predictions([tree.tree_ for tree in trees], both)
                sums = sums + self.model.learning_rate * np.hstack(list(corrections))
            self._sums = count, sums
            if count > start:
                predictions = probabilities_of(sums) if self.classifies else sums[:, 0]
                yield predictions[:rows], predictions[rows:]

    def describe(self) -> list[Explanation]:
        return [self.importance_bars()]
