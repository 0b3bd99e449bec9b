"""The button that writes a lesson as one file, for learners to do without the lab."""

from functools import partial

import streamlit as st

from lab.homework import page
from lab.i18n.language import current_language, in_current_language
from lab.i18n.text import _
from lab.lessons.files import identity
from lab.lessons.lesson import Lesson
from lab.workspace.tasks import BackgroundTask
from pages.shared.messages import escaped, show_notices
from pages.shared.state import current_session
from pages.shared.tasks import follow

_TASK, _OPEN = "take home", "take home dialog"


def take_home(lesson: Lesson, key: str = "") -> None:
    """`key` tells apart the buttons of one page."""
    if st.button(_("Take home"), f"take home {key}", type="tertiary", icon=":material/download:"):
        workspace, name = current_session().answers, (identity(lesson), lesson.key, current_language())
        if (earlier := workspace.tasks.find(_TASK, name)) and not (earlier.running or earlier.value):
            workspace.tasks.forget(earlier)
        work = in_current_language(partial(page.take_home, lesson, workspace.executor))
        st.session_state[_OPEN] = (lesson.key, key), workspace.tasks.get(_TASK, name, partial(BackgroundTask, work))
    # It is kept in the session, so that it opens again after the rerun at the task's end.
    button, task = st.session_state.get(_OPEN, (None, None))
    if button == (lesson.key, key):
        st.dialog(_("Take this lesson home"), on_dismiss=lambda: st.session_state.pop(_OPEN, None))(_dialog)(task)


def _dialog(task: BackgroundTask[page.TakeHome]) -> None:
    st.markdown(
        _(
            "You get one file that opens in a browser, without the lab or the internet. It plays a recording of the "
            "experiments. At the end, it gives the answers as a file or a code for the teacher."
        )
    )
    if task.running:
        follow(task, _("Recording the experiments"))
    elif made := task.value:
        show_notices(made.notices)
        label = _("Download {file} ({size:.1f} MB)", file=made.name, size=len(made.content) / 1e6)
        st.download_button(
            escaped(label), lambda: made.content, made.name, "text/html", on_click="ignore", type="primary"
        )
        st.caption(_("The file does not hold the answers to marked questions. It does hold the data in its pictures."))
    elif task.failure:
        show_notices([task.failure])
    else:
        st.info(_("You cancelled this. No file was made."))
