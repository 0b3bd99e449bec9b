"""Turning features into the vectors a model sees. Everything here is fitted on training rows only."""

import math
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement
from typing import Literal

import numpy as np
import pandas as pd

from lab.notices import Refusal

Engineered = Literal["squares", "product", "sines"]
MOST_ADDED_INPUTS = 5000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class InputPlan:
    scale: bool = True
    degree: int = 1
    engineered: tuple[Engineered, ...] = ()


@dataclass(frozen=True, eq=False)
class Scale:
    """Subtracts a mean and divides by a standard deviation, column by column."""

    centre: np.ndarray | float = 0.0
    spread: np.ndarray | float = 1.0

    @classmethod
    def of(cls, values: np.ndarray) -> "Scale":
        constant = values.min(axis=0) == values.max(axis=0)
        return cls(values.mean(axis=0), np.where(constant, 1.0, values.std(axis=0)))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) / self.spread

    def undo(self, values: np.ndarray) -> np.ndarray:
        return values * self.spread + self.centre


class Encoder:
    def __init__(self, training: pd.DataFrame, plan: InputPlan) -> None:
        values = training.to_numpy(float)
        self._scale = Scale.of(values) if plan.scale else Scale()
        plain = [str(name) for name in training.columns]
        self._products = _products(len(plain), plan)
        self._waves = list(range(len(plain))) if "sines" in plan.engineered else []
        self.names = [
            *plain,
            *(_product_name(factors, plain) for factors in self._products),
            *(f"sin {plain[column]}" for column in self._waves),
        ]
        # High powers differ in size by orders of magnitude, which would make a penalty treat them unequally.
        self._added_scale = Scale.of(self._added(self._scale.apply(values))) if plan.degree > 1 else Scale()

    def encode(self, features: pd.DataFrame) -> np.ndarray:
        """(rows, len(names))."""
        scaled = self._scale.apply(features.to_numpy(float))
        if not (self._products or self._waves):
            return scaled
        return np.hstack([scaled, self._added_scale.apply(self._added(scaled))])

    def question(self, column: int, threshold: float) -> str:
        """'Is this input at most the threshold?', in the feature's own units."""
        spread = np.broadcast_to(self._scale.spread, len(self.names))[column]
        value = self._scale.undo(np.full(len(self.names), threshold))[column]
        decimals = max(0, 2 - math.floor(math.log10(spread)))
        return f"{self.names[column]} ≤ {value:,.{decimals}f}"

    def _added(self, scaled: np.ndarray) -> np.ndarray:
        products = [scaled[:, factors].prod(axis=1) for factors in self._products]
        return np.column_stack([*products, np.sin(np.pi * scaled[:, self._waves])])


def _products(columns: int, plan: InputPlan) -> list[tuple[int, ...]]:
    """Which columns are multiplied together for each added input."""
    pairs = math.comb(columns, 2) if "product" in plan.engineered else 0
    added = math.comb(columns + plan.degree, plan.degree) - 1 - columns + pairs
    if added > MOST_ADDED_INPUTS:
        raise Refusal(
            f"Multiplying {columns:,} inputs together would add {added:,} more; the limit is {MOST_ADDED_INPUTS:,}. "
            "Use a lower degree, no products or fewer features."
        )
    powers = range(2, plan.degree + 1)
    return [
        *(factors for power in powers for factors in combinations_with_replacement(range(columns), power)),
        *((column, column) for column in range(columns) if "squares" in plan.engineered),
        *(combinations(range(columns), 2) if pairs else ()),
    ]


def _product_name(factors: tuple[int, ...], names: list[str]) -> str:
    powers = {column: factors.count(column) for column in factors}
    return " × ".join(
        names[column] + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "") for column, power in powers.items()
    )
