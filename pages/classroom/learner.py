"""A learner's Class page."""

from functools import partial

import streamlit as st

from lab.i18n.text import _
from lab.server.class_updates import page_version
from pages.classroom.assignments import show_assignments
from pages.classroom.bar import show_sent
from pages.classroom.challenge import leaderboard, take_part
from pages.classroom.looks import last_look
from pages.classroom.picture import learners_picture
from pages.shared.display import confirmed
from pages.shared.membership import Membership, personal_code, watched
from pages.shared.messages import escaped


def learner_view(here: Membership) -> None:
    room = here.room
    watched(partial(page_version, room, here.member))
    sent, challenge = room.sendings.last, room.challenge
    personal_code()
    _who(here)
    learners_picture(here)
    show_assignments()
    show_sent(lambda each: each.is_experiment or each.kind == "lesson")
    if challenge:
        own, everyone = st.columns([1, 2], gap="large")
        with own:
            take_part(here, challenge)
        with everyone, st.container(key="stage"):
            leaderboard(challenge)
    elif not sent:
        st.markdown(_("Explore as you like. When your teacher sends something, it shows at the top of the page."))
    last_look(here)


def _who(here: Membership) -> None:
    roster, names = here.room.roster, {"nickname": escaped(here.member.nickname), "name": escaped(here.room.title)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_("You are in **{name}** as **{nickname}**.", **names), width="content")
        reminder = _(
            "Your work stays here. To open it again, you need your personal code: **{code}**.",
            code=roster.codes[here.member],
        )
        sign_out = partial(roster.sign_out, st.session_state.token)
        confirmed(_("Sign out"), reminder, _("Sign me out"), sign_out, "sign out")
