"""Showing work that fills in from the background."""

import time
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from lab.i18n.text import _, translated
from lab.server.waiting import Bar, Watch
from lab.workspace.tasks import BackgroundTask
from pages.shared.messages import show_notices
from pages.shared.state import current_workspace
from pages.shared.waiting import wait_for

_QUICK_SECONDS = 0.35


def follow(
    task: BackgroundTask[Any] | None, doing: str = "", draw: Callable[[], object] | None = None, again: str = ""
) -> None:
    """Redraw that part of the page as the task gets on, and the whole page once it ends.

    Without `doing`, the progress bar counts folds. `again` labels a button that starts a cancelled task anew.
    """
    if was_running := bool(task and task.running):
        task.wait(task.started + _QUICK_SECONDS - time.monotonic())  # type: ignore[union-attr]  # spares a refresh

    @st.fragment
    def part() -> None:
        is_running = bool(task and task.running)
        if was_running and not is_running:
            st.rerun()
        with st.container():  # always there, so that what is drawn below keeps its place
            if task and is_running:
                _progress(task, doing, fills_in=bool(draw))
            elif task and task.cancelled:
                st.info(_("You cancelled this. The parts that had finished are kept."))
            elif task and task.failure:
                show_notices([task.failure])
        if draw:
            draw()

    part()
    if task and task.cancelled and again:
        st.button(translated(again), on_click=current_workspace().tasks.forget, args=(task,))


def _progress(task: BackgroundTask[Any], doing: str, fills_in: bool) -> None:
    workspace = current_workspace()

    def bar() -> Bar:
        shares = list(task.progress.parts.values())
        done = doing or _("Folds done: {done:,} of {total:,}", done=shares.count(1), total=len(shares))
        seconds = time.monotonic() - task.started
        return Bar(task.progress.fraction, _("{doing} · {seconds:.0f} s", doing=done, seconds=seconds))

    def version() -> Hashable:
        return fills_in and (task.progress.fraction, id(workspace.project))

    with st.container(horizontal=True, vertical_alignment="center"):
        wait_for(Watch(lambda: not task.running, bar, version, version()))
        st.button(_("Cancel"), on_click=task.cancel, key=f"cancel {id(task)}")
