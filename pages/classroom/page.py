"""The class: the teacher's view, a learner's, or how to start one."""

from functools import partial

import streamlit as st

from lab.classroom.archive import delete_class
from lab.classroom.hosting import current_classroom
from lab.classroom.records import Records, records_path
from lab.server.class_updates import page_version
from pages.classroom.bar import description, take
from pages.classroom.challenge import leaderboard, take_part
from pages.classroom.records import show_records
from pages.classroom.teacher import teacher_view
from pages.shared.display import confirmed, heading
from pages.shared.membership import Membership, membership, personal_code, watched
from pages.shared.messages import escaped


def how_to_start() -> None:
    st.markdown(
        "A whole class can use this computer's lab from their own laptops and phones, with nothing to install and no "
        "accounts. Stop the workspace, then start it again like this:"
    )
    st.code("python start.py --classroom", language=None, width=420)
    st.markdown(
        "If you installed it with pip, that is `holdout-lab --classroom`. This page then shows an address, a join code "
        "and a QR code for learners on the same network. You can send them experiments and lesson steps, see their "
        "guesses, and run a challenge with a live leaderboard."
    )
    if records_path().exists():
        st.header("Stored classes")
        records = Records(records_path())
        show_records(records, partial(delete_class, records))


def learner_view(here: Membership) -> None:
    room = here.room
    watched(partial(page_version, room, here.member))
    sent, challenge = room.sent, room.challenge
    personal_code()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"You are in the class as **{escaped(here.member.nickname)}**.", width="content")
        reminder = (
            f"Your work stays here. To get back to it you need your personal code, **{room.codes[here.member]}**."
        )
        confirmed("Sign out", reminder, "Sign me out", partial(room.sign_out, st.session_state.token), "sign out")
        if sent and sent.kind != "challenge" and room.answered.get(here.member) == sent.id:
            st.markdown(description(sent), width="content")
            if st.button("Open it"):
                take(here, sent)
    if challenge:
        own, everyone = st.columns([1, 2], gap="large")
        with own:
            take_part(here, challenge)
        with everyone:
            leaderboard(challenge)
    elif not sent:
        st.markdown("Explore as you like. Whatever your teacher sends shows at the top of the page that you are on.")


heading()
if not current_classroom():
    how_to_start()
elif not (place := membership()):
    st.markdown("You are no longer in this class. Reload the page to join again.")
else:
    (teacher_view if place.member.teaches else learner_view)(place)
