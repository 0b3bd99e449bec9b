"""The teacher's hold on a class: which steps of an assignment are open, and pausing all screens."""

from functools import partial

import streamlit as st

from lab.classroom.assignments import Assignment, Pace
from lab.classroom.room import Classroom
from lab.i18n.text import _, msg, pmsg, translated
from pages.shared.membership import Membership
from pages.shared.state import bound, guarded

PACES = {"free": msg("Their own pace"), "up to": msg("Up to my step"), "together": msg("On my step")}


def pace_panel(here: Membership, assignment: Assignment, step: int) -> None:
    """For the lesson page, where the teacher is looking at that step."""
    if not here.member.teaches:
        return
    assignments = here.room.assignments
    with st.container(border=True, gap="xsmall", key="lesson-class"):
        with st.container(horizontal=True, vertical_alignment="center"):
            pace_switch(here.room, assignment, step)
            if assignment.pace != "free" and step != assignment.step:
                label = _("Bring the class here") if assignment.pace == "together" else _("Open up to this step")
                moving = assignments.set_pace, assignment, assignment.pace, step
                st.button(label, "bring the class", type="primary", on_click=guarded, args=moving)
            if assignment.lesson.steps[step - 1].is_marked and step not in assignment.revealed:
                revealing = assignments.reveal, assignment, step
                st.button(_("Reveal the answer to the class"), "reveal the step", on_click=guarded, args=revealing)
            pause_button(here.room)
        st.caption(pace_text(assignment))


def pace_switch(room: Classroom, assignment: Assignment, step: int) -> None:
    """A new pace starts at that step."""

    def choose(pace: Pace) -> None:
        room.assignments.set_pace(assignment, pace, step)

    names = {pace: translated(name) for pace, name in PACES.items()}
    st.segmented_control(
        _("Pace"),
        names,
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(f"pace of {assignment.id}", assignment.pace, choose, "default"),
    )


def pace_controls(room: Classroom, assignment: Assignment) -> None:
    """For a row on the Class page."""
    pace_switch(room, assignment, assignment.step)
    if assignment.pace != "free":
        move = partial(room.assignments.set_pace, assignment, assignment.pace)
        step = bound(f"step of {assignment.id}", assignment.step, move)
        label = translated(pmsg("of a lesson", "Step"))
        st.number_input(label, 1, len(assignment.lesson.steps), label_visibility="collapsed", width=130, **step)


def pace_text(assignment: Assignment) -> str:
    if assignment.pace == "free":
        return _("Learners can open every step.")
    if assignment.pace == "up to":
        return _("Learners can go as far as step {step}.", step=assignment.step)
    return _("Everyone is held on step {step}.", step=assignment.step)


def pause_button(room: Classroom) -> None:
    """While they are paused, the bar at the top of every page has the way back."""
    if not (room.paused or room.ended):
        st.button(_("Pause all screens"), "pause", icon=":material/pause:", on_click=room.set_paused, args=(True,))
