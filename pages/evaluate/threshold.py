"""The threshold, on the histogram of the model's scores."""

from functools import cache

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _
from lab.paths import ASSETS
from lab.views.scores import (
    can_move_threshold,
    histogram_data,
)
from lab.workspace import analyses
from pages.shared.component import component
from pages.shared.messages import escaped
from pages.shared.state import change_settings, current_project, current_workspace, guarded
from pages.shared.tasks import follow

_KEY = "threshold histogram"


@cache
def _html() -> str:
    return (ASSETS / "threshold.html").read_text(encoding="utf-8")


def has_threshold(result: Result, part: str) -> bool:
    return can_move_threshold(result, part) and not current_project().locks.hides("scoring", "threshold")


def show_threshold(result: Result, part: str) -> None:
    locked = current_project().is_locked("scoring", "threshold")
    _histogram(result, part, fixed=locked or part == "test")  # tuning on the test rows would spend them
    with st.container(key="aside-threshold", horizontal=True, vertical_alignment="center"):
        if part == "test":
            threshold = result.spec.format_threshold(result.spec.decision.threshold)
            st.caption(escaped(_("The threshold stays at {threshold} for the test set.", threshold=threshold)))
            return
        if locked:
            st.caption(_("The link that you opened locks the threshold."))
        else:
            st.caption(_("Drag the line (the threshold) to trade misses for false alarms."))
        st.button(
            _("Find the best threshold"),
            help=_("It uses rows that the model did not learn from. The test set stays sealed."),
            disabled=locked,
            on_click=guarded,
            args=(analyses.use_best_threshold, current_workspace(), result),
        )
    follow(current_workspace().tasks.find("threshold"), _("Trying thresholds"))


def _histogram(result: Result, part: str, fixed: bool) -> None:
    def moved() -> None:
        if isinstance(threshold := st.session_state[_KEY].get("threshold"), int | float) and not fixed:
            change_settings("scoring", {"threshold": threshold})

    data = histogram_data(result, part, fixed)
    component("threshold", html=_html())(key=_KEY, data=data, on_threshold_change=moved)
