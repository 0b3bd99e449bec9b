"""The language of the browser that a page, a fragment or a callback is running for."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from lab.i18n.language import find_language_with, negotiated


def _of_this_browser() -> str | None:
    if not get_script_run_ctx(suppress_warning=True):
        return None
    return negotiated(st.context.headers.get("accept-language", ""))


find_language_with(_of_this_browser)
