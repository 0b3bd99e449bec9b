"""Inputs worked out from others: powers, products and sines."""

import math
from itertools import combinations, combinations_with_replacement
from typing import Literal

import numpy as np

from lab.i18n.text import msg
from lab.notices import UserError
from lab.prepare.scale import Scale

Engineered = Literal["squares", "product", "sines"]
MOST_ADDED_INPUTS = 5000
_MOST_NUMBERS = 200_000_000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Products:
    def __init__(self, training: np.ndarray, names: list[str], degree: int, engineered: tuple[Engineered, ...]) -> None:
        columns = range(len(names))
        pairs = math.comb(len(names), 2) if "product" in engineered else 0
        added = math.comb(len(names) + degree, degree) - 1 - len(names) + pairs
        if added > (most := min(MOST_ADDED_INPUTS, _MOST_NUMBERS // len(training))):
            raise UserError(
                msg(
                    "Multiplying the inputs together would add {added:,} more, and the limit is {most:,}. "
                    "Use a lower degree, no products or fewer features.",
                    added=added,
                    most=most,
                )
            )
        self._factors = [
            *(factors for power in range(2, degree + 1) for factors in combinations_with_replacement(columns, power)),
            *((column, column) for column in columns if "squares" in engineered),
            *(combinations(columns, 2) if pairs else ()),
        ]
        self._sine_columns = list(columns) if "sines" in engineered else []
        self.names = [*(_name(each, names) for each in self._factors), *(f"sin {names[c]}" for c in self._sine_columns)]
        self._scale = Scale()
        if degree > 1:  # high powers differ in size by orders of magnitude, so a penalty would treat them unequally
            self._scale = Scale.of(self.of(training))

    def of(self, inputs: np.ndarray) -> np.ndarray:
        products = [inputs[:, factors].prod(axis=1) for factors in self._factors]
        return self._scale.apply(np.column_stack([*products, np.sin(np.pi * inputs[:, self._sine_columns])]))


def _name(factors: tuple[int, ...], names: list[str]) -> str:
    powers = {column: factors.count(column) for column in factors}
    return " × ".join(
        names[column] + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "") for column, power in powers.items()
    )
