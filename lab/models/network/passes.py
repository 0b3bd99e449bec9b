"""The forward and backward passes of a stack of networks, written out on reused buffers.

Tensors are (members, units, rows): with rows last, even a layer of two units fills the processor's vectors. Every
layer's input ends in a unit that is always 1, so the bias is the last column of the weights and costs no extra pass.
"""

from collections.abc import Callable, Container, Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from lab.models.network.intake import Intake, multiply

_UNITS_AT_A_TIME = 4
_MOST_VIEWS = 200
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


def layer_views(flat: Tensor, sizes: Sequence[int], members: int, transposed: Container[int]) -> list[Tensor]:
    """One flat vector seen as a (members, units, inputs + 1) tensor for each layer, however that lies in memory."""
    shapes = [(units, inputs + 1) for inputs, units in pairwise(sizes)]
    pieces = flat.split([members * units * inputs for units, inputs in shapes])
    return [
        piece.view(members, inputs, units).mT if layer in transposed else piece.view(members, units, inputs)
        for layer, (piece, (units, inputs)) in enumerate(zip(pieces, shapes, strict=True))
    ]


class Pass:
    """Buffers for passing a fixed number of rows through the weights."""

    def __init__(self, weights: Sequence[Tensor], activation: str, rows: int, dropout: float = 0) -> None:
        self._weights, self._dropout = weights, dropout
        self._activate, self._derive = _ACTIVATIONS[activation]
        members = len(weights[0])
        self._feeds = [torch.ones(members, layer.shape[1] + 1, rows) for layer in weights[:-1]]
        self.units = [feed[:, :-1] for feed in self._feeds]
        self._active = [torch.empty(units.shape) for units in self.units] if dropout else self.units
        self._kept = [torch.empty(units.shape[1:]) for units in self.units] if dropout else []
        self.outputs = torch.empty(members, weights[-1].shape[1], rows)
        # bmm is several times slower into a strided tensor.
        self._sums = [each if each.is_contiguous() else torch.empty(each.shape) for each in self._active]
        self._sums.append(self.outputs)
        self._slope_space: list[Tensor] = []
        self._skipped = [0] * len(self.units)  # how many of each layer's first units are left out
        self._backward_views: dict[tuple[int, ...], list[tuple[Tensor, ...]]] = {}

    def forward(self, inputs: Intake, random: torch.Generator | None = None) -> Tensor:
        """The output layer's sums."""
        inputs.forward(self._weights[0], self._sums[0])
        for layer, active in enumerate(self._active):
            self._activate(self._sums[layer], active)
            if self._dropout:
                kept = self._kept[layer].uniform_(generator=random).ge_(self._dropout).div_(1 - self._dropout)
                torch.mul(active, kept, out=self.units[layer])
            self._pass_on(layer)
        return self.outputs

    def _pass_on(self, layer: int) -> None:
        torch.bmm(self._weights[layer + 1], self._feeds[layer], out=self._sums[layer + 1])

    def backward(self, inputs: Intake, slope: Tensor, gradients: Sequence[Tensor], add: bool = False) -> None:
        """Write the gradients, or add to them, from the first rows of the last forward pass.

        `slope` is the loss's derivative by the outputs of those rows.
        """
        key = (slope.shape[2], *self._skipped)
        views = self._backward_views.get(key) or self._prepare_backward(key, gradients)
        for layer in range(len(views) - 2, -1, -1):
            gradient, feed_by_row, weights_back, active, slope_below = views[layer + 1]
            multiply(slope, feed_by_row, gradient, add)
            slope = torch.bmm(weights_back, slope, out=slope_below)
            if self._dropout:
                slope.mul_(self._kept[layer])
            self._derive(slope, active)
        inputs.backward(slope, views[0][0], add)

    def _prepare_backward(self, key: tuple[int, ...], gradients: Sequence[Tensor]) -> list[tuple[Tensor, ...]]:
        # Two buffers take turns holding the slopes, which keeps them in the cache.
        widest = max((units.numel() for units in self.units), default=0)
        self._slope_space = self._slope_space or [torch.empty(widest), torch.empty(widest)]
        rows, *firsts = *key, 0
        views: list[tuple[Tensor, ...]] = [(gradients[0][:, firsts[0] :],)]
        for layer, (first, first_above) in enumerate(pairwise(firsts)):
            active = self._active[layer][:, first:, :rows]
            slope = self._slope_space[layer % 2][: active.numel()].view(active.shape)
            gradient, weights = (each[layer + 1][:, first_above:, first:] for each in (gradients, self._weights))
            views.append((gradient, self._feeds[layer][:, first:, :rows].mT, weights[:, :, :-1].mT, active, slope))
        if len(self._backward_views) > _MOST_VIEWS:
            self._backward_views.clear()
        self._backward_views[key] = views
        return views


class SkippingPass(Pass):
    """For one ReLU network. Each layer's first units are left out, as far as they are zero in every training row.

    That is checked in every pass, so a unit that wakes up counts again at once. Their gradients are left untouched.
    Held-out rows have no say, or they would change how the training rows' sums are rounded.
    """

    def __init__(self, weights: Sequence[Tensor], activation: str, rows: int, training_rows: int) -> None:
        super().__init__(weights, activation, rows)
        self._deciding = training_rows or rows
        self._values = [units.numpy()[0] for units in self.units]
        self._live_views: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}

    def _pass_on(self, layer: int) -> None:
        weights, feed, sums = self._weights[layer + 1], self._feeds[layer], self._sums[layer + 1]
        first, silent_in_all = self._find_silent(layer)
        if (layer, first) not in self._live_views:
            self._live_views[layer, first] = weights[:, :, first:], feed[:, first:]
        torch.bmm(*self._live_views[layer, first], out=sums)
        if not silent_in_all:
            sums[:, :, self._deciding :].baddbmm_(weights[:, :, :first], feed[:, :first, self._deciding :])

    def _find_silent(self, layer: int) -> tuple[int, bool]:
        """How many units to leave out, and whether they are zero in the held-out rows too."""
        values, guess = self._values[layer], self._skipped[layer]
        deciding, guess_holds = values[:, : self._deciding], not guess or values[:guess].max() == 0
        first = guess if guess_holds or deciding[:guess].max() == 0 else 0
        while first + _UNITS_AT_A_TIME < len(values) and deciding[first : first + _UNITS_AT_A_TIME].max() == 0:
            first += _UNITS_AT_A_TIME
        self._skipped[layer] = first
        return first, guess_holds if first == guess else not values[:first].any()
