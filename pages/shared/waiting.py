"""A part of a page that waits for the server. Its progress bar moves without a rerun."""

from dataclasses import replace

import streamlit as st

from lab.i18n.language import in_current_language
from lab.server.waiting import Watch, offer
from pages.shared.component import component, place_of

_HTML = '<div class="waiting"><span></span><div><i></i></div></div>'


def wait_for(watch: Watch) -> None:
    """When the watch is due, the fragment around this runs again, or else the page."""
    name = offer(st.session_state.token, replace(watch, bar=in_current_language(watch.bar)))
    holder = st.container(gap=None)
    with holder:
        mount = component("waiting", html=_HTML)
        mount(key=f"waiting {place_of(holder)}", data={"watch": name, "bar": watch.bar()}, on_due_change=lambda: None)
