"""What the page's three views share."""

from collections.abc import Callable, Hashable, Sequence
from html import escape
from typing import Any, TypeVar

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _, translated
from lab.jobs.progress import Progress
from lab.notices import shortened
from lab.workspace.tasks import BackgroundTask
from pages.shared.messages import show_notices
from pages.shared.state import current_workspace, selectbox
from pages.shared.tasks import follow

T = TypeVar("T")
VIEW, COLUMN = "explained view", "explained column"
_SECONDS_WITHOUT_PROGRESS = 1


def worked_out(
    kind: str, result: Result, question: Hashable, work: Callable[[Progress], T], doing: str, moving: bool
) -> T | None:
    """From a background task, which is kept for each model. Until it is done, this shows its progress."""
    tasks = current_workspace().tasks
    is_new = not tasks.find(kind, key := (result.key, question))
    task = tasks.get(kind, key, lambda: BackgroundTask(work))
    task.wait(_SECONDS_WITHOUT_PROGRESS if is_new else 0)
    with st.container():  # always there, so that what is drawn below keeps its place
        if task.running and moving:  # the next model would overtake it
            tasks.forget(task)
            st.info(_("This takes a while, so it comes when training stops."))
        elif task.cancelled:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(_("You cancelled this."), width="content")
                st.button(_("Start again"), on_click=tasks.forget, args=(task,))
        elif task.running:
            follow(task, doing)
        else:
            show_notices(filter(None, [task.failure]))
    return None if task.cancelled else task.value


def finding(text: str, below: str = "") -> None:
    st.html(f'<p class="explain-finding"><strong>{escape(translated(text))}</strong>{escape(translated(below))}</p>')


def class_picker(classes: Sequence[str], **binding: Any) -> None:
    options = range(len(classes))
    selectbox(_("Class"), options, format_func=lambda label: shortened(classes[label], 40), width=200, **binding)
