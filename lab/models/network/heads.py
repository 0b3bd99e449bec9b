"""What the output layer means for each loss. Tensors are (members, outputs, rows)."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor

from lab.models.losses import Loss

_ZERO = torch.zeros(())
_SIGNS = np.array([[-1.0], [1.0]])


class Head(ABC):
    can_master_rows = True  # a row's slope vanishes as the network grows sure of it

    @abstractmethod
    def encode(self, targets: np.ndarray) -> np.ndarray:
        """(rows, outputs)."""

    @abstractmethod
    def slope(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Overwrite the outputs with each row's loss, derived by them."""

    @abstractmethod
    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> None:
        """Each row's loss, and whether it is right (classification) or its squared miss (regression)."""

    @abstractmethod
    def decode(self, outputs: Tensor) -> np.ndarray:
        """From one member's (outputs, rows) to outputs as `losses` defines them."""


class TwoClasses(Head):
    """A sigmoid output. Targets are signs that make a right answer negative, which keeps tiny losses exact."""

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return 1.0 - 2 * targets[:, None]

    def slope(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return outputs.mul_(targets).sigmoid_().mul_(targets)

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> None:
        wrongness = torch.mul(outputs, targets, out=scores)
        torch.logaddexp(wrongness, _ZERO, out=losses)
        wrongness.lt_(_ZERO)

    def decode(self, outputs: Tensor) -> np.ndarray:
        sums = outputs.numpy().astype(float)
        return (np.minimum(_SIGNS * sums, 0) - np.log1p(np.exp(-abs(sums)))).T


class ManyClasses(Head):
    """A softmax output, with one-hot targets."""

    def __init__(self, classes: int) -> None:
        self._classes = classes

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return np.eye(self._classes)[targets]

    def slope(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return torch.sub(outputs.softmax(1), targets, out=outputs)

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> None:
        logs = outputs.log_softmax(1)
        torch.sum(logs * targets, 1, keepdim=True, out=losses)
        torch.ge(losses, logs.amax(1, keepdim=True), out=scores)
        losses.neg_()

    def decode(self, outputs: Tensor) -> np.ndarray:
        return outputs.double().log_softmax(0).T.numpy()


class Amount(Head):
    can_master_rows = False

    def __init__(self, squared: bool) -> None:
        self._squared = squared

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return targets[:, None]

    def slope(self, outputs: Tensor, targets: Tensor) -> Tensor:
        miss = outputs.sub_(targets)
        return miss.add_(miss) if self._squared else miss.sign_()

    def measure(self, outputs: Tensor, targets: Tensor, losses: Tensor, scores: Tensor) -> None:
        miss = torch.sub(outputs, targets, out=losses).abs_()
        torch.mul(miss, miss, out=scores)
        if self._squared:
            losses.copy_(scores)

    def decode(self, outputs: Tensor) -> np.ndarray:
        return outputs[0].double().numpy()


def head_for(loss: Loss, classes: int) -> Head:
    if loss != "cross-entropy":
        return Amount(squared=loss == "l2")
    return ManyClasses(classes) if classes > 2 else TwoClasses()
