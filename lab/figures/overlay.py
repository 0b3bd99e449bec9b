"""Many models in one picture. Each is drawn once, and the drawings are added up, so a hundred cost no more to show."""

import numpy as np
from PIL import Image, ImageColor, ImageFilter

from lab.data.dataset import Dataset
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.figures import layers
from lab.figures.base import data_url
from lab.figures.colours import CLASSES, PARTS
from lab.figures.raster import paint

LINES, DISAGREEMENT, OWN_LINE = PARTS["training"], CLASSES[1], "#1a9850"
_WIDTH = 800
_OPACITIES = 16  # few, so that the PNG that goes to every learner is small


def size_of(projection: Projection) -> tuple[int, int]:
    return _WIDTH, round(_WIDTH / projection.drawn_ratio)


def _coverage(lines: list[layers.Lines], projection: Projection) -> np.ndarray:
    """(height, width): how much of each pixel the lines cover, from 0 to 255."""
    width, height = size_of(projection)
    image = Image.new("L", (2 * width, 2 * height))  # larger, as Pillow draws jagged edges
    paint(image, [line._replace(colour="white", width=2) for line in lines], projection, 2)
    return np.asarray(image.reduce(2))


def line_coverage(surface: DecisionSurface) -> np.ndarray:
    """Of its boundary or curve. A model of amounts over two features has neither."""
    drawn = [each for each in layers.model(surface, (0, 1)) if isinstance(each, layers.Lines) and each.kind == "model"]
    return _coverage(drawn, surface.projection)


def _tinted(opacity: np.ndarray, colour: str) -> str:
    """A data: URL of one colour, with that opacity from 0 to 1 at each pixel."""
    image = Image.fromarray(np.rint(np.nan_to_num(opacity).clip(0, 1) * (_OPACITIES - 1)).astype(np.uint8))
    alphas = np.linspace(0, 255, _OPACITIES).round().astype(int).tolist()
    image.putpalette([value for alpha in alphas for value in (*ImageColor.getrgb(colour), alpha)], "RGBA")
    return data_url(image)


def bold_line(coverage: np.ndarray, colour: str) -> str:
    return _tinted(np.asarray(Image.fromarray(coverage).filter(ImageFilter.MaxFilter(3))) / 255, colour)


def true_line(dataset: Dataset, projection: Projection, colour: str) -> str:
    return bold_line(_coverage(layers.truth(dataset), projection), colour)


def all_lines(crossings: np.ndarray, models: int) -> str:
    """`crossings` counts the lines through each pixel. The more models there are, the fainter each one is."""
    opacity = max(0.2, 1 / max(models, 1) ** 0.3)
    return _tinted(1 - (1 - opacity) ** crossings, LINES)


def disagreement(answers: np.ndarray, dataset: Dataset, projection: Projection) -> str:
    """`answers` is (models, height, width) classes or amounts, bottom row first. A curve is one row high."""
    if dataset.classes:
        votes = np.array([(answers == label).mean(axis=0) for label in range(len(dataset.classes))])
        strength = np.sqrt(2 * (1 - votes.max(axis=0)))
    elif projection.is_curve:
        heights = np.linspace(projection.box[1], projection.box[3], size_of(projection)[1])[:, None]
        strength = 0.7 * ((heights >= answers.min(axis=0)) & (heights <= answers.max(axis=0)))
    else:
        low, high = layers.colour_range(dataset)
        strength = 6 * answers.std(axis=0) / (high - low)
    return _tinted(0.4 * strength.clip(0, 1)[::-1], DISAGREEMENT)
