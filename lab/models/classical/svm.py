"""The support vector machine."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import field_validator

from lab.i18n.text import Message, joined, mid_sentence, msg, nmsg, pmsg
from lab.models.classical.estimator import SklearnEstimator
from lab.models.classical.kernels import decision_values
from lab.models.coefficients import coefficient_bars
from lab.models.explanations import Explanation, Fact, Overlay
from lab.models.losses import probabilities_of
from lab.models.model import DataShape, EncodedFold, Estimator, ModelConfig, scaling_setting
from lab.notices import Fix, UserError
from lab.settings import setting

# A soft margin equals the hard one if no dual coefficient reaches C, which is checked after the fit.
_HARD_C = 1e10
_HARD_ITERATIONS = 20_000_000
_MANY_ROWS = 5000
_USE_SOFT_MARGIN = Fix(msg("Use a soft margin"), "model", {"hard_margin": False})
_USE_RBF = Fix(msg("Use the RBF kernel"), "model", {"kernel": "rbf"})


class Svm(ModelConfig):
    key = "svm"
    title = msg("Support vector machine")
    explanation = msg(
        "It draws the boundary with the widest empty space around it (the margin). Only the nearest points decide "
        "where it goes (the support vectors). A kernel lets the boundary curve."
    )
    remedy_titles: ClassVar = {
        ("kernel", "higher"): msg("Let the boundary curve"),
        ("gamma", "lower"): msg("Make the boundary smoother"),
        ("degree", "lower"): msg("Allow fewer bends"),
        ("hard_margin", "lower"): msg("Allow some mistakes (soft margin)"),
        ("c", "lower"): msg("Allow more mistakes (lower C)"),
        ("gamma", "higher"): msg("Follow the points more closely"),
        ("c", "higher"): msg("Allow fewer mistakes (higher C)"),
    }
    gives_probabilities = False
    has_margin = True

    kernel: Literal["linear", "polynomial", "rbf"] = setting(
        "rbf",
        msg("Kernel"),
        msg("The linear kernel keeps the boundary straight. The others let it curve."),
        names={"linear": pmsg("kernel", "Linear"), "polynomial": msg("Polynomial"), "rbf": msg("RBF")},
        place="shown",
    )
    hard_margin: bool = setting(
        False,
        msg("Hard margin"),
        msg("No training point may be inside the margin, or on the wrong side of it."),
        place="shown",
        when=lambda _, task: task == "classification",
    )
    c: float = setting(
        1.0,
        msg("Cost of mistakes (C)"),
        msg("The cost of a point inside the margin. A high C gives a narrow margin that follows the points."),
        low=1e-6,
        high=1e9,
        stops=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10_000.0),
        place="dial",
        when=lambda svm, task: not svm.hard_margin or task == "regression",
    )
    gamma: float | Literal["auto"] = setting(
        "auto",
        msg("Detail (gamma)"),
        msg("With a high gamma, the boundary can bend around single points. Auto picks a value that suits the data."),
        stops=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, "auto"),
        names={"auto": msg("auto")},
        place="dial",
        when=lambda svm, _: svm.kernel == "rbf",
    )
    degree: int = setting(
        3,
        msg("Degree"),
        msg("A higher degree allows more bends."),
        low=1,
        high=10,
        stops=range(1, 9),
        place="dial",
        when=lambda svm, _: svm.kernel == "polynomial",
    )
    scaling: bool = scaling_setting()

    @field_validator("gamma")
    @classmethod
    def _positive(cls, gamma: float | str) -> float | str:
        if not isinstance(gamma, str) and not 0 < gamma <= 1e6:
            raise ValueError(
                msg("Gamma cannot be {gamma:g}. Use a number above 0 and up to 1,000,000, or 'auto'.", gamma=gamma)
            )
        return gamma

    @classmethod
    def suited_to(cls, shape: DataShape) -> Self:
        return cls(kernel="linear") if shape.text or shape.rows > 20_000 else cls()

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        return SvmEstimator(self, folds[0])

    @property
    def form(self) -> Message:
        return msg("Straight, by a formula") if self.kernel == "linear" else msg("Curved, set by stored points")

    @property
    def summary(self) -> Message:
        return msg(
            "Support vector machine, {kernel} kernel", kernel=mid_sentence(self.controls()["kernel"].show(self.kernel))
        )

    def simpler(self, rows: int) -> list[Self]:
        soft = self.changed(hard_margin=False, c=max(1e-6, min(1.0, self.c / 10)))
        smoother: Any = {"rbf": {"gamma": "auto"}, "polynomial": {"degree": min(2, self.degree)}}.get(self.kernel)
        return [soft, *([self.changed(hard_margin=False, c=min(1.0, self.c), **smoother)] if smoother else [])]

    def more_flexible(self) -> list[Self]:
        gamma = 3.0 if isinstance(self.gamma, str) else min(1e6, max(1.0, 10 * self.gamma))
        curved = self.changed(kernel="rbf", hard_margin=False, c=max(10.0, self.c), scaling=True)
        return [curved.changed(gamma="auto"), curved.changed(gamma=gamma)]

    def _size_of(self, name: str) -> float:
        if name == "kernel":
            return self.kernel == "rbf"
        return 0.5 if getattr(self, name) == "auto" else super()._size_of(name)  # gamma's value for two inputs

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        if self.kernel == "linear":
            return {"c": (0.01, 0.03, 0.1, 0.3, 3.0)}
        return {"c": (0.3, 1.0, 3.0, 10.0, 100.0), "gamma": ("auto", *((3.0, 10.0) if inputs <= 3 else (0.01, 0.1)))}

    def estimated_seconds(self, rows: int, inputs: int) -> float:
        quick = self.kernel == "linear" and (rows > _MANY_ROWS or inputs > 1000)
        pairs = 0 if quick else rows**2 * (2e-8 + 3e-10 * inputs) * max(1, math.log10(self.c))
        return super().estimated_seconds(rows, inputs) + pairs


def separable(inputs: Any, positive: np.ndarray) -> bool:
    """Whether some hyperplane has the two classes strictly on its two sides: a linear programme's feasibility."""
    from scipy import optimize, sparse

    signs = sparse.diags_array(np.where(positive, -1.0, 1.0))
    constraints = signs @ sparse.hstack([sparse.csr_array(inputs), np.ones((len(positive), 1))])
    prediction = optimize.linprog(
        np.zeros(constraints.shape[1]), constraints, -np.ones(len(positive)), bounds=(None, None)
    )
    return bool(prediction.success)


