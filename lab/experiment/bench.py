"""A learner with its encoders, on a worker. It takes and gives values in the data's own units."""

import pickle
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from lab.evaluate.field import MARGIN_CUTS, Field, survey
from lab.evaluate.plane import Plane
from lab.experiment.material import Material
from lab.models.insides import Inside, Marks
from lab.models.losses import HELD_LOSS, TRAIN_LOSS
from lab.models.model import Ending, Examples, Model
from lab.notices import Notice, Refusal
from lab.prepare.inputs import Encoder, InputPlan, Scale

NEURON_SIDE = 14
RESIDUALS_DRAWN = 200
_LANDMARKS = 3000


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

    field: Field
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
    encoder = Encoder(training.features, plan)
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

    @property
    def step(self) -> int | None:
        """None once settled: the weights then belong to no one step."""
        return None if self._settled else self._learner.step

    def restore(self, state: bytes) -> None:
        self._learner.restore(pickle.loads(state))
        self._settled = False

    def advance(self, until: int, record: bool) -> Slice:
        started = time.perf_counter()
        curves = self._learner.advance(until, record)
        power = 1 if self._model.loss_for(self._examples[0].task) == "l1" else 2
        for curve, examples in zip(curves, self._examples, strict=True):
            curve[:, [TRAIN_LOSS, HELD_LOSS]] *= examples.target_scale.spread**power
        trained = time.perf_counter()
        learner = self._learner
        checkpoint = Checkpoint(learner.step, pickle.dumps(learner.state(), pickle.HIGHEST_PROTOCOL))
        best = [learner.best_step(member) for member in range(len(curves))]
        saving = time.perf_counter() - trained
        return Slice(checkpoint, curves, list(learner.endings), best, learner.notices, trained - started, saving)

    def predict(self, features: pd.DataFrame, member: int = 0) -> np.ndarray:
        examples = self._examples[member]
        outputs = self._learner.predict(member, examples.encoder.encode(features))
        return outputs if examples.classes else examples.target_scale.undo(outputs)

    def field(self, plane: Plane, nodes: int, cut: float = 0.5, member: int = 0) -> Field:
        training = self._material.rows.take(self._material.folds[self._folds[member]].train[:_LANDMARKS])
        cuts = (cut, *(MARGIN_CUTS if self._model.has_margin else ()))
        landmarks = plane.place(training), training.targets
        return survey(lambda points: self.predict(plane.features_at(points), member), plane, nodes, cuts, landmarks)

    def look(self, plane: Plane, nodes: int, probe: np.ndarray | None) -> Sight:
        examples = self._examples[0]
        encode = examples.encoder.encode
        clicked = None if probe is None else plane.features_at(probe[None])
        grid = encode(plane.features_at(plane.grid(NEURON_SIDE, NEURON_SIDE).reshape(-1, 2)))
        marks = self._learner.marks(grid, None if clicked is None else encode(clicked))
        fitted = np.array([])
        if not examples.classes:
            fitted = examples.target_scale.undo(self._learner.predict(0, examples.inputs[:RESIDUALS_DRAWN]))
        return Sight(self.field(plane, nodes), marks, fitted, None if clicked is None else self.predict(clicked)[0])

    def insides(self) -> list[Inside]:
        return self._learner.insides()

    def held_out(self, plane: Plane | None, nodes: int) -> list[HeldOut]:
        """Finish every fold: go back to its best step if it stops early, and answer for its held-out rows."""
        self._learner.settle()
        self._settled = True
        answers = []
        for member, fold in enumerate(self._folds):
            started = time.perf_counter()
            outputs = self.predict(self._material.rows.features.iloc[self._material.folds[fold].held_out], member)
            seconds = time.perf_counter() - started
            answers.append(HeldOut(outputs, seconds, self.field(plane, nodes, member=member) if plane else None))
        return answers
