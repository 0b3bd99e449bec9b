"""Giving a class its work: lessons and experiments."""

from functools import partial

import streamlit as st

from lab.classroom.assignments import Assignment
from lab.classroom.room import Classroom
from lab.data.own import Own
from lab.i18n.text import _, ngettext, translated
from lab.lessons.drafts import lessons_of
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.notices import shortened
from pages.classroom.bar import title_of
from pages.classroom.pacing import pace_controls, pace_text
from pages.shared.display import confirmed, next_page
from pages.shared.membership import Membership, membership
from pages.shared.messages import escaped
from pages.shared.state import current_session, current_workspace, guarded, selectbox
from pages.shared.take_home import take_home

SECTION = "class section"  # in the session state: the one that the teacher's Class page shows


def set_section(here: Membership) -> None:
    room = here.room
    if room.ended:
        st.markdown(_("This class has ended, so it gets no new work."))
        return
    lessons, experiment = st.columns([2, 1], gap="large")
    with lessons:
        _lesson_picker(room)
        for assignment in room.assignments.all:
            _card(room, assignment)
    with experiment:
        _experiment(room)


def set_button(lesson: Lesson) -> None:
    """For a page on which a teacher looks at a lesson."""
    if not (here := membership()) or not here.member.teaches or here.room.ended:
        return
    if st.button(escaped(_("Set for {name}", name=shortened(translated(here.room.title)))), "aside-set-lesson"):
        guarded(here.room.set_lesson, lesson)
        st.session_state[SECTION] = "set"
        st.switch_page("pages/classroom/page.py")


def _lesson_picker(room: Classroom) -> None:
    st.header(_("Set a lesson"))
    lessons = lessons_of(current_session())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selectbox(
            _("Lesson"),
            lessons,
            value=None,
            format_func=lambda key: plain_text(lessons[key].title),
            placeholder=_("Choose a lesson"),
            label_visibility="collapsed",
            width=380,
            key=(key := f"lesson for {room.id} after {len(room.assignments.all)}"),
        )
        chosen = lessons.get(st.session_state[key])
        setting = room.set_lesson, chosen
        st.button(_("Set it for this class"), type="primary", disabled=not chosen, on_click=guarded, args=setting)
    st.caption(_("The class gets a copy of the lesson as it is now. They find it on Home and on their Class page."))
    next_page("unit", _("A unit of six periods, with worksheets"))


def _card(room: Classroom, assignment: Assignment) -> None:
    lesson, number = assignment.lesson, assignment.id
    with st.container(border=True, gap="xsmall"):
        steps = ngettext("{count} step", "{count} steps", len(lesson.steps))
        st.markdown(f"**{escaped(plain_text(lesson.title))}** · {steps}")
        with st.container(horizontal=True, vertical_alignment="center"):
            pace_controls(room, assignment)
            st.caption(pace_text(assignment), width="content")
        with st.container(horizontal=True, vertical_alignment="center"):
            next_page("lessons", _("Open it, to lead the class"), assignment=str(number), step=str(assignment.step))
            take_home(lesson, key=str(number))
            warning = _("This deletes the learners' answers and marks for this lesson. You cannot undo it.")
            delete = partial(room.delete_assignment, assignment)
            confirmed(_("Delete"), warning, _("Delete forever"), delete, f"delete assignment {number}")


def _experiment(room: Classroom) -> None:
    project = current_workspace().project
    st.header(_("Send an experiment"))
    st.markdown(_("Learners get the data, the split and the model that you have open now."))
    st.caption(escaped(project.spec.summary))
    if isinstance(project.spec.data, Own):
        name = shortened(translated(project.spec.data.name))
        st.info(escaped(_("Every learner gets all of {data}, also the parts that you do not use.", data=name)))
    st.button(_("Send your experiment"), on_click=guarded, args=(room.send_experiment, project))
    if sent := room.sendings.last:
        st.caption(escaped(_("You last sent this: {title}", title=title_of(sent))))
