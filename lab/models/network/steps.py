"""Calls that are bound to their buffers ahead of time. In a small network, a call costs more than its arithmetic."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import torch
from torch import Tensor

Step = Callable[[], object]
# Up to these sizes NumPy does the work, on the tensors' own memory, because its calls cost a third of PyTorch's.
_FEW_MULTIPLICATIONS, _FEW_NUMBERS = 40_000, 1100


def run(steps: Iterable[Step]) -> None:
    for step in steps:
        step()


def product(left: Tensor, right: Tensor, out: Tensor, add: bool = False) -> Step:
    """Write each member's matrix product, or add it, by the call that is cheapest for that shape."""
    if add:
        return partial(out.baddbmm_, left, right)
    if out.shape[0] > 1:
        return partial(torch.bmm, left, right, out=out)
    if out.numel() * left.shape[2] <= _FEW_MULTIPLICATIONS and out.is_contiguous():
        return partial(left.numpy()[0].dot, right.numpy()[0], out.numpy()[0])
    return partial(torch.mm, left[0], right[0], out=out[0])


def activating(activation: str, sums: Tensor) -> list[Step]:
    """In place."""
    if activation == "relu" and sums.numel() <= _FEW_NUMBERS:
        return [partial(np.maximum, sums.numpy(), np.zeros(sums.shape, np.float32), out=sums.numpy())]
    return [] if activation == "linear" else [getattr(sums, f"{activation}_")]


def deriving(activation: str, slope: Tensor, active: Tensor) -> list[Step]:
    """Scale a slope, in place, by the activation's derivative at the activated values."""
    if activation == "relu" and slope.numel() <= _FEW_NUMBERS:
        values, passes = slope.numpy(), np.empty(slope.shape, np.float32)
        return [partial(np.sign, active.numpy(), passes), partial(np.multiply, values, passes, values)]
    if activation == "linear":
        return []
    name, *threshold = ("threshold", 0) if activation == "relu" else (activation,)
    derive = getattr(torch.ops.aten, f"{name}_backward").grad_input.op
    return [partial(derive, slope, active, *threshold, grad_input=slope)]
