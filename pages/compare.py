"""Every model on the same folds, and every run so far."""

import streamlit as st

from pages.ui.contest import show_contest
from pages.ui.display import heading
from pages.ui.history import show_history

heading("Compare")
VIEWS = {"All models": show_contest, "Your runs": show_history}
view = st.segmented_control("What to compare", VIEWS, default="All models", required=True, label_visibility="collapsed")
VIEWS[view]()
