"""The learner's projects."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.figures.miniatures import thumbnail
from lab.i18n.formats import day
from lab.i18n.language import current_language
from lab.i18n.text import _, ngettext
from lab.notices import UserError, shortened
from lab.project.notebook import MOST_NAME_CHARACTERS, Notebook
from lab.project.project import Project
from lab.server.users import GUEST
from lab.storage.store import Listed, store
from pages.shared.display import confirmed, heading, paged
from pages.shared.membership import personal_code
from pages.shared.messages import escaped
from pages.shared.state import bound, current_session, guarded
from pages.shared.uploads import download_project, open_as_new_project, saved_work_uploader

session = current_session()
_GO_TO, _JUST_DELETED = "page to go to", "project just deleted"


def open_project(key: str, page: str = "train") -> None:
    session.open(key)
    st.session_state[_GO_TO] = page


def new_project() -> None:
    open_project(session.add(Project(notebook=Notebook(name=session.own.project.notebook.name))), "data")


def copy(listed: Listed) -> None:
    original = session.workspace(listed.key)
    key = session.add(original.project.having(name=_("Copy of {name}", name=listed.title)[:MOST_NAME_CHARACTERS]))
    if run := original.state.run:
        session.workspace(key).models.copy_from(original.models, run.spec)


def delete(key: str) -> None:
    session.set_deleted(key, True)
    st.session_state[_JUST_DELETED] = key


def rename(key: str, name: str) -> None:
    session.workspace(key).change(Project.having, name=" ".join(name.split()))


def clear_out(key: str) -> None:
    session.workspace(key).clear_out()


def picture(listed: Listed) -> str | None:
    """Only the open project can have changed since its picture was stored."""
    if listed.key == session.own_key or not listed.picture:
        with suppress(UserError):  # a damaged project has none
            if (url := thumbnail(session.workspace(listed.key).spec.data)) != listed.picture:
                store().set_picture(session.user, listed.key, url)
            return url
    return listed.picture


def details(listed: Listed) -> str:
    changed = datetime.fromtimestamp(listed.changed, UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    runs = ngettext("{count:,} run", "{count:,} runs", listed.runs)
    return f"{day(changed, current_language())} {changed:%H:%M} · {runs}"


def card(listed: Listed) -> None:
    key, is_open = listed.key, listed.key == session.active
    with st.container(border=True, width=290, height="stretch", gap="xsmall", key=f"card {key}"):
        if url := picture(listed):
            st.html(f'<img class="project-picture" src="{url}" alt="">')
        st.markdown(f"**{escaped(shortened(listed.title, 60))}**")
        st.caption(_("{details} · open now", details=details(listed)) if is_open else details(listed))
        with st.container(horizontal=True, gap="xsmall"):
            label, kind = (_("Go on"), "primary") if is_open else (_("Open"), "secondary")
            st.button(label, f"open {key}", type=kind, on_click=guarded, args=(open_project, key))  # type: ignore[arg-type]
            with st.popover(_("More"), key=f"more {key}"):
                more(listed)


def more(listed: Listed) -> None:
    key = listed.key
    renamed = bound(f"name {key}", listed.title, partial(rename, key))
    st.text_input(_("Name"), max_chars=MOST_NAME_CHARACTERS, **renamed)
    with st.container(horizontal=True, gap="xsmall"):
        st.button(_("Copy"), f"copy {key}", on_click=guarded, args=(copy, listed))
        download_project(_("Download"), key, re.sub(r"[^\w-]+", "-", listed.title)[:60], key=f"download {key}")
        st.button(_("Delete"), f"delete {key}", on_click=guarded, args=(delete, key))
    with st.expander(_("Clear it out")):
        st.markdown(
            _(
                "The data and the run on show stay, and so does a pinned run. "
                "All other runs, uploads and drawings are deleted."
            )
        )
        st.button(_("Delete the rest forever"), f"clear {key}", on_click=guarded, args=(clear_out, key))


def deleted_row(listed: Listed) -> None:
    key = listed.key
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escaped(shortened(listed.title, 60))}** · {details(listed)}", width="content")
        st.button(_("Bring back"), f"back {key}", on_click=guarded, args=(session.set_deleted, key, False))
        warning = _("After this, you cannot get its runs, uploads and notes back.")
        confirmed(_("Delete forever"), warning, _("Yes, delete it"), partial(session.erase, key), f"erase {key}")


if page := st.session_state.pop(_GO_TO, None):
    st.switch_page(f"pages/{page}/page.py")
just_deleted = st.session_state.pop(_JUST_DELETED, None)
heading(partial(session.set_deleted, just_deleted, False) if just_deleted else None)
personal_code()
if session.active != session.own_key:
    st.caption(_("You are in the class challenge. Its runs are saved too. You find them on the Class page."))
projects = session.projects()
with st.container(horizontal=True, vertical_alignment="center"):
    st.button(_("New project"), icon=":material/add:", on_click=guarded, args=(new_project,))
    with st.popover(_("Open a saved file")):
        saved_work_uploader(_("It becomes a new project."), open_as_new_project)
shown = paged([each for each in projects if not each.deleted], "projects")
with st.container(horizontal=True):
    for each in shown:
        card(each)
space = {"used": session.bytes_used / 2**20, "most": session.quota_bytes // 2**20}
st.caption(
    _("Your projects use {used:,.0f} MB of {most:,} MB.", **space)
    if HOSTING.demo
    else _("Your projects stay until you delete them. They use {used:,.0f} MB of {most:,} MB.", **space)
)
if session.user.startswith(GUEST):
    st.caption(
        _("This work belongs to this browser. To have it in every browser, open the link in the lab's terminal.")
    )
if deleted := [each for each in projects if each.deleted]:
    st.header(_("Deleted"))
    for each in paged(deleted, "deleted projects"):
        deleted_row(each)
