"""This browser's membership of the class, if there is one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from lab.classroom.hosting import current_classroom
from lab.classroom.room import Classroom, Member
from lab.i18n.text import _
from pages.shared.state import current_session

T = TypeVar("T")
WATCHED = "watched in class"


@dataclass(frozen=True)
class Membership:
    room: Classroom
    member: Member


def membership() -> Membership | None:
    if not (room := current_classroom()):
        return None
    current_session()  # finds the token
    member = room.member(st.session_state.token)
    return Membership(room, member) if member else None


def watched(look_up: Callable[[], T]) -> T:
    """Its answer now. The page runs again when news from the class changes that."""
    answer = look_up()
    st.session_state.setdefault(WATCHED, []).append((look_up, answer))
    return answer


def personal_code() -> None:
    if (here := membership()) and (code := here.room.codes.get(here.member)):
        st.info(
            _(
                "Your personal code is **{code}**. Write it down. With it, you can open your work on another device.",
                code=code,
            )
        )
