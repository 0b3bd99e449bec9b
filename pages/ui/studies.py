"""Showing work that fills in from the background."""

import time
from collections.abc import Callable

import numpy as np
import streamlit as st

from lab.workspace.study import Study
from pages.ui.messages import show_notices

_REFRESH_SECONDS = 0.5


def follow(study: Study, draw: Callable[[], None]) -> None:
    """Redraw that part of the page while the study runs, and the whole page once it ends."""
    was_running = study.running

    @st.fragment(run_every=_REFRESH_SECONDS if was_running else None)
    def part() -> None:
        if was_running and not study.running:
            st.rerun()
        if study.running:
            shares = np.concatenate([validation.progress for validation in study.parts])
            spent = f"{time.monotonic() - study.started:.0f} s"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.progress(float(shares.mean()), f"{np.sum(shares == 1):,} of {len(shares):,} folds done in {spent}")
                st.button("Cancel", on_click=study.cancel)
        elif study.cancelled:
            st.info("Cancelled. The folds that had finished are kept.")
        show_notices(list(study.failures.values()))
        draw()

    part()
