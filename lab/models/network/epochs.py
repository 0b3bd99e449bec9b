"""The ways to take a stack through one epoch."""

import math
from functools import cache, lru_cache, reduce

import numpy as np
import torch

from lab.models.network.heads import Head
from lab.models.network.input_layer import reorder
from lab.models.network.ops import Op, run
from lab.models.network.optimiser import Optimiser
from lab.models.network.passes import Passes, SkippingPasses
from lab.models.network.settings import NetworkSettings
from lab.models.network.stacked_data import TRAINING, Block, StackedData, spans_of

# A block has about this many activations, which fit the cache, but enough rows to keep matrix products efficient.
_BLOCK_NUMBERS, _FEWEST_BLOCK_ROWS = 160_000, 1280
# A row's gradient this far below the sum of all is lost in float32 rounding when it is added to them.
_NEGLIGIBLE = 2.0**-24
# With fewer weights between the layers, or fewer rows, finding the zeros costs more than it saves.
_WORTH_SKIPPING_WEIGHTS, _WORTH_SKIPPING_ROWS = 10_000, 200
_FEWEST_SORTED_UNITS = 32
_SAMPLE_ROWS = 128
_MOST_BACKWARD_OPS = 200
_MOST_ROWS_CACHED = 1000
_ROW_SORTING_PERIOD, _UNIT_SORTING_PERIOD, _FIRST_UNIT_SORTING = 4, 100, 10


