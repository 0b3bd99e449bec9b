"""Every use of torch's private interfaces, tried with torch 2.13.

The public equivalents cost more for each call than a small network's arithmetic, and `torch.optim` takes seconds to
import on first use.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

P = ParamSpec("P")
T = TypeVar("T")
Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # a sparse matrix as SciPy's indices, indptr and data
_ADAM_DEFAULTS: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "weight_decay": 0,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
}


def with_torch_settings(function: Callable[P, T]) -> Callable[P, T]:
    """Run without autograd, on one thread so that load changes no number, and without denormals, which are slow."""
    quiet = np.errstate(all="ignore")(function)

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        if torch.get_num_threads() > 1:
            torch.set_num_threads(1)
            threadpool_limits(1, "blas")
        torch.set_flush_denormal(True)
        try:
            with torch._C._InferenceMode(True):
                return quiet(*arguments, **options)
        finally:
            torch.set_flush_denormal(False)

    return call


def adam_step(weights: Tensor, gradient: Tensor, means: Tensor, squares: Tensor, count: Tensor, rate: float) -> None:
    """The `count`-th step of `torch.optim.Adam` with its defaults, in place."""
    torch._fused_adam_([weights], [gradient], [means], [squares], [], [count], lr=rate, **_ADAM_DEFAULTS)


def activation_backward(activation: str, gradient: Tensor, activated: Tensor) -> Callable[[], object]:
    """A call that multiplies `gradient`, in place, by the derivative of relu, tanh or sigmoid."""
    name, *threshold = ("threshold", 0) if activation == "relu" else (activation,)
    kernel = getattr(torch.ops.aten, f"{name}_backward").grad_input.op
    return partial(kernel, gradient, activated, *threshold, grad_input=gradient)


def sparse_matmul(matrix: Csr, dense: Tensor) -> Tensor:
    """Several times faster than SciPy's product."""
    columns, starts, values = map(torch.from_numpy, matrix)
    return torch.embedding_bag(dense, columns, starts, per_sample_weights=values, include_last_offset=True)[0]
