"""Mounts the live view, which then talks to the server over its own socket."""

import streamlit as st

from lab.paths import ASSETS

# Streamlit takes one inline script, so that one fetches the real modules.
_LOADER = """
const view = await import(new URL("live/scripts/view.js", location.href));
export default view.default;
"""
_HTML, _CSS = ((ASSETS / name).read_text(encoding="utf-8") for name in ("live.html", "live.css"))


def live_view(page_state: str) -> None:
    """The view reruns the page when the server's `page_state` is no longer this one."""
    mount = st.components.v2.component("live_view", html=_HTML, css=_CSS, js=_LOADER, isolate_styles=False)
    mount(key="live", data={"page": page_state}, on_moved_change=lambda: None)
