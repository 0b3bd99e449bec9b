"""A learner with its encoders, on a worker. It takes and gives values in the data's own units."""

import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lab.evaluate.field import FEW_NODES, MARGIN_CUTS, Field, survey
from lab.evaluate.plane import Plane
from lab.experiment.material import Material
from lab.models.coefficients import word_pulls
from lab.models.insides import Bars, Inside, Marks
from lab.models.losses import HELD_LOSS, TRAIN_LOSS
from lab.models.model import Ending, Examples, Model
from lab.models.network.entry import drawn_in_full
from lab.notices import Notice, Refusal
from lab.prepare.inputs import Encoder, InputPlan
from lab.prepare.scale import Scale

T = TypeVar("T")
NEURON_SIDE = 14
RESIDUALS_DRAWN = 200
_LANDMARKS = 3000
_NUMBERS_KEPT = 100_000
_NO_MARKS = Marks()


@dataclass(frozen=True)
class Checkpoint:
    """A learner's state after a step. The bytes are made and read by workers only, and never come from a user."""

    step: int = 0
    state: bytes = b""


@dataclass(frozen=True, eq=False)
class Slice:
    checkpoint: Checkpoint
    curves: np.ndarray  # (members, steps, 4)
    endings: Sequence[Ending | None]
    best_steps: list[int | None]
    notices: Sequence[Notice]
    seconds: float  # of training alone
    saving_seconds: float


@dataclass(frozen=True, eq=False)
class Sight:
    """What the live picture shows of a model."""

    field: Field | None
    mistakes: np.ndarray  # without a field: which of the first validation rows the model gets wrong
    marks: Marks
    fitted: np.ndarray  # for regression, the predictions for the first training rows
    probed: np.ndarray | None  # the outputs at the clicked point


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A finished fold's answers."""

    outputs: np.ndarray
    seconds: float
    field: Field | None


@lru_cache(maxsize=8)
def examples_for(material: Material, fold: int, plan: InputPlan) -> Examples:
    training, held = material.rows.take(material.folds[fold].train), material.rows.take(material.folds[fold].held_out)
    encoder = Encoder(training.features, plan, material.bag)
    scale = Scale() if material.classes else Scale.of(training.targets)
    targets, held_targets = (
        rows.targets if material.classes else scale.apply(rows.targets) for rows in (training, held)
    )
    inputs, held_inputs = encoder.encode(training.features), encoder.encode(held.features)
    return Examples(inputs, targets, held_inputs, held_targets, material.classes, encoder, scale, material.is_hold_out)


