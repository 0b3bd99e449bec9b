"""Naive Bayes."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from lab.i18n.text import Message, msg
from lab.models.classical.estimator import SklearnEstimator
from lab.models.explanations import Bars, Explanation
from lab.models.model import DataShape, EncodedFold, Estimator, ModelConfig
from lab.notices import UserError
from lab.settings import setting

_NUMBERS_AT_A_TIME = 10_000_000


class Bayes(ModelConfig):
    key = "bayes"
    title = msg("Naive Bayes")
    explanation = msg(
        "It learns what is typical of each class, one feature at a time. Then it picks the class that fits a new row "
        "best. It is called naive because it treats the features as unrelated."
    )
    form: ClassVar[Message] = msg("Gently curved, by a formula")
    remedy_titles: ClassVar = {("smoothing", "higher"): msg("Smooth more"), ("smoothing", "lower"): msg("Smooth less")}
    tasks = ("classification",)

    smoothing: float = setting(
        1e-9,
        msg("Smoothing"),
        msg("With more smoothing, more values count as typical of each class."),
        low=1e-12,
        high=1000,
        stops=(1e-9, 0.001, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0),
        names={1e-9: msg("almost none")},
        place="dial",
    )

    @classmethod
    def suited_to(cls, shape: DataShape) -> Self:
        # Inputs that are nearly always 0 have almost no variance, so any one of them could rule a class out.
        return cls(smoothing=0.1) if shape.text or shape.pictures or shape.categories or shape.pretrained else cls()

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        return BayesEstimator(self, folds[0])

    def simpler(self, rows: int) -> list[Self]:
        return [self.changed(smoothing=min(1000, max(0.1, 10 * self.smoothing)))]

    def more_flexible(self) -> list[Self]:
        return [self.changed(smoothing=max(1e-9, self.smoothing / 100))]

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        return {"smoothing": (0.001, 0.01, 0.1, 1.0)}


class BayesEstimator(SklearnEstimator[Bayes]):
    def fit_until(self, until: int) -> None:
        from sklearn.naive_bayes import BernoulliNB, GaussianNB

        rows = self.fold.inputs, self.fold.targets, self.row_weights
        if self.fold.encoder.has_words:
            self.fitted = BernoulliNB(alpha=self.model.smoothing).fit(*rows)
            return
        whole = not self.fold.sparse and self.fold.inputs.size <= _NUMBERS_AT_A_TIME
        self.fitted = GaussianNB(var_smoothing=self.model.smoothing).fit(*rows) if whole else self._fitted_in_blocks()
        if not self.fitted.var_.all():
            raise UserError(msg("Every training row has the same features, so naive Bayes cannot learn anything."))

    def _fitted_in_blocks(self) -> Any:
        """The same model, without the dense copies of all rows that `fit` makes."""
        from sklearn.naive_bayes import GaussianNB
        from sklearn.preprocessing import StandardScaler

        fitted, spread = GaussianNB(var_smoothing=0), StandardScaler()
        targets, weights = self.fold.targets, self.row_weights
        for rows, block in self._dense_blocks(self.fold.inputs):
            fitted.partial_fit(block, targets[rows], self._seen_labels, None if weights is None else weights[rows])
            spread.partial_fit(block)
        fitted.var_ += self.model.smoothing * spread.var_.max()
        return fitted

    def raw_predict(self, inputs: Any) -> np.ndarray:
        if self.fold.encoder.has_words:
            return super().raw_predict(inputs)
        return np.concatenate([self.fitted.predict_proba(block) for _, block in self._dense_blocks(inputs)])

    def _dense_blocks(self, inputs: Any) -> Iterator[tuple[slice, np.ndarray]]:
        step = max(1, _NUMBERS_AT_A_TIME // inputs.shape[1])
        for start in range(0, inputs.shape[0], step):
            block = inputs[start : start + step]
            yield slice(start, start + step), block if isinstance(block, np.ndarray) else block.toarray()

    def describe(self) -> list[Explanation]:
        if self.fold.encoder.has_words:
            return []
        names, classes = self.fold.encoder.names, self.seen_classes
        means = dict(zip(classes, self.fitted.theta_, strict=True))
        deviations = dict(zip(classes, self.fitted.var_**0.5, strict=True))
        return [
            Bars(
                msg("Typical values"),
                msg("The bars show the mean of each input in each class, as the model sees it."),
                names,
                means,
            ),
            Bars(
                msg("Spread"),
                msg("The bars show how much each input varies in each class (standard deviation)."),
                names,
                deviations,
            ),
        ]
