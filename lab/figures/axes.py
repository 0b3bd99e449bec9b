"""Axes in HTML, around pictures that fill a projection's box."""

from dataclasses import dataclass

import numpy as np

from lab.data.dataset import Dataset
from lab.evaluate.projection import Projection
from lab.figures.maps import named_ticks
from lab.i18n.text import numeral

_MOST_TICKS = 4


@dataclass(frozen=True)
class Axis:
    name: str
    ticks: dict[float, str]  # by their place, in percent of the axis


@dataclass(frozen=True)
class Axes:
    across: Axis
    up: Axis
    ratio: float


def axes_of(dataset: Dataset, projection: Projection) -> Axes:
    def axis(name: str, low: float, high: float) -> Axis:
        named = named_ticks(dataset, projection, name, low, high)
        ticks = _round_ticks(low, high) if named is None else named
        few = list(ticks.items())[:: 1 + (len(ticks) - 1) // (_MOST_TICKS + 1) or 1]
        return Axis(name, {round(100 * (place - low) / (high - low), 1): label for place, label in few})

    left, bottom, right, top = projection.box
    return Axes(axis(projection.across, left, right), axis(projection.up, bottom, top), projection.drawn_ratio)


def _round_ticks(low: float, high: float) -> dict[float, str]:
    least = (high - low) / _MOST_TICKS
    apart = next(step for step in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least)) if step >= least)
    places = apart * np.arange(np.ceil(low / apart), np.floor(high / apart) + 1)
    return {place: numeral(place, "z,.10g", "−") for place in places.tolist()}
