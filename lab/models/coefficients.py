"""The weights of a model whose boundary is a formula, ready to show."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from lab.i18n.text import msg
from lab.models.explanations import Bars
from lab.models.model import EncodedFold


def coefficient_bars(fold: EncodedFold, weights: np.ndarray, classes: list[str] | None = None) -> Bars:
    """`weights` is (outputs, inputs). `classes` are those that the outputs stand for, if not all of them."""
    names, weights = classes or list(fold.classes), np.atleast_2d(weights)
    if not names:
        caption = msg(
            "Each bar shows how much the prediction changes when that input rises by one unit, as the model sees it."
        )
        series = {"weight": weights[0] * fold.target_scale.spread}
    elif len(names) == 2:
        caption = msg(
            "A bar to the right makes '{right}' more likely. A bar to the left makes '{left}' more likely.",
            left=names[0],
            right=names[1],
        )
        series = {"weight": weights[0]}
    else:
        caption = msg("A bar to the right makes its class more likely.")
        series = dict(zip(names, weights, strict=True))
    return Bars(msg("Weights (coefficients)"), caption, fold.encoder.names, series, signed=True)


def word_effects(fold: EncodedFold, predict: Callable[[Any], np.ndarray]) -> Bars:
    """For a model without coefficients: how far each common input alone moves the prediction for an empty text."""
    from scipy import sparse

    count = min(2000, fold.inputs.shape[1])
    outputs = predict(sparse.eye_array(count + 1, fold.inputs.shape[1], k=-1, format="csr"))
    predictions = np.exp(outputs).T if fold.classes else outputs[None]
    effects = predictions[:, 1:] - predictions[:, :1]
    bars = coefficient_bars(fold, effects[1:] if len(fold.classes) == 2 else effects)
    return replace(bars, title=msg("What each word does on its own"), inputs=bars.inputs[:count])
