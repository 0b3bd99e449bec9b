"""The classic two-feature puzzles."""

import numpy as np

from lab.data.generated import Pattern, noise_setting
from lab.i18n.text import msg
from lab.settings import setting


def _polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _alternating(count: int, classes: int = 2) -> np.ndarray:
    return np.arange(count) % classes


class Moons(Pattern):
    key = "moons"
    title = msg("Moons")
    question = msg("Which of two half circles is a point on?")
    teaches = msg("A straight line gets most points right, but only a curve gets them all.")

    noise: float = noise_setting(0.1)

    def scatter(self, random: np.random.Generator, count: int) -> np.ndarray:
        upper = _polar(0.56, random.uniform(0, np.pi, count)) - (0.28, 0.14)
        return upper * (1 - 2 * _alternating(count))[:, None]

    def rule(self, points: np.ndarray) -> np.ndarray:
        return self._distance_to_upper_moon(-points) < self._distance_to_upper_moon(points)

    @staticmethod
    def _distance_to_upper_moon(points: np.ndarray) -> np.ndarray:
        x, y = (points + np.array([0.28, 0.14])).T
        return np.where(y > 0, abs(np.hypot(x, y) - 0.56), np.hypot(abs(x) - 0.56, y))


class Circles(Pattern):
    key = "circles"
    title = msg("Circles")
    question = msg("Is a point on the inner ring or the outer one?")
    teaches = msg("No straight line can separate the rings. With the squares of x and y, it is easy.")

    noise: float = noise_setting(0.1)

    def scatter(self, random: np.random.Generator, count: int) -> np.ndarray:
        return _polar(0.75 - 0.45 * _alternating(count), random.uniform(0, 2 * np.pi, count))

    def rule(self, points: np.ndarray) -> np.ndarray:
        return np.hypot(*points.T) < 0.525


class Xor(Pattern):
    key = "xor"
    title = msg("XOR")
    question = msg("Do x and y have the same sign, plus or minus?")
    teaches = msg("One feature alone tells you nothing. Both together give the answer.")

    def rule(self, points: np.ndarray) -> np.ndarray:
        return points.prod(axis=1) < 0


class Blobs(Pattern):
    key = "blobs"
    title = msg("Blobs")
    question = msg("Which group (cluster) does a point belong to?")
    teaches = msg("There can be two to six classes. With little noise, straight lines separate them.")

    noise: float = noise_setting(0.15)
    classes: int = setting(
        3, msg("Classes"), msg("How many groups of points there are."), low=2, high=6, stops=range(2, 7), place="shown"
    )

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple("ABCDEF"[: self.classes])

    @property
    def _centres(self) -> np.ndarray:
        return _polar(0.55, 0.6 + 2 * np.pi * np.arange(self.classes) / self.classes)

    def scatter(self, random: np.random.Generator, count: int) -> np.ndarray:
        return self._centres[_alternating(count, self.classes)]

    def rule(self, points: np.ndarray) -> np.ndarray:
        return (points @ self._centres.T).argmax(axis=1)


class Spiral(Pattern):
    key = "spiral"
    title = msg("Spiral")
    question = msg("Which arm of the spiral is a point on?")
    teaches = msg("Simple models fail here, however long they train.")

    noise: float = noise_setting(0.03)

    def scatter(self, random: np.random.Generator, count: int) -> np.ndarray:
        radius = 0.92 * np.sqrt(random.uniform(0.01, 1, count))
        return _polar(radius, 11 * radius + np.pi * _alternating(count))

    def rule(self, points: np.ndarray) -> np.ndarray:
        return np.cos(np.arctan2(points[:, 1], points[:, 0]) - 11 * np.hypot(*points.T)) < 0


class Checkerboard(Pattern):
    key = "checkerboard"
    title = msg("Checkerboard")
    question = msg("Is a point on a light square or a dark one?")
    teaches = msg("Many small regions need many points and a flexible model.")

    noise: float = noise_setting(0.01)

    def rule(self, points: np.ndarray) -> np.ndarray:
        return np.floor(2 * points.clip(-0.99, 0.99)).sum(axis=1) % 2 == 1