class Bench:
    def __init__(self, material: Material, model: Model, folds: Sequence[int]) -> None:
        self._material, self._model, self._folds = material, model, folds
        self._examples = [examples_for(material, fold, model.input_plan) for fold in folds]
        if self._examples[0].task not in model.tasks:
            raise Refusal(f"{model.title} only predicts classes, and this target is an amount. Pick another model.")
        self._learner = model.learner(self._examples)
        self._settled = False
        self._kept: dict[str, tuple[Plane, object, Any]] = {}
        self.material, self.model, self.folds = material, model, folds

    @property
    def step(self) -> int | None:
        """None once settled: the weights then belong to no one step."""
        return None if self._settled else self._learner.step

    def restore(self, state: bytes) -> None:
        self._learner.restore(pickle.loads(state))
        self._settled = False

    def advance(self, until: int, record: bool, stops: Sequence[int] = (), rest: Callable[[], object] = tuple) -> Slice:
        """`rest` is called at each of the earlier `stops` and at the end."""
        pieces, seconds = [], 0.0
        for stop in (*stops, until):
            started = time.perf_counter()
            pieces.append(self._learner.advance(stop, record))
            seconds += time.perf_counter() - started
            rest()
            if all(self._learner.endings):
                break
        curves = np.concatenate(pieces, axis=1)
        power = 1 if self._model.loss_for(self._examples[0].task) == "l1" else 2
        for curve, examples in zip(curves, self._examples, strict=True):
            curve[:, [TRAIN_LOSS, HELD_LOSS]] *= examples.target_scale.spread**power
        trained = time.perf_counter()
        learner = self._learner
        checkpoint = Checkpoint(learner.step, pickle.dumps(learner.state(), pickle.HIGHEST_PROTOCOL))
        best = [learner.best_step(member) for member in range(len(curves))]
        saving = time.perf_counter() - trained
        return Slice(checkpoint, curves, list(learner.endings), best, learner.notices, seconds, saving)

    def predict(self, features: pd.DataFrame, member: int = 0) -> np.ndarray:
        inputs = self._examples[member].encoder.encode(features)
        return self._in_own_units(member, self._learner.predict(member, inputs))

    def _in_own_units(self, member: int, outputs: np.ndarray) -> np.ndarray:
        examples = self._examples[member]
        return outputs if examples.classes else examples.target_scale.undo(outputs)

    def field(self, plane: Plane, nodes: int, cut: float = 0.5, member: int = 0) -> Field | None:
        if not plane.has_field:
            return None
        cuts, landmarks = (cut, *(MARGIN_CUTS if self._model.has_margin else ())), None
        if nodes > FEW_NODES and not plane.remark:  # in a slice, the rows lie elsewhere
            training = self._material.rows.take(self._material.folds[self._folds[member]].train[:_LANDMARKS])
            landmarks = plane.place(training), training.targets

        def predict(points: np.ndarray) -> np.ndarray:
            if nodes > FEW_NODES or member or len(points) * self._examples[0].inputs.shape[1] > _NUMBERS_KEPT:
                return self.predict(plane.features_at(points), member)
            ask = self._keeping("grid", plane, nodes, lambda: self._learner.answering(self._encoded(plane, points)))
            return self._in_own_units(0, ask())

        return survey(predict, plane, plane.affordable(nodes), cuts, landmarks)

    def _encoded(self, plane: Plane, points: np.ndarray) -> Any:
        return self._examples[0].encoder.encode(plane.features_at(points))

    def _keeping(self, name: str, plane: Plane, detail: object, make: Callable[[], T]) -> T:
        """Every moving picture asks about the same points. Equal planes may hold other rows."""
        kept = self._kept.get(name)
        if not (kept and kept[0] is plane and kept[1] == detail):
            kept = self._kept[name] = plane, detail, make()
        return kept[2]

    def look(self, plane: Plane, nodes: int, probe: np.ndarray | None, neurons: bool = True) -> Sight:
        examples, grid, clicked, probed = self._examples[0], None, None, None
        fitted, mistakes = np.empty(0), np.empty(0, int)
        sizes = self._model.layer_sizes(examples.inputs.shape[1], len(examples.classes))
        if probe is not None and plane.has_field:
            clicked = self._keeping("spot", plane, probe.tolist(), lambda: self._encoded(plane, probe[None]))
            ask = self._keeping("probe", plane, probe.tolist(), lambda: self._learner.answering(clicked))
            probed = self._in_own_units(0, ask())[0]
        if neurons and plane.has_field and drawn_in_full(sizes):
            points = plane.grid(NEURON_SIDE, NEURON_SIDE).reshape(-1, 2)
            grid = self._keeping("neurons", plane, None, lambda: self._encoded(plane, points))
        if not examples.classes and not plane.remark:
            fitted = examples.target_scale.undo(self._learner.predict(0, examples.inputs[:RESIDUALS_DRAWN]))
        if examples.classes and not plane.has_field and len(targets := examples.held_targets[:_LANDMARKS]):
            mistakes = np.flatnonzero(
                self._learner.predict(0, examples.held_inputs[:_LANDMARKS]).argmax(axis=1) != targets
            )
        marks = self._learner.marks(grid, clicked) if neurons or not sizes else _NO_MARKS
        return Sight(self.field(plane, nodes), mistakes, marks, fitted, probed)

    def marks(self) -> Marks:
        return self._learner.marks(None, None)

    def insides(self) -> list[Inside]:
        insides, examples = self._learner.insides(), self._examples[0]
        if examples.sparse and not any(isinstance(inside, Bars) and inside.signed for inside in insides):
            insides.append(word_pulls(examples, lambda inputs: self._learner.predict(0, inputs)))
        return insides

    def train(self, record: bool) -> tuple[np.ndarray, Sequence[Ending | None]]:
        """All the steps at once, without a checkpoint. Losses are in the learner's own units."""
        return self._learner.advance(self._model.steps, record), self._learner.endings

    def settle(self) -> None:
        """Go back to the best step, in every fold that stops early."""
        self._learner.settle()
        self._settled = True

    def own_outputs(self, member: int, held_out: bool) -> np.ndarray:
        """For a fold's held-out rows or its training rows."""
        examples = self._examples[member]
        inputs = examples.held_inputs if held_out else examples.inputs
        return self._in_own_units(member, self._learner.predict(member, inputs))

    def scores_along(self, values: Sequence[float]) -> np.ndarray:
        return self._learner.scores_along(values)

    def held_out(self, plane: Plane | None, nodes: int) -> list[HeldOut]:
        """Finish every fold, and answer for its held-out rows."""
        self.settle()
        answers = []
        for member in range(len(self._folds)):
            started = time.perf_counter()
            outputs = self.own_outputs(member, held_out=True)
            seconds = time.perf_counter() - started
            answers.append(HeldOut(outputs, seconds, self.field(plane, nodes, member=member) if plane else None))
        return answers
