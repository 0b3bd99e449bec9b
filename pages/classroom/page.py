"""The class: the teacher's view, a learner's, or how to start one."""

from functools import partial

import streamlit as st

from lab.classroom.archive import delete_class
from lab.classroom.hosting import current_classroom
from lab.classroom.records import Records, records_path
from lab.i18n.text import _
from lab.server.class_updates import page_version
from pages.classroom.bar import show_last_sent
from pages.classroom.challenge import leaderboard, take_part
from pages.classroom.records import show_records
from pages.classroom.teacher import teacher_view
from pages.shared.display import confirmed, heading
from pages.shared.membership import Membership, membership, personal_code, watched
from pages.shared.messages import escaped


def how_to_start() -> None:
    st.markdown(
        _(
            "Your class can use this lab from their own laptops and phones. They install nothing, and need no "
            "accounts. Stop the lab, then start it again like this:"
        )
    )
    st.code("python start.py --classroom", language=None, width=420)
    st.caption(_("If you installed the lab with pip, type {command} instead.", command="`holdout-lab --classroom`"))
    st.markdown(
        _(
            "This page then shows an address, a join code and a QR code for learners on the same network. You can "
            "send them experiments and lesson steps, and see their guesses. You can also run a challenge with a live "
            "leaderboard."
        )
    )
    if records_path().exists():
        st.header(_("Stored classes"))
        records = Records(records_path())
        show_records(records, partial(delete_class, records))


def learner_view(here: Membership) -> None:
    room = here.room
    watched(partial(page_version, room, here.member))
    sent, challenge = room.sent, room.challenge
    personal_code()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            _("You are in the class as **{nickname}**.", nickname=escaped(here.member.nickname)), width="content"
        )
        reminder = _(
            "Your work stays here. To open it again, you need your personal code: **{code}**.",
            code=room.codes[here.member],
        )
        confirmed(_("Sign out"), reminder, _("Sign me out"), partial(room.sign_out, st.session_state.token), "sign out")
    if sent and sent.kind != "challenge":
        show_last_sent()
    if challenge:
        own, everyone = st.columns([1, 2], gap="large")
        with own:
            take_part(here, challenge)
        with everyone, st.container(key="stage"):
            leaderboard(challenge)
    elif not sent:
        st.markdown(_("Explore as you like. When your teacher sends something, it shows at the top of the page."))


heading()
if not current_classroom():
    how_to_start()
elif not (place := membership()):
    st.markdown(_("You are no longer in this class. Reload the page to join again."))
else:
    (teacher_view if place.member.teaches else learner_view)(place)
