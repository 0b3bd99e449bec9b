"""The flat picture on which rows and boundaries are drawn."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from lab.data.dataset import Box, Dataset, Rows


@dataclass(frozen=True)
class Plane:
    """Two features, or one feature across and the target up (a curve)."""

    across: str
    up: str
    box: Box
    aspect: float | None = None
    is_curve: bool = False

    @property
    def ratio(self) -> float:
        """Drawn width over height."""
        left, bottom, right, top = self.box
        return (right - left) / ((top - bottom) * self.aspect) if self.aspect else 1.4

    def place(self, rows: Rows) -> np.ndarray:
        """(rows, 2) positions."""
        up = rows.targets if self.is_curve else rows.features[self.up]
        return np.column_stack([rows.features[self.across], up])

    def features_at(self, points: np.ndarray) -> pd.DataFrame:
        names = [self.across] if self.is_curve else [self.across, self.up]
        return pd.DataFrame(points[:, : len(names)], columns=names)

    def grid(self, width: int, height: int) -> np.ndarray:
        """(height, width, 2) positions from edge to edge, bottom row first."""
        left, bottom, right, top = self.box
        return np.stack(np.meshgrid(np.linspace(left, right, width), np.linspace(bottom, top, height)), axis=-1)

    def shares(self, points: np.ndarray) -> np.ndarray:
        """Positions as shares of the box, from its bottom left."""
        return (points - self.box[:2]) / np.subtract(self.box[2:], self.box[:2])

    def at_shares(self, shares: np.ndarray) -> np.ndarray:
        return self.box[:2] + shares * np.subtract(self.box[2:], self.box[:2])

    def zoomed(self, box: Box | None) -> "Plane":
        return replace(self, box=box) if box else self


@lru_cache(maxsize=16)
def plane_of(dataset: Dataset) -> Plane:
    names = list(dataset.rows.features.columns)
    is_curve = len(names) == 1
    plane = Plane(names[0], dataset.target if is_curve else names[1], (0, 0, 1, 1), dataset.aspect, is_curve)
    corners = np.vstack([plane.place(dataset.rows), np.reshape(dataset.box or (), (-1, 2))])
    low, high = corners.min(axis=0), corners.max(axis=0)
    margin = np.where(high > low, 0.025 * (high - low), 0.5)
    left, bottom, right, top = map(float, (*(low - margin), *(high + margin)))
    return plane.zoomed((left, bottom, right, top))
