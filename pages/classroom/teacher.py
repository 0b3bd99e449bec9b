"""The teacher's Class page: her classes, and the sections of the selected one. It may be on the projector."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from lab.classroom.credentials import LONGEST_NAME
from lab.classroom.hosting import HOSTING
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.school import School
from lab.classroom.teachers import OWNING_TEACHER
from lab.i18n.text import Message, _, msg, pmsg, translated
from pages.classroom.challenge import challenge_section
from pages.classroom.invite import close_network, invite_section
from pages.classroom.learners import learners_section
from pages.classroom.marking import marking_section
from pages.classroom.pacing import pause_button
from pages.classroom.picture import picture_section
from pages.classroom.setting import SECTION, set_section
from pages.classroom.work import work_section
from pages.shared.display import next_page
from pages.shared.membership import Membership, watched
from pages.shared.messages import escaped
from pages.shared.state import bound, guarded, selectbox

# Each gets the whole width of the page.
SECTIONS: dict[str, tuple[Message, Callable[[Membership], None]]] = {
    "invite": (msg("Invite"), invite_section),
    "set": (msg("Set work"), set_section),
    "marking": (msg("Follow and mark"), marking_section),
    "work": (msg("Learners' work"), work_section),
    "picture": (msg("Class picture"), picture_section),
    "challenge": (msg("Challenge"), challenge_section),
    "learners": (msg("Codes and records"), learners_section),
}


def teacher_view(school: School, teacher: Member) -> None:
    if not (room := watched(partial(school.room_of, teacher))):
        _first_class(school, teacher)
        _sign_out(school, teacher)
        return
    with st.container(horizontal=True, vertical_alignment="center", key="class-picker"):
        _class_picker(school, teacher, room)
        with st.popover(_("New class"), key=f"new class after {room.id}"):
            _new_class(school, teacher, _("Make the class"))
        st.space("stretch")
        if watched(lambda: HOSTING.addresses):
            pause_button(room)
            if not HOSTING.members_only:
                closing = _("Learners lose their connection, but no work. You can open it again with the same codes.")
                st.button(_("Close to the network"), icon=":material/wifi_off:", on_click=close_network, help=closing)
        _sign_out(school, teacher)
    names = {name: translated(title) for name, (title, _show) in SECTIONS.items()}
    section = st.session_state.setdefault(SECTION, _first_section(room))  # a widget's value is lost on another page
    st.segmented_control(
        _("Section"),
        names,
        required=True,
        format_func=names.__getitem__,
        label_visibility="collapsed",
        wrap=True,
        **bound("class-sections", section, partial(st.session_state.__setitem__, SECTION), "default"),
    )
    SECTIONS[section][1](Membership(room, teacher))


def _first_section(room: Classroom) -> str:
    if room.ended:
        return "learners"
    return "challenge" if HOSTING.addresses and room.challenge and not room.challenge.opened else "invite"


def _sign_out(school: School, teacher: Member) -> None:
    if teacher != OWNING_TEACHER:
        label = escaped(_("Sign out {name}", name=teacher.nickname))
        st.button(label, type="tertiary", on_click=guarded, args=(school.teachers.sign_out, st.session_state.token))


def _first_class(school: School, teacher: Member) -> None:
    st.markdown(
        _(
            "Your class can use this lab from their own laptops and phones. They install nothing, and need no "
            "accounts. You set them lessons and challenges, see how they are doing, and mark their work."
        )
    )
    with st.container(width=420):
        _new_class(school, teacher, _("Start a class"))
    next_page("unit", _("A unit of six periods, with worksheets"))


def _new_class(school: School, teacher: Member, label: str) -> None:
    def add() -> None:
        school.add_class(teacher, st.session_state["new class name"])
        st.session_state[SECTION] = "invite"

    with st.form("new class", clear_on_submit=True, border=False):
        st.text_input(
            _("Name of the class"), max_chars=LONGEST_NAME, placeholder=_("Year 10, Tuesday"), key="new class name"
        )
        st.form_submit_button(label, type="primary", on_click=guarded, args=(add,))


def _class_picker(school: School, teacher: Member, room: Classroom) -> None:
    titles = {
        each.id: msg("{name} (ended)", name=each.title) if each.ended else each.title
        for each in school.classes_of(teacher)
    }
    selectbox(
        pmsg("of learners", "Class"),
        titles,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,
        width=280,
        **bound(f"selected class {list(titles.values())}", room.id, partial(school.teachers.select, teacher)),
    )
