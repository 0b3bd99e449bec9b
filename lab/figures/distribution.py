"""A column's distribution at a glance."""

import numpy as np

from lab.data.dataset import Column
from lab.evaluate.formatting import number
from lab.i18n.text import Message, joined, msg, nmsg, numeral
from lab.notices import listed

_BARS = 14


def distribution(column: Column) -> tuple[np.ndarray, Message]:
    """Bar heights from 0 to 1, and the same in words."""
    values = column.values.dropna()
    gaps = nmsg("{count:,} missing value", "{count:,} missing values", column.missing) if column.missing else ""
    if values.empty:
        return np.zeros(0), msg("empty")
    if values.dtype == "category":
        counts = values.value_counts(sort=not values.cat.ordered)
        heights, names = counts.to_numpy()[:_BARS], listed(counts.index, 3)
        words = nmsg("{count:,} value: {names}", "{count:,} values: {names}", len(counts), names=names)
    else:
        amounts = values.str.len() if column.kind == "text" else values
        heights = np.bincount(np.interp(amounts, (amounts.min(), amounts.max()), (0, _BARS - 0.01)).astype(int))
        low, high = (
            numeral(end // 1, ".0f") if column.kind == "date" else numeral(end, ",.0f") if end % 1 == 0 else number(end)
            for end in (amounts.min(), amounts.max())
        )
        if column.kind == "text":
            words = nmsg("{low} to {count:,} character", "{low} to {count:,} characters", int(amounts.max()), low=low)
        else:
            words = msg("{low} to {high}", low=low, high=high)
    return heights / max(1, heights.max()), joined([words, gaps], " · ")
