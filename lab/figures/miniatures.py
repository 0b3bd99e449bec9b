"""Small pictures, drawn as images because a page shows many at once."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor

from lab.data.catalog import load
from lab.data.dataset import Dataset, Rows, Source
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.evaluate.view import projection_of
from lab.figures import colours, layers
from lab.figures.base import data_url
from lab.figures.pictures import contact_sheet
from lab.figures.raster import paint

_MOST_POINTS = 400
_STRIP_CELLS = 1500
_CROSS = 7 * np.array([(-1, -1), (1, 1), (np.nan, np.nan), (-1, 1), (1, -1), (np.nan, np.nan)])  # in pixels


def miniature(
    dataset: Dataset,
    projection: Projection,
    rows: Rows,
    surface: DecisionSurface | None,
    width: int,
    ink: str,
    crossed: Rows | None = None,
    truth: bool = True,
) -> str:
    """A data: URL of the rows, with the model or else the true boundary. `crossed` rows get a cross."""
    image = Image.new("RGBA", (width, round(width / projection.drawn_ratio)))
    dots = [group._replace(size=4) for group in layers.dots(dataset, projection, rows, "training", _MOST_POINTS)]
    outline = layers.truth(dataset) if dataset.classes and truth else []
    model = layers.model(surface, layers.colour_range(dataset)) if surface else outline
    if crossed:
        arms = _CROSS * np.subtract(projection.box[2:], projection.box[:2]) / image.size
        model = [*model, layers.Lines((projection.place(crossed)[:, None] + arms).reshape(-1, 2), "", colours.MISTAKE)]
    paint(image, [*dots, *model], projection, 1.5, ink)
    return data_url(image)


@lru_cache(maxsize=44)
def thumbnail(source: Source) -> str:
    dataset = load(source)
    if dataset.picture:
        twelve = dataset.rows.features.iloc[:: max(1, len(dataset.rows) // 12)]
        return contact_sheet(twelve.to_numpy().reshape(-1, *dataset.picture))
    if dataset.originals is not None:
        return contact_sheet(dataset.originals[:: max(1, len(dataset.rows) // 12)])
    return miniature(dataset, projection_of(dataset), dataset.rows, None, 168, colours.NEUTRAL)


def strip(rows: int, parts: dict[str, np.ndarray]) -> str:
    """A data: URL of the rows from first to last, each in the colour of its part."""
    cells = np.zeros((1, rows, 4), np.uint8)
    for part, positions in parts.items():
        cells[0, positions] = (*ImageColor.getrgb(colours.PARTS[part]), 255)
    return data_url(Image.fromarray(cells[:, :: max(1, rows // _STRIP_CELLS)]))
