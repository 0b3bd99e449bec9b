"""Every model on the same folds, and every run so far."""

import streamlit as st

from pages.compare.history import show_history
from pages.compare.models import show_comparison
from pages.compare.search import show_search
from pages.shared.display import heading
from pages.shared.scoring import score_picker
from pages.shared.state import current_workspace

heading()
VIEWS = {"All models": show_comparison, "Find the best": show_search, "Your runs": show_history}
with st.container(horizontal=True, vertical_alignment="bottom"):
    view = st.segmented_control(
        "What to compare", VIEWS, default="All models", required=True, label_visibility="collapsed"
    )
    score_picker(current_workspace().spec, 400)
VIEWS[view]()
