"""Ask the model about something new."""

import streamlit as st

from lab.data.pictures import Pictures
from lab.experiment.result import Result
from lab.i18n.text import _
from pages.predict.forms import ask_about_picture, ask_about_row, ask_about_spot
from pages.predict.table import ask_about_table
from pages.shared.display import heading
from pages.shared.messages import escaped
from pages.shared.result import follow_model, run_name


def predict(result: Result, moving: bool) -> None:
    st.caption(escaped(run_name(result)))
    if isinstance(result.spec.data, Pictures):
        ask_about_picture(result, result.spec.data)
    else:
        (ask_about_row if result.spec.dataset.columns else ask_about_spot)(result)
        st.header(_("Many rows at once"))
        ask_about_table(result, moving)


heading()
follow_model(predict)
