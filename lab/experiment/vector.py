"""What the model sees of one row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.prepare.inputs import Encoder


@dataclass(frozen=True)
class Entry:
    feature: str
    value: str
    steps: str
    numbers: list[tuple[str, float]]  # each with its category or word, if it has one; zeros of a bag are left out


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
            steps = [f"bag of {len(own):,} words, {len(own) - len(numbers):,} of them 0"]
        elif cells.dtype == "category" and not cells.cat.ordered:
            steps = ["one-hot"]
        else:
            steps = [f"gap filled with the median, {filled[own[0]]:g}"] if pd.isna(value) else []
            steps += [f"rank {filled[own[0]]:g} of {len(cells.cat.categories)}"] if cells.dtype == "category" else []
            steps += ["scaled"] if scaled else []
        shown = "(gap)" if pd.isna(value) else f"{value:.10g}" if cells.dtype == float else str(value)
        entries.append(Entry(str(name), shown, ", then ".join(steps) or "as it is", numbers))
    return entries
