"""A rule written by hand: the second class lies inside a rectangle."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from lab.data.dataset import Box
from lab.evaluate.projection import Projection
from lab.evaluate.view import projection_of
from lab.experiment.spec import Spec
from lab.figures.colours import PARTS
from lab.figures.maps import Map
from lab.i18n.text import _
from lab.views.blocks import Chart

_EDGES = 51  # the positions of a slider
START = 20, 30  # those of the first rectangle, across and up


def edges(spec: Spec) -> np.ndarray:
    """(positions, 2) across and up."""
    return projection_of(spec.dataset).at_shares(np.linspace(0, 1, _EDGES)[:, None])


def accuracy_of(spec: Spec, box: Box) -> float:
    rows = spec.rows("training")
    points = projection_of(spec.dataset).place(rows)
    return float(np.mean(((points >= box[:2]) & (points < box[2:])).all(axis=1) == (rows.targets == 1)))


def rule_map(spec: Spec, projection: Projection, box: Box) -> Chart:
    drawing = Map(spec.dataset, projection, 380)
    drawing.rows(spec.rows("training"))
    figure, (left, bottom, right, top) = drawing.figure, box
    figure.add_shape(type="rect", x0=left, x1=right, y0=bottom, y1=top, line={"color": PARTS["training"], "width": 4})
    return Chart(figure, _("The labelled points and your rectangle"))


def gain_sums(spec: Spec) -> np.ndarray:
    """For each corner, how many more rows a rectangle from the bottom left to there gets right than no rectangle."""
    rows = spec.rows("training")
    weights = 2 * (rows.targets == 1) - 1
    gains = np.histogramdd(projection_of(spec.dataset).place(rows), list(edges(spec).T), weights=weights)[0]
    return np.pad(gains.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))


@lru_cache(maxsize=2)
def best_box(spec: Spec) -> Box:
    """Of every rectangle that the sliders allow."""
    sums, stops = gain_sums(spec), edges(spec)
    sides = list(combinations(range(_EDGES), 2))
    strips = np.array([sums[right] - sums[left] for left, right in sides])
    strip, top = np.unravel_index((strips - np.minimum.accumulate(strips, axis=1)).argmax(), strips.shape)
    (left, right), bottom = sides[strip], strips[strip, : top + 1].argmin()
    return stops[left, 0], stops[bottom, 1], stops[right, 0], stops[top, 1]


def best_accuracy(spec: Spec) -> float:
    return accuracy_of(spec, best_box(spec))
