"""What assets/live/folds.js needs to show the folds one after another. It is written in the reader's language."""

from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image

from lab.evaluate.formatting import METRICS, format_score
from lab.evaluate.projection import Projection
from lab.experiment.cross_validation import CrossValidation
from lab.figures import colours, layers
from lab.figures.base import data_url
from lab.figures.shading import amount_shades
from lab.i18n.text import _, ngettext, translated
from lab.notices import shortened

_MOST_DOTS, _MOST_CLASSES_NAMED = 1200, 6
_UNITS = 2000  # positions are whole numbers up to this, which keeps the JSON short
Json = dict[str, Any]


def folds_in_a_repeat(validation: CrossValidation) -> int:
    """The plan's repeats do not count for a split by time, or where each row is a fold."""
    folds = validation.folds
    return len(folds) // max(1, sum(len(fold.held_out) for fold in folds) // folds[0].rows)


def fold_name(validation: CrossValidation, place: int) -> str:
    if (size := folds_in_a_repeat(validation)) == len(validation.folds):
        return _("Fold {fold}", fold=place + 1)
    return _("Repeat {repeat}, fold {fold}", repeat=place // size + 1, fold=place % size + 1)


def fold_turns(validation: CrossValidation, places: range, progress: dict[int, float], stopped: bool) -> Json:
    """`places` are the folds to show, and `progress` says how far the unfinished ones are."""
    metric, dataset, projection = validation.metric, validation.spec.dataset, validation.projection
    baseline, drawn = validation.baseline[metric]["mean"], _drawn_rows(validation, places)
    turns = [
        _turn(validation, place, drawn) | _outcome(validation, place, progress.get(place, 0), stopped)
        for place in places
    ]
    classes = dataset.classes if len(dataset.classes) <= _MOST_CLASSES_NAMED else ()
    return {
        "identity": f"{validation.spec.for_training.key} {validation.plan!r} {validation.view} {places}",
        "turns": turns,
        "units": _UNITS,
        "ratio": min(max(projection.ratio, 0.8), 2),
        "dots": _dots(validation, drawn),
        "truth": _lines(layers.truth(dataset), projection),
        "classes": [
            {"name": translated(shortened(name, 20)), "colour": colours.class_colour(label), "sign": _sign(label)}
            for label, name in enumerate(classes)
        ],
        "axes": _axes(validation),
        "colours": colours.PARTS,
        "measure": translated(METRICS[metric]),
        "baseline": {"value": _finite(baseline), "text": _("Baseline: {score}", score=format_score(metric, baseline))},
    }


def _axes(validation: CrossValidation) -> str:
    """A pattern on a plane needs no names for its axes."""
    dataset, projection = validation.spec.dataset, validation.projection
    if dataset.outline:
        return ""
    across, up = (shortened(translated(name), 30) for name in (projection.across, projection.up))
    if up:
        names = _("The picture shows '{across}' from left to right, and '{up}' upwards.", across=across, up=up)
    else:
        names = _("The picture shows '{across}' from left to right. The height of a row is random.", across=across)
    return f"{names} {translated(projection.remark)}"


def _sign(label: int) -> str:
    return colours.SYMBOLS[colours.class_symbol(label)][0]


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


def _drawn_rows(validation: CrossValidation, places: range) -> np.ndarray:
    """A sample of many rows, and some of each fold's, so that even a fold of one row can be seen."""
    sample = layers.thinned(validation.folds[0].rows, _MOST_DOTS)
    return np.union1d(sample, np.concatenate([validation.folds[place].held_out[:3] for place in places]))


def _turn(validation: CrossValidation, place: int, drawn: np.ndarray) -> Json:
    """On the strip, each repeat's rows are in the order of its folds, so that a fold is one block."""
    folds, size = validation.folds, folds_in_a_repeat(validation)
    fold, first = folds[place], place - place % size
    after = sum(len(each.held_out) for each in folds[place + 1 : first + size])
    held = len(fold.held_out)
    return {
        "place": place,
        "name": fold_name(validation, place),
        "story": ngettext(
            "{name}: a new model learns from the other rows. It is scored on the {count:,} held-out row.",
            "{name}: a new model learns from the other rows. It is scored on the {count:,} held-out rows.",
            held,
            name=fold_name(validation, place),
        )
        if not len(fold.later)
        else ngettext(
            "{name}: a new model learns from the earlier rows. It is scored on the next {count:,} row.",
            "{name}: a new model learns from the earlier rows. It is scored on the next {count:,} rows.",
            held,
            name=fold_name(validation, place),
        ),
        "start": 1 - (after + held) / fold.rows,
        "size": held / fold.rows,
        "used": 1 - len(fold.later) / fold.rows,
        "held": np.flatnonzero(np.isin(drawn, fold.held_out)).tolist(),
        "unused": np.flatnonzero(np.isin(drawn, fold.later)).tolist(),
    }


def _outcome(validation: CrossValidation, place: int, progress: float, stopped: bool) -> Json:
    if place not in validation.results:
        waiting = _("{share:.0%} done", share=progress) if progress else "…"
        return {"done": False, "progress": 0 if stopped else progress, "text": _("Not run") if stopped else waiting}
    metric = validation.metric
    earlier = [fold for fold in validation.results if fold <= place]
    values = validation.values(metric)[: len(earlier)]
    if validation.is_pooled(metric):
        outputs, targets = validation.pooled()
        rows = sum(len(validation.folds[fold].held_out) for fold in earlier)
        so_far = validation.spec.score(outputs[:rows], targets[:rows])[metric]
        score = format_score(metric, so_far)
        total = ngettext("{count:,} fold: {score}", "{count:,} folds together: {score}", len(earlier), score=score)
    else:
        so_far = None if validation.score is None else float(np.nan_to_num(values).mean())
        score = format_score(metric, so_far)
        total = ngettext("{count:,} fold: {score}", "Mean of {count:,} folds: {score}", len(earlier), score=score)
    return {
        "done": True,
        "progress": 1,
        "text": translated(format_score(metric, values[-1])),
        "value": _finite(values[-1]),
        "total": {"value": _finite(so_far), "text": total},
        "model": _model(validation, place),
    }


def _positions(points: np.ndarray, projection: Projection) -> list[list[int] | None]:
    """None for a missing value, and for the gap between two lines."""
    places = (projection.shares(points).clip(-5, 5) * _UNITS).round()
    gaps, whole = np.isnan(places).any(axis=1).tolist(), np.nan_to_num(places).astype(int).tolist()
    return [None if is_gap else place for is_gap, place in zip(gaps, whole, strict=True)]


def _lines(found: list[layers.Lines], projection: Projection) -> list[Json]:
    return [{"points": _positions(each.points, projection), "dashed": each.dashed} for each in found]


def _dots(validation: CrossValidation, drawn: np.ndarray) -> Json:
    """Each row has a style, which is a place in `styles`."""
    dataset, projection = validation.spec.dataset, validation.projection
    rows = validation.training_data.rows.take(drawn)
    if dataset.classes:
        kinds = rows.targets
        looks = [(colours.class_colour(n), colours.class_symbol(n)) for n in range(len(dataset.classes))]
    elif projection.is_curve:
        kinds, looks = np.zeros(len(rows), int), [(colours.PARTS["training"], "circle")]
    else:
        shades, kinds = np.unique(amount_shades(rows.targets, layers.colour_range(dataset)) // 8, return_inverse=True)
        looks = [("#{:02x}{:02x}{:02x}".format(*colours.AMOUNT_PALETTE[8 * int(n) + 4]), "circle") for n in shades]
    return {
        "points": _positions(projection.place(rows), projection),
        "kinds": kinds.tolist(),
        "styles": [{"colour": c, "corners": colours.symbol_corners(symbol).round(2).tolist()} for c, symbol in looks],
    }


@cached(LRUCache(200), CrossValidation.picture_key, Lock())
def _model(validation: CrossValidation, place: int) -> Json:
    surface = validation.surface(place)
    found = layers.model(surface, layers.colour_range(validation.spec.dataset)) if surface else []
    shadings = (each.palette[each.shades] for each in found if isinstance(each, layers.Shading))
    return {
        "shading": next((data_url(Image.fromarray(pixels)) for pixels in shadings), None),
        "lines": _lines([each for each in found if isinstance(each, layers.Lines)], validation.projection),
    }
