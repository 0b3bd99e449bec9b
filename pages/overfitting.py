"""See overfitting, measure it against the truth, and cure it."""

import streamlit as st

from lab.instruments.catalog import INSTRUMENTS
from pages.ui.controls import model_picker
from pages.ui.display import heading
from pages.ui.instruments import instrument_controls, show_instrument
from pages.ui.messages import refusals_shown
from pages.ui.state import bound, workspace
from pages.ui.truth import offer_truth

lab = workspace()
heading("Overfitting")
titles = {"truth": "Truth"} | {key: entry.title for key, entry in INSTRUMENTS.items()}
st.pills(
    "Instrument",
    list(titles),
    format_func=titles.__getitem__,
    required=True,
    wrap=True,
    label_visibility="collapsed",
    **bound(
        "instrument",
        lab.instrument.key if lab.instrument else "truth",
        lambda key: lab.put("instrument", INSTRUMENTS[key]() if key in INSTRUMENTS else None),
        "default",
    ),
)
if instrument := lab.instrument:
    stage, settings = st.columns([3.4, 1], gap="medium")
    with settings:
        st.markdown(instrument.question)
        model_picker()
        instrument_controls(instrument)
        st.caption("The test set stays sealed: no instrument sees it.")
    with stage, refusals_shown():
        show_instrument(instrument)
else:
    offer_truth()
