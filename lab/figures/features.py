"""A photo, and the numbers that a pretrained model makes of an example."""

import base64
import math

import numpy as np
from PIL import Image

from lab.figures.base import data_url
from lab.figures.colours import AMOUNT_PALETTE


def photo_url(photo: bytes) -> str:
    """For the bytes of a JPEG or a PNG."""
    kind = "png" if photo.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(photo).decode()}"


def number_tiles(values: np.ndarray) -> str:
    """A data: URL of a square with one pixel for each number: blue below their mean, and orange above."""
    values = np.asarray(values, float)
    side = math.ceil(math.sqrt(len(values)))
    shades = np.clip(128 + 56 * (values - values.mean()) / (values.std() or 1), 0, 255).astype(int)
    pixels = np.zeros((side * side, 4), np.uint8)
    pixels[: len(values)] = AMOUNT_PALETTE[shades]
    pixels[: len(values), 3] = 255
    return data_url(Image.fromarray(pixels.reshape(side, side, 4)))
