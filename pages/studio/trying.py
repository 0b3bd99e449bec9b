"""The studio's place to try the model."""

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _
from pages.shared.trying import try_live


def show_trying(result: Result) -> None:
    st.header(_("3. Try it"))
    try_live(result)
