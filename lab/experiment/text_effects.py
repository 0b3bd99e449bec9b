"""How much each word of one text moves a model's answer."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lab.prepare.words import PIECE

MOST_PIECES = 300


def effects_in_text(
    row: pd.DataFrame, column: str, predict: Callable[[pd.DataFrame], np.ndarray], most: int = MOST_PIECES
) -> list[tuple[str, np.ndarray]]:
    """The text in pieces, each with how far the outputs would fall without it. This works for any model."""
    text = row[column].iloc[0]
    spans = [
        span
        for match in PIECE.finditer(text)
        for span in ([(sign, sign + 1) for sign in range(*match.span())] if match[1] else [match.span()])
    ][:most]

    def without(word: str) -> str:
        """Every copy goes, since a binary bag would not miss just one."""
        signs = list(text)
        for start, end in spans:
            if text[start:end].casefold() == word:
                signs[start:end] = " " * (end - start)
        return "".join(signs)

    words = list(dict.fromkeys(text[start:end].casefold() for start, end in spans))
    variants = row.take(np.zeros(len(words) + 1, int)).reset_index(drop=True)
    variants[column] = pd.Series([text, *map(without, words)], dtype="str")
    outputs = predict(variants).reshape(len(variants), -1)
    if outputs.shape[1] > 1:
        outputs = outputs - outputs.mean(axis=1, keepdims=True)  # log-odds, which do not flatten out near certainty
    pulls, nothing = dict(zip(words, outputs[0] - outputs[1:], strict=True)), np.zeros(outputs.shape[1])
    pieces, done = [], 0
    for start, end in spans:
        pieces += [(text[done:start], nothing), (text[start:end], pulls[text[start:end].casefold()])]
        done = end
    return [*pieces, (text[done:], nothing)]
