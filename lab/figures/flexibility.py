"""What assets/live/flexibility.js draws: a map's layers as SVG paths, and each stop's scores and words."""

from typing import Any

import numpy as np
from PIL import Image

from lab.evaluate.formatting import METRICS, PART_NAMES, SHARES, format_score
from lab.evaluate.projection import Projection
from lab.experiment.spec import changed_settings
from lab.figures import colours, layers
from lab.figures.base import data_url
from lab.figures.dates import date_ticks, is_date
from lab.figures.instruments import LOWEST_R2
from lab.i18n.text import _, joined, ngettext, translated
from lab.instruments.flexibility import TITLES, Flexibility
from lab.instruments.instrument import PROBE_POINTS
from lab.notices import short_names, shortened

_WIDTH = 1000  # of the drawing, in its own units
_MOST_LEVELS, _AMOUNT_COLOURS = 8, 16
Json = dict[str, Any]


class _Frame:
    def __init__(self, projection: Projection) -> None:
        self.projection, self.height = projection, round(_WIDTH / min(max(projection.ratio, 0.8), 2.2))

    def place(self, points: np.ndarray) -> np.ndarray:
        shares = self.projection.shares(points).clip(-20, 20)
        return (shares * (1, -1) + (0, 1)) * (_WIDTH, self.height)

    def line(self, points: np.ndarray) -> str:
        placed = self.place(points)
        runs = np.ma.clump_unmasked(np.ma.masked_invalid(placed.sum(axis=1)))
        return "".join(_path(placed[run]) for run in runs)

    def dots(self, points: np.ndarray, symbol: str, radius: float) -> str:
        placed = self.place(points[np.isfinite(points).all(axis=1)])
        if symbol == "circle":
            arcs = f"a{radius} {radius} 0 1 0 0 {2 * radius}a{radius} {radius} 0 1 0 0 {-2 * radius}"
            return "".join(f"M{x:.0f} {y - radius:.0f}{arcs}" for x, y in placed.tolist())
        return "".join(_path(corners) + "z" for corners in placed[:, None] + radius * colours.symbol_corners(symbol))


def _path(points: np.ndarray) -> str:
    return "M" + " ".join(map("{:g}".format, points.round(1).ravel().tolist()))


def _radius(found: Flexibility) -> float:
    count = len(found.drawn_rows)
    return 8 if count < 150 else 6 if count < 600 else 4


