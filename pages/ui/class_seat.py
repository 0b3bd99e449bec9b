"""This browser's place in the class, if there is one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from lab.classroom.hosting import hosted
from lab.classroom.room import Member, Room
from pages.ui.state import workspace

T = TypeVar("T")
WATCHED = "watched in class"


@dataclass(frozen=True)
class Seat:
    room: Room
    member: Member


def seat() -> Seat | None:
    if not (room := hosted()):
        return None
    workspace()  # finds the token
    member = room.member(st.session_state.token)
    return Seat(room, member) if member else None


def watched(look_up: Callable[[], T]) -> T:
    """Its answer now. The page runs again when news from the class changes that."""
    answer = look_up()
    st.session_state.setdefault(WATCHED, []).append((look_up, answer))
    return answer
