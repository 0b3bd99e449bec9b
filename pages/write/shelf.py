"""A teacher's lessons, and the three ways to begin one."""

from functools import partial

import streamlit as st

from lab.i18n.text import _, msg
from lab.lessons import files
from lab.lessons.catalog import load_lessons
from lab.lessons.drafts import add_draft, copy_of, draft_of, find_draft, listed_drafts
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.notices import UserError, shortened
from lab.project.draft import Draft, DraftStep
from lab.storage.store import Listed
from pages.shared.display import confirmed
from pages.shared.messages import errors_shown, escaped
from pages.shared.state import current_session, guarded, selectbox


def show_shelf() -> None:
    lessons = load_lessons()[0]
    if "draft" in st.query_params:
        st.warning(_("That lesson is not one of yours."))
    new, copy, colleague = (column.container(border=True, height="stretch") for column in st.columns(3))
    with new:
        st.header(_("Start a new lesson"))
        st.markdown(_("A lesson is a row of steps. Each can have text, a picture, an experiment and a question."))
        blank = Draft(steps=(DraftStep(),))
        st.button(_("New lesson"), type="primary", icon=":material/add:", on_click=guarded, args=(_begin, blank))
    with copy:
        st.header(_("Change one of ours"))
        titles = {key: plain_text(lesson.title) for key, lesson in lessons.items()}
        selectbox(_("Lesson"), lessons, value=next(iter(lessons)), format_func=titles.__getitem__, key="lesson to copy")
        st.button(_("Make a copy"), icon=":material/content_copy:", on_click=guarded, args=(_copy,))
    with colleague:
        st.header(_("Open a colleague's lesson"))
        label = _("A .lesson file, or a .md file")
        if file := st.file_uploader(label, max_upload_size=files.MOST_BYTES // 2**20, key="lesson file"):
            with errors_shown(), st.spinner(_("Reading the lesson…")):
                _begin(draft_of(_read(file.name, file.getvalue())))
                st.rerun()
    drafts = listed_drafts(current_session())
    if kept := [each for each in drafts if not each.deleted]:
        st.header(_("Your lessons"))
        for each in kept:
            _row(each)
    if deleted := [each for each in drafts if each.deleted]:
        with st.expander(_("Deleted lessons"), expanded=st.session_state.get("lesson was deleted", False)):
            for each in deleted:
                _deleted_row(each)


def _read(name: str, content: bytes) -> Lesson:
    try:
        return files.read_file(name, content)
    except UserError as error:
        raise UserError(msg("This lesson cannot be opened. {reason}", reason=error.text)) from None


def _begin(draft: Draft) -> None:
    _open(add_draft(current_session(), draft))


def _copy() -> None:
    if lesson := load_lessons()[0].get(st.session_state["lesson to copy"]):
        _begin(copy_of(lesson))


def _open(key: str) -> None:
    st.query_params.from_dict({"draft": key})


def _row(listed: Listed) -> None:
    session = current_session()

    def duplicate() -> None:
        if draft := find_draft(session, listed.key):
            add_draft(session, draft.having(title=_("Copy of {name}", name=listed.title)))

    def delete() -> None:
        session.set_deleted(listed.key, True)
        st.session_state["lesson was deleted"] = True

    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**{_title(listed)}**", width="stretch")
        st.button(_("Edit"), f"edit {listed.key}", icon=":material/edit:", on_click=_open, args=(listed.key,))
        st.button(_("Duplicate"), f"duplicate {listed.key}", type="tertiary", on_click=guarded, args=(duplicate,))
        st.button(_("Delete"), f"delete {listed.key}", type="tertiary", on_click=guarded, args=(delete,))


def _deleted_row(listed: Listed) -> None:
    session, key = current_session(), listed.key
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_title(listed), width="stretch")
        st.button(_("Bring it back"), f"restore {key}", on_click=guarded, args=(session.set_deleted, key, False))
        warning = _("You cannot undo this. A class that has this lesson keeps its copy.")
        confirmed(_("Delete forever"), warning, _("Delete forever"), partial(session.erase, key), f"erase {key}")


def _title(listed: Listed) -> str:
    return escaped(shortened(plain_text(listed.title), 80))
