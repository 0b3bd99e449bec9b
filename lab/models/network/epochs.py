"""The ways to take a stack through one epoch."""

import numpy as np
import torch
from torch import Tensor

from lab.models.network.entry import Network
from lab.models.network.heads import Head
from lab.models.network.optimiser import Optimiser
from lab.models.network.passes import Pass
from lab.models.network.sheet import Sheet

# A slope this far below the largest is lost in float32 rounding when the two are added.
_NEGLIGIBLE = 2.0**-24
# Below this many multiplications in a pass, finding the negligible rows costs more than it saves.
_WORTH_SKIPPING_ROWS = 8_000_000


class Epochs:
    """`order` is the only state that an epoch leaves behind outside the optimiser."""

    order: np.ndarray | None = None

    def __init__(self, network: Network, sheet: Sheet, head: Head, optimiser: Optimiser) -> None:
        self._network, self._sheet, self._head, self._optimiser = network, sheet, head, optimiser
        self._whole = Pass(optimiser.weights, network.activation, sheet.width)

    def score(self) -> np.ndarray:
        """Pass every row through the present weights, without dropout."""
        return self._sheet.means(self._whole.forward(self._sheet.inputs))

    def resume(self, order: np.ndarray | None) -> None:
        """Get ready to go on from restored weights."""

    def train(self, epoch: int) -> None:
        """Go from that epoch to the next. `score` or `resume` has been called since the weights last changed."""
        raise NotImplementedError


class FullBatch(Epochs):
    """The forward pass that scored the last epoch also serves as the first half of this one."""

    def __init__(self, network: Network, sheet: Sheet, head: Head, optimiser: Optimiser) -> None:
        super().__init__(network, sheet, head, optimiser)
        training = slice(sheet.training_width)
        self._outputs, self._targets = self._whole.outputs[:, :, training], sheet.targets[:, :, training]
        self._inputs_by_row = sheet.inputs[:, :, training].mT
        self._shares = sheet.is_training / sheet.is_training.sum(2, keepdim=True)
        self._slope = torch.empty(self._outputs.shape)

    def resume(self, order: np.ndarray | None) -> None:
        self._whole.forward(self._sheet.inputs)

    def train(self, epoch: int) -> None:
        self._head.slope(self._outputs, self._targets, self._slope).mul_(self._shares)
        self._backward()
        self._optimiser.nudge(self._network.rate_after(epoch), epoch + 1)

    def _backward(self) -> None:
        self._whole.backward(self._inputs_by_row, self._slope, self._optimiser.gradients)


class HardRowsFirst(FullBatch):
    """One large classifier. Rows that it has mastered add nothing to the gradient, so the backward pass skips them.

    The rows are kept sorted by their last slope. Those that count are then a prefix, and nothing has to be gathered.
    """

    def resume(self, order: np.ndarray | None) -> None:
        self._arrange(np.arange(self._sheet.training_width) if order is None else order)
        super().resume(order)

    def _backward(self) -> None:
        sizes = abs(self._slope[0].numpy()).max(axis=0)
        counting = np.flatnonzero(sizes > sizes.max() * _NEGLIGIBLE)
        rows = (counting[-1] // 16 + 1) * 16 if len(counting) else len(sizes)
        self._whole.backward(self._inputs_by_row[:, :rows], self._slope[:, :, :rows], self._optimiser.gradients)
        by_size = np.argsort(-sizes, kind="stable")
        self._arrange(by_size if self.order is None else self.order[by_size])

    def _arrange(self, order: np.ndarray) -> None:
        self.order, sheet = order, self._sheet
        self._inputs_by_row[0].numpy()[:] = sheet.inputs_by_row[0].numpy()[order]
        self._targets[0].numpy()[:] = sheet.targets_by_row[0].numpy()[order].T


class MiniBatches(Epochs):
    def __init__(self, network: Network, sheet: Sheet, head: Head, optimiser: Optimiser) -> None:
        super().__init__(network, sheet, head, optimiser)
        members, rows = len(sheet.training_counts), sheet.training_width
        self._inputs = torch.zeros(members, rows, sheet.inputs_by_row.shape[2])
        self._targets = torch.zeros(members, rows, sheet.targets_by_row.shape[2])
        self._random = torch.Generator()
        size = rows if network.batch == "all" else network.batch
        passes: dict[int, tuple[Pass, Tensor]] = {}
        self._batches = []
        for start in range(0, rows, size):
            span, width = slice(start, start + size), min(size, rows - start)
            if width not in passes:
                batch_pass = Pass(optimiser.weights, network.activation, width, network.dropout)
                passes[width] = batch_pass, torch.empty(batch_pass.outputs.shape)
            present, inputs = sheet.is_training[:, :, span], self._inputs[:, span]
            shares = present / present.sum(2, keepdim=True)
            self._batches.append((*passes[width], inputs.mT, inputs, self._targets[:, span].mT, shares))

    def train(self, epoch: int) -> None:
        self._shuffle(epoch)
        rate, count = self._network.rate_after(epoch), epoch * len(self._batches)
        for batch_pass, slope, inputs, inputs_by_row, targets, shares in self._batches:
            self._head.slope(batch_pass.forward(inputs, self._random), targets, slope).mul_(shares)
            batch_pass.backward(inputs_by_row, slope, self._optimiser.gradients)
            count += 1
            self._optimiser.nudge(rate, count)

    def _shuffle(self, epoch: int) -> None:
        """Seeded by the epoch, so that a replay needs no random state, and a member shuffles as it would alone."""
        sheet, random = self._sheet, np.random.default_rng([self._network.seed, epoch + 1])
        self._random.manual_seed(int(random.integers(2**62)))
        keys = random.random(sheet.training_width)
        orders = {count: np.argsort(keys[:count]) for count in set(sheet.training_counts)}
        for source, shuffled in ((sheet.inputs_by_row, self._inputs), (sheet.targets_by_row, self._targets)):
            for rows, out, count in zip(source.numpy(), shuffled.numpy(), sheet.training_counts, strict=True):
                rows.take(orders[count], axis=0, out=out[:count], mode="clip")  # "clip" spares numpy a copy


def epochs_for(network: Network, sheet: Sheet, head: Head, optimiser: Optimiser, classifies: bool) -> Epochs:
    if network.dropout or network.batches(sheet.training_width) > 1:
        return MiniBatches(network, sheet, head, optimiser)
    large = len(optimiser.tensors[0]) * sheet.training_width > _WORTH_SKIPPING_ROWS
    alone_and_narrow = len(sheet.training_counts) == 1 and sheet.inputs.is_contiguous()
    return (HardRowsFirst if classifies and large and alone_and_narrow else FullBatch)(network, sheet, head, optimiser)
