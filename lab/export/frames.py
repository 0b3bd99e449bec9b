"""The frames of a training run's GIF: the map beside growing curves."""

import numpy as np
from PIL import Image, ImageDraw

from lab.evaluate.formatting import LOSSES, PART_NAMES, format_score
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.experiment.spec import Spec
from lab.export import lettering
from lab.figures import colours, layers
from lab.figures.raster import paint
from lab.i18n.formats import number_locale
from lab.i18n.language import current_language
from lab.i18n.text import _, mid_sentence, numeral, translated
from lab.models.losses import HELD_LOSS, HELD_SCORE, TRAIN_LOSS, TRAIN_SCORE
from lab.notices import shortened

# Pillow does not antialias lines, so a frame is drawn at twice its size. All lengths here are at that size.
_SIZE = (2560, 1440)
_MAP = (80, 220, 1420, 1300)
_GRID_COLOUR = "#d5d8de"
_CURVE_POINTS, _MOST_CLASSES_NAMED = 600, 4
Area = tuple[int, int, int, int]  # left, top, right, bottom


def unwritable_names(spec: Spec, projection: Projection) -> list[str]:
    """The names in a frame that have letters which no font on this computer has."""
    classes = spec.dataset.classes if len(spec.dataset.classes) <= _MOST_CLASSES_NAMED else ()
    on_the_map = (*classes, projection.across, projection.up) if projection.has_surface else ()
    return [name for name in (spec.data.name, *on_the_map) if not lettering.can_write(translated(name))]


def _short(name: str, most: int) -> str:
    return shortened(translated(name), most).replace("…", "...")


def _write(
    draw: ImageDraw.ImageDraw,
    at: tuple[float, float],
    text: str,
    anchor: str,
    size: int = 40,
    colour: str = colours.INK,
    room: float = _SIZE[0],
) -> None:
    """Text that is wider than its `room` is written smaller."""
    text = translated(text)
    size = min(size, max(1, int(size * room / max(1, lettering.width_of(text, size)))))
    lettering.write(draw, at, text, anchor, size, colour)


def _score_text(metric: str, value: float) -> str:
    """The squared errors of prices run to many digits, so those are written as 5.1B."""
    if not 1e6 <= value < 1e12:
        return format_score(metric, value)
    from babel.numbers import format_compact_decimal  # late, as English seldom needs Babel

    return format_compact_decimal(float(f"{value:.3g}"), fraction_digits=2, locale=number_locale(current_language()))


class Frames:
    def __init__(self, spec: Spec, projection: Projection, curves: np.ndarray) -> None:
        self._spec, self._projection, self._curves = spec, projection, curves
        dots = layers.dots(spec.dataset, projection, spec.rows("training"), "training")
        self._fixed_layers: list[layers.Layer] = [*layers.truth(spec.dataset), *dots]

    def frame(self, step: int, surface: DecisionSurface | None) -> Image.Image:
        image, spec = Image.new("RGB", _SIZE, "white"), self._spec
        draw = ImageDraw.Draw(image)
        _write(draw, (80, 130), spec.model.step_label(step), "ls", 88)
        title = _("{data}: {model}", data=_short(spec.data.name, 35), model=spec.model.summary)
        _write(draw, (2480, 130), title, "rs", 46)
        if surface:
            self._draw_map(image, surface)
        left, metric = 1640 if surface else 220, spec.curve_metric
        score = (spec.score_curve_name, metric, [TRAIN_SCORE, HELD_SCORE])
        if spec.loss:
            self._draw_curves(draw, (left, 310, 2480, 700), step, LOSSES[spec.loss], "loss", [TRAIN_LOSS, HELD_LOSS])
        self._draw_curves(draw, (left, 910 if spec.loss else 310, 2480, 1300), step, *score)
        return image.reduce(2)

    def _draw_map(self, frame: Image.Image, surface: DecisionSurface) -> None:
        projection, ratio = self._projection, min(max(self._projection.ratio, 0.4), 3)
        width = min(_MAP[2] - _MAP[0], round((_MAP[3] - _MAP[1]) * ratio))
        height = round(width / ratio)
        left, top = (_MAP[0] + _MAP[2] - width) // 2, (_MAP[1] + _MAP[3] - height) // 2
        image, draw = Image.new("RGBA", (width, height), "white"), ImageDraw.Draw(frame)
        model = layers.model(surface, layers.colour_range(self._spec.dataset))
        paint(image, [*self._fixed_layers, *model], projection, 3)
        frame.paste(image, (left, top))
        draw.rectangle((left, top, left + width - 1, top + height - 1), outline=_GRID_COLOUR, width=3)
        across, up = _short(projection.across, 24), _short(projection.up, 24) or _("spread at random")
        remark = _("Training rows. Across: {across}. Up: {up}.", across=across, up=up)
        if projection.remark:
            remark += " " + _("Other features are not shown.")
        _write(draw, (_MAP[0], top + height + 60), remark, "ls", 36, room=_MAP[2] - _MAP[0])
        classes = self._spec.dataset.classes
        for label, name in enumerate(classes if len(classes) <= _MOST_CLASSES_NAMED else ()):
            at = (left + label * width / max(3, len(classes)), top - 18)
            _write(draw, at, _short(name, 13), "ls", 40, colours.class_colour(label))

    def _draw_curves(
        self, draw: ImageDraw.ImageDraw, area: Area, step: int, title: str, metric: str, columns: list[int]
    ) -> None:
        """The axes are those of the whole run, so that the curves grow and do not shift."""
        left, top, right, bottom = area
        curves, last = self._curves[:, columns], len(self._curves) - 1
        finite = curves[np.isfinite(curves)]
        if not len(finite):
            return
        low = 0.0 if metric == "loss" else max(float(finite.min()), -1.0)
        high = max(float(finite.max()), low + 1e-12) if metric == "loss" else 1.0
        low = min(low, 0.9)
        _write(draw, (left, top - 80), title, "ls", 44)
        for share in (0, 0.5, 1):
            height = bottom - share * (bottom - top)
            draw.line([(left, height), (right, height)], _GRID_COLOUR, 3)
            _write(draw, (left - 14, height), _score_text(metric, low + share * (high - low)), "rm", 34, room=190)
        _write(draw, (left, bottom + 50), "0", "ls", 34)
        _write(draw, (right, bottom + 50), numeral(last), "rs", 34)
        steps = np.unique(np.linspace(0, step, _CURVE_POINTS).astype(int))
        for place, (part, values) in enumerate(zip(("training", "validation"), curves.T, strict=True)):
            if not len(known := steps[np.isfinite(values[steps])]):
                continue
            heights = bottom - ((values[known] - low) / (high - low)).clip(0, 1) * (bottom - top)
            line, colour = list(zip(left + known / last * (right - left), heights, strict=True)), colours.PARTS[part]
            draw.line(line, colour, 6)
            draw.circle(line[-1], 10, colour)
            score = _score_text(metric, float(values[step]))
            label = _("{part} {score}", part=mid_sentence(PART_NAMES[part]), score=score)
            _write(draw, (left + 420 * place, top - 26), label, "ls", 40, colour, room=400)
