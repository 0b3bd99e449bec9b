"""Telling a learner that their teacher is looking at their work, or has looked."""

from datetime import UTC, datetime, timedelta

import streamlit as st

from lab.i18n.formats import day
from lab.i18n.language import current_language
from lab.i18n.text import _
from pages.shared.membership import Membership


def look_notice(here: Membership) -> None:
    """For the bar at the top of every page."""
    looks, learner = here.room.looks, here.member.id
    if not (news := looks.news_for(learner)):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="class-offer-look"):
        if news == "looking":
            st.markdown(_("**Your teacher is looking at your work now.** They cannot change it."))
        else:
            st.markdown(_("Your teacher has looked at your work. Nothing was changed."), width="stretch")
            st.button(_("OK"), "dismiss the look", on_click=looks.dismiss, args=(learner,))


def last_look(here: Membership) -> None:
    """For the learner's Class page."""
    if looked := here.room.looks.last.get(here.member.id):
        local = datetime.fromtimestamp(looked, UTC) - timedelta(minutes=st.context.timezone_offset or 0)
        st.caption(
            _(
                "Your teacher last looked at your work on {day} at {time}.",
                day=day(local, current_language()),
                time=f"{local:%H:%M}",
            )
        )
    else:
        st.caption(_("Your teacher can look at your work, but has not done so yet."))
