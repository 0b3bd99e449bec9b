"""Every model on the same folds, and every run so far."""

import streamlit as st

from pages.ui.contest import show_contest
from pages.ui.display import heading
from pages.ui.history import show_history

heading("Compare")
contest, history = st.tabs(["All models", "Your runs"], key="compare tab", on_change="rerun")
if history.open:
    with history:
        show_history()
else:
    with contest:
        show_contest()
