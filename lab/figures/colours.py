"""One colour for each idea, readable on light and dark. Classes also differ in shape, and parts are always named."""

import numpy as np
from PIL import ImageColor

PARTS = {"training": "#8a63e0", "validation": "#e5447d", "test": "#0e9a94", "truth": "#7d848f"}
NEUTRAL = PARTS["truth"]
INK = "#23262f"  # in a chart on a page, the browser puts the theme's in its place
MISTAKE = "#e02424"
CLASSES = ("#2b7bd0", "#f08c00", "#4fa82e", "#9a5b3f", "#d4bc00", "#49c3e6", "#f2a0c8", "#5d6b2a", "#31419b", "#999999")
SYMBOLS = ("circle", "triangle-up", "square", "diamond", "pentagon", "hexagon")
AMOUNTS = ("#274f9e", "#4d9bd6", "#c9cdc4", "#f3a43b", "#b5400f")  # low to high
SHADES = 25  # of each class's colour, from unsure to sure


def class_colour(label: int) -> str:
    return CLASSES[label % len(CLASSES)]


def class_symbol(label: int) -> str:
    return SYMBOLS[label % len(SYMBOLS)]


def hexadecimal(colour: np.ndarray) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour[:3])


def palette(classifies: bool) -> np.ndarray:
    """(256, 4) RGBA. Shades are see-through, so one palette serves light and dark pages."""
    colours = np.zeros((256, 4))
    if classifies:
        colours[: len(CLASSES) * SHADES, :3] = np.repeat([ImageColor.getrgb(c) for c in CLASSES], SHADES, axis=0)
        colours[: len(CLASSES) * SHADES, 3] = np.tile(np.linspace(14, 105, SHADES), len(CLASSES))
    else:
        stops = np.array([ImageColor.getrgb(colour) for colour in AMOUNTS]).T
        for channel, levels in enumerate(stops):
            colours[:, channel] = np.interp(np.arange(256), np.linspace(0, 255, len(AMOUNTS)), levels)
        colours[:, 3] = 190
    return colours.round().astype(np.uint8)
