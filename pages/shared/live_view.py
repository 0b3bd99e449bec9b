"""Mounts the live view, which then talks to the server over its own socket."""

from functools import cache
from typing import Literal

import streamlit as st

from lab.i18n.language import current_language
from lab.i18n.templates import render_html
from lab.live.panel import TRAIN, page_state
from lab.paths import ASSETS
from lab.workspace.state import State
from pages.shared.component import component
from pages.shared.controls import REFUSALS
from pages.shared.state import project_name

_CSS = (ASSETS / "live.css").read_text(encoding="utf-8")


@cache
def _html(_language: str) -> str:
    return render_html("live.html", train=TRAIN)


def live_view(state: State, layout: Literal["full", "map"] = "full") -> None:
    """The view reruns the page when the server's `page_state` is no longer that of this state.

    The "map" layout has only the map, Train, the narrator's sentence and the score.
    """
    language, refusals = current_language(), st.session_state.get(REFUSALS, 0)
    component("view", html=_html(language), css=_CSS)(
        key=f"live {project_name()}",
        data={"page": page_state(state), "project": project_name(), "layout": layout, "refusals": refusals},
        on_moved_change=lambda: None,
    )
