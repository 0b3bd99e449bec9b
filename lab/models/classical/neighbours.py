"""Nearest neighbours."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np

from lab.i18n.text import Message, msg, nmsg
from lab.models.classical.estimator import SklearnEstimator
from lab.models.explanations import Explanation, Fact, Overlay
from lab.models.losses import r_squared
from lab.models.model import DataShape, EncodedFold, Estimator, ModelConfig, scaling_setting
from lab.notices import Notice
from lab.settings import setting


class Neighbours(ModelConfig):
    key = "neighbours"
    title = msg("Nearest neighbours")
    explanation = msg(
        "It remembers every training row. For a new row, it finds the nearest ones and lets them vote. "
        "For an amount, it takes their average."
    )
    form: ClassVar[Message] = msg("Jagged, set by stored points")
    remedy_titles: ClassVar = {("k", "higher"): msg("Ask more neighbours"), ("k", "lower"): msg("Ask fewer neighbours")}
    shared_setting = "k"

    k: int = setting(
        5,
        msg("Neighbours (k)"),
        msg("With few neighbours, the boundary follows every point. With many, it is smooth."),
        low=1,
        high=10_000,
        stops=(1, 2, 3, 4, 5, 7, 9, 11, 15, 21, 31, 51, 75, 101, 201),
        place="dial",
    )
    votes: Literal["uniform", "distance"] = setting(
        "uniform",
        msg("Votes"),
        msg("Whether the vote of a nearer neighbour counts more."),
        names={"uniform": msg("All count the same"), "distance": msg("Nearer ones count more")},
        place="shown",
    )
    distance: Literal["euclidean", "cosine"] = setting(
        "euclidean",
        msg("Distance"),
        msg(
            "How to measure which rows are near. For texts, use the angle. It looks only at the words that they share."
        ),
        names={"euclidean": msg("Straight line"), "cosine": msg("Angle (cosine)")},
    )
    scaling: bool = scaling_setting()

    @classmethod
    def suited_to(cls, shape: DataShape) -> Self:
        return cls(k=5 if shape.rows >= 20 else 1, distance="cosine" if shape.text or shape.pretrained else "euclidean")

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        return NeighboursEstimator(self, folds[0])

    @property
    def summary(self) -> Message:
        return nmsg("{count:,} nearest neighbour", "{count:,} nearest neighbours", self.k)

    def simpler(self, rows: int) -> list[Self]:
        return [self.changed(k=min(10_000, rows, factor * self.k), votes="uniform") for factor in (5, 15)]

    def more_flexible(self) -> list[Self]:
        return [self.changed(k=max(1, min(9, self.k // 3)), scaling=True)]

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        return {"k": [k for k in (1, 3, 5, 9, 15, 31, 75) if k <= max(1, rows / 4)], "votes": ("uniform", "distance")}


class NeighboursEstimator(SklearnEstimator[Neighbours]):
    def fit_until(self, until: int) -> None:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        k, rows = self.model.k, len(self.fold.targets)
        if k > rows:
            text = nmsg(
                "There is only {count:,} training row, too few for {k:,} neighbours. The model uses that row.",
                "There are only {count:,} training rows, too few for {k:,} neighbours. The model uses all of them.",
                rows,
                k=k,
            )
            self.notices = [Notice("few-rows", "warning", text)]
        kind = KNeighborsClassifier if self.classifies else KNeighborsRegressor
        self.fitted = kind(min(k, rows), weights=self.model.votes, metric=self.model.distance).fit(
            self.fold.inputs, self.fold.targets
        )

    def raw_predict(self, inputs: Any) -> np.ndarray:
        votes = super().raw_predict(inputs)
        if self.row_weights is None:
            return votes
        votes = votes * self.fold.balanced_weights[self.fitted.classes_]
        return votes / votes.sum(axis=1, keepdims=True)

    def scores_along(self, values: Sequence[float]) -> np.ndarray:
        fold = self.fold
        parts = ((fold.inputs, fold.targets), (fold.held_inputs, fold.held_targets))
        scores = np.column_stack([list(self._scores_by_k(*part)) for part in parts])
        return scores[np.minimum(values, len(scores)).astype(int) - 1]

    def _scores_by_k(self, inputs: Any, targets: np.ndarray) -> Iterator[float]:
        """One query serves every k: the votes are added up from the nearest neighbour outwards."""
        if self.fitted is None:  # only one class was seen
            yield float(np.mean(targets == self.fold.targets[0]))
            return
        distances, nearest = self.fitted.kneighbors(inputs)
        weights = np.ones_like(distances)
        if self.model.votes == "distance":
            with np.errstate(divide="ignore"):
                weights = np.where(distances[:, :1] == 0, distances == 0, 1 / distances)
        neighbour_targets = self.fold.targets[nearest]
        if not self.classifies:
            means = np.cumsum(weights * neighbour_targets, axis=1) / np.cumsum(weights, axis=1)
            yield from np.ravel(r_squared(((means - targets[:, None]) ** 2).mean(axis=0), targets))
            return
        if self.row_weights is not None:
            weights = weights * self.row_weights[nearest]
        votes, rows = np.zeros((len(targets), len(self.fold.classes))), np.arange(len(targets))
        for labels, weight in zip(neighbour_targets.T, weights.T, strict=True):
            votes[rows, labels] += weight
            yield float(np.mean(votes.argmax(axis=1) == targets))

    def overlay(self, grid: Any, probe: Any) -> Overlay:
        if probe is None or self.fitted is None:
            return Overlay()
        return Overlay(neighbour_rows=self.fitted.kneighbors(probe, return_distance=False)[0])

    def describe(self) -> list[Explanation]:
        text = nmsg(
            "The model is just its {count:,} training row. Click the picture to see a point's neighbours.",
            "The model is just its {count:,} training rows. Click the picture to see a point's neighbours.",
            len(self.fold.targets),
        )
        return [Fact(text)]
