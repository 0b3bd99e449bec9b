"""Maps for a printer without colour. Classes differ in shape and in darkness."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from lab.data.dataset import Dataset, Rows
from lab.evaluate.surface import DecisionSurface
from lab.evaluate.view import projection_of
from lab.figures import layers, shading
from lab.figures.axes import Axes, axes_of
from lab.figures.base import data_url
from lab.figures.colours import SYMBOLS, class_symbol
from lab.figures.raster import paint
from lab.i18n.text import mid_sentence, msg

_WIDTH, _MOST_POINTS = 1100, 400  # about 300 dots an inch
_RING = 22 * np.column_stack([f(np.linspace(0, 2 * np.pi, 25)) for f in (np.cos, np.sin)])  # in pixels
_DOTS = ("#909090", "#000000", "#606060")
_AREAS = np.array([(0, 0, 0, (0, 40, 20)[label % 3]) for label in range(256)], np.uint8)
_AMOUNTS = np.array([(0, 0, 0, shade // 2) for shade in range(256)], np.uint8)


@dataclass(frozen=True)
class GreyMap:
    picture: str  # a data: URL
    axes: Axes
    legend: list[tuple[str, str, str]]  # a sign, its colour and its meaning


def grey_map(
    dataset: Dataset, rows: Rows, truth: bool, surface: DecisionSurface | None = None, ringed: Rows | None = None
) -> GreyMap:
    projection, legend = projection_of(dataset), list[tuple[str, str, str]]()
    drawn: list[layers.Layer] = []
    if dataset.outline and truth:
        drawn += [line._replace(colour="#888888", width=0.7) for line in layers.truth(dataset)]
        legend.append(("─", "#888888", mid_sentence(msg("Truth"))))
    for label, dots in enumerate(layers.dots(dataset, projection, rows, "training", _MOST_POINTS)):
        colour = _DOTS[label % len(_DOTS)] if dataset.classes else "#505050"
        drawn.append(dots._replace(colour=colour, size=5 if len(rows) > 150 else 7))
        legend.append((SYMBOLS[class_symbol(label)][0], colour, dots.name))
    if surface:
        amounts = layers.colour_range(dataset)
        if dataset.classes:
            drawn.append(layers.Shading(surface.labels[::-1], _AREAS))
        elif not projection.is_curve:
            drawn.append(layers.Shading(shading.shades(surface, amounts), _AMOUNTS))
        lines = [each for each in layers.model(surface, amounts) if isinstance(each, layers.Lines)]
        drawn += [line._replace(width=1.5) for line in lines]
        legend += [("━", "#000000", line.name) for line in lines if line.kind == "model"]
    image = Image.new("RGBA", (_WIDTH, round(_WIDTH / projection.drawn_ratio)), "white")
    if ringed:
        ring = _RING * np.subtract(projection.box[2:], projection.box[:2]) / image.size
        drawn.append(layers.Lines(layers.joined([point + ring for point in projection.place(ringed)]), "", width=1.2))
    paint(image, drawn, projection, 3, "#000000")
    return GreyMap(data_url(image.convert("L")), axes_of(dataset, projection), legend)
