"""Asking a worker for the live view's picture."""

import math
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from weakref import finalize

import numpy as np

from lab.evaluate.formatting import number
from lab.evaluate.metrics import Decision
from lab.evaluate.projection import Projection
from lab.evaluate.scorer import Scorer
from lab.experiment.pipeline import FittedPipeline
from lab.i18n.text import Message, joined, msg, numeral
from lab.live.encoding import pack
from lab.live.picture import picture, responses
from lab.notices import short_names, shortened

_pickles: dict[int, bytes] = {}
_unpickled = lru_cache(maxsize=128)(pickle.loads)


def pickled(projection: Projection) -> bytes:
    """Pickling costs a third of a small picture, so it is done once. Equal projections may belong to other rows."""
    if id(projection) not in _pickles:
        _pickles[id(projection)] = pickle.dumps(projection)
        finalize(projection, _pickles.pop, id(projection), None)
    return _pickles[id(projection)]


class Picture(NamedTuple):
    encoded: bytes
    seconds: float  # that it took to draw
    scores: tuple[float, ...]  # training and validation, if they were asked for
    interval: tuple[float, float] | None  # of that validation score
    answer: tuple[Message, ...] = ()  # at the probe: what the model says, and where that is


@dataclass(frozen=True)
class PictureRequest:
    """Runs on a worker, by itself or as part of a chunk."""

    projection: bytes
    scorer: Scorer
    rescores: bool
    probe: tuple[float, float] | None
    nodes: int
    neurons: bool

    def __call__(self, pipeline: FittedPipeline) -> Picture:
        return self.capture(pipeline)()

    def capture(self, pipeline: FittedPipeline) -> Callable[[], Picture]:
        started, projection, decision = time.perf_counter(), _unpickled(self.projection), self.scorer.decision
        probe = None if self.probe is None else projection.at_shares(np.array(self.probe))
        seen = pipeline.view(projection, self.nodes, decision, probe, self.neurons)
        scores = tuple(pipeline.own_score(0, held, self.scorer) for held in (False, True) if self.rescores)
        interval = pipeline.held_interval(self.scorer) if self.rescores and pipeline.training_data.classes else None
        seconds = time.perf_counter() - started

        def draw() -> Picture:
            started, drawn = time.perf_counter(), picture(pipeline, projection, seen, probe)
            answer: tuple[Message, ...] = ()
            if self.probe and seen.probed is not None and np.isfinite(seen.probed).all():
                answer = _prediction(pipeline, seen.probed, decision), _place(self.projection, self.probe)
            if self.neurons:
                drawn["weights"] = [np.nan_to_num(layer).astype(np.float32) for layer in seen.overlay.weights]
                drawn["responses"] = responses(seen.overlay.responses)
            return Picture(pack(drawn), seconds + time.perf_counter() - started, scores, interval, answer)

        return draw


@dataclass(frozen=True)
class ProbesRequest:
    """The probe's answer at many spots, for a recording, and where each one's mark is drawn."""

    projection: bytes
    scorer: Scorer
    spots: tuple[tuple[float, float], ...]

    def __call__(self, pipeline: FittedPipeline) -> tuple[list[tuple[Message, Message]], np.ndarray]:
        projection = _unpickled(self.projection)
        points = projection.at_shares(np.array(self.spots))
        outputs = pipeline.predict(projection.features_at(points))
        answers = [
            (_prediction(pipeline, each, self.scorer.decision), _place(self.projection, spot))
            for each, spot in zip(outputs, self.spots, strict=True)
        ]
        marks = np.column_stack([points[:, 0], outputs]) if projection.is_curve else points
        return answers, projection.shares(marks).astype(np.float32)


@lru_cache(maxsize=128)
def _place(pickled_projection: bytes, shares: tuple[float, float]) -> Message:
    projection = _unpickled(pickled_projection)
    spot = projection.features_at(projection.at_shares(np.array([shares]))).iloc[0]
    left, bottom, right, top = projection.box
    spans = {projection.across: right - left, projection.up: top - bottom}

    def written(name: str) -> str:
        decimals = min(12, max(0, 2 - math.floor(math.log10(spans[name] or 1))))  # enough to tell two pixels apart
        return str(spot[name]) if projection.levels(name) else numeral(spot[name], f"z,.{decimals}f")

    labels = short_names((name for name in spans if name in spot), 20)
    return joined((f"{label} {written(name)}" for name, label in labels.items()), ", ")


def _prediction(pipeline: FittedPipeline, outputs: np.ndarray, decision: Decision) -> Message:
    if not (classes := pipeline.training_data.classes):
        return msg("Here the model says {amount}.", amount=number(float(outputs)))
    label = decision.labels(outputs[None])[0]
    name = shortened(classes[label], 30)
    if pipeline.model.gives_probabilities:
        return msg("Here the model says '{name}' ({share:.0%} sure).", name=name, share=np.exp(outputs[label]))
    return msg("Here the model says '{name}'.", name=name)
