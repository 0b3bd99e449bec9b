"""Every model on the same folds, and every run so far."""

import streamlit as st

from lab.i18n.text import _
from pages.compare.history import show_history
from pages.compare.models import show_comparison
from pages.compare.search import show_search
from pages.shared.display import heading
from pages.shared.scoring import score_picker
from pages.shared.state import current_workspace

heading()
VIEWS = {"models": show_comparison, "search": show_search, "runs": show_history}
names = {"models": _("All models"), "search": _("Find the best"), "runs": _("Your runs")}
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", key="compare-bar"):
    view = st.segmented_control(
        _("What to compare"),
        VIEWS,
        default="models",
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    score_picker(current_workspace().spec, 520)
VIEWS[view]()
