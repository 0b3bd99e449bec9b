"""Draws the bundled lessons' pictures from their own experiments: `python -m lab.lessons.draw_pictures`."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from lab.evaluate.view import projection_of
from lab.experiment.presets import starting_model
from lab.experiment.result import fit
from lab.experiment.spec import Spec
from lab.figures import layers
from lab.figures.colours import MISTAKE, NEUTRAL, PARTS, class_colour
from lab.figures.layers import Dots, Layer, Lines
from lab.figures.raster import paint
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons import own_rule
from lab.lessons.catalog import BUNDLED, read_folder
from lab.lessons.group import group_findings
from lab.lessons.lesson import Lesson
from lab.lessons.pictures import PICTURES
from lab.prepare.folds import FoldPlan

SIZE = (360, 216)
_CANVAS = (1200, 720)  # larger, as Pillow draws jagged edges
_INK = "#747b87"  # shows on light and dark pages


def _map(spec: Spec, drawn: Sequence[Layer]) -> Image.Image:
    paint(image := Image.new("RGBA", _CANVAS), drawn, projection_of(spec.dataset), 5, _INK)
    return image


def _dots(spec: Spec, most: int = 400, size: float = 5) -> list[Dots]:
    groups = layers.dots(spec.dataset, projection_of(spec.dataset), spec.rows("training"), "training", most)
    return [group._replace(size=size) for group in groups]


def _fitted(spec: Spec, most_dots: int = 200) -> Image.Image:
    projection, amounts = projection_of(spec.dataset), layers.colour_range(spec.dataset)
    result = fit(spec, InlineExecutor(), Progress())
    surface = result.surface(projection, 60_000)
    assert surface
    drawn: list[Layer] = [*_dots(spec, most_dots), *layers.model(surface, amounts)]
    if projection.is_curve:
        rows = spec.rows("training")
        errors = rows.targets - result.outputs("training")
        drawn.insert(0, layers.residuals(projection, projection.place(rows), errors, amounts)._replace(colour=MISTAKE))
    return _map(spec, drawn)


def _rectangle(spec: Spec) -> Image.Image:
    left, bottom, right, top = own_rule.best_box(spec)
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])
    return _map(spec, [*_dots(spec, 500, 5), Lines(corners, "", PARTS["training"], 3)])


def _pictures(spec: Spec) -> Image.Image:
    assert spec.dataset.picture
    fifteen = spec.rows("training").features.to_numpy()[:15].reshape(3, 5, *spec.dataset.picture)
    sheet = Image.fromarray(np.vstack([np.hstack(row) for row in fifteen]))
    return sheet.resize(_CANVAS, Image.Resampling.NEAREST).convert("RGBA")


def _cells(parts: np.ndarray) -> Image.Image:
    """A grid of rows, each in the colour of its part."""
    draw = ImageDraw.Draw(image := Image.new("RGBA", _CANVAS))
    wide, high = np.divide(np.subtract(_CANVAS, 100), parts.shape[::-1])
    for (row, column), part in np.ndenumerate(parts):
        left, top = 56 + column * wide, 56 + row * high
        draw.rounded_rectangle((left, top, left + wide - 12, top + high - 12), 12, PARTS[part])
    return image


def _split(spec: Spec) -> Image.Image:
    parts = np.full(len(spec.dataset.rows), "training", object)
    parts[spec.parts.validation], parts[spec.parts.test] = "validation", "test"
    return _cells(parts[: 9 * 16].reshape(9, 16))


def _folds(spec: Spec) -> Image.Image:
    return _cells(np.where(np.eye(FoldPlan().folds), "validation", "training"))


def _rare_class(spec: Spec) -> Image.Image:
    return _map(spec, sorted(_dots(spec, 900, 4), key=lambda group: -len(group.points)))


def _west(spec: Spec) -> Image.Image:
    """The east has no colour, as the model never sees its labels."""
    groups, (left, _bottom, right, _top) = _dots(spec, 500, 5), projection_of(spec.dataset).box
    middle, every = (left + right) / 2, np.concatenate([group.points for group in groups])
    west = [group._replace(points=group.points[group.points[:, 0] < middle]) for group in groups]
    return _map(spec, [*west, Dots(every[every[:, 0] >= middle], "", NEUTRAL, size=2.5), *layers.truth(spec.dataset)])


def _days(spec: Spec) -> Image.Image:
    """The target from day to day, in the colours of its parts."""
    draw = ImageDraw.Draw(image := Image.new("RGBA", _CANVAS))
    targets, days = spec.dataset.rows.targets, spec.parts.outside_test
    across = np.interp(np.arange(len(targets)), (days.min(), days.max()), (50, _CANVAS[0] - 50))
    up = np.interp(targets, (targets[days].min(), targets[days].max()), (_CANVAS[1] - 60, 60))
    for part, rows in (("training", spec.parts.train), ("validation", spec.parts.validation)):
        draw.line(np.column_stack([across, up])[np.sort(rows)].tolist(), PARTS[part], 10, "curve")
    return image


def _missed(spec: Spec) -> Image.Image:
    """Twenty ill people of each group, in red for the share that the model misses."""
    draw = ImageDraw.Draw(image := Image.new("RGBA", _CANVAS))
    found = group_findings(fit(spec, InlineExecutor(), Progress()), "home", "island")
    for start, misses in ((70, found["others_misses"]), (660, found["group_misses"])):
        for person in range(20):
            left, top = start + 98 * (person % 5), 65 + 152 * (person // 5)
            colour = MISTAKE if person >= 20 - round(20 * misses) else class_colour(0)
            draw.ellipse((left + 14, top, left + 64, top + 50), colour)
            draw.rounded_rectangle(
                (left, top + 58, left + 78, top + 128), 30, colour, corners=(True, True, False, False)
            )
    return image


# For each lesson: the step whose experiment is drawn, and how.
DRAWINGS: dict[str, tuple[int, Callable[[Spec], Image.Image]]] = {
    "examples": (1, _rectangle),
    "features": (3, _pictures),
    "loss": (2, _fitted),
    "splitting": (2, _split),
    "singapore": (2, partial(_fitted, most_dots=0)),
    "overfitting": (3, partial(_fitted, most_dots=0)),
    "cross-validation": (2, _folds),
    "spam": (1, _fitted),
    "accuracy": (1, _rare_class),
    "choosing": (1, lambda spec: _fitted(spec.with_model(starting_model(spec.data, "neighbours")))),
    "new-data": (2, _west),
    "new-people": (3, _days),
    "fairness": (2, _missed),
    "shortcuts": (1, _pictures),
}


def drawn(lesson: Lesson) -> Image.Image:
    number, draw = DRAWINGS[lesson.key]
    link = lesson.steps[number - 1].link
    assert link
    return draw(link.spec).resize(SIZE, Image.Resampling.LANCZOS)


if __name__ == "__main__":
    for each in read_folder(BUNDLED)[0]:
        drawn(each).save(PICTURES / f"{each.key}.webp", quality=70, alpha_quality=20)
