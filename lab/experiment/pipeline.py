"""An estimator with its encoders, on a worker. It takes and gives values in the data's own units."""

import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from lab.evaluate.metrics import Decision
from lab.evaluate.projection import Projection
from lab.evaluate.scorer import Scorer
from lab.evaluate.surface import FEW_NODES, MARGIN_CUTS, DecisionSurface, evaluate_grid
from lab.experiment.checkpoints import Checkpoint
from lab.experiment.chunks import Chunk
from lab.experiment.training_data import TrainingData
from lab.models.coefficients import word_effects
from lab.models.explanations import Bars, Explanation, Overlay
from lab.models.losses import HELD_LOSS, TRAIN_LOSS
from lab.models.model import EncodedFold, ModelConfig
from lab.models.network.settings import drawn_in_full
from lab.prepare.inputs import Encoder, InputPlan
from lab.prepare.scale import Scale

T = TypeVar("T")
NEURON_SIDE = 14
RESIDUALS_DRAWN = 200
_MOST_ROWS_DRAWN = 3000
_MOST_NUMBERS_CACHED = 100_000
_NO_OVERLAY = Overlay()


@dataclass(frozen=True, eq=False)
class ModelView:
    """What the live picture shows of a model."""

    surface: DecisionSurface | None
    mistakes: np.ndarray  # without a surface: which of the first validation rows the model gets wrong
    overlay: Overlay
    fitted: np.ndarray  # for regression, the predictions for the first training rows
    probed: np.ndarray | None  # the outputs at the clicked point


def _cache_share(fold: EncodedFold) -> int:
    """Of eight. A large fold is not kept at all."""
    return 1 + fold.inputs.size // 4_000_000


@cached(LRUCache(8, _cache_share), lock=Lock())
def encoded_fold(data: TrainingData, fold: int, plan: InputPlan) -> EncodedFold:
    training, held = data.rows.take(data.folds[fold].train), data.rows.take(data.folds[fold].held_out)
    encoder = Encoder(training.features, plan, data.bag)
    scale = Scale() if data.classes else Scale.of(training.targets)
    targets, held_targets = (rows.targets if data.classes else scale.apply(rows.targets) for rows in (training, held))
    inputs, held_inputs = encoder.encode(training.features), encoder.encode(held.features)
    return EncodedFold(inputs, targets, held_inputs, held_targets, data.classes, encoder, scale, data.is_hold_out)


def surface_cuts(model: ModelConfig, decision: Decision) -> tuple[float, ...]:
    return decision.cut, *(MARGIN_CUTS if model.has_margin else ())


