"""The two axes of a map: from rows to positions, and from positions back to features."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from lab.data.dataset import Box, Rows

_MOST_GRID_VALUES = 8_000_000
_MOST_CACHED_NODES = 5000  # enough for a live frame; a full-size grid takes megabytes


def _grid(box: Box, width: int, height: int) -> np.ndarray:
    """Each coordinate is contiguous in memory, so that contourpy need not copy it."""
    across, up = np.linspace(box[0], box[2], width), np.linspace(box[1], box[3], height)
    grid = np.moveaxis(np.array(np.meshgrid(across, up)), 0, 2)
    grid.flags.writeable = False
    return grid


_cached_grid = lru_cache(maxsize=100)(_grid)


@dataclass(frozen=True, kw_only=True)
class Projection:
    """Two features, or one feature across and the target up (a curve). Any other features are held constant."""

    across: str
    up: str  # empty for one feature and classes: the rows are then jittered
    box: Box = (0, 0, 1, 1)
    aspect: float | None = None
    is_curve: bool = False
    held: pd.DataFrame = field(compare=False)  # one row with every feature
    categories: dict[str, list[str]] = field(default_factory=dict, compare=False)  # of the axes that have them
    held_row: int | None = None  # where that row comes from; None for typical values
    remark: str = ""  # what the picture leaves out
    has_surface: bool = True

    @property
    def ratio(self) -> float:
        """Drawn width over height."""
        left, bottom, right, top = self.box
        return (right - left) / ((top - bottom) * self.aspect) if self.aspect else 1.4

    @property
    def drawn_ratio(self) -> float:
        """Of an image of it, which is never very wide or tall."""
        return min(max(self.ratio, 0.8), 2)

    def affordable(self, nodes: int) -> int:
        return min(nodes, max(1500, _MOST_GRID_VALUES // self.held.shape[1]))

    def levels(self, axis: str) -> list[str]:
        """The categories along an axis, which stand at 0, 1, 2..."""
        return self.categories.get(axis, [])

    def place(self, rows: Rows) -> np.ndarray:
        """(rows, 2) positions; NaN for a missing value."""
        up = rows.targets if self.is_curve else self._along(rows, self.up, 0.7548776662)
        return np.column_stack([self._along(rows, self.across, 0.5698402910), up])

    def _along(self, rows: Rows, axis: str, stride: float) -> np.ndarray:
        if axis and not self.levels(axis):
            return rows.features[axis].to_numpy()
        # Jitter comes from the row's index, so a row has the same position on every map.
        jitter = 0.7 * (rows.features.index.to_numpy() * stride % 1 - 0.5)
        return jitter + rows.features[axis].cat.codes.where(rows.features[axis].notna()).to_numpy() if axis else jitter

    def features_at(self, points: np.ndarray) -> pd.DataFrame:
        if not self.categories and list(self.held.columns) == [self.across, self.up]:
            return pd.DataFrame(points, columns=self.held.columns, copy=False)  # the live view's hot path
        varied = {}
        for axis, values in zip((self.across, "" if self.is_curve else self.up), points.T, strict=True):
            if levels := self.levels(axis):
                codes = values.round().clip(0, len(levels) - 1).astype(int)
                varied[axis] = pd.Categorical.from_codes(codes, dtype=self.held[axis].dtype)
            elif axis:
                varied[axis] = values
        features = self.held.take(np.zeros(len(points), int)).reset_index(drop=True)
        for axis, column in varied.items():
            features[axis] = column
        return features

    def grid(self, width: int, height: int) -> np.ndarray:
        """(height, width, 2) positions from edge to edge, bottom row first."""
        return (_cached_grid if width * height <= _MOST_CACHED_NODES else _grid)(self.box, width, height)

    def shares(self, points: np.ndarray) -> np.ndarray:
        """Positions as shares of the box, from its bottom left."""
        box = np.array(self.box)
        return (points - box[:2]) / (box[2:] - box[:2])

    def at_shares(self, shares: np.ndarray) -> np.ndarray:
        return self.box[:2] + shares * np.subtract(self.box[2:], self.box[:2])

    def zoomed(self, box: Box | None) -> Self:
        return replace(self, box=box) if box else self


@dataclass(frozen=True, kw_only=True)
class PcaProjection(Projection):
    """For pixels and pretrained features: the first two principal components. `held` is the mean row."""

    components: np.ndarray = field(compare=False)  # (2, features)
    are_pixels: bool = True

    def place(self, rows: Rows) -> np.ndarray:
        return (rows.features.to_numpy(np.float32) - self.held.to_numpy()) @ self.components.T

    def features_at(self, points: np.ndarray) -> pd.DataFrame:
        values = self.held.to_numpy() + points.astype(np.float32) @ self.components
        return pd.DataFrame(values.clip(0, 255) if self.are_pixels else values, columns=self.held.columns)


@dataclass(frozen=True, kw_only=True)
class TextProjection(Projection):
    """For text: length and share of capitals. No text can be made from these, so there is no surface."""

    column: str

    def place(self, rows: Rows) -> np.ndarray:
        texts = rows.features[self.column].str
        length = texts.len().to_numpy(float)
        return np.column_stack([length, 100 * texts.count("[0-9A-Z]").to_numpy(float) / np.maximum(length, 1)])
