"""What the output layer means for each loss. Tensors are (members, outputs, rows)."""

from abc import ABC, abstractmethod
from functools import partial

import numpy as np
import torch
from torch import Tensor

from lab.models.losses import Loss
from lab.models.network.steps import Step

_ZERO, _ONE, _MINUS_ONE = (np.array(number, np.float32) for number in (0, 1, -1))
_SIGNS = np.array([[-1.0], [1.0]])


class Head(ABC):
    can_master_rows = True  # a row's slope vanishes as the network grows sure of it

    @abstractmethod
    def encode(self, targets: np.ndarray) -> np.ndarray:
        """(rows, outputs)."""

    @abstractmethod
    def slope(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Step]:
        """They overwrite the outputs with each row's share of the loss, derived by them."""

    @abstractmethod
    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Step]:
        """They write each row's loss, and whether it is right (classification) or its squared miss (regression)."""

    @abstractmethod
    def decode(self, outputs: Tensor) -> np.ndarray:
        """From one member's (outputs, rows) to outputs as `losses` defines them."""


class TwoClasses(Head):
    """A sigmoid output. Targets are signs, so that an output times its target is the margin by which it is right."""

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return 2.0 * targets[:, None] - 1

    def slope(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Step]:
        """-share * target / (1 + exp(margin))"""
        slope, signs = outputs.numpy(), targets.numpy()
        return [
            partial(np.multiply, slope, signs, slope),
            partial(np.exp, slope, slope),
            partial(np.add, slope, _ONE, slope),
            partial(np.divide, signs, slope, slope),
            partial(np.multiply, slope, -shares.numpy(), slope),
        ]

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Step]:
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


class ManyClasses(Head):
    """A softmax output, with one-hot targets."""

    def __init__(self, classes: int) -> None:
        self._classes = classes

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return np.eye(self._classes)[targets]

    def slope(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Step]:
        return [lambda: torch.sub(outputs.softmax(1), targets, out=outputs).mul_(shares)]

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Step]:
        def measure() -> None:
            logs = outputs.log_softmax(1)
            torch.sum(logs * targets, 1, keepdim=True, out=losses)
            torch.ge(losses, logs.amax(1, keepdim=True), out=scores)
            losses.neg_()

        return [measure]

    def decode(self, outputs: Tensor) -> np.ndarray:
        return outputs.double().log_softmax(0).T.numpy()


class Amount(Head):
    can_master_rows = False

    def __init__(self, squared: bool) -> None:
        self._squared = squared

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return targets[:, None]

    def slope(self, outputs: Tensor, targets: Tensor, shares: Tensor) -> list[Step]:
        miss = outputs.numpy()
        derive = partial(np.add, miss, miss, miss) if self._squared else partial(np.sign, miss, miss)
        return [
            partial(np.subtract, miss, targets.numpy(), miss),
            derive,
            partial(np.multiply, miss, shares.numpy(), miss),
        ]

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> list[Step]:
        miss = losses.numpy()
        return [
            partial(np.subtract, outputs.numpy(), targets.numpy(), miss),
            partial(np.square, miss, scores.numpy()),
            partial(np.square if self._squared else np.abs, miss, miss),
        ]

    def decode(self, outputs: Tensor) -> np.ndarray:
        return outputs[0].double().numpy()


def head_for(loss: Loss, classes: int) -> Head:
    if loss != "cross-entropy":
        return Amount(squared=loss == "l2")
    return ManyClasses(classes) if classes > 2 else TwoClasses()
