"""Nearest neighbours."""

from collections.abc import Sequence
from typing import Any, Literal

from lab.models.classical.fitted import Fitted
from lab.models.insides import Fact, Inside, Marks
from lab.models.model import Examples, Learner, Model, scaling_setting
from lab.notices import Notice, counted
from lab.prepare.inputs import InputPlan
from lab.settings import setting


class Neighbours(Model):
    key = "neighbours"
    title = "Nearest neighbours"
    explanation = (
        "Remembers every training row. For a new point it finds the k nearest ones and lets them vote, "
        "or averages their targets."
    )

    k: int = setting(
        5,
        "Neighbours (k)",
        "Few neighbours follow every point. Many smooth the boundary out.",
        low=1,
        high=10_000,
        stops=(1, 2, 3, 4, 5, 7, 9, 11, 15, 21, 31, 51, 75, 101, 201),
        place="dial",
    )
    votes: Literal["uniform", "distance"] = setting(
        "uniform",
        "Votes",
        "Whether a nearer neighbour has more say.",
        names={"uniform": "All count the same", "distance": "Nearer ones count more"},
        place="shown",
    )
    scaling: bool = scaling_setting()

    def learner(self, folds: Sequence[Examples]) -> Learner:
        return _Memory(self, folds[0])

    @property
    def form(self) -> str:
        return "Jagged, set by stored points"

    @property
    def summary(self) -> str:
        return counted(self.k, "nearest neighbour")

    @property
    def input_plan(self) -> InputPlan:
        return InputPlan(self.scaling)


class _Memory(Fitted[Neighbours]):
    def grow(self, until: int) -> None:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        k, rows = self.model.k, len(self.examples.targets)
        if k > rows:
            text = f"There are only {rows:,} training rows, too few for {k:,} neighbours. All {rows:,} are used."
            self.notices = [Notice("few-rows", "warning", text)]
        kind = KNeighborsClassifier if self.classifies else KNeighborsRegressor
        self.estimator = kind(min(k, rows), weights=self.model.votes).fit(self.examples.inputs, self.examples.targets)

    def marks(self, grid: Any, probe: Any) -> Marks:
        if probe is None or self.estimator is None:
            return Marks()
        return Marks(neighbour_rows=self.estimator.kneighbors(probe, return_distance=False)[0])

    def describe(self) -> list[Inside]:
        rows = len(self.examples.targets)
        return [Fact(f"The model is just its {rows:,} training rows. Click the picture to see a point's neighbours.")]
