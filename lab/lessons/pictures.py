"""A lesson's picture on the path."""

import base64
from functools import cache

from PIL import Image, ImageDraw

from lab.figures.base import data_url
from lab.figures.colours import NEUTRAL
from lab.figures.miniatures import thumbnail
from lab.lessons.catalog import BUNDLED
from lab.lessons.lesson import Lesson
from lab.notices import UserError

PICTURES = BUNDLED / "pictures"  # `lab.lessons.draw_pictures` makes them, so that the path waits for no model


def picture_of(lesson: Lesson) -> str:
    """A data: URL. A teacher's lesson shows the data of its first experiment."""
    if drawn := _drawn(lesson.key):
        return drawn
    try:
        return next((thumbnail(step.link.spec.data) for step in lesson.steps if step.link), None) or _questions()
    except UserError:  # the step itself will say what is wrong with its data
        return _questions()


@cache
def _drawn(key: str) -> str | None:
    file = PICTURES / f"{key}.webp"
    return "data:image/webp;base64," + base64.b64encode(file.read_bytes()).decode() if file.exists() else None


@cache
def _questions() -> str:
    """A list of options, for a lesson without an experiment."""
    draw = ImageDraw.Draw(image := Image.new("RGBA", (400, 240)))
    for row, length in enumerate((170, 120, 150)):
        top = 52 + 52 * row
        draw.ellipse((90, top, 122, top + 32), NEUTRAL if row == 1 else None, NEUTRAL, 4)
        draw.rounded_rectangle((140, top + 10, 140 + length, top + 22), 6, NEUTRAL)
    return data_url(image)
