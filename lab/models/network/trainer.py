"""The one network trainer. A live run is a stack of one; cross-validation stacks its folds."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lab.i18n.text import msg
from lab.models.coefficients import coefficient_bars
from lab.models.explanations import Explanation, Overlay
from lab.models.losses import r_squared
from lab.models.model import EncodedFold, Estimator
from lab.models.network.early_stopping import EarlyStopping
from lab.models.network.epochs import EpochRunner, epoch_runner_for
from lab.models.network.heads import head_for
from lab.models.network.input_layer import SparseInput
from lab.models.network.ops import Op, run
from lab.models.network.optimiser import Optimiser
from lab.models.network.passes import Passes
from lab.models.network.settings import NetworkSettings, drawn_in_full
from lab.models.network.stacked_data import HELD_OUT, TRAINING, StackedData, input_layer_for
from lab.models.network.torch_adapter import with_torch_settings
from lab.notices import UserError

MOST_NUMBERS_IN_A_PASS = 500_000_000
_ROWS_AT_A_TIME = 2048
_MOST_NUMBERS_KEPT = 200_000


class Trainer(Estimator):
    @with_torch_settings
    def __init__(self, settings: NetworkSettings, folds: Sequence[EncodedFold]) -> None:
        self._settings, self._folds = settings, folds
        self._classes = len(folds[0].classes)
        self._sizes = settings.layer_sizes(folds[0].inputs.shape[1], self._classes)
        rows = len(folds[0].targets) + len(folds[0].held_targets)
        inputs = folds[0].inputs.size / len(folds[0].targets)  # of sparse ones, only those that are stored
        if rows * (inputs + sum(self._sizes[1:])) > MOST_NUMBERS_IN_A_PASS:
            raise UserError(
                msg("This network needs too much memory for so many rows. Use smaller layers or fewer rows.")
            )
        self._head = head_for(settings.loss_for(folds[0].task), self._classes)
        self._input_layer = input_layer_for(folds)
        self.optimiser = Optimiser(settings, self._sizes, len(folds), self._transposed_layers())
        self._early_stopping = EarlyStopping(len(folds), settings.patience if settings.early_stopping else None)
        self.stop_reasons = self._early_stopping.stop_reasons
        self._order: np.ndarray | None = None
        self._resumed = False

    def _transposed_layers(self) -> list[int]:
        """Sparse rows need each word's weights together. Elsewhere it speeds up the gradient over many rows."""
        many_rows = len(self._folds) == 1 and self._settings.batch == "all"
        return [0] * (self._input_layer is SparseInput) + [*range(1, len(self._settings.layers))] * many_rows

    # Lazy, because a trainer that only predicts does not need its training rows stacked.
    @cached_property
    def _stacked(self) -> StackedData:
        return StackedData(self._folds, self._head, self._settings)

    @cached_property
    def _runner(self) -> EpochRunner:
        return epoch_runner_for(self._settings, self._stacked, self._head, self.optimiser)

    @with_torch_settings
    def advance(self, until: int, record: bool) -> np.ndarray:
        self._resume()
        means = [self._score_epoch()] if self.step == 0 else []
        if not (record or self._settings.early_stopping or any(self.stop_reasons)):
            means += [np.full((len(self._folds), 2, 3), np.nan)] * self._train_unscored(until - 1)
        while self.step < until and not all(self.stop_reasons):
            self._runner.train(self.step)
            self.step += 1
            means.append(self._score_epoch())
        self._order = self._runner.order
        return self._curves(np.reshape(means, (len(means), len(self._folds), 2, 3)))

    def _resume(self) -> None:
        if not self._resumed:
            self._runner.resume(self._order)
            self._resumed = True

    def _train_unscored(self, until: int) -> int:
        """Returns how many epochs were trained.

        If the estimated loss nears divergence, all are undone, so that scoring finds the exact epoch that diverged.
        """
        start = self.step
        if start >= until:
            return 0
        before = copy.deepcopy(self.state())
        while self.step < until:
            self._runner.train(self.step)
            self.step += 1
            if self._early_stopping.near_divergence(self._runner.estimate_loss()):
                self.restore(before)
                self._resume()
                break
        return self.step - start

    def _score_epoch(self) -> np.ndarray:
        means = self._runner.score()
        self._early_stopping.observe(self.step, means[:, 0], self.optimiser.weights)
        return means

    def _curves(self, means: np.ndarray) -> np.ndarray:
        curves = means[..., [TRAINING, HELD_OUT]].swapaxes(0, 1)
        if not self._classes:
            for member, parts in enumerate(self._stacked.part_targets):
                for part, targets in enumerate(parts):
                    curves[member, :, 1, part] = r_squared(curves[member, :, 1, part], targets)
        return curves.reshape(len(curves), len(means), 4)

    @with_torch_settings
    def predict(self, member: int, inputs: Any) -> np.ndarray:
        starts = range(0, inputs.shape[0], _ROWS_AT_A_TIME)
        pieces = [self._bind_predict(member, inputs[start : start + _ROWS_AT_A_TIME])() for start in starts]
        return np.concatenate(pieces)

    @with_torch_settings
    def bind_predict(self, inputs: Any) -> Callable[[], np.ndarray]:
        small = inputs.shape[0] * sum(self._sizes) <= _MOST_NUMBERS_KEPT
        return with_torch_settings(self._bind_predict(0, inputs)) if small else super().bind_predict(inputs)

    def _bind_predict(self, member: int, inputs: Any) -> Callable[[], np.ndarray]:
        passes, ops = self._bind_forward(member, inputs)
        outputs = passes.outputs[0]

        def predict() -> np.ndarray:
            run(ops)
            return self._head.decode(outputs)

        return predict

    def _bind_forward(self, member: int, inputs: Any) -> tuple[Passes, list[Op]]:
        weights = [layer[member : member + 1] for layer in self.optimiser.weights]
        passes = Passes(weights, self._settings.activation, inputs.shape[0])
        return passes, passes.forward(self._input_layer.of([[(0, inputs)]], inputs.shape[0]))

    def state(self) -> object:
        return self.step, [tensor.numpy() for tensor in self.optimiser.tensors], self._order, self._early_stopping

    def restore(self, state: Any) -> None:
        self.step, arrays, self._order, self._early_stopping = state
        self.stop_reasons, self._resumed = self._early_stopping.stop_reasons, False
        for tensor, array in zip(self.optimiser.tensors, arrays, strict=True):
            tensor.numpy()[:] = array

    def best_step(self, member: int) -> int | None:
        return self._early_stopping.best_epoch(member)

    @with_torch_settings
    def restore_best(self) -> None:
        for member, best in enumerate(self._early_stopping.best_weights):
            for layer, weights in zip(self.optimiser.weights, best, strict=False):
                layer[member].numpy()[:] = weights

    def explanations(self) -> list[Explanation]:
        if self._settings.layers:
            return []
        return [coefficient_bars(self._folds[0], self.optimiser.weights[0].numpy()[0, :, :-1].copy())]

    @with_torch_settings
    def overlay(self, grid: Any, probe: Any) -> Overlay:
        if not drawn_in_full(self._sizes):
            return Overlay()
        weights = [layer[0, :, :-1].numpy().copy() for layer in self.optimiser.weights]
        if grid is None:
            return Overlay(weights=weights)
        passes, ops = self._bind_forward(0, grid)
        run(ops)
        return Overlay(
            weights=weights, responses=[grid.T, *(units[0].numpy() for units in (*passes.units, passes.outputs))]
        )
