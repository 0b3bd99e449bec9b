"""Showing work that fills in from the background."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from lab.i18n.text import _, translated
from lab.workspace.tasks import BackgroundTask
from pages.shared.messages import show_notices
from pages.shared.state import current_workspace

_REFRESH_SECONDS, _QUICK_SECONDS = 0.5, 0.35


def follow(
    task: BackgroundTask[Any] | None, doing: str = "", draw: Callable[[], object] = tuple, again: str = ""
) -> None:
    """Redraw that part of the page while the task runs, and the whole page once it ends.

    Without `doing`, the progress bar counts folds. `again` labels a button that starts a cancelled task anew.
    """
    if was_running := bool(task and task.running):
        task.wait(task.started + _QUICK_SECONDS - time.monotonic())  # type: ignore[union-attr]  # spares a refresh

    @st.fragment(run_every=_REFRESH_SECONDS if was_running else None)
    def part() -> None:
        if task and was_running and not task.running:
            st.rerun()
        with st.container():  # always there, so that what is drawn below keeps its place
            if task:
                _status(task, doing)
        draw()

    part()
    if task and task.cancelled and again:
        st.button(translated(again), on_click=current_workspace().tasks.forget, args=(task,))


def _status(task: BackgroundTask[Any], doing: str) -> None:
    if task.running:
        shares = list(task.progress.parts.values())
        done = doing or _("Folds done: {done:,} of {total:,}", done=shares.count(1), total=len(shares))
        with st.container(horizontal=True, vertical_alignment="center"):
            seconds = time.monotonic() - task.started
            st.progress(task.progress.fraction, _("{doing} · {seconds:.0f} s", doing=done, seconds=seconds))
            st.button(_("Cancel"), on_click=task.cancel, key=f"cancel {id(task)}")
    elif task.cancelled:
        st.info(_("You cancelled this. The parts that had finished are kept."))
    show_notices(filter(None, [task.failure]))
