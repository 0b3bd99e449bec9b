"""The part of the live view that stays the same while a model trains. Positions are shares of the map's box."""

import math
from typing import Any

import numpy as np

from lab.data.dataset import Dataset
from lab.data.drawing import Drawing
from lab.evaluate.formatting import PART_NAMES, number
from lab.evaluate.projection import Projection
from lab.experiment.spec import Spec
from lab.figures import colours, layers
from lab.figures.dates import date_ticks, is_date
from lab.i18n.text import joined, mid_sentence, msg
from lab.notices import short_names, shortened


def encoded(layer: layers.Dots | layers.Lines, projection: Projection) -> dict[str, Any]:
    """A layer for assets/live/map.js. Clipping keeps a diverged model's lines within what a canvas can draw."""
    points = projection.shares(layer.points).clip(-50, 50).astype(np.float32)
    return {name: value for name, value in layer._asdict().items() if name != "name"} | {"points": points}


def _axis(dataset: Dataset, projection: Projection, name: str, low: float, high: float) -> dict[str, Any]:
    levels = list(enumerate(short_names(projection.levels(name), 10).values()))
    ticks: list[tuple[float, str]] | None = [*levels[:: len(levels) // 8 + 1]] if levels or not name else None
    if is_date(dataset, name):
        ticks = [*date_ticks(low, high).items()]
    return {
        "name": name if len(name) <= 50 else short_names([projection.across, projection.up, name])[name],
        "low": low,
        "high": high,
        "ticks": ticks,
    }


def scene(spec: Spec, projection: Projection) -> dict[str, Any]:
    dataset, (left, bottom, right, top) = spec.dataset, projection.box
    every = math.ceil(len(spec.parts.outside_test) / layers.MOST_POINTS)
    training, validation = (
        layers.dots(dataset, projection, spec.rows(part), part, math.ceil(len(spec.parts.parts[part]) / every))
        for part in ("training", "validation")
    )
    # A point that the learner draws must not vanish when it falls into the test set.
    drawable = isinstance(spec.data, Drawing)
    test = (
        [layers.Dots(projection.place(spec.rows("test")), "test", colours.PARTS["test"], "diamond")] if drawable else []
    )
    legend = _legend(spec, projection, training) + [("", "", msg("1 in {every} points is drawn", every=every))] * (
        every > 1
    )
    return {
        "ratio": projection.ratio if projection.aspect else None,
        "across": _axis(dataset, projection, projection.across, left, right),
        "up": _axis(dataset, projection, projection.up, bottom, top),
        "askable": projection.has_surface,
        "remark": projection.remark,
        "lines": [encoded(layer, projection) for layer in layers.truth(dataset)],
        "filled": [encoded(layer, projection) for layer in training],
        "hollow": [encoded(layer, projection) for layer in validation + test],
        "legend": legend,
        "brushes": legend[: len(dataset.classes)] if drawable else [],
        "palette": colours.CLASS_PALETTE if dataset.classes else colours.AMOUNT_PALETTE,
        "symbols": {name: colours.symbol_corners(name).tolist() for name in colours.SYMBOLS},
        "ink": colours.INK,
        "parts": colours.PARTS,
        "signs": colours.CLASSES[:2],
    }


def _legend(spec: Spec, projection: Projection, training: list[layers.Dots]) -> list[tuple[str, Any, str]]:
    """Each entry is a character, its colour and its meaning."""
    dataset, names = spec.dataset, {part: mid_sentence(name) for part, name in PART_NAMES.items()}
    if dataset.classes:
        labels = short_names((dots.name for dots in training[:12]), 16)
        entries = [(colours.SYMBOLS[dots.symbol][0], dots.colour, labels[dots.name]) for dots in training[:12]]
    elif projection.is_curve:
        entries = [("●", colours.PARTS["training"], names["training"])]
    else:
        ends = zip((colours.AMOUNTS[0], colours.AMOUNTS[-1]), layers.colour_range(dataset), strict=True)
        entries = [("●", colour, joined([shortened(dataset.target, 20), number(value)])) for colour, value in ends]
    if len(spec.parts.validation):
        entries.append(("○", colours.PARTS["validation"] if projection.is_curve else "", names["validation"]))
    if isinstance(spec.data, Drawing):
        entries.append(("◇", colours.PARTS["test"], names["test"]))
    return entries + [("━", line.colour, names["truth"]) for line in layers.truth(dataset)]
