"""The forward and backward passes of a stack of networks, written out on reused buffers.

Tensors are (members, units, rows): with rows last, even a layer of two units fills the processor's vectors. Every
layer's input ends in a unit that is always 1, so the bias is the last column of the weights and costs no extra pass.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

_aten = torch.ops.aten
_relu_backward = _aten.threshold_backward.grad_input
_tanh_backward = _aten.tanh_backward.grad_input
_sigmoid_backward = _aten.sigmoid_backward.grad_input

# For each activation: write it from the sums; scale a slope, in place, by its derivative at the activated value.
_ACTIVATIONS: dict[str, tuple[Callable[[Tensor, Tensor], Any], Callable[[Tensor, Tensor], Any]]] = {
    "relu": (
        lambda sums, out: torch.clamp_min(sums, 0, out=out),
        lambda slope, active: _relu_backward(slope, active, 0, grad_input=slope),
    ),
    "tanh": (
        lambda sums, out: torch.tanh(sums, out=out),
        lambda slope, active: _tanh_backward(slope, active, grad_input=slope),
    ),
    "sigmoid": (
        lambda sums, out: torch.sigmoid(sums, out=out),
        lambda slope, active: _sigmoid_backward(slope, active, grad_input=slope),
    ),
    "linear": (lambda sums, out: out.copy_(sums), lambda slope, active: None),
}


def layer_views(flat: Tensor, sizes: Sequence[int], members: int) -> list[Tensor]:
    """One flat vector seen as a (members, units, inputs + 1) tensor for each layer."""
    shapes = [(members, units, inputs + 1) for inputs, units in pairwise(sizes)]
    pieces = flat.split([members * units * inputs for members, units, inputs in shapes])
    return [piece.view(shape) for piece, shape in zip(pieces, shapes, strict=True)]


class Pass:
    """Buffers for passing a fixed number of rows through the weights."""

    def __init__(self, weights: Sequence[Tensor], activation: str, rows: int, dropout: float = 0) -> None:
        self._weights, self._dropout = weights, dropout
        self._activate, self._derive = _ACTIVATIONS[activation]
        members = len(weights[0])
        self._feeds = [torch.ones(members, layer.shape[1] + 1, rows) for layer in weights[:-1]]
        self.units = [feed[:, :-1] for feed in self._feeds]
        self._active = [torch.empty(units.shape) for units in self.units] if dropout else self.units
        # bmm is several times slower into a strided tensor.
        self._sums = [units if units.is_contiguous() else torch.empty(units.shape) for units in self._active]
        self._kept = [torch.empty(units.shape[1:]) for units in self.units] if dropout else []
        self.outputs = torch.empty(members, weights[-1].shape[1], rows)
        self._slope_space: list[Tensor] = []
        self._backward_views: dict[int, list[tuple[Tensor, ...]]] = {}

    def forward(self, inputs: Tensor, random: torch.Generator | None = None) -> Tensor:
        """From (members, inputs + 1, rows) to the output layer's sums."""
        for layer, sums in enumerate(self._sums):
            torch.bmm(self._weights[layer], inputs, out=sums)
            self._activate(sums, self._active[layer])
            if self._dropout:
                kept = self._kept[layer].uniform_(generator=random).ge_(self._dropout).div_(1 - self._dropout)
                torch.mul(self._active[layer], kept, out=self.units[layer])
            inputs = self._feeds[layer]
        return torch.bmm(self._weights[-1], inputs, out=self.outputs)

    def backward(self, inputs_by_row: Tensor, slope: Tensor, gradients: Sequence[Tensor]) -> None:
        """Fill the gradients from the first rows of the last forward pass.

        `slope` is the loss's derivative by the outputs of those rows; `inputs_by_row` is (members, rows, inputs + 1).
        """
        rows = slope.shape[2]
        views = self._backward_views.get(rows) or self._prepare_backward(rows)
        for layer in range(len(views) - 1, -1, -1):
            feed_by_row, weights_back, active, slope_below = views[layer]
            torch.bmm(slope, feed_by_row, out=gradients[layer + 1])
            slope = torch.bmm(weights_back, slope, out=slope_below)
            if self._dropout:
                slope.mul_(self._kept[layer])
            self._derive(slope, active)
        torch.bmm(slope, inputs_by_row, out=gradients[0])

    def _prepare_backward(self, rows: int) -> list[tuple[Tensor, ...]]:
        # Two buffers take turns holding the slopes, which keeps them in the cache.
        widest = max((units.numel() for units in self.units), default=0)
        self._slope_space = self._slope_space or [torch.empty(widest), torch.empty(widest)]
        views: list[tuple[Tensor, ...]] = []
        for layer, feed in enumerate(self._feeds):
            active = self._active[layer][:, :, :rows]
            slope = self._slope_space[layer % 2][: active.numel()].view(active.shape)
            views.append((feed[:, :, :rows].mT, self._weights[layer + 1][:, :, :-1].mT, active, slope))
        self._backward_views[rows] = views
        return views
