"""Ask the model about something new."""

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _
from pages.predict.forms import ask_about
from pages.predict.table import ask_about_table
from pages.shared.display import heading
from pages.shared.messages import escaped
from pages.shared.result import follow_model, run_name


def predict(result: Result, moving: bool) -> None:
    st.caption(escaped(run_name(result)))
    ask_about(result)
    if result.spec.dataset.medium != "photos":
        st.header(_("Many rows at once"))
        ask_about_table(result, moving)


heading()
follow_model(predict)