class SvmEstimator(SklearnEstimator[Svm]):
    def fit_until(self, until: int) -> None:
        from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

        model, hard = self.model, self.model.hard_margin and self.classifies
        options = {
            "kernel": "poly" if model.kernel == "polynomial" else model.kernel,
            "C": model.c,
            "gamma": model.gamma if model.kernel == "rbf" and model.gamma != "auto" else self._usual_gamma(),
            "degree": model.degree,
            "coef0": 1,  # so that a polynomial has its lower powers too
        }
        if hard:
            self._check_separable()
            options |= {"C": _HARD_C, "max_iter": _HARD_ITERATIONS}
        estimator = SVC(break_ties=True, **options) if self.classifies else SVR(**options)
        if model.kernel == "linear" and not hard and (self.fold.sparse or len(self.fold.targets) > _MANY_ROWS):
            # The same hinge loss, in time that grows with the rows and not with their square.
            quick = {"C": model.c, "max_iter": 10_000, "tol": 0.1, "random_state": model.seed}
            estimator = LinearSVC(loss="hinge", **quick) if self.classifies else LinearSVR(epsilon=0.1, **quick)
        self.fitted = estimator.fit(self.fold.inputs, self.fold.targets, None if hard else self.row_weights)
        if hard and (estimator.fit_status_ or abs(estimator.dual_coef_).max() >= _HARD_C):
            text = msg("The classes are too mixed for a hard margin. Use a soft margin, which allows some mistakes.")
            other_way = msg("A higher gamma may also help.") if model.kernel == "rbf" else ""
            raise UserError(joined([text, other_way]), _USE_SOFT_MARGIN)

    def _usual_gamma(self) -> float | str:
        """What scikit-learn calls "scale", as a number where `decision_values` needs one."""
        if self.fold.sparse:
            return "scale"
        variance = np.asarray(self.fold.inputs, float, order="C").var()
        return 1 / (self.fold.inputs.shape[1] * variance) if variance else 1.0

    def _check_separable(self) -> None:
        from sklearn.preprocessing import PolynomialFeatures

        inputs, labels, kernel = self.fold.inputs, self.fold.targets, self.model.kernel
        if kernel == "rbf":  # separates any distinct points, in theory
            return
        if kernel == "polynomial":
            if math.comb(inputs.shape[1] + self.model.degree, self.model.degree) > 2000:
                return  # too many terms to write out; the check after the fit still holds
            inputs = PolynomialFeatures(self.model.degree, include_bias=False).fit_transform(inputs)
        for first, second in combinations(np.unique(labels), 2):
            pair = np.isin(labels, (first, second))
            if not separable(inputs[pair], labels[pair] == second):
                names = {"first": self.fold.classes[first], "second": self.fold.classes[second]}
                finding = (
                    msg("No straight boundary separates '{first}' from '{second}' in the training rows.", **names)
                    if kernel == "linear"
                    else msg(
                        "No curve of degree {degree} separates '{first}' from '{second}' in the training rows.",
                        degree=self.model.degree,
                        **names,
                    )
                )
                advice = msg("So a hard margin has no solution. Use a soft margin or another kernel.")
                raise UserError(joined([finding, advice]), _USE_SOFT_MARGIN, _USE_RBF)

    def raw_predict(self, inputs: Any) -> np.ndarray:
        """Decision values, mapped to 0 to 1 to shade the picture. They are not probabilities."""
        values = decision_values(self.fitted, inputs)
        return probabilities_of(values.reshape(len(values), -1)) if self.classifies else values

    def _support_rows(self) -> np.ndarray:
        if hasattr(self.fitted, "support_"):
            return self.fitted.support_
        inputs, targets = self.fold.inputs, self.fold.targets
        if not self.classifies:
            return np.flatnonzero(abs(self.fitted.predict(inputs) - targets) >= self.fitted.epsilon)
        values = self.fitted.decision_function(inputs).reshape(len(targets), -1)
        sides = np.where(targets[:, None] == self.fitted.classes_[-values.shape[1] :], 1, -1)
        return np.flatnonzero((sides * values <= 1 + self.fitted.tol).any(axis=1))

    def overlay(self, grid: Any, probe: Any) -> Overlay:
        return Overlay() if self.fitted is None else Overlay(support_rows=self._support_rows())

    def describe(self) -> list[Explanation]:
        rows, support = len(self.fold.targets), len(self._support_rows())
        text = nmsg(
            "{count:,} of the {rows:,} training rows is a support vector. The others do not change the answers.",
            "{count:,} of the {rows:,} training rows are support vectors. The others do not change the answers.",
            support,
            rows=rows,
        )
        explanations: list[Explanation] = [Fact(text)]
        if len(self.seen_classes) > 2:
            text = msg("With more than two classes there are several margins, so their edges are not drawn.")
            explanations.append(Fact(text))
        elif self.model.kernel == "linear":
            weights = self.fitted.coef_
            weights = weights if isinstance(weights, np.ndarray) else weights.toarray()
            if self.classifies and weights.any():
                width = 2 / np.linalg.norm(weights)
                if self.model.scaling and not self.fold.encoder.has_words:
                    text = msg("The margin is {width:.3g} standard deviations wide, edge to edge.", width=width)
                else:
                    text = msg("The margin is {width:.3g} units wide, edge to edge.", width=width)
                explanations.append(Fact(text))
            explanations.append(coefficient_bars(self.fold, weights, self.seen_classes))
        return explanations
