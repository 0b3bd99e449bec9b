"""One bar of the three parts, with dividers to drag. The browser follows the drag, and reports where it ends."""

from typing import Any

import streamlit as st

from lab.experiment.spec import Spec
from lab.views.parts import SHARES, bar_data, given_shares
from pages.shared.component import component
from pages.shared.state import change_settings, current_project

_KEY, _ANSWERED = "dividers", "dividers answered"


def show_dividers(spec: Spec) -> None:
    data: dict[str, Any] = bar_data(spec, movable_shares(spec)) | {"answered": st.session_state.get(_ANSWERED)}

    def moved() -> None:
        match st.session_state[_KEY].get("shares"):
            case {"move": move, **shares}:
                st.session_state[_ANSWERED] = move  # so a refused move also changes the data, and the bar goes back
                change_settings("split", {name: shares[name] for name in data["movable"] if name in shares})

    component("dividers", html='<div class="dividers"></div>')(key=_KEY, data=data, on_shares_change=moved)


def movable_shares(spec: Spec) -> list[str]:
    project, given = current_project(), given_shares(spec)
    return [
        name
        for name in SHARES
        if not (name in given or project.hides("split", name) or project.is_locked("split", name))
    ]
