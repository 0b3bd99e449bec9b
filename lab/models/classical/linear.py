"""Logistic and linear regression.

They minimise the summed loss plus strength * (sum|w| or sum(w²) / 2). The squared loss is halved in that sum, which
makes the strength scikit-learn's `alpha` for ridge regression and 1 / `C` for logistic regression.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np

from lab.i18n.text import Message, msg, pmsg
from lab.models.classical.estimator import SklearnEstimator
from lab.models.coefficients import coefficient_bars
from lab.models.explanations import Explanation
from lab.models.model import DataShape, EncodedFold, Estimator, ModelConfig, loss_setting
from lab.models.network.config import Network
from lab.prepare.inputs import InputPlan
from lab.settings import Task, setting


class Linear(ModelConfig):
    key = "linear"
    title = msg("Linear or logistic regression")
    explanation = msg(
        "It multiplies each input by a weight and adds the results. For classes, it turns the sum into a probability. "
        "A higher degree lets the line bend."
    )
    remedy_titles: ClassVar = {
        ("degree", "lower"): msg("Allow fewer bends"),
        ("degree", "higher"): msg("Allow more bends"),
        ("strength", "higher"): msg("Keep the weights small (L2 penalty)"),
        ("gradient_steps", "lower"): msg("Stop earlier"),
    }
    length_setting = "gradient_steps"

    degree: int = setting(
        1,
        msg("Degree"),
        msg("Degree 1 is a straight line. A higher degree adds powers of the features, so the line can bend."),
        low=1,
        high=20,
        stops=range(1, 16),
        place="dial",
    )
    penalty: Literal["none", "l1", "l2"] = setting(
        "l2",
        msg("Penalty"),
        msg("A penalty keeps the weights small. L1 makes some of them exactly zero. L2 makes all of them smaller."),
        names={"none": pmsg("penalty", "None"), "l1": msg("L1 (lasso)"), "l2": msg("L2 (ridge)")},
        place="shown",
    )
    strength: float = setting(
        1.0,
        msg("Penalty strength"),
        msg("A stronger penalty gives a simpler model."),
        low=1e-8,
        high=1e6,
        stops=(0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0),
        place="dial",
        when=lambda linear, _: linear.penalty != "none",
    )
    loss: Literal["l2", "l1"] = loss_setting()
    stepwise: bool = setting(
        False,
        msg("Learn step by step"),
        msg("Shows how the model gets better in small steps (gradient descent)."),
        place="shown",
    )
    gradient_steps: int = setting(
        300,
        msg("Gradient steps"),
        msg("How many small steps to take."),
        low=1,
        high=200_000,
        when=lambda linear, _: linear.stepwise,
    )

    @classmethod
    def suited_to(cls, shape: DataShape) -> Self:
        """Pretrained features outnumber the examples. With few, a strong penalty would make every answer unsure."""
        if not shape.pretrained:
            return cls()
        return cls(
            strength=10.0 if shape.rows < 60 else 30.0 if shape.rows < 200 else 100.0 if shape.rows < 500 else 300.0
        )

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        if not self.stepwise:
            return LinearEstimator(self, folds[0])
        return self.single_layer(len(folds[0].targets), folds[0].task).estimator(folds)

    def single_layer(self, rows: int, task: Task) -> Network:
        """The network that learns this model step by step."""
        halved = task == "regression" and self.loss == "l2"
        per_row = self.strength * (2 if halved else 1) / rows
        penalty: dict[str, float] = {} if self.penalty == "none" else {self.penalty: per_row}
        single_layer = Network(layers=(), batch="all", learning_rate=0.03, loss=self.loss, seed=self.seed)
        return single_layer.model_copy(update={**penalty, "class_weights": self.class_weights})

    @property
    def liblinear_options(self) -> dict[str, float]:
        """liblinear penalises the intercept as one more weight. On a large constant input, that costs little."""
        return {"intercept_scaling": min(1e6, max(100, 100 * self.strength)), "tol": 1e-7}

    @property
    def form(self) -> Message:
        return msg("Straight, by a formula") if self.degree == 1 else msg("Curved, by a formula")

    @property
    def summary(self) -> Message:
        return msg("Linear model, degree {degree}", degree=self.degree)

    @property
    def steps(self) -> int:
        return self.gradient_steps if self.stepwise else 1

    @property
    def refits_at_once(self) -> bool:
        return not self.stepwise

    @property
    def can_train(self) -> bool:
        return Network.can_train or not self.stepwise

    @property
    def libraries(self) -> tuple[str, ...]:
        return Network.libraries if self.stepwise else super().libraries

    @property
    def input_plan(self) -> InputPlan:
        return InputPlan(degree=self.degree)

    def simpler(self, rows: int) -> list[Self]:
        strength = 1.0 if self.penalty == "none" else min(1e6, max(1.0, 30 * self.strength))
        return [self.changed(degree=max(1, min(5, self.degree // 2))), self.changed(penalty="l2", strength=strength)]

    def more_flexible(self) -> list[Self]:
        degree = min(20, self.degree + 1 if self.degree == 1 else self.degree + 3)
        return [self.changed(degree=each, strength=min(0.01, self.strength)) for each in (degree, max(7, degree))]

    def _size_of(self, name: str) -> float:
        return 0 if (name, self.penalty) == ("strength", "none") else super()._size_of(name)

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        degrees = (1, 2, 3, 5, 7) if inputs <= 3 else (1, 1, 2) if inputs <= 20 else (1,)
        return {"degree": degrees, "strength": (0.01, 0.1, 1.0, 10.0, 100.0)}


class LinearEstimator(SklearnEstimator[Linear]):
    def fit_until(self, until: int) -> None:
        estimator = self._classifier() if self.classifies else self._regressor()
        self.fitted = estimator.fit(self.fold.inputs, self.fold.targets, self.row_weights)

    def _classifier(self) -> Any:
        from sklearn.linear_model import LogisticRegression

        model = self.model
        if model.penalty == "l1":
            solver = "liblinear" if len(self.seen_classes) == 2 else "saga"
        else:
            # Powers are nearly collinear, so L-BFGS would need thousands of steps.
            few_weights = self.fold.inputs.shape[1] * len(self.seen_classes) <= 1000
            solver = "newton-cholesky" if model.degree > 1 and few_weights else "lbfgs"
        return LogisticRegression(
            C=np.inf if model.penalty == "none" else 1 / model.strength,
            l1_ratio=float(model.penalty == "l1"),
            solver=solver,
            max_iter=1000,
            **model.liblinear_options if solver == "liblinear" else {},
            random_state=model.seed,
        )

    def _regressor(self) -> Any:
        from sklearn.linear_model import Lasso, LinearRegression, QuantileRegressor, Ridge
        from sklearn.svm import LinearSVR

        model, rows = self.model, len(self.fold.targets)
        match model.loss, model.penalty:
            case "l2", "none":
                return LinearRegression(tol=1e-15)  # the usual 1e-6 drops the weak directions that overfit
            case "l2", "l2":
                return Ridge(model.strength)
            case "l2", _:
                return Lasso(model.strength / rows, max_iter=20_000)
            case _, "l2":
                return LinearSVR(C=1 / model.strength, max_iter=100_000, random_state=model.seed)
            case _:
                return QuantileRegressor(alpha=model.strength / (2 * rows) if model.penalty == "l1" else 0)

    def describe(self) -> list[Explanation]:
        return [coefficient_bars(self.fold, self.fitted.coef_, self.seen_classes)]
