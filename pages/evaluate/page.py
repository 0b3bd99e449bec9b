"""Score the model, and look at its mistakes."""

from functools import partial

import streamlit as st

from lab.evaluate.formatting import PART_NAMES
from lab.experiment.result import Result
from lab.experiment.subgroups import has_subgroups
from lab.i18n.text import _, translated
from pages.evaluate.boundary import choose_axes
from pages.evaluate.classification import choose_positive_class, show_class_details, show_class_pictures
from pages.evaluate.mistakes import show_mistakes
from pages.evaluate.regression import show_amount_details, show_amount_pictures
from pages.evaluate.sealed import offer_test, show_fairness
from pages.evaluate.subgroups import show_subgroups
from pages.evaluate.threshold import has_threshold
from pages.shared.display import heading
from pages.shared.messages import escaped
from pages.shared.result import follow_model, run_name
from pages.shared.scoring import score_picker
from pages.shared.state import bound, current_project
from pages.shared.verdict import show_verdict

_VIEW = "view of the evaluation"


def chosen_view(result: Result) -> str:
    """The choice outlives the widget, so that the way back from Explain leads to the mistakes."""
    names = {"scores": _("Scores"), "mistakes": _("Mistakes"), "groups": _("Who does it fail?")}
    views = [view for view in names if view != "groups" or has_subgroups(result.spec)]
    view = kept if (kept := st.session_state.get(_VIEW)) in views else views[0]
    st.segmented_control(
        _("What to look at"),
        views,
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(f"view {views}", view, partial(st.session_state.__setitem__, _VIEW), "default"),
    )
    return view


def choices(result: Result) -> tuple[str, str]:
    """The view, and the rows."""
    parts = [part for part in ("validation", "training", "test") if result.spec.rows(part)]
    names = {part: translated(PART_NAMES[part]) for part in parts}
    with st.container(key="stage-part", horizontal=True, vertical_alignment="center"):
        view = chosen_view(result)
        part = st.segmented_control(
            _("Rows to judge it on"),
            parts,
            default=parts[0],
            format_func=names.__getitem__,
            required=True,
            label_visibility="collapsed",
            key=f"part {parts}",
        )
        facts = [run_name(result)]
        if count := current_project().times_opened(result.spec):
            facts.append(_("Test openings: {count:,}", count=count))
        elif "test" in parts:
            facts.append(_("Test set sealed"))
        with st.container(key="aside-run"):
            st.caption(escaped(" · ".join(facts)))
    return view, part


def evaluate(result: Result, moving: bool) -> None:
    spec, (view, part) = result.spec, choices(result)
    with st.container(key="stage-scores", gap="xsmall"):
        if part == "test":
            if moving or not (opening := current_project().opening(spec, result.step)):
                return offer_test(result, moving)
            show_fairness(opening)
        with st.spinner(_("Asking the model…")):
            result.outputs(part)
        if view == "mistakes":
            return show_mistakes(result, part)
        if view == "groups":
            show_subgroups(result, part)
        else:
            (show_class_pictures if spec.dataset.classes else show_amount_pictures)(result, part, moving)
    if view == "groups":
        with st.container(horizontal=True):
            score_picker(spec, 400)
            return choose_positive_class(result, part) if spec.dataset.classes else None
    with st.container(key="stage-verdict"):  # below the pictures, so that they stay still while it is worked out again
        if part == spec.scored_part and moving:
            st.caption(_("The verdict on this model comes when training stops."))
        elif part == spec.scored_part:
            show_verdict(result, without="best-threshold" if has_threshold(result, part) else "")
    score_picker(spec, 400)
    choose_axes(result)
    return (show_class_details if spec.dataset.classes else show_amount_details)(result, part)


if "show" in st.query_params:  # read at once, as the address is rewritten before there may be a model
    st.session_state[_VIEW] = st.query_params["show"]
heading()
follow_model(evaluate)
