"""A model's outputs over a map, from as few predictions as the picture needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter

from lab.evaluate.projection import Projection

MARGIN_CUTS = (1 / (1 + math.e), 1 / (1 + 1 / math.e))  # decision values of -1 and 1, through the sigmoid
FEW_NODES = 3000  # up to here, one pass over them all is cheaper than four over a part
_COARSEST = 8
_REACH = 41  # nodes, along which a strip is followed in one go
_SHADE_STEP = 0.2  # a change of probability across a cell that interpolation would visibly blur
_AMOUNT_STEP = 0.04  # the same for regression, as a share of the range of outputs


@dataclass(frozen=True, eq=False)
class DecisionSurface:
    """`values` is (height, width, classes) probabilities, or (height, width, 1) amounts; one row high for a curve."""

    projection: Projection
    values: np.ndarray
    cuts: tuple[float, ...] = (0.5,)  # for two classes: the threshold, then the probabilities at the margin's edges

    @property
    def labels(self) -> np.ndarray:
        two_classes = self.values.shape[2] == 2
        return (self.values[..., 1] > self.cuts[0]).astype(int) if two_classes else self.values.argmax(axis=2)


def evaluate_grid(
    predict: Callable[[np.ndarray], np.ndarray],
    projection: Projection,
    nodes: int,
    cuts: tuple[float, ...] = (0.5,),
    training: tuple[np.ndarray, np.ndarray] | None = None,
) -> DecisionSurface:
    """Predict on a coarse grid, then halve the cells only where the output changes, down to about `nodes` points.

    `predict` maps (points, 2) to outputs. `training` is the positions and classes of training rows: a flexible model
    builds islands around single rows, which the coarse grid would miss.
    """

    def evaluate(points: np.ndarray) -> np.ndarray:
        outputs = predict(points)
        return (np.exp(outputs) if outputs.ndim == 2 else outputs[:, None]).astype(np.float32)

    if projection.is_curve:
        return DecisionSurface(projection, evaluate(projection.grid(5 * math.isqrt(nodes), 1)[0])[None], cuts)
    ratio = min(max(projection.ratio, 0.2), 5)
    width, height = (_COARSEST * max(2, round(math.sqrt(nodes * r) / _COARSEST)) + 1 for r in (ratio, 1 / ratio))
    grid, stride = projection.grid(width, height), _COARSEST if nodes > FEW_NODES else 1
    coarse = grid[::stride, ::stride]
    values = evaluate(coarse.reshape(-1, 2)).reshape(*coarse.shape[:2], -1)
    exact = np.ones(values.shape[:2], bool)
    while stride > 1:
        stride //= 2
        refine = _cells_to_refine(values, cuts, shading=stride > 1)
        if training and values.shape[2] > 1:
            _mark_misclassified(refine, DecisionSurface(projection, values, cuts), *training)
        values = _upsampled(values)
        known = np.zeros(values.shape[:2], bool)
        known[::2, ::2] = exact
        wanted = _corners_of(refine.repeat(2, axis=0).repeat(2, axis=1)) & ~known
        if wanted.any():
            values[wanted] = evaluate(grid[::stride, ::stride][wanted])
        exact = known | wanted
    # A strip that is thinner than the coarse cells shows only as a stub, so it is followed from there.
    while values.shape[2] > 1 and (loose := _corners_of(_cells_to_refine(values, cuts, shading=False)) & ~exact).any():
        wanted = maximum_filter(loose, (3, _REACH)) | maximum_filter(loose, (_REACH, 3))
        values[wanted & ~exact] = evaluate(grid[wanted & ~exact])
        exact |= wanted
    return DecisionSurface(projection, values, cuts)


def _range_in_cells(values: np.ndarray) -> np.ndarray:
    highest, lowest = np.maximum(values[:-1], values[1:]), np.minimum(values[:-1], values[1:])
    return np.maximum(highest[:, :-1], highest[:, 1:]) - np.minimum(lowest[:, :-1], lowest[:, 1:])


def _cells_to_refine(values: np.ndarray, cuts: tuple[float, ...], shading: bool) -> np.ndarray:
    if values.shape[2] == 1:
        return _range_in_cells(values[..., 0]) > _AMOUNT_STEP * np.ptp(values)
    if values.shape[2] == 2:
        shade = values[..., 1]
        zones = np.searchsorted(sorted(cuts), shade)
    else:
        shade, zones = values.max(axis=2), values.argmax(axis=2)
    crossed = _range_in_cells(zones) > 0
    return crossed | (_range_in_cells(shade) > _SHADE_STEP) if shading else crossed


def _mark_misclassified(refine: np.ndarray, surface: DecisionSurface, points: np.ndarray, labels: np.ndarray) -> None:
    shares = surface.projection.shares(points)
    visible = ((shares >= 0) & (shares < 1)).all(axis=1)
    columns, rows = (shares[visible] * refine.shape[::-1]).astype(int).T
    wrong = surface.labels[rows, columns] != labels[visible]
    refine[rows[wrong], columns[wrong]] = True


def _corners_of(cells: np.ndarray) -> np.ndarray:
    padded = np.pad(cells, 1)
    return padded[:-1, :-1] | padded[:-1, 1:] | padded[1:, :-1] | padded[1:, 1:]


def _upsampled(values: np.ndarray) -> np.ndarray:
    """Adds an interpolated node between each two."""
    height, width, depth = values.shape
    fine = np.empty((2 * height - 1, 2 * width - 1, depth), values.dtype)
    fine[::2, ::2] = values
    fine[::2, 1::2] = (values[:, :-1] + values[:, 1:]) / 2
    fine[1::2] = (fine[:-2:2] + fine[2::2]) / 2
    return fine
