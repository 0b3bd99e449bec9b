"""Ask why the model answers as it does."""

import streamlit as st

from lab.experiment.result import Result
from lab.explain.columns import has_columns
from lab.i18n.text import _
from pages.explain.columns import show_effect, show_importance
from pages.explain.common import VIEW
from pages.explain.elsewhere import lead_elsewhere
from pages.explain.row import read_link, show_row
from pages.shared.display import heading
from pages.shared.messages import escaped
from pages.shared.result import follow_model, run_name
from pages.shared.state import remembered, remembered_choice


def explain(result: Result, moving: bool) -> None:
    if not has_columns(result.spec.dataset):
        return lead_elsewhere(result)
    views = {
        "importance": (_("All columns"), show_importance),
        "effect": (_("One column"), show_effect),
        "row": (_("One row: what if?"), show_row),
    }
    with st.container(key="stage-explain", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                _("What to explain"),
                list(views),
                format_func=lambda view: views[view][0],
                required=True,
                label_visibility="collapsed",
                **remembered(VIEW, list(views), given_as="default"),
            )
            with st.container(key="aside-run"):
                st.caption(escaped(run_name(result)))
        return views[remembered_choice(VIEW, list(views))][1](result, moving)


read_link()
heading()
follow_model(explain)
