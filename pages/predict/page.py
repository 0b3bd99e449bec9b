"""Ask the model about something new."""

import streamlit as st

from lab.data.pictures import Pictures
from pages.predict.forms import ask_about_picture, ask_about_row, ask_about_spot
from pages.predict.table import ask_about_table
from pages.shared.display import heading
from pages.shared.messages import escaped
from pages.shared.result import shown_result

heading()
if result := shown_result():
    st.caption(escaped(f"Run {result.run.number}: {result.name}"))
    if isinstance(result.spec.data, Pictures):
        ask_about_picture(result, result.spec.data)
    else:
        (ask_about_row if result.spec.dataset.columns else ask_about_spot)(result)
        st.header("Many rows at once")
        ask_about_table(result)
