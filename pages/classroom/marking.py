"""The teacher's section for following an assignment, marking it and downloading the marks."""

from functools import partial

import streamlit as st

from lab.classroom.assignments import Assignment
from lab.classroom.gradebook import Gradebook
from lab.classroom.mark_sheets import answers_csv, totals_csv
from lab.classroom.marked_work import marks_to_print
from lab.classroom.room import Classroom
from lab.file_names import file_name
from lab.i18n.language import in_current_language
from lab.i18n.text import _, translated
from lab.lessons.prose import plain_text
from pages.classroom.homework import homework_box
from pages.classroom.pacing import pace_controls
from pages.classroom.work import open_work
from pages.shared.component import component
from pages.shared.membership import Membership, watched
from pages.shared.state import bound, selectbox

CHOSEN = "assignment to mark"


def marking_section(here: Membership) -> None:
    room = here.room
    if not watched(lambda: room.assignments.all):
        st.markdown(_("Set a lesson first, under **Set work**. Here you then see everyone's answers, and mark them."))
        return
    assignment = room.assignments.get(st.session_state.get(CHOSEN, 0)) or room.assignments.all[0]
    book = room.gradebooks.of(assignment)
    with st.container(horizontal=True, vertical_alignment="center"):
        _picker(room, assignment)
        if not room.ended:
            pace_controls(room, assignment)
        st.space("stretch")
        adding = st.toggle(_("Add homework"), key="add homework")
        _downloads(room, book)
    with st.container():  # always there, so that the grid keeps its place and its socket
        if adding:
            with st.container(border=True):
                homework_box(room, book)
    with st.container(key="stage-marking"):
        mount = component("marking/view", html='<div class="marking"></div>')
        closed = [step for step in book.steps if not assignment.is_open(step)]
        data = {"assignment": assignment.id, "identity": f"{assignment.id} {assignment.made}", "closed": closed}
        key = f"marking {assignment.id}"
        mount(key=key, data=data, on_work_change=partial(_open_work, key, assignment))


def _open_work(key: str, assignment: Assignment) -> None:
    match st.session_state[key].get("work"):
        case {"learner": int(learner)}:
            open_work(learner, assignment.id)


def _picker(room: Classroom, assignment: Assignment) -> None:
    titles = {each.id: plain_text(each.lesson.title) for each in room.assignments.all}
    selectbox(
        _("Lesson"),
        titles,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,
        width=280,
        **bound(f"lesson to mark {list(titles)}", assignment.id, partial(st.session_state.__setitem__, CHOSEN)),
    )


def _downloads(room: Classroom, book: Gradebook) -> None:
    name = f"{translated(room.title)} {book.lesson.title}"
    downloads = (
        (_("Answers (CSV)"), answers_csv, file_name("answers", name, ".csv"), "text/csv"),
        (_("Totals (CSV)"), totals_csv, file_name("totals", name, ".csv"), "text/csv"),
        (_("Marks to print"), marks_to_print, file_name("marks", name, ".html"), "text/html"),
    )
    for label, write, file, kind in downloads:
        content = in_current_language(partial(write, room, book))
        st.download_button(label, content, file, kind, on_click="ignore", icon=":material/download:")
