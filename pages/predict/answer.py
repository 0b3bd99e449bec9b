"""The model's answer for one row."""

import pandas as pd
import streamlit as st

from lab.experiment.result import Result
from lab.experiment.text_effects import effects_in_text
from lab.trying.markup import answer_html, question_html, words_html


def show_question(prompt: str) -> None:
    st.html(question_html(prompt))


def show_answer(result: Result, features: pd.DataFrame) -> None:
    st.html(answer_html(result.spec, result.predict(features)))


def coloured_words(result: Result, features: pd.DataFrame, column: str) -> None:
    st.html(words_html(result.spec.dataset.classes, effects_in_text(features, column, result.predict)))
