"""The part of the live view that moves with the model."""

from typing import Any

import numpy as np

from lab.evaluate.plane import Plane
from lab.experiment.bench import Sight
from lab.experiment.spec import Spec
from lab.figures import shading
from lab.figures.wording import number
from lab.live.scene import MOST_POINTS, strokes
from lab.notices import shortened


def picture(spec: Spec, plane: Plane, sight: Sight, probe: np.ndarray | None) -> dict[str, Any]:
    field, marks, training = sight.field, sight.marks, spec.rows("training")
    if field is None:
        mistakes = plane.shares(plane.place(spec.rows("validation").take(sight.mistakes))).astype(np.float32)
        legend = ["◯ validation mistake"] if spec.dataset.classes else []
        return {"lines": {}, "rings": mistakes, "legend": legend, "weights": []}
    lines = shading.lines(field)

    def placed(rows: np.ndarray) -> np.ndarray:
        return plane.place(training.take(rows[:MOST_POINTS])) if len(rows) else np.empty((0, 2))

    if count := len(sight.fitted):
        lines["residual"] = shading.residuals(placed(np.arange(count)), training.targets[:count], sight.fitted, field)
    if probe is not None:
        if plane.is_curve and sight.probed is not None:
            probe = np.array([probe[0], sight.probed])
        lines["neighbour"] = [np.array([probe, point]) for point in placed(marks.neighbour_rows)]
    styles = {"fit": "━ model", "boundary": "━ model", "margin": "╍ margin", "residual": "│ miss"}
    ringed = {"◯ support vector": marks.support_rows, "◯ neighbour": marks.neighbour_rows}
    return {
        "shades": None if plane.is_curve else shading.shades(field, shading.amount_range(training.targets)),
        "width": field.values.shape[1],
        "lines": {style: strokes(each, plane) for style, each in lines.items()},
        "rings": plane.shares(placed(np.concatenate(list(ringed.values())))).astype(np.float32),
        "probe": None if probe is None else plane.shares(probe).astype(np.float32),
        "probed": "" if probe is None else _prediction(spec, plane, probe, sight.probed),
        "legend": [text for style, text in styles.items() if lines.get(style)]
        + [text for text, rows in ringed.items() if len(rows)],
        "weights": [np.nan_to_num(layer).astype(np.float32) for layer in marks.weights],
        "responses": _responses(marks.responses),
    }


def _responses(layers: list[np.ndarray]) -> np.ndarray | None:
    """Every neuron's small picture in turn, scaled to its own largest answer: 0 to 255 with 128 for zero."""
    if not layers:
        return None
    answers = np.nan_to_num(np.vstack(layers), posinf=0, neginf=0)
    # The root lifts weak answers, so that the edge where a neuron switches on stays visible.
    shares = answers / np.maximum(abs(answers).max(axis=1, keepdims=True), 1e-12)
    return (128 + 127 * np.sign(shares) * np.sqrt(abs(shares))).astype(np.uint8)


def _prediction(spec: Spec, plane: Plane, probe: np.ndarray, outputs: Any) -> str:
    spot = plane.features_at(probe[None]).iloc[0]
    axes = [name for name in (plane.across, plane.up) if name in spot]
    values = (
        f"{shortened(name, 20)} {spot[name] if plane.levels(name) else format(spot[name], '.5g')}" for name in axes
    )
    place = f"At {', '.join(values)}" if axes else "Here"
    if not np.isfinite(outputs).all():
        return ""
    if not spec.dataset.classes:
        return f"{place} the model says {number(float(outputs))}."
    sureness = f" ({np.exp(outputs.max()):.0%} sure)" if spec.model.gives_probabilities else ""
    return f"{place} the model says '{spec.dataset.classes[outputs.argmax()]}'{sureness}."
