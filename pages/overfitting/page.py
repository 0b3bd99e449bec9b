"""See overfitting, measure it against the truth, and cure it."""

import streamlit as st

from lab.instruments.catalog import INSTRUMENTS
from lab.project.project import Project
from pages.overfitting.instruments import instrument_controls, show_instrument
from pages.overfitting.truth import offer_truth
from pages.shared.controls import model_picker
from pages.shared.display import heading
from pages.shared.messages import errors_shown
from pages.shared.scoring import score_picker
from pages.shared.state import bound, change, current_workspace

workspace = current_workspace()
heading()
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
        workspace.project.instrument.key if workspace.project.instrument else "truth",
        lambda key: change(Project.having, instrument=INSTRUMENTS[key]() if key in INSTRUMENTS else None),
        "default",
    ),
)
if instrument := workspace.project.instrument:
    stage, settings = st.columns([3.4, 1], gap="medium")
    with settings:
        st.markdown(instrument.question)
        model_picker()
        score_picker(workspace.spec)
        instrument_controls(instrument)
        st.caption("The test set stays sealed: no instrument sees it.")
    with stage, errors_shown():
        show_instrument(instrument)
else:
    offer_truth()
