"""See overfitting, and ask questions about it."""

import streamlit as st

from pages.overfitting.instruments import instrument_page
from pages.overfitting.questions import open_question, question_cards, question_heading
from pages.overfitting.slider import show_slider
from pages.overfitting.truth import truth_page
from pages.shared.display import heading
from pages.shared.state import current_project

heading()
if not (question := open_question()):
    stage = st.container(key="stage", gap="xsmall")
    question_cards()  # before the stage is filled, which may wait for its fits
    with stage:
        show_slider()
else:
    question_heading(question)
    if instrument := current_project().instrument:
        instrument_page(instrument)
    else:
        truth_page()
