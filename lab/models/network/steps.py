"""Calls that are bound to their buffers ahead of time. In a small network, a call costs more than its arithmetic."""

from collections.abc import Callable, Iterable
from functools import partial

import torch
from torch import Tensor

Step = Callable[[], object]
_FEW_MULTIPLICATIONS = 20_000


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
