"""What the model sees of one row."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from lab.i18n.text import Message, msg, nmsg, numeral
from lab.prepare.inputs import Encoder


@dataclass(frozen=True)
class Entry:
    feature: str
    value: str
    steps: Message
    numbers: list[tuple[str, float]]  # each with its category or word, if it has one; zeros of a bag are left out


def _then(first: Message, second: Message) -> Message:
    return msg("{first}, then {second}", first=first, second=second)


def feature_vector(encoder: Encoder, row: pd.DataFrame, scaled: bool) -> list[Entry]:
    vector = encoder.encode(row)
    vector = (vector if isinstance(vector, np.ndarray) else vector.toarray())[0]
    filled, places = encoder.filled_amounts(row)[0], dict[str, list[int]]()
    for place, (feature, _) in enumerate(encoder.origins):
        places.setdefault(feature, []).append(place)
    entries = []
    for name, cells in row.items():
        value, own = cells.iloc[0], places.get(str(name), [])
        numbers = [(encoder.origins[place][1] or "", float(vector[place])) for place in own]
        if cells.dtype == "str":
            numbers = [pair for pair in numbers if pair[1]]
            steps = [
                nmsg(
                    "bag of {count:,} word, {zeros:,} of them 0",
                    "bag of {count:,} words, {zeros:,} of them 0",
                    len(own),
                    zeros=len(own) - len(numbers),
                )
            ]
        elif cells.dtype == "category" and not cells.cat.ordered:
            steps = [msg("one number for each category (one-hot)")]
        else:
            steps = (
                [msg("missing value filled with the median, {median:g}", median=filled[own[0]])]
                if pd.isna(value)
                else []
            )
            if cells.dtype == "category":
                steps.append(msg("rank {rank:g} of {ranks}", rank=filled[own[0]], ranks=len(cells.cat.categories)))
            steps += [msg("scaled")] if scaled else []
        shown = msg("(missing)") if pd.isna(value) else numeral(value, ".10g") if cells.dtype == float else str(value)
        entries.append(Entry(name, shown, reduce(_then, steps) if steps else msg("as it is"), numbers))
    return entries
