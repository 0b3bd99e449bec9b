"""A learner's assignments, for their Class page and Home."""

import streamlit as st

from lab.classroom.assignments import Assignment
from lab.i18n.text import _, ngettext
from lab.lessons.prose import plain_text
from pages.classroom.answering import hand_in_button, is_handed_in, recorded_steps, status_text
from pages.shared.display import next_page
from pages.shared.membership import membership, watched
from pages.shared.messages import escaped


def show_assignments(most: int | None = None) -> None:
    """The latest first. Nothing for a teacher, or outside a class."""
    if not (here := membership()) or here.member.teaches:
        return
    if not (assignments := watched(lambda: here.room.assignments.all)):
        return
    with st.container(key="class-assignments"):
        st.header(_("Lessons from your teacher"))
        for assignment in assignments[:most]:
            _line(assignment)
        if more := len(assignments) - len(assignments[:most]):
            next_page("classroom", ngettext("See {count} earlier lesson", "See {count} earlier lessons", more))


def _line(assignment: Assignment) -> None:
    lesson = assignment.lesson
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escaped(plain_text(lesson.title))}** · {status_text(assignment)}", width="stretch")
        if recorded_steps(assignment) or is_handed_in(assignment):
            hand_in_button(assignment)
        if st.button(_("Open the lesson"), f"open assignment {assignment.id}", type="primary"):
            st.switch_page("pages/lessons/page.py", query_params={"assignment": str(assignment.id)})
