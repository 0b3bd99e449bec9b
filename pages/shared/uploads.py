"""Upload boxes. Each says where its file goes."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.i18n.text import _, translated
from lab.notices import shortened
from lab.project.notebook import MOST_NAME_CHARACTERS
from lab.project.project import Project
from lab.reading import limits
from lab.reading.upload import Upload
from lab.sharing import saved
from pages.shared.membership import membership, with_class_answers
from pages.shared.state import current_session, guarded


def where_files_go(kept: bool = True) -> None:
    """`kept` is whether the file becomes part of the project."""
    here = membership()
    if HOSTING.demo:
        place = _("What you add here goes to the demo's server.")
        how_long = _("It is deleted when your visit ends.")
    elif here and not here.member.teaches:
        place = _("What you add here goes to your teacher's computer.")
        how_long = _("It is kept there until you delete the project forever, or your teacher removes you.")
    else:
        place = _("What you add here stays on the computer that runs the lab.")
        how_long = _("It is kept there until you delete the project forever.")
    st.caption(f"{place} {how_long if kept else _('It is not kept after you leave this page.')}")


def file_uploader(label: str, *arguments: Any, kept: bool = True, **options: Any) -> Any:
    options.setdefault("max_upload_size", limits.MOST_BYTES // 2**20)
    if HOSTING.demo:
        options["max_upload_size"] = min(options["max_upload_size"], HOSTING.demo.limits.upload_mb)
    file = st.file_uploader(translated(label), *arguments, **options)
    where_files_go(kept)
    return file


def saved_work_uploader(label: str, opened: Callable[[Project], None]) -> None:
    def chosen() -> None:
        if file := st.session_state["saved file"]:
            project = saved.load(Upload(file.name, file.getvalue(), saved.MOST_BYTES))
            opened(project)
            current_session().take_answers(project.notebook)

    file_uploader(label, key="saved file", on_change=guarded, args=(chosen,), max_upload_size=saved.MOST_BYTES // 2**20)


def open_as_new_project(project: Project) -> None:
    session = current_session()
    session.check_room(project.file_bytes)
    if project.title in {each.title for each in session.projects()}:
        project = project.having(
            name=_("{name} (from a file)", name=shortened(project.title, 150))[:MOST_NAME_CHARACTERS]
        )
    session.open(session.add(project))


def download_project(label: str, project_key: str, name: str, **options: Any) -> None:
    """For one of the learner's projects."""
    session, here = current_session(), membership()

    def content() -> bytes:
        project = session.workspace(project_key).project
        return saved.save(project.having(notebook=with_class_answers(here, session.notebook_of(project))))

    st.download_button(translated(label), content, name + saved.SUFFIX, on_click="ignore", **options)
