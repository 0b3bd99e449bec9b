"""Finding this browser's project, and changing it. Session state holds only what nobody would miss."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import streamlit as st

from lab.data.dataset import Source
from lab.data.own import Own
from lab.i18n.text import translated
from lab.notices import UserError, numbered_apart, short_names, shortened
from lab.project.project import Project
from lab.server.cookie import COOKIE
from lab.server.users import active_session
from lab.workspace import reading
from lab.workspace.user import UserSession
from lab.workspace.workspace import Workspace
from pages.shared import language  # noqa: F401  # callbacks run before the page, and need it too

ERROR = "error to show"
SECONDS_WITHOUT_PROGRESS = 1


def current_session() -> UserSession:
    """It is found by the browser's cookie, so it outlives Streamlit's session."""
    if "token" not in st.session_state:
        st.session_state.token = st.context.cookies.get(COOKIE) or secrets.token_hex(16)
    return active_session(st.session_state.token)


def show_project(name: str) -> None:
    """For this tab, until its next full rerun. So a callback acts on the project that its widget was drawn for."""
    st.session_state.project = name


def project_name() -> str:
    return st.session_state.get("project") or current_session().active


def current_workspace() -> Workspace:
    return current_session().workspace(project_name())


def current_project() -> Project:
    return current_workspace().project


def change_project_of(data: Source, update: Callable[..., Project], *arguments: object) -> None:
    _in_project_of(data, lambda workspace: workspace.change(update, *arguments))


def _in_project_of(data: Source, action: Callable[[Workspace], None]) -> None:
    """Go to the project that this data belongs in, and act on that. A challenge's never gets other data."""
    session = current_session()
    name = session.key_for(data)
    action(session.workspace_for(data, Project().spec))
    session.open(name)
    show_project(name)


def choose_data(data: Source) -> None:
    _in_project_of(data, lambda workspace: _take_data(workspace, data))


def _take_data(workspace: Workspace, data: Source) -> None:
    """A large file goes on in the background, and the page's heading shows its progress."""
    if isinstance(data, Own):
        reading.start_reading(workspace, lambda: data).wait(SECONDS_WITHOUT_PROGRESS)
    else:
        workspace.tasks.forget(workspace.tasks.find(reading.TASK))
        workspace.choose_data(data)


def guarded(action: Callable[..., object], *arguments: object) -> None:
    """For callbacks: a `UserError` changes nothing, and is shown under the page's heading."""
    try:
        action(*arguments)
    except UserError as error:
        st.session_state[ERROR] = error.notice


def change(update: Callable[..., Project], *arguments: object, **options: object) -> None:
    guarded(lambda: current_workspace().change(update, *arguments, **options))


def change_settings(part: str, changes: dict[str, Any]) -> None:
    if part == "data":
        guarded(lambda: _take_data(current_workspace(), current_workspace().spec.data.changed(**changes)))
    else:
        change(Project.with_changes, part, changes)


def bound(key: str, value: object, apply: Callable[[Any], object], given_as: str = "value") -> dict[str, Any]:
    """The arguments that tie a widget to a value in the project, which another page or tab may also change.

    It is also the widget's default. Streamlit sends a new value once, and a widget that is still loading misses it.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        # Streamlit can also report the untouched value of a widget that has just left the page.
        nonlocal value
        if st.session_state[key] != value:
            value = st.session_state[key]
            guarded(apply, value)

    return {"key": key, "on_change": changed, given_as: value}


def remembered(name: str, options: Sequence[Any], given_as: str = "value", first: object = None) -> dict[str, Any]:
    """A widget's arguments, so that its choice is under `name` and outlasts a visit to another view or page.

    Without a choice among the options, it shows `first`, or else the first option.
    """
    value = remembered_choice(name, options, first)
    return bound(f"{name} box", value, lambda chosen: st.session_state.update({name: chosen}), given_as)


def remembered_choice(name: str, options: Sequence[Any], first: object = None) -> Any:
    if name in st.session_state and st.session_state[name] in options:
        return st.session_state[name]
    return options[0] if first is None else first


def _as_text(option: object) -> str:
    return option if isinstance(option, str) else str(option)  # `str` would make a message plain English


def selectbox(
    label: str, options: Iterable[Any], *, value: object, format_func: Callable[[Any], str] = _as_text, **more: Any
) -> None:
    """For `bound`: Streamlit's own wants the value's place. It knows an option by its label, so labels must differ."""
    options = list(options)
    written = short_names(options).values() if format_func is shortened else map(format_func, options)
    if "help" in more:
        more["help"] = translated(more["help"])
    labels = dict(zip(options, numbered_apart(map(translated, written)), strict=True))
    place = options.index(value) if value in options else None
    st.selectbox(translated(label), options, place, lambda option: labels.get(option) or format_func(option), **more)
