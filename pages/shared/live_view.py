"""Mounts the live view, which then talks to the server over its own socket."""

from typing import Literal

from lab.live.panel import page_state
from lab.paths import ASSETS
from lab.workspace.state import State
from pages.shared.component import component
from pages.shared.state import project_name

_HTML, _CSS = ((ASSETS / name).read_text(encoding="utf-8") for name in ("live.html", "live.css"))


def live_view(state: State, layout: Literal["full", "map"] = "full") -> None:
    """The view reruns the page when the server's `page_state` is no longer that of this state."""
    component("view", html=_HTML, css=_CSS)(
        key=f"live {project_name()}",
        data={"page": page_state(state), "project": project_name(), "layout": layout},
        on_moved_change=lambda: None,
    )
