"""A scikit-learn estimator as an `Estimator`."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import numpy as np

from lab.i18n.text import msg
from lab.library_warnings import silenced_warnings
from lab.models.explanations import Bars, Explanation
from lab.models.losses import log_probabilities, loss_and_score
from lab.models.model import EncodedFold, Estimator, ModelConfig
from lab.notices import Notice

M = TypeVar("M", bound=ModelConfig)
_NOT_CONVERGED = Notice(
    "not-converged",
    "warning",
    msg("Training ended before it found the best fit. Try scaling the features, or a stronger penalty."),
)


class SklearnEstimator(Estimator, Generic[M]):
    """Fits in one step, unless a subclass overrides `staged_raw_predictions` to report several."""

    def __init__(self, model: M, fold: EncodedFold) -> None:
        self.model, self.fold = model, fold
        self.fitted: Any = None
        self.classifies = bool(fold.classes)
        # Most estimators refuse a single class, which a small fold can leave them with.
        self._seen_labels = np.unique(fold.targets) if self.classifies else np.array([])
        self._one_class = len(self._seen_labels) == 1

    @abstractmethod
    def fit_until(self, until: int) -> None:
        """Fit `fitted`, or extend it, up to that step."""

    @abstractmethod
    def describe(self) -> list[Explanation]:
        """The explanations of a model that has been fitted."""

    def staged_raw_predictions(self, start: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """`raw_predict` for the training and the held-out rows at each step after `start`."""
        yield self.raw_predict(self.fold.inputs), self.raw_predict(self.held_inputs)

    def raw_predict(self, inputs: Any) -> np.ndarray:
        """Probabilities of the classes seen in training, or amounts."""
        return self.fitted.predict_proba(inputs) if self.classifies else self.fitted.predict(inputs)

    @property
    def held_inputs(self) -> Any:
        """Estimators refuse zero rows, so without held-out rows one training row stands in, and is not scored."""
        return self.fold.held_inputs if len(self.fold.held_targets) else self.fold.inputs[:1]

    @property
    def row_weights(self) -> np.ndarray | None:
        weighted = self.classifies and self.model.class_weights == "balanced"
        return self.fold.balanced_weights[self.fold.targets] if weighted else None

    @property
    def seen_classes(self) -> list[str]:
        return [self.fold.classes[label] for label in self._seen_labels]

    def advance(self, until: int, record: bool) -> np.ndarray:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning

        start, self.step = self.step, until
        curves = np.full((until + 1, 4), np.nan)
        if self._one_class:
            text = msg("Every training row is '{name}'.", name=self.seen_classes[0])
            self.notices = [Notice("one-class", "warning", text)]
            stages: Any = [(np.ones((len(self.fold.targets), 1)), np.ones((self.held_inputs.shape[0], 1)))] * until
        else:
            # The settings are valid already, and scikit-learn would validate them again for every tree.
            unchecked = config_context(skip_parameter_validation=True)
            with unchecked, silenced_warnings() as caught:
                self.fit_until(until)
            if ConvergenceWarning in caught:
                self.notices = [*self.notices, _NOT_CONVERGED]
            stages = self.staged_raw_predictions(start)
        if record:
            loss, parts = self.model.loss_for(self.fold.task), (self.fold.targets, self.fold.held_targets)
            for step, predictions in zip(range(start + 1, until + 1), stages, strict=False):
                scored = [loss_and_score(self._outputs(a), t, loss) for a, t in zip(predictions, parts, strict=True)]
                curves[step] = np.transpose(scored).ravel()
            if self.classifies and not self.model.gives_probabilities:
                curves[:, :2] = np.nan
        return curves[None, start + 1 if start else 0 : self.step + 1]

    def predict(self, member: int, inputs: Any) -> np.ndarray:
        return self._outputs(np.ones((inputs.shape[0], 1)) if self._one_class else self.raw_predict(inputs))

    def _outputs(self, predictions: np.ndarray) -> np.ndarray:
        return log_probabilities(self.with_unseen_classes(predictions)) if self.classifies else predictions

    def with_unseen_classes(self, probabilities: np.ndarray) -> np.ndarray:
        """With a column of zeros for each class that no training row has."""
        if len(self._seen_labels) == len(self.fold.classes):
            return probabilities
        widened = np.zeros((len(probabilities), len(self.fold.classes)))
        widened[:, self._seen_labels] = probabilities
        return widened

    def explanations(self) -> list[Explanation]:
        return [] if self.fitted is None else self.describe()

    def importance_bars(self, importances: np.ndarray | None = None) -> Bars:
        caption = msg("A longer bar means that the model relies more on that input. It does not prove a cause.")
        series = {"importance": self.fitted.feature_importances_ if importances is None else importances}
        return Bars(msg("Feature importance"), caption, self.fold.encoder.names, series)

    def state(self) -> object:
        """Without the rows, which whoever restores it has already."""
        return {name: value for name, value in vars(self).items() if name not in ("model", "fold")}

    def restore(self, state: Any) -> None:
        vars(self).update(state)
