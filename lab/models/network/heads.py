"""What the output layer means for each loss. Tensors are (members, outputs, rows)."""

from abc import ABC, abstractmethod
from functools import partial

import numpy as np
from torch import Tensor

from lab.models.losses import Loss
from lab.models.network.ops import Op

_ZERO, _ONE, _MINUS_ONE = (np.array(number, np.float32) for number in (0, 1, -1))
_SIGNS = np.array([[-1.0], [1.0]])


class Head(ABC):
    gradients_vanish = True  # a row's gradient falls to zero as its class's probability nears 1

    @abstractmethod
    def encode(self, targets: np.ndarray) -> np.ndarray:
        """The targets as (rows, outputs)."""

    @abstractmethod
    def grad(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Op]:
        """Ops that overwrite the outputs with the loss's gradient by them. `shares` weights each row."""

    @abstractmethod
    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Op]:
        """Ops that write each row's loss, and whether it is right (classification) or its squared error."""

    @abstractmethod
    def decode(self, outputs: Tensor) -> np.ndarray:
        """From one member's (outputs, rows) to outputs as `losses` defines them."""


class BinaryHead(Head):
    """A sigmoid output. Targets are signs, so that an output times its target is the margin by which it is right."""

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return 2.0 * targets[:, None] - 1

    def grad(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Op]:
        """-share * target / (1 + exp(margin))"""
        grad, signs = outputs.numpy(), targets.numpy()
        return [
            partial(np.multiply, grad, signs, grad),
            partial(np.exp, grad, grad),
            partial(np.add, grad, _ONE, grad),
            partial(np.divide, signs, grad, grad),
            partial(np.multiply, grad, -shares.numpy(), grad),
        ]

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Op]:
        """log(1 + exp(-|margin|)) - min(margin, 0), which keeps tiny losses exact and huge ones finite."""
        loss, margins = losses.numpy(), scores.numpy()
        shortfalls = np.empty_like(margins)
        return [
            partial(np.multiply, outputs.numpy(), targets.numpy(), margins),
            partial(np.copysign, margins, _MINUS_ONE, loss),
            partial(np.exp, loss, loss),
            partial(np.log1p, loss, loss),
            partial(np.minimum, margins, _ZERO, out=shortfalls),
            partial(np.subtract, loss, shortfalls, loss),
            partial(np.greater, margins, _ZERO, margins),
        ]

    def decode(self, outputs: Tensor) -> np.ndarray:
        sums = outputs.numpy().astype(float)
        return (np.minimum(_SIGNS * sums, 0) - np.log1p(np.exp(-abs(sums)))).T


class SoftmaxHead(Head):
    """A softmax output, with one-hot targets."""

    def __init__(self, classes: int) -> None:
        self._classes = classes

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return np.eye(self._classes)[targets]

    def grad(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Op]:
        """share * (probability - target)"""
        grad = outputs.numpy()
        per_row = np.empty_like(grad[:, :1])
        return [
            partial(np.maximum.reduce, grad, 1, None, per_row, True),
            partial(np.subtract, grad, per_row, grad),
            partial(np.exp, grad, grad),
            partial(np.add.reduce, grad, 1, None, per_row, True),
            partial(np.divide, grad, per_row, grad),
            partial(np.subtract, grad, targets.numpy(), grad),
            partial(np.multiply, grad, shares.numpy(), grad),
        ]

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Op]:
        sums, wanted, loss, right = (each.numpy() for each in (outputs, targets, losses, scores))

        def measure() -> None:
            shifted = sums - sums.max(1, keepdims=True)
            of_target = (shifted * wanted).sum(1, keepdims=True)
            np.subtract(np.log(np.exp(shifted, shifted).sum(1, keepdims=True)), of_target, loss)
            np.greater_equal(of_target, _ZERO, right)

        return [measure]

    def decode(self, outputs: Tensor) -> np.ndarray:
        return outputs.double().log_softmax(0).T.numpy()


class RegressionHead(Head):
    gradients_vanish = False

    def __init__(self, squared: bool) -> None:
        self._squared = squared

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return targets[:, None]

    def grad(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Op]:
        error = outputs.numpy()
        derivative = partial(np.add, error, error, error) if self._squared else partial(np.sign, error, error)
        return [
            partial(np.subtract, error, targets.numpy(), error),
            derivative,
            partial(np.multiply, error, shares.numpy(), error),
        ]

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Op]:
        error = losses.numpy()
        return [
            partial(np.subtract, outputs.numpy(), targets.numpy(), error),
            partial(np.square, error, scores.numpy()),
            partial(np.square if self._squared else np.abs, error, error),
        ]

    def decode(self, outputs: Tensor) -> np.ndarray:
        return outputs[0].double().numpy()


def head_for(loss: Loss, classes: int) -> Head:
    if loss != "cross-entropy":
        return RegressionHead(squared=loss == "l2")
    return SoftmaxHead(classes) if classes > 2 else BinaryHead()
