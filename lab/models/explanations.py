"""What a model can show of how it decides, as plain data that the web process can draw."""

from dataclasses import dataclass, field

import numpy as np

from lab.i18n.text import Message


@dataclass(frozen=True, eq=False)
class Bars:
    """One amount for each input, in one or more series."""

    title: Message
    caption: Message
    inputs: list[str]
    series: dict[str, np.ndarray]
    signed: bool = False  # an amount's sign says which way it moves the prediction


@dataclass(frozen=True, eq=False)
class TreeNode:
    """A node of a decision tree. Rows for which the question holds go to `yes`."""

    rows: int
    value: np.ndarray  # the classes' shares, or the one predicted amount
    question: str = ""
    yes: "TreeNode | None" = None
    no: "TreeNode | None" = None
    hidden_below: bool = False


@dataclass(frozen=True)
class Fact:
    text: Message


Explanation = Bars | TreeNode | Fact


@dataclass(frozen=True, eq=False)
class Overlay:
    """What a model adds to the live picture. Rows are positions among its training rows."""

    support_rows: np.ndarray = field(default_factory=lambda: np.array([], int))
    neighbour_rows: np.ndarray = field(default_factory=lambda: np.array([], int))
    weights: list[np.ndarray] = field(default_factory=list)  # (units, inputs) for each layer of a small network
    responses: list[np.ndarray] = field(default_factory=list)  # (units, grid points) for the inputs and each layer
