"""Keeping the address bar and the project the same."""

import streamlit as st

from lab.data.dataset import Source
from lab.project.project import Project
from lab.sharing.link import Link, NeedsFile, holds_experiment, read_link
from lab.workspace.user import DRAFT, LESSON
from pages.shared.sitemap import current_address, page_file
from pages.shared.state import change_project_of, current_project, current_session, guarded, project_name

_READ = "address read"
_WRITTEN = "here"  # assets/live/navigation.js removes it when the address is opened as a link


def follow_link(query: dict[str, str], *more_data: Source) -> None:
    session = current_session()
    known = [*session.workspace(session.active).project.sources, *session.own.project.sources]
    try:
        link = read_link(query, [*more_data, *known])
    except NeedsFile:
        session.awaited_link = query
        raise
    change_project_of(link.spec.data, link.opened_in)
    session.awaited_link = None


def read_address() -> None:
    """Only on a first visit. An address that the lab wrote into this tab may be older than the project."""
    query = st.query_params.to_dict()
    is_link = _READ not in st.session_state and holds_experiment(query) and "lesson" not in query
    if is_link and (_WRITTEN not in query or current_project() == Project()):
        guarded(follow_link, query)
    st.session_state[_READ] = True
    if is_link and not current_address():  # a link that names no page opens on Train
        st.switch_page(page_file("train"))


def write_address() -> None:
    """A lesson's address names only its step, and Home's names nothing."""
    shown = st.query_params.to_dict()
    if not current_address():
        query = {}
    elif project_name().startswith((LESSON, DRAFT)):
        query = {name: text for name, text in shown.items() if name in ("lesson", "assignment", "draft", "step")}
    else:
        query = {_WRITTEN: "1"} | Link.of(current_project()).query()
    if query != shown:
        st.query_params.from_dict(query)
