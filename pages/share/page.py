"""Hand the experiment on as a link, keep it as a file, or take it away."""

from typing import Any

import streamlit as st

from lab.export.report import answers_page
from lab.i18n.text import _, joined, ngettext
from lab.notices import listed
from lab.project.examples import SetName
from lab.project.notebook import MOST_NAME_CHARACTERS, MOST_NOTE_CHARACTERS
from lab.project.project import Project
from lab.workspace import analyses
from pages.share.download import download_report, signed_notebook
from pages.share.exports import show_exports
from pages.share.link import show_link
from pages.shared.display import heading, next_page
from pages.shared.messages import escaped
from pages.shared.result import shown_result
from pages.shared.state import bound, current_session, current_workspace, guarded
from pages.shared.tasks import follow
from pages.shared.uploads import download_project, open_as_new_project, saved_work_uploader

_WAITING = "saved file that waits"
workspace, session = current_workspace(), current_session()
own = session.own
heading()


def open_file(project: Project, apart: bool = False) -> None:
    if apart:
        open_as_new_project(project)
    else:
        own.open_project(project)
        session.open(session.own_key)
    st.session_state.pop(_WAITING, None)
    st.session_state.opened = len(project.trained)


def mixed_sets(project: Project) -> list[SetName]:
    return [
        name for name in ("photos", "sentences") if own.project.examples(name).would_mix_with(project.examples(name))
    ]


def ask_before_mixing(project: Project) -> None:
    here, there = (
        listed(label for name in mixed_sets(project) for label in each.examples(name).classes)
        for each in (own.project, project)
    )
    finding = _("The file has other Studio examples ({there}) than this project ({here}).", there=there, here=here)
    st.warning(escaped(joined([finding, _("If you join them, classes with the same name become one.")])))
    with st.container(horizontal=True):
        st.button(_("Open it as a separate project"), type="primary", on_click=guarded, args=(open_file, project, True))
        st.button(_("Join the examples"), on_click=guarded, args=(open_file, project))


def show_file() -> None:
    def opened(project: Project) -> None:
        if mixed_sets(project):
            st.session_state[_WAITING] = project
        else:
            open_file(project)

    left, right = st.columns(2, border=True)
    with left:
        st.header(_("Save your work to a file"))
        st.markdown(_("The lab already keeps your work here. A file takes it to another computer."))
        download_project(_("Save to a file"), session.own_key, "my-work", type="primary")
        st.caption(
            ngettext(
                "It holds your experiment, data, {count:,} run, folds, test scores, answers and notes.",
                "It holds your experiment, data, {count:,} runs, folds, test scores, answers and notes.",
                len(own.project.trained),
            )
        )
        if workspace is not own:
            st.caption(_("The class challenge is not in the file. It stays with the class."))
    with right:
        st.header(_("Open saved work"))
        saved_work_uploader(_("Its runs join this project. To keep them apart, open it on the My work page."), opened)
        if not st.session_state.get("saved file"):
            st.session_state.pop(_WAITING, None)
        if waiting := st.session_state.get(_WAITING):
            ask_before_mixing(waiting)
        if (runs := st.session_state.pop("opened", None)) is not None:
            st.success(ngettext("Opened, with {count:,} run.", "Opened, with {count:,} runs.", runs))
            next_page("train", _("Go to the experiment"))


def show_report() -> None:
    def written(field: str) -> dict[str, Any]:
        value = getattr(own.project.notebook, field)
        return bound(field, value, lambda text: own.change(Project.with_notebook, **{field: text}))

    name, notes = st.columns([1, 2])
    most = max(MOST_NOTE_CHARACTERS, len(own.project.notebook.notes))  # opening a file adds its notes
    name.text_input(_("Your name, for the report"), max_chars=MOST_NAME_CHARACTERS, live=True, **written("name"))
    notes.text_area(_("Your notes, for the report"), max_chars=most, height=110, **written("notes"))
    if signed_notebook().answers and not (workspace.state.run or workspace.spec.model.refits_at_once):
        st.markdown(_("You have not trained a model yet, so the report holds only your lesson answers and notes."))
        download_report(answers_page)
    elif result := shown_result():
        st.caption(escaped(_("Run {run}: {model}", run=result.run.number, model=result.name)))
        follow(task := analyses.verdict(workspace, result), _("Checking the model"))
        if not task.running:
            show_exports(result, task.value.notice if task.value else None)


VIEWS = {"link": show_link, "file": show_file, "report": show_report}
names = {"link": _("Link"), "file": _("Save or open"), "report": _("Report, code and animation")}
st.segmented_control(
    _("How"),
    VIEWS,
    default=st.session_state.get("how", "report" if st.query_params.get("show") == "report" else "link"),
    format_func=names.__getitem__,
    key="how",
    required=True,
    label_visibility="collapsed",
    wrap=True,
)
VIEWS[st.session_state.how]()
