"""Calls that are bound to their buffers ahead of time. In a small network, a call costs more than its arithmetic."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from lab.models.network.torch_adapter import activation_backward

Op = Callable[[], object]
# Up to these sizes NumPy does the work, on the tensors' own memory, because its calls cost a third of PyTorch's.
_FEW_MULTIPLICATIONS, _FEW_NUMBERS = 40_000, 1100
# On AMD's processors, PyTorch's MKL multiplies matrices at half the speed of NumPy's OpenBLAS, and tanh is worse still.
# The two round differently, so the choice never rests on a timing: a computer must repeat its numbers.
NUMPY_IS_FASTER = "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")


def run(ops: Iterable[Op]) -> None:
    for op in ops:
        op()


def matmul_op(left: Tensor, right: Tensor, out: Tensor, add: bool = False) -> Op:
    """Write each member's matrix product, or add it, by the call that is cheapest for that shape."""
    if out.shape[0] == 1 and not add and out.numel() * left.shape[2] <= _FEW_MULTIPLICATIONS and out.is_contiguous():
        return partial(left.numpy()[0].dot, right.numpy()[0], out.numpy()[0])
    if left.shape[2] == 1:  # an outer product, at which NumPy is very slow
        return partial(out.addcmul_, left, right) if add else partial(torch.mul, left, right, out=out)
    if NUMPY_IS_FASTER:
        return _numpy_matmul_op(left.numpy(), right.numpy(), out.numpy(), add)
    if add:
        return partial(out.baddbmm_, left, right)
    if out.shape[0] > 1:
        return partial(torch.bmm, left, right, out=out)
    return partial(torch.mm, left[0], right[0], out=out[0])


def _numpy_matmul_op(left: np.ndarray, right: np.ndarray, out: np.ndarray, add: bool) -> Op:
    if add:  # empty_like keeps the layout, so that the sum reads both in order
        return lambda: np.add(out, np.matmul(left, right, np.empty_like(out)), out)
    return partial(np.matmul, left, right, out)


def activation_ops(activation: str, sums: Tensor) -> list[Op]:
    """Apply the activation in place."""
    if activation == "relu" and sums.numel() <= _FEW_NUMBERS:
        return [partial(np.maximum, sums.numpy(), np.zeros(sums.shape, np.float32), out=sums.numpy())]
    if activation == "tanh" and NUMPY_IS_FASTER:
        return [partial(np.tanh, sums.numpy(), sums.numpy())]
    return [] if activation == "linear" else [getattr(sums, f"{activation}_")]


def derivative_ops(activation: str, grad: Tensor, active: Tensor) -> list[Op]:
    """Multiply a gradient, in place, by the activation's derivative at the activated values."""
    if activation == "relu" and grad.numel() <= _FEW_NUMBERS:
        values, mask = grad.numpy(), np.empty(grad.shape, np.float32)
        return [partial(np.sign, active.numpy(), mask), partial(np.multiply, values, mask, values)]
    return [] if activation == "linear" else [activation_backward(activation, grad, active)]
