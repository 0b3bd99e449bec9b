"""Hand the experiment on as a link, keep it as a file, or take it away."""

from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urljoin

import segno
import streamlit as st

from lab.export.report import answers_page
from lab.notices import counted
from lab.project.locks import KIND, Locks
from lab.project.notebook import MOST_NAME_CHARACTERS, MOST_NOTE_CHARACTERS
from lab.project.project import Project
from lab.sharing.link import Link, as_text
from lab.workspace import analyses
from pages.share.download import download_report
from pages.share.exports import show_exports
from pages.shared.display import heading, next_page
from pages.shared.membership import membership
from pages.shared.messages import escaped
from pages.shared.result import shown_result
from pages.shared.state import bound, change, current_session, current_workspace
from pages.shared.tasks import follow
from pages.shared.uploads import download_project, saved_work_uploader

workspace, session = current_workspace(), current_session()
own = session.own
heading()
_PAGES = {
    "": "Train",
    "data": "Data",
    "evaluate": "Evaluate",
    "cross-validate": "Cross-validate",
    "overfitting": "Overfitting",
}
_MOST_IN_A_QR_CODE = 1200  # characters; more can be encoded, but not read off a projector


def control_names() -> dict[str, str]:
    names = {}
    for part, settings in {
        "model": workspace.spec.model,
        "data": workspace.spec.data,
        "split": workspace.spec.split,
        "folds": workspace.project.folds,
    }.items():
        names[part] = f"{part.capitalize()}: everything"
        if part in ("data", "model"):
            names[f"{part}.{KIND}"] = f"{part.capitalize()}: which one"
        offered = settings.offered(workspace.spec.dataset.task, "dial", "shown", "folded")
        names |= {f"{part}.{name}": f"{part.capitalize()}: {control.label}" for name, control in offered.items()}
    names["scoring.score"] = "The score"
    return names | ({"scoring.threshold": "Threshold"} if len(workspace.spec.dataset.classes) == 2 else {})


def lock_picker(label: str, kind: str, names: dict[str, str]) -> None:
    def choose(project: Project, chosen: list[str]) -> Project:
        return project.having(locks_to_share=replace(project.locks_to_share, **{kind: frozenset(chosen)}))

    shown = [name for name in names if name in getattr(workspace.project.locks_to_share, kind)]
    tie = bound(f"{kind} controls", shown, partial(change, choose), "default")
    st.multiselect(label, names, format_func=names.__getitem__, placeholder="None", select_all=False, **tie)


def show_link() -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        link, names = Link.to_share(workspace.project), control_names()
        st.markdown("A link holds the whole experiment. It gives everyone the same rows, split and settings.")
        if workspace.project.locks:
            st.info("The link that you opened hides or locks some controls.")
            st.button("Leave its limits", on_click=lambda: change(Project.having, locks=Locks()))
        else:
            lock_picker("Controls to hide", "hidden", names)
            lock_picker("Controls to lock", "locked", names)
        page = st.selectbox("It opens on", _PAGES, format_func=_PAGES.__getitem__, filter_mode=None)
        here = membership()
        home = urljoin(st.context.url or "http://127.0.0.1:8501/", "./")
        address = f"{here.room.addresses[0] + '/' if here else home}{page}?{as_text(link.query())}"
        st.code(address, language=None, wrap_lines=True)
        if link.needs_file:
            st.warning(
                "A link never carries your own data. Send the data's file with it, or send a saved file instead."
            )
        if not here:
            st.caption(
                "It opens on any computer where the lab runs at this address. To reach phones, see the Class page."
            )
    with right:
        if len(address) > _MOST_IN_A_QR_CODE:
            st.caption("This link is too long for a QR code.")
        else:
            picture = segno.make(address, error="l", micro=False).png_data_uri(scale=8)
            st.html(f'<img class="link-code" src="{picture}" alt="The link as a QR code">')


def show_file() -> None:
    def opened(project: Project) -> None:
        own.open_project(project)
        session.open(session.own_key)
        st.session_state.opened = len(project.trained)

    left, right = st.columns(2, border=True)
    with left:
        st.markdown("**Save your work to a file**")
        st.caption(
            "The lab keeps your work by itself. A file takes it to another computer: the experiment, your drawings, "
            f"uploads, {counted(len(own.project.trained), 'run')}, folds, test openings, answers and notes."
            + (" The class challenge stays with the class." if workspace is not own else "")
        )
        download_project("Save to a file", session.own_key, "my-work", type="primary")
    with right:
        st.markdown("**Open saved work**")
        saved_work_uploader("Its runs join this project. To keep them apart, open it on the My work page.", opened)
        if (runs := st.session_state.pop("opened", None)) is not None:
            st.success(f"Opened, with {counted(runs, 'run')}.")
            next_page("train", "Go to the experiment")


def show_report() -> None:
    def written(field: str) -> dict[str, Any]:
        value = getattr(own.project.notebook, field)
        return bound(field, value, lambda text: own.change(Project.with_notebook, **{field: text}))

    name, notes = st.columns([1, 2])
    most = max(MOST_NOTE_CHARACTERS, len(own.project.notebook.notes))  # opening a file adds its notes
    name.text_input("Your name, for the report", max_chars=MOST_NAME_CHARACTERS, live=True, **written("name"))
    notes.text_area("Your notes, for the report", max_chars=most, height=110, **written("notes"))
    if (notebook := session.notebook_of(own.project)).answers and not (
        workspace.state.run or workspace.spec.model.refits_at_once
    ):
        st.markdown("Until you have a model of your own, the report holds just your lesson answers and notes.")
        download_report(partial(answers_page, notebook))
    elif result := shown_result():
        st.caption(escaped(f"Run {result.run.number}: {result.name}"))
        follow(task := analyses.verdict(workspace, result), "Working out the verdict")
        if not task.running:
            show_exports(result, task.value.notice if task.value else None)


VIEWS = {"Link": show_link, "Save or open": show_file, "Report, code and animation": show_report}
first = st.session_state.get("how", list(VIEWS)[-1 if st.query_params.get("show") == "report" else 0])
st.segmented_control("How", VIEWS, default=first, key="how", required=True, label_visibility="collapsed", wrap=True)
VIEWS[st.session_state.how]()
