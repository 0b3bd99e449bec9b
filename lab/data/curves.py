"""Regression on a known curve or surface."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from lab.data.dataset import Dataset, Shelf
from lab.data.generated import Generated, noise_setting, points_setting
from lab.i18n.text import msg, pmsg
from lab.settings import setting

_OUTLIER_SIZES = (6, 8)
_NOISE_HELP = msg("How far each point lies from its true value, by chance.")


class Curve(Generated):
    category: ClassVar[Shelf] = "curves"
    dimensions: ClassVar[int] = 1

    points: int = points_setting(100)
    noise: float = noise_setting(0.15, _NOISE_HELP)
    outliers: int = setting(
        0,
        msg("Outliers"),
        msg("How many points get a very wrong value, like a typing mistake."),
        low=0,
        high=1000,
        stops=(0, 1, 2, 3, 5, 10, 20),
        place="shown",
    )

    @property
    def feature_names(self) -> tuple[str, ...]:
        return super().feature_names[: self.dimensions]

    @abstractmethod
    def rule(self, points: np.ndarray) -> np.ndarray:
        """The true value at each of (count, features) points."""

    def best_guess(self, points: np.ndarray) -> np.ndarray:
        """The mean target there, which outliers lift above the rule."""
        return self.rule(points) + np.mean(_OUTLIER_SIZES) * min(1, self.outliers / self.points)

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        points = random.uniform(-1, 1, (count, len(self.feature_names)))
        targets = self.rule(points) + random.normal(0, 1, count) * self.noise
        wrong = random.permutation(count)[: round(count * self.outliers / self.points)]
        targets[wrong] += random.uniform(*_OUTLIER_SIZES, len(wrong))
        return points, targets

    def load(self) -> Dataset:
        x = np.linspace(-1, 1, 400)[:, None]
        return Dataset(self.sample(), "y", outline=[np.column_stack([x, self.rule(x)])])


class Line(Curve):
    key = "line"
    title = msg("Line")
    question = msg("What is y at this x?")
    teaches = msg(
        "This is the simplest way to predict a number (regression). Add one outlier, and see how it pulls the line."
    )

    def rule(self, points: np.ndarray) -> np.ndarray:
        return 0.9 * points[:, 0] + 0.2


class Sine(Curve):
    key = "sine"
    title = msg("Sine")
    question = msg("How high is the wave at this x?")
    teaches = msg("A straight line is too simple for it. A very flexible curve follows the noise.")

    def rule(self, points: np.ndarray) -> np.ndarray:
        return np.sin(1.5 * np.pi * points[:, 0])


class Step(Curve):
    key = "step"
    title = pmsg("shape of a curve", "Step")
    question = msg("How high is the step at this x?")
    teaches = msg("A decision tree follows sudden jumps well. A smooth model goes too far at each jump.")

    def rule(self, points: np.ndarray) -> np.ndarray:
        return np.select([points[:, 0] < -0.35, points[:, 0] < 0.3], [-0.8, 0.2], 1.0)


class Surface(Curve):
    dimensions = 2

    points: int = points_setting(500)
    noise: float = noise_setting(0.1, _NOISE_HELP)

    def load(self) -> Dataset:
        return Dataset(self.sample(), "height", box=(-1, -1, 1, 1), aspect=1)


class Hills(Surface):
    key = "hills"
    title = msg("Hills")
    question = msg("How high is the land at this spot?")
    teaches = msg("The model predicts a number from two features. The colour shows the height.")

    def rule(self, points: np.ndarray) -> np.ndarray:
        def hill(*top: float) -> np.ndarray:
            return np.exp(-5 * ((points - top) ** 2).sum(axis=1))

        return 2 * hill(-0.4, -0.3) + 1.3 * hill(0.5, 0.45)


class Saddle(Surface):
    key = "saddle"
    title = msg("Saddle")
    question = msg("How high is the mountain pass at this spot?")
    teaches = msg("A flat plane learns nothing here. A curved one (degree 2) fits it exactly.")

    def rule(self, points: np.ndarray) -> np.ndarray:
        return 1.5 * (points[:, 0] ** 2 - points[:, 1] ** 2)
