"""The teacher's view of what learners have made. Nothing here can reach their projects except to read them."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lab.classroom.marked_work import with_recorded_answers
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.stored_work import StoredWork, assignment_key, own_key, projects_of, read_answers, read_work
from lab.classroom.work_view import run_view
from lab.i18n.language import current_language, in_current_language
from lab.i18n.text import _, msg, pmsg
from lab.lessons.catalog import load_lessons
from lab.lessons.prose import plain_text
from lab.project.history import HistoryEntry
from lab.project.notebook import Notebook
from lab.storage.store import Listed
from lab.workspace.tasks import BackgroundTask
from lab.workspace.user import CHALLENGE, LESSON
from pages.classroom.setting import SECTION
from pages.classroom.side_by_side import side_by_side
from pages.shared.blocks import draw_blocks
from pages.shared.component import component
from pages.shared.display import table
from pages.shared.membership import Membership
from pages.shared.messages import errors_shown
from pages.shared.state import bound, current_workspace, selectbox
from pages.shared.tasks import follow

_VIEW, _LEARNER, _PROJECT, _READ = "work view", "learner on show", "their project", "their work as read"


def open_work(learner: int, assignment: int | None = None) -> None:
    """A callback: the Class page then shows that learner's work, in that lesson if they have begun it."""
    project = assignment_key(assignment) if assignment else ""
    st.session_state.update({SECTION: "work", _VIEW: "one", _LEARNER: learner, _PROJECT: project})
    _read_again()


def _read_again() -> None:
    st.session_state.pop(_READ, None)


def work_section(here: Membership) -> None:
    if not here.room.learners:
        st.markdown(_("When learners have joined, you can look at their work here, and compare their models."))
        return
    views = {"models": _("Models side by side"), "one": _("One learner's work")}
    view = st.radio(
        _("Show"), views, format_func=views.__getitem__, horizontal=True, label_visibility="collapsed", key=_VIEW
    )
    if view == "models":
        side_by_side(here.room)
    else:
        _one_learner(here.room)


def _one_learner(room: Classroom) -> None:
    learners = {each.id: each for each in room.learners_by_name}
    if f"choice of {_LEARNER}" not in st.session_state:  # she comes from another section
        _read_again()
    learner = learners.get(st.session_state.get(_LEARNER, 0))
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        selectbox(
            _("Learner"),
            learners,
            format_func=lambda number: learners[number].nickname,
            placeholder=_("Choose a learner"),
            width=220,
            **_remembered(_LEARNER, learner and learner.id),
        )
    if not learner:
        st.caption(_("You can look at their work, but you cannot change it. They are told that you are looking."))
        return
    listed = {each.key: each for each in projects_of(learner.user)}
    wanted = (st.session_state.get(_PROJECT), own_key(learner.user), *listed)
    key = next((each for each in wanted if each in listed), "")
    with row:
        if listed:
            titles = {key: _project_title(room, each) for key, each in listed.items()}
            selectbox(_("Project"), titles, format_func=titles.__getitem__, width=320, **_remembered(_PROJECT, key))
    with errors_shown():
        _show(room, learner, key, row)


def _remembered(name: str, value: object) -> dict[str, Any]:
    """Streamlit forgets a widget's value when another section is on show."""
    return bound(f"choice of {name}", value, partial(st.session_state.__setitem__, name))


def _project_title(room: Classroom, listed: Listed) -> str:
    lessons = {LESSON + key: lesson for key, lesson in load_lessons()[0].items()}
    lessons |= {assignment_key(each.id): each.lesson for each in room.assignments.all}
    if listed.key in lessons:
        return msg("Lesson: {title}", title=plain_text(lessons[listed.key].title))
    return msg("Challenge: {data}", data=listed.title) if listed.key.startswith(CHALLENGE) else listed.title


def _show(room: Classroom, learner: Member, key: str, row: DeltaGenerator) -> None:
    # Kept as it was read, or a run that is still training would never stand still to be drawn.
    if st.session_state.get(_READ, [None])[0] != (learner, key):
        room.looks.note(learner.id)
        st.session_state[_READ] = (learner, key), read_work(learner.user, key), read_answers(learner.user)
    _whose, work, answers = st.session_state[_READ]
    with row:
        entry = _chosen_run(work)
        st.button(_("Refresh"), icon=":material/refresh:", on_click=_read_again)
    told = _("You can only look. {nickname} is told that you are looking.", nickname=learner.nickname)
    component("class_work", "looking", '<p class="looking"></p>')(
        key=f"looking {learner.id}", data={"learner": learner.id, "text": told}
    )
    if entry:
        workspace = current_workspace()
        view = in_current_language(partial(run_view, work, entry, workspace.executor))
        task = workspace.tasks.get(
            "their run", (work, entry.run.number, current_language()), partial(BackgroundTask, view)
        )
        follow(task, _("Drawing their model"), again=_("Start again"))
        draw_blocks(task.value or ())
    else:
        st.markdown(_("They have not trained a model in this project yet."))
    _writing(room, learner, work.project.notebook.merged(answers))


def _chosen_run(work: StoredWork) -> HistoryEntry | None:
    if not (latest := work.latest):
        return None
    entries = {entry.run.number: entry for entry in reversed(work.project.trained)}
    selectbox(
        pmsg("one training", "Run"),
        entries,
        value=latest.run.number,
        format_func=lambda number: _("Run {run}: {model}", run=number, model=entries[number].spec.model.full_summary),
        width=380,
        key=(key := f"run of {id(work)}"),
    )
    return entries[st.session_state[key]]


def _writing(room: Classroom, learner: Member, notebook: Notebook) -> None:
    if notebook.notes.strip():
        st.header(_("Notes"))
        st.text(notebook.notes)
    answers = with_recorded_answers(room, learner, notebook).answers.values()
    if rows := dict.fromkeys((plain_text(each.question), each.text) for each in answers):
        st.header(_("Answers"))
        table([_("Question"), _("Answer")], rows, pages_of="their answers")
