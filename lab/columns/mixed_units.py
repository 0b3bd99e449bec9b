"""Signs that the amounts of one column are not all in the same unit."""

from collections.abc import Sequence

import numpy as np

from lab.i18n.text import msg
from lab.notices import Notice, listed
from lab.reading.numbers import read_number, sign_of

_HUNDRED = 100  # metres to centimetres, and shares to percentages
_SMALL = 30  # the small values are this many times below the largest one
_LEAST_GAP = 10  # and this many times below all the large ones
_TOLERANCE = 3
_FEWEST_VALUES = 4


def mixed_signs(name: object, cells: Sequence[str], decimal: str) -> list[Notice]:
    """For a column's distinct cells: several currencies, or percentages beside shares."""
    examples = {sign: cell for cell in reversed(cells) if (sign := sign_of(cell))}
    shown = list(examples.values())
    if examples.keys() == {"%"}:
        shown += [cell for cell in cells if not sign_of(cell) and 0 < read_number(cell, decimal) < 1][:1]
    if len(shown) < 2:
        return []
    text = msg(
        "{column} mixes units: {examples}. The lab reads only the numbers, so it cannot compare these values. "
        "Write them all in one unit in your file.",
        column=listed([name]),
        examples=listed(shown),
    )
    return [Notice("mixed-units", "warning", text)]


def hundredfold(numbers: np.ndarray) -> tuple[float, float] | None:
    """A small and a large value, if the small ones would fit among the others when multiplied by 100."""
    cut = np.fmax.reduce(numbers) / _SMALL
    if not 0 <= np.fmin.reduce(numbers) < cut:
        return None
    small, large = numbers[(numbers > 0) & (numbers < cut)], numbers[numbers >= cut]
    if not len(small) or large.min() < _LEAST_GAP * small.max() or not (small % 1).any():
        return None
    fits = 1 / _TOLERANCE < _HUNDRED * np.median(small) / np.median(large) < _TOLERANCE
    if not fits or len(np.unique(small)) + len(np.unique(large)) < _FEWEST_VALUES:
        return None
    return float(small[0]), float(large[0])
