"""The Evaluate page for regression."""

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _
from lab.views.scores import (
    add_amounts,
    amount_cards,
    amounts_chart,
)
from pages.evaluate.boundary import choose_axes, show_map
from pages.evaluate.summary import picture_columns
from pages.shared.blocks import draw_blocks
from pages.shared.display import cards


def show_amounts(result: Result, part: str) -> None:
    """For a lesson, whose text may speak of every score."""
    _scores(result, part)
    show_amount_pictures(result, part, in_lesson=True)
    choose_axes(result)


def show_amount_pictures(result: Result, part: str, moving: bool = False, in_lesson: bool = False) -> None:
    left, right = picture_columns(result, part, summary=not in_lesson)
    with left:
        show_map(
            result, part, lambda drawing, surface: add_amounts(drawing, result, part, surface), moving, not in_lesson
        )
    with right:
        draw_blocks([amounts_chart(result, part)])
        with st.container(key="aside-diagonal"):
            st.caption(_("The closer a dot is to the line, the better the prediction."))


def show_amount_details(result: Result, part: str) -> None:
    with st.expander(_("More scores")):
        _scores(result, part)


def _scores(result: Result, part: str) -> None:
    cards(amount_cards(result, part))
    meanings = (
        _("**R²** is 1 for a perfect model. It is 0 for a model that always says the mean of these rows."),
        _("**MAE** is the average miss. **RMSE** is similar, but big misses count for more."),
        _("The **baseline** always says the mean of the training rows."),
        _("**Likely** gives the range that the true score is probably in (a 95% interval)."),
    )
    st.caption(" ".join(meanings))
