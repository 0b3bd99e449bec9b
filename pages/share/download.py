"""A download that holds what was typed just before the click. `st.download_button` may ask for its file too soon."""

import secrets
from collections.abc import Callable

import streamlit as st

from lab.file_names import file_name
from lab.i18n.text import _
from lab.project.notebook import Notebook
from pages.shared.component import component
from pages.shared.membership import membership, with_class_answers
from pages.shared.state import current_session

_WAITING = "report to download"
_LINK = '<a download type="text/html" hidden></a>'


def signed_notebook() -> Notebook:
    """In a class, a learner who has typed no name signs with their nickname."""
    session, here = current_session(), membership()
    notebook = with_class_answers(here, session.notebook_of(session.own.project))
    if notebook.name.strip() or not here or here.member.teaches:
        return notebook
    return notebook.updated(name=here.member.nickname)


def download_report(make: Callable[[Notebook], bytes]) -> None:
    """The file waits in the session until the browser has it, because a rerun may come between."""
    if st.button(_("Download the report"), type="primary"):
        with st.spinner(_("Writing the report…")):
            notebook = signed_notebook()
            file = {"name": file_name("report", notebook.name, ".html"), "text": make(notebook).decode()}
            st.session_state[_WAITING] = secrets.token_hex(4), file
    if _WAITING in st.session_state:
        mark, file = st.session_state[_WAITING]
        mount = component("download", html=_LINK)
        mount(key=f"download {mark}", data=file, on_taken_change=lambda: st.session_state.pop(_WAITING, None))
