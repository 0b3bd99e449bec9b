"""The part of the live view that changes with the model. A worker computes it for every frame."""

from typing import Any

import numpy as np

from lab.evaluate.projection import Projection
from lab.experiment.pipeline import FittedPipeline, ModelView
from lab.figures import colours, layers, shading
from lab.live.scene import encoded

_IN_LEGEND = ("model", "margin", "miss")  # viewers share pictures, so the browser has the words for these keys
_NO_POINTS = np.empty(0, np.float32)


def picture(
    pipeline: FittedPipeline, projection: Projection, seen: ModelView, probe: np.ndarray | None
) -> dict[str, Any]:
    surface, marks, data = seen.surface, seen.overlay, pipeline.training_data
    train, held_out = data.folds[0].train, data.folds[0].held_out

    def place(rows: np.ndarray) -> np.ndarray:
        return projection.place(data.rows.take(rows[: layers.MOST_POINTS]))

    def rings(rows: np.ndarray) -> np.ndarray:
        return projection.shares(place(rows)).astype(np.float32)

    if surface is None:
        legend = ["mistake"] if data.classes else []
        return {"lines": [], "rings": rings(held_out[seen.mistakes]), "legend": legend}
    amounts = (0.0, 1.0) if data.classes else shading.amount_range(data.rows.targets)
    model = layers.model(surface, amounts)
    lines = [layer for layer in model if isinstance(layer, layers.Lines)]
    if len(first := train[: len(seen.fitted)]):
        misses = layers.residuals(projection, place(first), data.rows.targets[first] - seen.fitted, amounts)
        lines.append(misses._replace(colour=colours.INK, width=0.5))
    if probe is not None and projection.is_curve and seen.probed is not None:
        probe = np.array([probe[0], seen.probed])
    if probe is not None and len(marks.neighbour_rows):
        spokes = [np.array([probe, point]) for point in place(train[marks.neighbour_rows])]
        lines.append(layers.Lines(layers.joined(spokes), "", width=1.5))
    legend = [line.kind for line in lines if line.kind in _IN_LEGEND]
    if len(ringed := marks.support_rows if len(marks.support_rows) else marks.neighbour_rows):
        legend.append("support" if len(marks.support_rows) else "neighbour")
    return {
        "shades": model[0].shades if model and isinstance(model[0], layers.Shading) else None,
        "width": surface.values.shape[1],
        "lines": [encoded(line, projection) for line in lines],
        "rings": rings(train[ringed]) if len(ringed) else _NO_POINTS,
        "probe": None if probe is None else projection.shares(probe).astype(np.float32),
        "legend": legend,
    }


def responses(activations: list[np.ndarray]) -> np.ndarray | None:
    """Each neuron's activations over the map, scaled to its own largest: 0 to 255, with 128 for zero."""
    if not activations:
        return None
    values = np.nan_to_num(np.vstack(activations), posinf=0, neginf=0)
    shares = values / np.maximum(abs(values).max(axis=1, keepdims=True), 1e-12)
    # The square root boosts small values, so that the edge where a neuron switches on stays visible.
    return (128 + 127 * np.sign(shares) * np.sqrt(abs(shares))).astype(np.uint8)
