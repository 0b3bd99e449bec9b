"""The rows of every member of a stack, laid out for one forward pass, and their scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lab.models.model import Examples
from lab.models.network.heads import Head

TRAINING, HELD_OUT, WATCHED = range(3)
_WATCHED_SHARE = 0.15


def with_ones(inputs: Any) -> Tensor:
    """(rows, inputs + 1), ending in the unit that carries the bias."""
    rows = torch.ones(inputs.shape[0], inputs.shape[1] + 1)
    rows.numpy()[:, :-1] = inputs if isinstance(inputs, np.ndarray) else inputs.astype(np.float32).toarray()
    return rows


class Sheet:
    """Training rows come first, then the rest. Members with fewer rows are padded with rows that count for nothing.

    Early stopping watches the validation rows. A fold's held-out rows must not steer its model, so there it watches a
    share of the fold's training rows instead, which it then does not train on.
    """

    def __init__(self, folds: Sequence[Examples], head: Head, early_stopping: bool, seed: int) -> None:
        self._head = head
        aside = [self._set_aside(fold, early_stopping, seed) for fold in folds]
        self.training_counts = [len(fold.targets) - len(rows) for fold, rows in zip(folds, aside, strict=True)]
        self.training_width = max(self.training_counts)
        self.width = self.training_width + max(len(f.held_targets) + len(a) for f, a in zip(folds, aside, strict=True))
        self.inputs_by_row = torch.zeros(len(folds), self.width, folds[0].inputs.shape[1] + 1)
        self.targets_by_row = torch.zeros(len(folds), self.width, head.encode(folds[0].targets[:1]).shape[1])
        membership = torch.zeros(len(folds), 3, self.width)
        self.part_targets: list[tuple[np.ndarray, np.ndarray]] = []
        for member, (fold, rows) in enumerate(zip(folds, aside, strict=True)):
            trained = np.delete(np.arange(len(fold.targets)), rows)
            self.part_targets.append((fold.targets[trained], fold.held_targets))
            for part, start, inputs, targets in (
                (TRAINING, 0, fold.inputs[trained], fold.targets[trained]),
                (HELD_OUT, self.training_width, fold.held_inputs, fold.held_targets),
                (WATCHED, self.training_width + len(fold.held_targets), fold.inputs[rows], fold.targets[rows]),
            ):
                span = slice(start, start + len(targets))
                self.inputs_by_row[member, span] = with_ones(inputs)
                self.targets_by_row[member, span] = torch.from_numpy(head.encode(targets))
                membership[member, part, span] = 1
            if fold.held_out_may_choose:
                membership[member, WATCHED] = membership[member, HELD_OUT]
        # A transposed copy makes narrow inputs several times faster, and wide ones only larger.
        narrow = self.inputs_by_row.shape[2] <= 64
        self.inputs = (
            self.inputs_by_row.mT.clone(memory_format=torch.contiguous_format) if narrow else self.inputs_by_row.mT
        )
        self.targets = self.targets_by_row.mT.clone(memory_format=torch.contiguous_format)
        self.is_training = membership[:, :1, : self.training_width]
        self._membership_by_row = membership.mT
        counts = membership.sum(2).numpy()[:, None]
        self._counts = np.where(counts > 0, counts, np.nan).astype(float)
        self._measures = torch.empty(len(folds), 2, self.width)
        self._losses, self._scores = self._measures[:, :1], self._measures[:, 1:]
        self._sums = torch.empty(len(folds), 2, 3)
        self._sums_view = self._sums.numpy()

    @staticmethod
    def _set_aside(fold: Examples, early_stopping: bool, seed: int) -> np.ndarray:
        rows = len(fold.targets)
        count = round(_WATCHED_SHARE * rows) if early_stopping and not fold.held_out_may_choose else 0
        return np.random.default_rng(seed).permutation(rows)[:count]

    def means(self, outputs: Tensor) -> np.ndarray:
        """(members, loss and score, the three parts). NaN for a part without rows."""
        self._head.measure(outputs, self.targets, self._losses, self._scores)
        torch.bmm(self._measures, self._membership_by_row, out=self._sums)
        return self._sums_view / self._counts
