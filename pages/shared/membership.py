"""This browser's membership of a class, if there is one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from lab.classroom.marked_work import with_recorded_answers
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.i18n.text import _
from lab.project.notebook import Notebook
from lab.server.users import member_for, room_of
from pages.shared.state import current_session

T = TypeVar("T")
WATCHED = "watched in class"


@dataclass(frozen=True)
class Membership:
    room: Classroom
    member: Member


def current_member() -> Member | None:
    """Also a teacher who has no class yet."""
    current_session()  # finds the token
    return member_for(st.session_state.token)


def is_teacher() -> bool:
    """The lab's owner is one, also without a class."""
    return bool((member := current_member()) and member.teaches)


def membership() -> Membership | None:
    """A learner in their class, or a teacher in the one that she has selected."""
    member = current_member()
    return Membership(room, member) if member and (room := room_of(member)) else None


def with_class_answers(here: Membership | None, notebook: Notebook) -> Notebook:
    """For a report or a saved file."""
    return with_recorded_answers(here.room, here.member, notebook) if here and not here.member.teaches else notebook


def watched(look_up: Callable[[], T]) -> T:
    """Its answer now. The page runs again when news from the class changes that."""
    answer = look_up()
    st.session_state.setdefault(WATCHED, []).append((look_up, answer))
    return answer


def personal_code() -> None:
    if (here := membership()) and (code := here.room.roster.codes.get(here.member)):
        st.info(
            _(
                "Your personal code is **{code}**. Write it down. With it, you can open your work on another device.",
                code=code,
            )
        )