def _rows(found: Flexibility, frame: _Frame) -> list[Json]:
    rows, radius, drawn = found.drawn_rows, _radius(found), []
    for group in layers.dots(found.spec.dataset, found.projection, rows, "training"):
        if isinstance(group.colour, str):
            drawn.append({"colour": group.colour, "path": frame.dots(group.points, group.symbol, radius)})
            continue
        step = len(colours.AMOUNT_PALETTE) // _AMOUNT_COLOURS
        for band in np.unique(group.colour // step):
            colour = "rgb({},{},{})".format(*colours.AMOUNT_PALETTE[band * step + step // 2])
            points = group.points[group.colour // step == band]
            drawn.append({"colour": colour, "path": frame.dots(points, "circle", radius)})
    return drawn


def _legend(found: Flexibility) -> list[Json]:
    dataset, projection = found.spec.dataset, found.projection
    entries = [
        (colours.SYMBOLS[colours.class_symbol(label)][0], colours.class_colour(label), translated(shortened(name, 20)))
        for label, name in enumerate(dataset.classes[: len(colours.CLASSES)])
    ]
    if projection.is_curve:
        entries = [("●", colours.PARTS["training"], _("training rows"))]
    elif not dataset.classes:
        target = shortened(dataset.target, 20)
        entries = [
            ("●", colours.AMOUNTS[0], _("low {target}", target=target)),
            ("●", colours.AMOUNTS[-1], _("high {target}", target=target)),
        ]
    if projection.is_curve or (dataset.classes and projection.has_surface):
        entries.append(("", "currentColor", _("model")))
    if found.marks_mistakes:
        entries.append(("○", "currentColor", _("training row that it gets wrong")))
    if dataset.outline:
        entries.append(("", colours.PARTS["truth"], _("true curve") if projection.is_curve else _("true outline")))
    return [{"symbol": symbol, "colour": colour, "name": name} for symbol, colour, name in entries]


def _axes(found: Flexibility) -> list[Json]:
    """A map or a shape needs none."""
    projection = found.projection
    names = () if projection.aspect else (projection.across, projection.up)
    return [_axis(found, name, *projection.box[side::2]) for side, name in enumerate(names)]


def _axis(found: Flexibility, name: str, low: float, high: float) -> Json:
    """Without `ticks`, the browser picks round numbers."""
    levels, ticks = found.projection.levels(name), None
    if is_date(found.spec.dataset, name):
        ticks = list(date_ticks(low, high).items())
    elif levels or not name:
        ticks = list(enumerate(short_names(levels, 12).values())) if len(levels) <= _MOST_LEVELS else []
    return {"name": shortened(translated(name), 40), "range": (low, high), "ticks": ticks}


def _stop(found: Flexibility, place: int, frame: _Frame) -> Json:
    stop, kind = found.stops[place], found.kind(place)
    drawn = layers.model(stop.surface, layers.colour_range(found.spec.dataset)) if stop.surface else []
    shading = [each.palette[each.shades] for each in drawn if isinstance(each, layers.Shading)]
    lines = [each.points for each in drawn if isinstance(each, layers.Lines) and not each.dashed]
    scores = [stop.training, stop.validation, *([stop.truth] if np.isfinite(found.stops[0].truth) else [])]
    control = stop.model.controls().get(found.planned.setting)  # a network's width has none
    value = control.show(stop.value) if control else stop.value
    changes = changed_settings("model", found.own_model, stop.model)
    says_more = changes and (len(changes) > 1 or not control)
    return {
        "changes": _("Using it changes your model. {changes}.", changes=joined(changes, "; ")) if says_more else "",
        "kind": kind,
        "title": translated(TITLES[kind]),
        "sentence": translated(found.sentence(place)),
        "setting": _("{setting}: {value}", setting=found.planned.label, value=value),
        "scores": [max(score, LOWEST_R2) if np.isfinite(score) else None for score in scores],
        "texts": [translated(format_score(found.spec.metric, score)) for score in scores],
        "shading": data_url(Image.fromarray(shading[0])) if shading else "",
        "rings": frame.dots(found.projection.place(found.drawn_rows)[stop.mistakes], "circle", 2 * _radius(found)),
        "line": "".join(map(frame.line, lines)),
    }


def flexibility_drawing(found: Flexibility) -> Json:
    """In the reader's language. Before the fits end, it has the rows but no stops."""
    frame, metric = _Frame(found.projection), found.spec.metric
    held = len(found.held_out)
    remarks = {
        "training": _("rows it learned from"),
        "validation": ngettext("{count:,} new row, from one fold", "{count:,} new rows, from one fold", held)
        if found.uses_fold
        else ngettext("{count:,} new row, held back", "{count:,} new rows, held back", held),
        "truth": _("{count:,} fresh points", count=PROBE_POINTS),
    }
    stops = [_stop(found, place, frame) for place in range(len(found.stops))]
    parts = list(remarks)[: len(stops[0]["scores"])] if stops else []
    baseline = _("baseline {score}", score=format_score(metric, found.baseline))
    return {
        "size": (_WIDTH, frame.height),
        "rows": _rows(found, frame),
        "outline": "".join(frame.line(each.points) for each in layers.truth(found.spec.dataset)),
        "truthColour": colours.PARTS["truth"],
        "legend": _legend(found),
        "axes": _axes(found),
        "stops": stops,
        "best": found.best if stops else 0,
        "opening": found.opening_place if stops else 0,
        "parts": [
            {"name": translated(PART_NAMES[part]), "remark": remarks[part], "colour": colours.PARTS[part]}
            for part in parts
        ],
        "metric": {"name": translated(METRICS[metric]), "isShare": metric in SHARES},
        "baseline": {"score": found.baseline, "text": baseline} if np.isfinite(found.baseline) else None,
    }
