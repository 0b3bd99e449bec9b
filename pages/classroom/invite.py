"""How learners get in, and who has."""

from html import escape

import segno
import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.classroom.room import Classroom
from lab.i18n.text import _, ngettext
from pages.shared.membership import Membership
from pages.shared.messages import escaped


def invite_section(here: Membership) -> None:
    if here.room.ended:
        st.markdown(_("This class has ended, so nobody can join it. Its records are under **Learners**."))
    elif HOSTING.addresses:
        with st.container(key="stage"):
            invitation(here.room, "large")
    else:
        st.code("python start.py --classroom", language=None, width=420)


def invitation(room: Classroom, size: str) -> None:
    address, *others = HOSTING.addresses
    picture = segno.make(room.invitation_link(address), error="l").png_data_uri(scale=8, border=3)
    st.html(
        f'<div class="invitation {size}"><img src="{picture}" alt="{escape(_("A QR code that joins the class"))}">'
        f"<p>{escape(_('Scan the QR code, or open this address:'))}<b>{escape(address)}</b>"
        f"{escape(_('Then type this join code:'))}<strong>{escape(room.code)}</strong></p></div>"
    )
    if others:
        st.caption(
            escaped(_("If that address does not work, try one of these: {addresses}", addresses=", ".join(others)))
        )
    _roll(room, names=size == "large")


@st.fragment(run_every=2)
def _roll(room: Classroom, names: bool) -> None:
    learners = room.learners
    joined = ngettext("{count:,} learner has joined", "{count:,} learners have joined", len(learners))
    nicknames = "".join(f"<span>{escape(each.nickname)}</span> " for each in learners) if names else ""
    st.html(f'<div class="roll"><b>{escape(joined)}</b> {nicknames}</div>')