class FittedPipeline:
    """It holds one model for each of its folds. `member` is a position among those."""

    def __init__(self, training_data: TrainingData, model: ModelConfig, folds: Sequence[int]) -> None:
        self.training_data, self.model = training_data, model
        self.folds = [training_data.folds[fold] for fold in folds]
        self._encoded = [encoded_fold(training_data, fold, model.input_plan) for fold in folds]
        self.estimator = model.estimator(self._encoded)
        self._at_best_step = False
        self._cache: dict[str, tuple[Projection, object, Any]] = {}

    @property
    def step(self) -> int | None:
        """None after `use_best_step`: the members may then be at different steps."""
        return None if self._at_best_step else self.estimator.step

    def restore(self, state: bytes) -> None:
        self.estimator.restore(pickle.loads(state))
        self._at_best_step = False

    def use_best_step(self) -> None:
        """For every fold that stops early."""
        self.estimator.restore_best()
        self._at_best_step = True

    def advance(
        self,
        until: int,
        record: bool,
        pauses: Sequence[int] = (),
        on_pause: Callable[[], object] = tuple,
        save: bool = True,
    ) -> Chunk:
        """`on_pause` is called at each of the earlier steps in `pauses`, and at the end."""
        estimator, pieces, seconds = self.estimator, [], 0.0
        for step in (*pauses, until):
            started = time.perf_counter()
            pieces.append(estimator.advance(step, record))
            seconds += time.perf_counter() - started
            on_pause()
            if all(estimator.stop_reasons):
                break
        curves = np.concatenate(pieces, axis=1)
        power = 1 if self.model.loss_for(self._encoded[0].task) == "l1" else 2
        for curve, fold in zip(curves, self._encoded, strict=True):
            curve[:, [TRAIN_LOSS, HELD_LOSS]] *= fold.target_scale.spread**power
        trained = time.perf_counter()
        state = pickle.dumps(estimator.state(), pickle.HIGHEST_PROTOCOL) if save else b""
        best = [estimator.best_step(member) for member in range(len(curves))]
        checkpoint, saving = Checkpoint(estimator.step, state), time.perf_counter() - trained
        return Chunk(checkpoint, curves, list(estimator.stop_reasons), best, estimator.notices, seconds, saving)

    def predict(self, features: pd.DataFrame, member: int = 0) -> np.ndarray:
        return self._outputs(member, self._encoded[member].encoder.encode(features))

    @property
    def encoder(self) -> Encoder:
        """The first member's."""
        return self._encoded[0].encoder

    def predict_encoded(self, inputs: Any) -> np.ndarray:
        return self._outputs(0, inputs)

    def own_outputs(self, member: int, held_out: bool) -> np.ndarray:
        """For a fold's held-out rows or its training rows."""
        fold = self._encoded[member]
        return self._outputs(member, fold.held_inputs if held_out else fold.inputs)

    def own_score(self, member: int, held_out: bool, scorer: Scorer) -> float:
        fold = self.folds[member]
        targets = self.training_data.rows.targets[fold.held_out if held_out else fold.train]
        return scorer(self.own_outputs(member, held_out), targets) if len(targets) else np.nan

    def held_interval(self, scorer: Scorer) -> tuple[float, float] | None:
        data = self.training_data
        return (
            scorer.interval(self.own_outputs(0, True), data.held_targets, data.held_groups)
            if len(data.held_targets)
            else None
        )

    def _outputs(self, member: int, inputs: Any) -> np.ndarray:
        return self._unscaled(member, self.estimator.predict(member, inputs))

    def _unscaled(self, member: int, outputs: np.ndarray) -> np.ndarray:
        fold = self._encoded[member]
        return outputs if fold.classes else fold.target_scale.undo(outputs)

    def surface(
        self, projection: Projection, nodes: int, decision: Decision, member: int = 0
    ) -> DecisionSurface | None:
        if not projection.has_surface:
            return None
        known = None
        if nodes > FEW_NODES and not projection.remark:  # with more than two features, the rows lie off the surface
            training = self.training_data.rows.take(self.folds[member].train[:_MOST_ROWS_DRAWN])
            known = projection.place(training), training.targets

        def predict(points: np.ndarray) -> np.ndarray:
            if nodes > FEW_NODES or member or len(points) * self._encoded[0].inputs.shape[1] > _MOST_NUMBERS_CACHED:
                return self.predict(projection.features_at(points), member)
            return self._predict_again("grid", projection, nodes, points)

        return evaluate_grid(
            predict, projection, projection.affordable(nodes), surface_cuts(self.model, decision), known
        )

    def _inputs_at(self, projection: Projection, points: np.ndarray) -> Any:
        return self._encoded[0].encoder.encode(projection.features_at(points))

    def _predict_again(self, name: str, projection: Projection, key: object, points: np.ndarray) -> np.ndarray:
        """For the points that every frame of the live view asks about."""
        ask = self._cached(
            name, projection, key, lambda: self.estimator.bind_predict(self._inputs_at(projection, points))
        )
        return self._unscaled(0, ask())

    def _cached(self, name: str, projection: Projection, key: object, make: Callable[[], T]) -> T:
        """Projections are compared by identity, because equal ones may belong to other rows."""
        known = self._cache.get(name)
        if not (known and known[0] is projection and known[1] == key):
            known = self._cache[name] = projection, key, make()
        return known[2]

    def view(
        self, projection: Projection, nodes: int, decision: Decision, probe: np.ndarray | None, neurons: bool = True
    ) -> ModelView:
        fold, grid, clicked, probed = self._encoded[0], None, None, None
        fitted, mistakes = np.empty(0), np.empty(0, int)
        sizes = self.model.layer_sizes(fold.inputs.shape[1], len(fold.classes))
        if probe is not None and projection.has_surface:
            spot = probe[None]
            clicked = self._cached("spot", projection, probe.tolist(), lambda: self._inputs_at(projection, spot))
            probed = self._predict_again("probe", projection, probe.tolist(), spot)[0]
        if neurons and projection.has_surface and drawn_in_full(sizes):
            points = projection.grid(NEURON_SIDE, NEURON_SIDE).reshape(-1, 2)
            grid = self._cached("neurons", projection, None, lambda: self._inputs_at(projection, points))
        if not fold.classes and not projection.remark:
            fitted = self._outputs(0, fold.inputs[:RESIDUALS_DRAWN])
        if fold.classes and not projection.has_surface and len(targets := fold.held_targets[:_MOST_ROWS_DRAWN]):
            mistakes = np.flatnonzero(decision.labels(self._outputs(0, fold.held_inputs[:_MOST_ROWS_DRAWN])) != targets)
        overlay = self.estimator.overlay(grid, clicked) if neurons or not sizes else _NO_OVERLAY
        return ModelView(self.surface(projection, nodes, decision), mistakes, overlay, fitted, probed)

    def support_rows(self) -> np.ndarray:
        return self.estimator.overlay(None, None).support_rows

    def support_vectors(self) -> int:
        return len(self.support_rows())

    def explanations(self) -> list[Explanation]:
        explanations, fold = self.estimator.explanations(), self._encoded[0]
        if fold.encoder.has_words and not any(isinstance(each, Bars) and each.signed for each in explanations):
            explanations.append(word_effects(fold, lambda inputs: self.estimator.predict(0, inputs)))
        return explanations
