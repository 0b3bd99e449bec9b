"""What the folds found, in plain sentences. Compare words its findings with the same pieces."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from lab.evaluate.formatting import METRICS, format_score
from lab.experiment.cross_validation import CrossValidation
from lab.i18n.text import _, joined, mid_sentence
from lab.views.folds import baseline_score, beats_baseline, folds_finding_html
from pages.shared.messages import escaped


def show_finding(headline: str, *more: str) -> None:
    st.html(folds_finding_html(headline, *more))


def show_changes(changes: Sequence[str]) -> None:
    text = _("These results are from earlier settings. You changed: {changes}.", changes=joined(changes, "; "))
    st.warning(escaped(text))


def headline(validation: CrossValidation, stands_in: bool) -> str:
    metric = validation.metric
    if validation.score is None:
        return _("These folds give no score.")
    values = {
        "measure": mid_sentence(METRICS[metric]),
        "score": format_score(metric, validation.score),
        "baseline": format_score(metric, baseline_score(validation)),
    }
    if stands_in:
        return _(
            "The lighter model's {measure} on held-out rows is {score}. Guessing (the baseline) gets {baseline}.",
            **values,
        )
    if beats_baseline(validation):
        return _(
            "Your model's {measure} on held-out rows is {score}. Guessing (the baseline) gets {baseline}.", **values
        )
    return _("Your model is no better than the baseline. Its {measure} is {score}, against {baseline}.", **values)


def spread(validation: CrossValidation) -> str:
    metric, values = validation.metric, validation.values(validation.metric)
    if validation.score is None:
        return ""
    if validation.is_pooled(metric) or not np.isfinite(values).all():
        return _("Some folds are too small or too uneven to be scored alone, so trust only the total.")
    lowest, highest = format_score(metric, values.min()), format_score(metric, values.max())
    if lowest == highest:
        return _("Every fold gives the same score.")
    return _(
        "The score depends on which rows are held out: the folds give {lowest} to {highest}.",
        lowest=lowest,
        highest=highest,
    )
