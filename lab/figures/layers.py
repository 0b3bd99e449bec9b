"""What a map shows, as layers. Positions are in the projection's units, sizes in CSS pixels."""

from typing import NamedTuple

import numpy as np

from lab.data.dataset import Dataset, Rows
from lab.evaluate.formatting import PART_NAMES
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.figures import colours, shading
from lab.i18n.text import mid_sentence, msg, pmsg

MOST_POINTS = 3000
_BREAK = np.full((1, 2), np.nan)
_MODEL, _MARGIN, _MISS = msg("model"), msg("margin"), pmsg("the distance from a row to its prediction", "miss")


class Shading(NamedTuple):
    shades: np.ndarray  # (height, width) palette indices, top row first; the outermost are centred on the box's edges
    palette: np.ndarray


class Dots(NamedTuple):
    points: np.ndarray
    name: str
    colour: str | np.ndarray  # or for each point an index into AMOUNT_PALETTE
    symbol: str = "circle"
    size: float = 8


class Lines(NamedTuple):
    points: np.ndarray  # a row of NaN separates two lines
    name: str
    colour: str = colours.INK
    width: float = 2
    dashed: bool = False
    kind: str = ""  # "truth", "model", "margin" or "miss"


Layer = Shading | Dots | Lines  # shading lies at the bottom; the others are drawn in order


def thinned(count: int, most: int = MOST_POINTS) -> np.ndarray:
    """The positions of the rows to draw: all, or a fixed random sample."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def joined(lines: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([_BREAK, *(piece for line in lines for piece in (line, _BREAK))])


def colour_range(dataset: Dataset) -> shading.Range:
    """Test rows are left out, because the live view's worker never has them."""
    return (0, 1) if dataset.classes else shading.amount_range(dataset.known.targets)


def truth(dataset: Dataset) -> list[Lines]:
    name, colour = mid_sentence(PART_NAMES["truth"]), colours.PARTS["truth"]
    return [Lines(joined(dataset.outline), name, colour, 1.2, kind="truth")] if dataset.outline else []


def dots(dataset: Dataset, projection: Projection, rows: Rows, part: str, most: int = MOST_POINTS) -> list[Dots]:
    """Rows are coloured by class or amount. On a curve the height shows the amount, so the colour shows the part."""
    rows = rows.take(thinned(len(rows), most))
    points, size = projection.place(rows), 4 if len(rows) > 2000 else 5.5 if len(rows) > 500 else 8
    if dataset.classes:
        return [
            Dots(points[rows.targets == label], name, colours.class_colour(label), colours.class_symbol(label), size)
            for label, name in enumerate(dataset.classes)
        ]
    colour = colours.PARTS[part] if projection.is_curve else shading.amount_shades(rows.targets, colour_range(dataset))
    return [Dots(points, msg("rows"), colour, size=size)]


def model(surface: DecisionSurface, amounts: shading.Range) -> list[Shading | Lines]:
    lines = [
        Lines(joined(found), _MARGIN, width=1.4, dashed=True, kind="margin")
        if kind == "margin"
        else Lines(joined(found), _MODEL, kind="model")
        for kind, found in shading.lines(surface).items()
        if found
    ]
    palette = colours.CLASS_PALETTE if surface.values.shape[2] > 1 else colours.AMOUNT_PALETTE
    return [*lines] if surface.projection.is_curve else [Shading(shading.shades(surface, amounts), palette), *lines]


def residuals(projection: Projection, points: np.ndarray, errors: np.ndarray, amounts: shading.Range) -> Lines:
    """A line from each row to its prediction. Without an axis for amounts, it points up where the model is too low."""
    _, bottom, _, top = projection.box
    scale = -1 if projection.is_curve else (top - bottom) / (amounts[1] - amounts[0]) / 4
    ends = points + np.outer(np.nan_to_num(errors), (0, scale))
    return Lines(np.hstack([points, ends, points * np.nan]).reshape(-1, 2), _MISS, colours.MISTAKE, 1, kind="miss")