class EpochRunner:
    """Trains and scores one epoch at a time. Outside the optimiser, its only state is the rows' `order`."""

    order: np.ndarray | None = None

    def __init__(self, settings: NetworkSettings, stacked: StackedData, head: Head, optimiser: Optimiser) -> None:
        self._settings, self._stacked, self._head, self._optimiser = settings, stacked, head, optimiser
        units = sum(len(layer) * layer.shape[1] for layer in optimiser.weights)
        blocks = math.ceil(stacked.width / max(_FEWEST_BLOCK_ROWS, _BLOCK_NUMBERS // units))
        spans = spans_of(stacked.width, 16 * math.ceil(stacked.width / blocks / 16))
        passes_for = cache(self._new_passes)
        self._blocks = [
            Block(stacked, span, inputs, head, passes_for(span.stop - span.start, stacked.training_rows_in(span)))
            for span, inputs in zip(spans, stacked.inputs.blocks(spans), strict=True)
        ]

    def _new_passes(self, rows: int, training_rows: int) -> Passes:
        return Passes(self._optimiser.weights, self._settings.activation, rows)

    def score(self) -> np.ndarray:
        """Means, as (members, loss and score, parts), without dropout. NaN for a part without rows."""
        return reduce(np.add, map(Block.measure, self._blocks)) / self._stacked.counts

    def estimate_loss(self) -> np.ndarray:
        """Each member's training loss or an estimate of it, for less work than `score`."""
        raise NotImplementedError

    def resume(self, order: np.ndarray | None) -> None:
        """Prepare to continue from restored weights."""

    def train(self, epoch: int) -> None:
        """Train one epoch. Call `score`, `estimate_loss` or `resume` first, whenever the weights have changed."""
        raise NotImplementedError


class FullBatch(EpochRunner):
    """The forward pass that scores an epoch also gives the gradient for the next one."""

    def __init__(self, settings: NetworkSettings, stacked: StackedData, head: Head, optimiser: Optimiser) -> None:
        super().__init__(settings, stacked, head, optimiser)
        self._backward_ops: dict[tuple[object, ...], list[Op]] = {}

    def score(self) -> np.ndarray:
        return self._forward_and_backward(self._blocks)

    def estimate_loss(self) -> np.ndarray:
        return self._forward_and_backward([block for block in self._blocks if block.training_rows])[:, 0, TRAINING]

    def resume(self, order: np.ndarray | None) -> None:
        self.estimate_loss()

    def train(self, epoch: int) -> None:
        self._optimiser.step(self._settings.rate_after(epoch), epoch + 1)

    def _forward_and_backward(self, blocks: list[Block]) -> np.ndarray:
        sums: np.ndarray | float = 0.0
        for block in blocks:
            sums = sums + block.measure()
            if block.training_rows:
                run(block.grad_ops)
                self._backward(block)
        return sums / self._stacked.counts

    def _backward(self, block: Block) -> None:
        self._run_backward(block, block.training_rows, add=block.span.start > 0)

    def _run_backward(self, block: Block, rows: int, add: bool) -> None:
        key = block, rows, *block.passes.skipped
        if key not in self._backward_ops:
            if len(self._backward_ops) > len(self._blocks) + _MOST_BACKWARD_OPS:
                self._backward_ops.clear()
            grad = block.grad[:, :, :rows]
            self._backward_ops[key] = block.passes.backward(block.inputs, grad, self._optimiser.gradients, add)
        run(self._backward_ops[key])


class SortedFullBatch(FullBatch):
    """One large network, with its rows and units sorted so that the zeros lie together and need no gathering.

    Rows that a classifier gets right with certainty add almost nothing to the gradient. They go last, and the backward
    pass stops before them, which is an approximation. ReLU units that are never active go first, where
    `SkippingPasses` leaves them out.
    """

    def __init__(self, settings: NetworkSettings, stacked: StackedData, head: Head, optimiser: Optimiser) -> None:
        self._skips_units = settings.activation == "relu"
        super().__init__(settings, stacked, head, optimiser)
        self._sorts_rows = stacked.inputs.quick_to_reorder and head.gradients_vanish
        self._magnitudes = np.zeros(stacked.training_width, np.float32)  # of each training row's gradient

    def _new_passes(self, rows: int, training_rows: int) -> Passes:
        if not self._skips_units:
            return super()._new_passes(rows, training_rows)
        return SkippingPasses(self._optimiser.weights, self._settings.activation, rows, training_rows)

    def resume(self, order: np.ndarray | None) -> None:
        if order is not self.order:
            self._reorder_rows(order)
        super().resume(order)

    def train(self, epoch: int) -> None:
        super().train(epoch)
        if epoch % _ROW_SORTING_PERIOD == 0 and self._magnitudes.min() < self._magnitudes.sum() * _NEGLIGIBLE:
            order = np.arange(self._stacked.width) if self.order is None else self.order.copy()
            order[: len(self._magnitudes)] = order[np.argsort(-self._magnitudes, kind="stable")]
            self._reorder_rows(order)
        if self._skips_units and epoch % _UNIT_SORTING_PERIOD == _FIRST_UNIT_SORTING:
            self._sort_units()

    def _backward(self, block: Block) -> None:
        if not block.span.start:
            self._optimiser.clear_gradients()
        rows = block.training_rows
        if self._sorts_rows:
            magnitudes = abs(block.grad.numpy()[0]).max(axis=0, out=self._magnitudes[block.span])
            significant = np.flatnonzero(~(magnitudes < self._magnitudes[: block.span.stop].sum() * _NEGLIGIBLE))
            rows = (significant[-1] // 16 + 1) * 16 if len(significant) else 0
        if rows:
            self._run_backward(block, rows, add=block.span.start > 0)

    def _reorder_rows(self, order: np.ndarray | None) -> None:
        self.order, rows = order, np.arange(self._stacked.width) if order is None else order
        for block in self._blocks:
            block.take(rows[block.span])

    def _sort_units(self) -> None:
        activities = []
        for block in self._blocks:
            block.measure()
            training = (units.numpy()[0, :, : block.training_rows] for units in block.passes.units)
            activities.append([np.count_nonzero(values, axis=1) for values in training])
        for layer, counts in enumerate(zip(*activities, strict=True)):
            if len(counts[0]) >= _FEWEST_SORTED_UNITS:
                self._optimiser.reorder_units(layer, np.argsort(np.sum(counts, axis=0), kind="stable"))


class MiniBatches(EpochRunner):
    def __init__(self, settings: NetworkSettings, stacked: StackedData, head: Head, optimiser: Optimiser) -> None:
        super().__init__(settings, stacked, head, optimiser)
        rows = stacked.training_width
        spans = spans_of(rows, rows if settings.batch == "all" else settings.batch)
        targets, self._random = torch.zeros(stacked.targets[:, :rows].shape), torch.Generator()
        self._targets = stacked.targets.numpy(), targets.numpy()
        self._passes_for = cache(lambda width: Passes(optimiser.weights, settings.activation, width, settings.dropout))
        first = slice(0, min(_SAMPLE_ROWS, *stacked.training_counts))
        sample_passes = Passes(optimiser.weights, settings.activation, first.stop)
        self._sample = Block(stacked, first, stacked.inputs.blocks([first])[0], head, sample_passes)
        self._batches: list[list[Op]] = []
        for span, inputs in zip(spans, stacked.inputs.batches(spans), strict=True):
            present, passes = stacked.membership.mT[:, TRAINING, None, span], self._passes_for(span.stop - span.start)
            self._batches.append(
                [
                    *passes.forward(inputs, self._random),
                    *head.grad(passes.outputs, targets[:, span].mT, present / present.sum(2, keepdim=True)),
                    *stacked.weigh(passes.outputs, targets[:, span].mT),
                    *passes.backward(inputs, passes.outputs, optimiser.gradients),
                ]
            )

    def estimate_loss(self) -> np.ndarray:
        """On the first few training rows."""
        return self._sample.measure()[:, 0, TRAINING] / self._sample.span.stop

    def train(self, epoch: int) -> None:
        orders = self._shuffle(epoch)
        reorder(self._targets[0], orders, self._targets[1])
        self._stacked.inputs.shuffle(orders)
        rate, earlier = self._settings.rate_after(epoch), epoch * len(self._batches)
        for count, ops in enumerate(self._batches, earlier + 1):
            run(ops)
            self._optimiser.step(rate, count)

    def _shuffle(self, epoch: int) -> list[np.ndarray]:
        shuffle = _cached_shuffle if self._stacked.training_width <= _MOST_ROWS_CACHED else _shuffle
        shuffles = {rows: shuffle(self._settings.seed, epoch, rows) for rows in set(self._stacked.training_counts)}
        if self._settings.dropout:
            self._random.manual_seed(shuffles[self._stacked.training_width][0])
        return [shuffles[rows][1] for rows in self._stacked.training_counts]


def _shuffle(seed: int, epoch: int, rows: int) -> tuple[int, np.ndarray]:
    """A seed for dropout, and the rows' order. Seeded by the epoch, so that a replay needs no random state."""
    random = np.random.default_rng([seed, epoch + 1])
    return int(random.integers(2**62)), random.random(rows).argsort()


# Small networks often share a seed and a row count, and seeding costs as much as two optimiser steps.
_cached_shuffle = lru_cache(maxsize=1024)(_shuffle)


def epoch_runner_for(settings: NetworkSettings, stacked: StackedData, head: Head, optimiser: Optimiser) -> EpochRunner:
    if settings.dropout or settings.batches(stacked.training_width) > 1:
        return MiniBatches(settings, stacked, head, optimiser)
    between_layers = sum(layer.numel() for layer in optimiser.weights[1:])
    large = between_layers >= _WORTH_SKIPPING_WEIGHTS and stacked.training_width >= _WORTH_SKIPPING_ROWS
    runner = SortedFullBatch if large and len(stacked.training_counts) == 1 else FullBatch
    return runner(settings, stacked, head, optimiser)
