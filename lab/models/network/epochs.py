"""The ways to take a stack through one epoch."""

import math
from functools import cache

import numpy as np
import torch
from torch import Tensor

from lab.models.network.entry import Network
from lab.models.network.heads import Head
from lab.models.network.intake import reorder
from lab.models.network.optimiser import Optimiser
from lab.models.network.passes import Pass, SkippingPass
from lab.models.network.sheet import TRAINING, Block, Sheet, spans_of

# A block has about this many activations, which fit the cache, but enough rows to keep matrix products efficient.
_BLOCK_NUMBERS, _FEWEST_BLOCK_ROWS = 160_000, 1280
# A slope this far below the largest is lost in float32 rounding when the two are added.
_NEGLIGIBLE = 2.0**-24
# With fewer weights between the layers, or fewer rows, finding the zeros costs more than it saves.
_WORTH_SKIPPING_WEIGHTS, _WORTH_SKIPPING_ROWS = 10_000, 200
_NARROWEST_SORTED_LAYER = 32
_GLIMPSED_ROWS = 128
_ROW_SORTING_PERIOD, _UNIT_SORTING_PERIOD, _FIRST_UNIT_SORTING = 4, 100, 10


class Epochs:
    """`order` is the only state that an epoch leaves behind outside the optimiser."""

    order: np.ndarray | None = None

    def __init__(self, network: Network, sheet: Sheet, head: Head, optimiser: Optimiser) -> None:
        self._network, self._sheet, self._head, self._optimiser = network, sheet, head, optimiser
        units = sum(len(layer) * layer.shape[1] for layer in optimiser.weights)
        blocks = math.ceil(sheet.width / max(_FEWEST_BLOCK_ROWS, _BLOCK_NUMBERS // units))
        spans = spans_of(sheet.width, 16 * math.ceil(sheet.width / blocks / 16))
        passage = cache(self._passage)
        self._blocks = [
            Block(sheet, span, inputs, head, passage(span.stop - span.start, sheet.training_rows_in(span)))
            for span, inputs in zip(spans, sheet.inputs.blocks(spans), strict=True)
        ]

    def _passage(self, rows: int, training_rows: int) -> Pass:
        return Pass(self._optimiser.weights, self._network.activation, rows)

    def score(self) -> np.ndarray:
        """Means, as (members, loss and score, the three parts), without dropout. NaN for a part without rows."""
        return sum(block.measure() for block in self._blocks) / self._sheet.counts

    def glance(self) -> np.ndarray:
        """Each member's training loss or an estimate of it, for less work than `score`."""
        raise NotImplementedError

    def resume(self, order: np.ndarray | None) -> None:
        """Get ready to go on from restored weights."""

    def train(self, epoch: int) -> None:
        """Go from that epoch to the next. One of the methods above has been called since the weights last changed."""
        raise NotImplementedError


class FullBatch(Epochs):
    """The forward pass that scores an epoch also gives the gradient for the next one."""

    def score(self) -> np.ndarray:
        return self._sweep(self._blocks)

    def glance(self) -> np.ndarray:
        return self._sweep([block for block in self._blocks if block.training_rows])[:, 0, TRAINING]

    def resume(self, order: np.ndarray | None) -> None:
        self.glance()

    def train(self, epoch: int) -> None:
        self._optimiser.nudge(self._network.rate_after(epoch), epoch + 1)

    def _sweep(self, blocks: list[Block]) -> np.ndarray:
        sums: np.ndarray | float = 0.0
        for block in blocks:
            sums = sums + block.measure()
            if block.training_rows:
                self._backward(block, block.slope())
        return sums / self._sheet.counts

    def _backward(self, block: Block, slope: Tensor) -> None:
        block.passage.backward(block.inputs, slope, self._optimiser.gradients, add=block.span.start > 0)


class UsingZeros(FullBatch):
    """One large network, with its rows and units sorted so that the zeros lie together and need no gathering.

    Rows that a classifier has mastered add nothing to the gradient: they go last, and the backward pass stops short of
    them. ReLU units that are never active add nothing to anything: they go first, where `SkippingPass` leaves them out.
    """

    def __init__(self, network: Network, sheet: Sheet, head: Head, optimiser: Optimiser) -> None:
        self._units_die = network.activation == "relu"
        super().__init__(network, sheet, head, optimiser)
        self._sorts_rows = sheet.inputs.quick_to_reorder and head.can_master_rows
        self._sizes = np.zeros(sheet.training_width, np.float32)  # of each training row's slope

    def _passage(self, rows: int, training_rows: int) -> Pass:
        if not self._units_die:
            return super()._passage(rows, training_rows)
        return SkippingPass(self._optimiser.weights, self._network.activation, rows, training_rows)

    def resume(self, order: np.ndarray | None) -> None:
        if order is not self.order:
            self._arrange(order)
        super().resume(order)

    def train(self, epoch: int) -> None:
        super().train(epoch)
        if epoch % _ROW_SORTING_PERIOD == 0 and self._sizes.min() < self._sizes.max() * _NEGLIGIBLE:
            order = np.arange(self._sheet.width) if self.order is None else self.order.copy()
            order[: len(self._sizes)] = order[np.argsort(-self._sizes, kind="stable")]
            self._arrange(order)
        if self._units_die and epoch % _UNIT_SORTING_PERIOD == _FIRST_UNIT_SORTING:
            self._sort_units()

    def _backward(self, block: Block, slope: Tensor) -> None:
        if not block.span.start:
            self._optimiser.clear_gradients()
        if self._sorts_rows:
            sizes = abs(slope.numpy()[0]).max(axis=0, out=self._sizes[block.span])
            counting = np.flatnonzero(~(sizes < self._sizes[: block.span.stop].max() * _NEGLIGIBLE))
            if not len(counting):
                return
            slope = slope[:, :, : (counting[-1] // 16 + 1) * 16]
        block.passage.backward(block.inputs, slope, self._optimiser.gradients, add=True)

    def _arrange(self, order: np.ndarray | None) -> None:
        self.order, rows = order, np.arange(self._sheet.width) if order is None else order
        for block in self._blocks:
            block.take(rows[block.span])

    def _sort_units(self) -> None:
        activities = []
        for block in self._blocks:
            block.passage.forward(block.inputs)
            training = (units.numpy()[0, :, : block.training_rows] for units in block.passage.units)
            activities.append([np.count_nonzero(values, axis=1) for values in training])
        for layer, counts in enumerate(zip(*activities, strict=True)):
            if len(counts[0]) >= _NARROWEST_SORTED_LAYER:
                self._optimiser.reorder_units(layer, np.argsort(np.sum(counts, axis=0), kind="stable"))


class MiniBatches(Epochs):
    def __init__(self, network: Network, sheet: Sheet, head: Head, optimiser: Optimiser) -> None:
        super().__init__(network, sheet, head, optimiser)
        rows = sheet.training_width
        self._batch_spans = spans_of(rows, rows if network.batch == "all" else network.batch)
        self._targets = torch.zeros(sheet.targets[:, :rows].shape)
        self._random = torch.Generator()
        passage = cache(lambda width: Pass(optimiser.weights, network.activation, width, network.dropout))
        slope = cache(lambda width: torch.empty(passage(width).outputs.shape))
        first = slice(0, min(_GLIMPSED_ROWS, *sheet.training_counts))
        glimpse = Pass(optimiser.weights, network.activation, first.stop)
        self._glimpse = Block(sheet, first, sheet.inputs.blocks([first])[0], head, glimpse)
        self._batches = []
        for span in self._batch_spans:
            present, width = sheet.membership.mT[:, TRAINING, None, span], span.stop - span.start
            shares = present / present.sum(2, keepdim=True)
            self._batches.append((passage(width), slope(width), self._targets[:, span].mT, shares))

    def glance(self) -> np.ndarray:
        """On the first few training rows."""
        return self._glimpse.measure()[:, 0, TRAINING] / self._glimpse.span.stop

    def train(self, epoch: int) -> None:
        orders = self._shuffle(epoch)
        reorder(self._sheet.targets.numpy(), orders, self._targets.numpy())
        batches = zip(self._sheet.inputs.batches(orders, self._batch_spans), self._batches, strict=True)
        rate, earlier = self._network.rate_after(epoch), epoch * len(self._batches)
        for count, (inputs, (passage, slope, targets, shares)) in enumerate(batches, earlier + 1):
            self._head.slope(passage.forward(inputs, self._random), targets, slope).mul_(shares)
            passage.backward(inputs, slope, self._optimiser.gradients)
            self._optimiser.nudge(rate, count)

    def _shuffle(self, epoch: int) -> list[np.ndarray]:
        """Seeded by the epoch, so that a replay needs no random state, and a member shuffles as it would alone."""
        sheet, random = self._sheet, np.random.default_rng([self._network.seed, epoch + 1])
        self._random.manual_seed(int(random.integers(2**62)))
        keys = random.random(sheet.training_width)
        orders = {count: np.argsort(keys[:count]) for count in set(sheet.training_counts)}
        return [orders[count] for count in sheet.training_counts]


def epochs_for(network: Network, sheet: Sheet, head: Head, optimiser: Optimiser) -> Epochs:
    if network.dropout or network.batches(sheet.training_width) > 1:
        return MiniBatches(network, sheet, head, optimiser)
    between_layers = sum(layer.numel() for layer in optimiser.weights[1:])
    large = between_layers >= _WORTH_SKIPPING_WEIGHTS and sheet.training_width >= _WORTH_SKIPPING_ROWS
    return (UsingZeros if large and len(sheet.training_counts) == 1 else FullBatch)(network, sheet, head, optimiser)
