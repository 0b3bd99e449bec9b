"""Move one prediction and watch each loss respond."""

import streamlit as st

from lab.i18n.text import _, numeral, translated
from lab.views.losses import AMOUNT, SURENESS
from pages.shared.blocks import draw_blocks


@st.fragment
def loss_explorer() -> None:
    fold = st.expander(_("What is a loss? Try one out"), on_change="rerun", key="loss explorer")
    if not fold.open:
        return
    with fold:
        st.markdown(_("A loss is a number that says how bad a prediction is. Training tries to make it small."))
        explore_losses()


def explore_losses() -> None:
    for column, slider in zip(st.columns([2, 1], gap="medium"), (AMOUNT, SURENESS), strict=True):
        with column:
            step = 1 if isinstance(slider.low, int) else 0.01
            stops = [
                round(slider.low + place * step, 2) for place in range(round((slider.high - slider.low) / step) + 1)
            ]
            chosen = st.select_slider(
                translated(slider.label), stops, slider.start, lambda stop: translated(numeral(stop, "g"))
            )
            draw_blocks([slider.view(chosen)])
