"""Points drawn into an image."""

import math

import numpy as np
from PIL import ImageDraw

_CORNERS = {"triangle-up": (3, 0), "square": (4, 0.5), "diamond": (4, 0), "pentagon": (5, 0), "hexagon": (6, 0)}


def stamp(pen: ImageDraw.ImageDraw, centres: np.ndarray, symbol: str, radius: float, colour: str) -> None:
    """The symbols are the classes', and the centres in pixels. Those with a gap, or far outside, are left out."""
    sides, turn = _CORNERS.get(symbol, (12, 0))
    angles = 2 * math.pi * (np.arange(sides) + turn) / sides
    corners = radius * (1 + 1 / sides) * np.column_stack([np.sin(angles), -np.cos(angles)])
    for shape in (centres[(abs(centres) < 1e5).all(axis=1), None] + corners).reshape(-1, 2 * sides).tolist():
        pen.polygon(shape, fill=colour)
