"""What all data drawn from a known rule shares."""

from abc import abstractmethod
from typing import Any, ClassVar

import contourpy
import numpy as np
import pandas as pd

from lab.data.dataset import Box, Dataset, Rows, Shelf, Source
from lab.i18n.text import Message, msg, numeral
from lab.settings import seed_setting, setting

FRESH_POINTS = 50_000
_POINT_STOPS = (10, 20, 30, 40, 60, 100, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000)
_SHARES = tuple(step / 100 for step in (0, 1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 40, 50))
_NOISE_HELP = msg("Moves each point a little, by chance, after it has got its class.")


def points_setting(default: int) -> Any:
    help = msg("How many examples the lab makes.")
    return setting(default, msg("Points"), help, low=10, high=100_000, stops=_POINT_STOPS, place="shown")


def noise_setting(default: float, help: Message = _NOISE_HELP) -> Any:
    return setting(default, msg("Noise"), help, low=0, high=1, stops=_SHARES, place="shown")


class Generated(Source):
    points: int = points_setting(500)
    noise: float = noise_setting(0.05)
    seed: int = seed_setting(msg("Another number gives other random points. The same number gives the same ones."))

    @property
    def feature_names(self) -> tuple[str, ...]:
        return ("x", "y")

    @abstractmethod
    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Noisy points (count, features) and their targets."""

    def sample(self) -> Rows:
        return self._rows(self.points, stream=0)

    def fresh(self, count: int) -> Rows:
        return self._rows(count, stream=1)

    def _rows(self, count: int, stream: int) -> Rows:
        points, targets = self.draw(np.random.default_rng([self.seed, stream]), count)
        return Rows(pd.DataFrame(points, columns=list(self.feature_names)), targets)


class Pattern(Generated):
    """Classes laid out on a plane by a rule."""

    category: ClassVar[Shelf] = "shapes"

    label_noise: float = setting(
        0.0,
        msg("Wrong labels (label noise)"),
        msg("The share of points that get the wrong class."),
        low=0,
        high=0.5,
        stops=_SHARES,
        names={share: numeral(share, ".0%") for share in _SHARES},
        place="shown",
    )

    @property
    def class_names(self) -> tuple[str, ...]:
        return ("A", "B")

    @property
    def box(self) -> Box:
        return (-1, -1, 1, 1)

    @abstractmethod
    def rule(self, points: np.ndarray) -> np.ndarray:
        """The true class of each of (count, 2) points."""

    def scatter(self, random: np.random.Generator, count: int) -> np.ndarray:
        """Points before noise."""
        return random.uniform(self.box[:2], self.box[2:], (count, 2))

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        points = self.scatter(random, count)
        labels = self.rule(points).astype(np.int64)
        half_height = (self.box[3] - self.box[1]) / 2
        points = points + random.normal(0, 1, points.shape) * self.noise * half_height
        wrong = random.permutation(count)[: round(self.label_noise * count)]
        classes = len(self.class_names)
        labels[wrong] = (labels[wrong] + random.integers(1, classes, len(wrong))) % classes
        return points, labels

    def load(self) -> Dataset:
        return Dataset(
            self.sample(), "class", self.class_names, self.box, 1, self._outline(), positive=len(self.class_names) - 1
        )

    def _outline(self) -> list[np.ndarray]:
        x, y = np.linspace(self.box[0], self.box[2], 300), np.linspace(self.box[1], self.box[3], 300)
        labels = self.rule(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)).reshape(len(y), len(x))
        return [
            np.asarray(line)
            for label in range(1, len(self.class_names))
            for line in contourpy.contour_generator(x, y, labels == label).lines(0.5)
        ]
