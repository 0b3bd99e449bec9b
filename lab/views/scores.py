"""A model's scores on one part: cards, the map of its mistakes, and the histogram of the threshold."""

from typing import Any

import numpy as np

from lab.data.dataset import Dataset
from lab.evaluate.formatting import METRICS, format_interval, format_score
from lab.evaluate.intervals import regression_intervals
from lab.evaluate.metrics import confusion_matrix
from lab.evaluate.scoring import ONE_CLASS
from lab.evaluate.surface import DecisionSurface
from lab.experiment.result import Result
from lab.figures.colours import INK, MISTAKE, class_colour
from lab.figures.histogram import score_histogram
from lab.figures.maps import Map
from lab.figures.scores import cell_name, confusion, predicted_against_actual
from lab.i18n.text import _, joined, msg
from lab.notices import short_names, shortened
from lab.views.blocks import Card, Chart
from lab.views.drawn import drawn_once

Cell = tuple[int, int]  # actual class, predicted class


def scope_of(result: Result, metric: str) -> str:
    """Which class a score speaks of, if it is not about all rows."""
    classes = result.spec.dataset.classes
    if metric not in ONE_CLASS:
        return ""
    if len(classes) == 2:
        return msg("for '{name}'", name=shortened(classes[result.spec.decision.positive]))
    return msg("average over the classes")


def headline_cards(result: Result, part: str) -> list[Card]:
    """The chosen score with its interval, and its baseline."""
    spec, metric, interval = result.spec, result.spec.metric, result.interval(part)
    remark = joined([scope_of(result, metric), format_interval(metric, interval) if interval else ""], ", ")
    return [
        (part, METRICS[metric], format_score(metric, result.headline(part)), remark),
        ("truth", _("Baseline"), format_score(metric, result.baseline(part)[metric]), spec.baseline_name),
    ]


def other_cards(result: Result, part: str, *metrics: str) -> list[Card]:
    spec, scores, baseline = result.spec, result.scores(part), result.baseline(part)

    def remark(metric: str) -> str:
        if metric == "loss" and not spec.loss:
            return _("this model gives no probabilities")
        return scope_of(result, metric) or _("baseline {score}", score=format_score(metric, baseline[metric]))

    others = [metric for metric in metrics if metric != spec.metric]
    return [(part, METRICS[metric], format_score(metric, scores[metric]), remark(metric)) for metric in others]


def predicted_labels(result: Result, part: str) -> np.ndarray:
    return result.spec.decision.labels(result.outputs(part))


def confusion_counts(result: Result, part: str) -> np.ndarray:
    return confusion_matrix(
        result.spec.rows(part).targets, predicted_labels(result, part), len(result.spec.dataset.classes)
    )


def confusion_json(dataset: Dataset, counts: np.ndarray, cell: Cell | None = None) -> str:
    return drawn_once(lambda: confusion(counts, dataset.classes, cell).to_json(), dataset, counts, cell)


def decision_cards(result: Result, part: str) -> list[Card]:
    return [*headline_cards(result, part), *other_cards(result, part, "accuracy", *ONE_CLASS)]


def rows_in(result: Result, part: str, cell: Cell | None) -> np.ndarray:
    """Those in that cell of the confusion matrix. Without one, all the mistakes."""
    targets, labels = result.spec.rows(part).targets, predicted_labels(result, part)
    return np.flatnonzero((targets == cell[0]) & (labels == cell[1]) if cell else targets != labels)


def add_decisions(drawing: Map, result: Result, part: str, cell: Cell | None = None) -> str:
    """Adds the rows to a map of the model, and returns the map's description."""
    rows, classes = result.spec.rows(part), result.spec.dataset.classes
    drawing.rows(rows, predicted_labels(result, part))
    name = cell_name(classes[cell[0]], classes[cell[1]]) if cell else _("mistakes")
    drawing.ring(rows, rows_in(result, part, cell), name, INK if cell and cell[0] == cell[1] else MISTAKE)
    return _("The predicted classes and the boundary, with rings around the mistakes")


def add_amounts(drawing: Map, result: Result, part: str, surface: DecisionSurface | None) -> str:
    """As `add_decisions`, for regression."""
    rows = result.spec.rows(part)
    if surface and not surface.projection.remark:
        drawing.misses(rows, result.outputs(part), surface)
    drawing.rows(rows, part=part)
    return _("The model, the rows, and how far it misses each row")


def amounts_chart(result: Result, part: str) -> Chart:
    spec = result.spec
    figure = predicted_against_actual(result.outputs(part), spec.rows(part).targets, spec.dataset.target, part)
    return Chart(figure, _("Predicted against actual amounts"))


def amount_cards(result: Result, part: str) -> list[Card]:
    spec, scores, baseline = result.spec, result.scores(part), result.baseline(part)
    intervals = regression_intervals(result.outputs(part), spec.rows(part).targets, spec.groups(part))

    def remark(metric: str) -> str:
        likely = format_interval(metric, intervals[metric]) if metric in intervals else ""
        return joined([likely, _("baseline {score}", score=format_score(metric, baseline[metric]))], " · ")

    chosen_first = dict.fromkeys((spec.metric, "r2", "mae", "rmse"))
    return [(part, METRICS[metric], format_score(metric, scores[metric]), remark(metric)) for metric in chosen_first]


def histogram_data(result: Result, part: str, fixed: bool) -> dict[str, Any]:
    """For assets/live/threshold.js."""
    spec, margins = result.spec, not result.spec.model.gives_probabilities
    found = score_histogram(result.outputs(part), spec.rows(part).targets, spec.decision, margins)
    sides, names = (spec.decision.positive, 1 - spec.decision.positive), short_names(spec.dataset.classes, 22)
    positive, negative = (names[spec.dataset.classes[side]] for side in sides)

    return {
        "bars": found.bars.tolist(),
        "colours": [class_colour(side) for side in sides],
        "threshold": spec.decision.threshold,
        "thresholds": found.thresholds.tolist(),
        "places": found.places.round(5).tolist(),
        "labels": [spec.format_threshold(each) for each in found.thresholds],
        "misses": found.misses.tolist(),
        "alarms": found.false_alarms.tolist(),
        "fixed": fixed,
        "name": _("Threshold on the decision value") if margins else _("Threshold"),
        "words": {
            "missed": _("Misses"),
            "alarmed": _("False alarms"),
            "positive": _("Rows that really are '{name}'", name=positive),
            "negative": _("Rows that really are '{name}'", name=negative),
            "low": _("← The model says '{name}'", name=negative),
            "high": _("The model says '{name}' →", name=positive),
        },
    }


def can_move_threshold(result: Result, part: str) -> bool:
    return len(result.spec.dataset.classes) == 2 and bool(np.isfinite(result.outputs(part)).all())
