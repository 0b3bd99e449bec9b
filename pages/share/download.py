"""A download that holds what was typed just before the click. `st.download_button` may ask for its file too soon."""

import secrets
from collections.abc import Callable

import streamlit as st

from lab.i18n.text import _
from pages.shared.component import component

_WAITING = "report to download"
_LINK = '<a download="report.html" type="text/html" hidden></a>'


def download_report(make: Callable[[], bytes]) -> None:
    """The file waits in the session until the browser has it, because a rerun may come between."""
    if st.button(_("Download the report"), type="primary"):
        with st.spinner(_("Writing the report…")):
            st.session_state[_WAITING] = secrets.token_hex(4), make()
    if _WAITING in st.session_state:
        mark, page = st.session_state[_WAITING]
        mount = component("download", html=_LINK)
        mount(key=f"download {mark}", data=page, on_taken_change=lambda: st.session_state.pop(_WAITING, None))
