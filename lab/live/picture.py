"""The part of the live view that moves with the model. It is drawn on a worker."""

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from weakref import finalize

import numpy as np

from lab.evaluate.plane import Plane
from lab.experiment.bench import Bench, Sight
from lab.figures import shading
from lab.figures.wording import number
from lab.live.frame import pack
from lab.live.scene import MOST_POINTS, strokes
from lab.notices import shortened

_NO_POINTS = np.empty(0, np.float32)
_sealed: dict[int, bytes] = {}
_unsealed = lru_cache(maxsize=128)(pickle.loads)


def sealed(plane: Plane) -> bytes:
    """Pickling a plane costs a third of a small picture, so it is done once. Equal planes may hold other rows."""
    if id(plane) not in _sealed:
        _sealed[id(plane)] = pickle.dumps(plane)
        finalize(plane, _sealed.pop, id(plane), None)
    return _sealed[id(plane)]


@dataclass(frozen=True)
class Portrait:
    """A job for a bench. It gives the picture as a frame, and the seconds that it took."""

    plane: bytes
    probe: tuple[float, float] | None
    nodes: int
    neurons: bool

    def shows(self, plane: bytes, probe: tuple[float, float] | None) -> bool:
        return (self.plane, self.probe) == (plane, probe)

    def __call__(self, bench: Bench) -> tuple[bytes, float]:
        return self.expose(bench)()

    def expose(self, bench: Bench) -> Callable[[], tuple[bytes, float]]:
        started, plane = time.perf_counter(), _unsealed(self.plane)
        probe = None if self.probe is None else plane.at_shares(np.array(self.probe))
        sight = bench.look(plane, self.nodes, probe, self.neurons)
        looking = time.perf_counter() - started

        def develop() -> tuple[bytes, float]:
            started, drawn = time.perf_counter(), _picture(bench, plane, sight, probe)
            if self.probe and sight.probed is not None:
                drawn["probed"] = _prediction(bench, _place(self.plane, self.probe), sight.probed)
            if self.neurons:
                drawn["weights"] = [np.nan_to_num(layer).astype(np.float32) for layer in sight.marks.weights]
                drawn["responses"] = _responses(sight.marks.responses)
            return pack(drawn), looking + time.perf_counter() - started

        return develop


def _picture(bench: Bench, plane: Plane, sight: Sight, probe: np.ndarray | None) -> dict[str, Any]:
    field, marks, material = sight.field, sight.marks, bench.material
    fold = material.folds[0]
    if field is None:
        mistakes = plane.shares(plane.place(material.rows.take(fold.held_out[sight.mistakes]))).astype(np.float32)
        return {"lines": {}, "rings": mistakes, "legend": ["◯ validation mistake"] if material.classes else []}
    targets = np.empty(0) if material.classes else material.rows.targets[fold.train]
    lines = shading.lines(field)

    def placed(rows: np.ndarray) -> np.ndarray:
        return plane.place(material.rows.take(fold.train[rows[:MOST_POINTS]])) if len(rows) else np.empty((0, 2))

    if count := len(sight.fitted):
        lines["residual"] = shading.residuals(placed(np.arange(count)), targets[:count], sight.fitted, field)
    if probe is not None:
        if plane.is_curve and sight.probed is not None:
            probe = np.array([probe[0], sight.probed])
        lines["neighbour"] = [np.array([probe, point]) for point in placed(marks.neighbour_rows)]
    styles = {"fit": "━ model", "boundary": "━ model", "margin": "╍ margin", "residual": "│ miss"}
    ringed = {"◯ support vector": marks.support_rows, "◯ neighbour": marks.neighbour_rows}
    rings = [rows for rows in ringed.values() if len(rows)]
    span = (0.0, 1.0) if material.classes else shading.amount_range(targets)
    return {
        "shades": None if plane.is_curve else shading.shades(field, span),
        "width": field.values.shape[1],
        "lines": {style: strokes(each, plane) for style, each in lines.items() if each},
        "rings": plane.shares(placed(np.concatenate(rings))).astype(np.float32) if rings else _NO_POINTS,
        "probe": None if probe is None else plane.shares(probe).astype(np.float32),
        "legend": [text for style, text in styles.items() if lines.get(style)]
        + [text for text, rows in ringed.items() if len(rows)],
    }


def _responses(layers: list[np.ndarray]) -> np.ndarray | None:
    """Every neuron's small picture in turn, scaled to its own largest answer: 0 to 255 with 128 for zero."""
    if not layers:
        return None
    answers = np.nan_to_num(np.vstack(layers), posinf=0, neginf=0)
    # The root lifts weak answers, so that the edge where a neuron switches on stays visible.
    shares = answers / np.maximum(abs(answers).max(axis=1, keepdims=True), 1e-12)
    return (128 + 127 * np.sign(shares) * np.sqrt(abs(shares))).astype(np.uint8)


@lru_cache(maxsize=128)
def _place(sealed_plane: bytes, shares: tuple[float, float]) -> str:
    plane = _unsealed(sealed_plane)
    spot = plane.features_at(plane.at_shares(np.array([shares]))).iloc[0]
    axes = [name for name in (plane.across, plane.up) if name in spot]
    values = (
        f"{shortened(name, 20)} {spot[name] if plane.levels(name) else format(spot[name], '.5g')}" for name in axes
    )
    return f"At {', '.join(values)}" if axes else "Here"


def _prediction(bench: Bench, place: str, outputs: np.ndarray) -> str:
    if not np.isfinite(outputs).all():
        return ""
    if not bench.material.classes:
        return f"{place} the model says {number(float(outputs))}."
    sureness = f" ({np.exp(outputs.max()):.0%} sure)" if bench.model.gives_probabilities else ""
    return f"{place} the model says '{bench.material.classes[outputs.argmax()]}'{sureness}."
