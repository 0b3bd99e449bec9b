"""The threshold, on the histogram of the model's scores."""

from functools import cache

import numpy as np
import streamlit as st

from lab.experiment.result import Result
from lab.figures.colours import class_colour
from lab.figures.histogram import score_histogram
from lab.i18n.text import _
from lab.notices import short_names
from lab.paths import ASSETS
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
    two_classes = len(result.spec.dataset.classes) == 2
    hidden = current_project().locks.hides("scoring", "threshold")
    return two_classes and not hidden and bool(np.isfinite(result.outputs(part)).all())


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
    spec, margins = result.spec, not result.spec.model.gives_probabilities
    found = score_histogram(result.outputs(part), spec.rows(part).targets, spec.decision, margins)
    sides, names = (spec.decision.positive, 1 - spec.decision.positive), short_names(spec.dataset.classes, 22)
    positive, negative = (names[spec.dataset.classes[side]] for side in sides)

    def moved() -> None:
        if isinstance(threshold := st.session_state[_KEY].get("threshold"), int | float) and not fixed:
            change_settings("scoring", {"threshold": threshold})

    data = {
        "bars": found.bars.tolist(),
        "colours": [class_colour(side) for side in sides],
        "threshold": spec.decision.threshold,
        "thresholds": found.thresholds.tolist(),
        "places": found.places.round(5).tolist(),
        "labels": [spec.format_threshold(each) for each in found.thresholds],
        "misses": found.misses.tolist(),
        "alarms": found.false_alarms.tolist(),
        "fixed": fixed,
        "name": _("Threshold on the decision value") if margins else _("Threshold"),
        "words": {
            "missed": _("Misses"),
            "alarmed": _("False alarms"),
            "positive": _("Rows that really are '{name}'", name=positive),
            "negative": _("Rows that really are '{name}'", name=negative),
            "low": _("← The model says '{name}'", name=negative),
            "high": _("The model says '{name}' →", name=positive),
        },
    }
    component("threshold", html=_html())(key=_KEY, data=data, on_threshold_change=moved)
