"""What the model achieved, in one sentence and two cards."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lab.evaluate.formatting import format_score
from lab.experiment.result import Result
from lab.i18n.text import _, ngettext, translated
from lab.notices import shortened
from lab.views.scores import (
    headline_cards,
)
from pages.shared.display import cards


def picture_columns(result: Result, part: str, summary: bool) -> tuple[DeltaGenerator, DeltaGenerator]:
    """For the map and the chart beside it. The summary is a sentence above the one and two cards above the other."""
    left, right = (column.container(gap="xsmall") for column in st.columns([6, 5], gap="medium"))
    if summary:
        with left, st.container(key="finding"):
            show_finding(_finding(result, part), part)
        with right, st.container(key="headline-cards"):
            cards(headline_cards(result, part))
    return left, right


def show_finding(text: str, part: str) -> None:
    seen = _("It has seen these rows, so the score is too good.") if part == "training" else ""
    st.html(f'<p class="finding">{escape(translated(text))}</p>{escape(seen)}')


def _finding(result: Result, part: str) -> str:
    spec, targets = result.spec, result.spec.rows(part).targets
    if not spec.dataset.classes:
        error = format_score("mae", result.scores(part)["mae"])
        target = shortened(spec.dataset.target, 30)
        return _("On average, the model misses '{target}' by {error}.", target=target, error=error)
    right = spec.decision.labels(result.outputs(part)) == targets
    wanted = targets == spec.decision.positive
    one_class_matters = spec.metric != "accuracy" or spec.dataset.rare_class is not None
    if len(spec.dataset.classes) == 2 and one_class_matters and wanted.any():
        return ngettext(
            "The model finds {found:,} of the {count:,} row that is '{name}'.",
            "The model finds {found:,} of the {count:,} rows that are '{name}'.",
            wanted.sum(),
            found=right[wanted].sum(),
            name=shortened(spec.dataset.classes[spec.decision.positive], 30),
        )
    return ngettext(
        "The model gets {right:,} of {count:,} row right.",
        "The model gets {right:,} of {count:,} rows right.",
        len(targets),
        right=right.sum(),
    )
