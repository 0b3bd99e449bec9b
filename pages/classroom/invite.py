"""How learners get in, and who has."""

from html import escape

import segno
import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.classroom.room import Classroom
from lab.classroom.school import open_school
from lab.i18n.text import _, ngettext
from lab.server.network import NETWORK
from pages.shared.membership import Membership, watched
from pages.shared.messages import escaped
from pages.shared.state import guarded


def invite_section(here: Membership) -> None:
    if here.room.ended:
        st.markdown(_("This class has ended, so nobody can join it. Its records are under **Codes and records**."))
    elif watched(lambda: HOSTING.addresses):
        if NETWORK.has_moved:
            st.warning(_("This computer is no longer on the network where you opened the lab."))
            st.button(_("Close it, and choose again"), on_click=close_network)
        with st.container(key="stage"):
            invitation(here.room, "large")
    else:
        _ask_to_open(here.room)


def _ask_to_open(room: Classroom) -> None:
    with st.container(border=True, width=760, key="stage"):
        st.header(_("Open the lab to this network?"))
        st.markdown(
            _("Your learners then come back with the same codes, and find their work.")
            if room.learners
            else _("Learners can then join from their own devices, if they are on the same Wi-Fi or cable network.")
        )
        points = (
            _("Anyone on this network can see the join page. Without a code, they get nothing else."),
            _("Learners reach only their own work. Your work, your pages and the marks stay on this computer."),
            _("The connection is not encrypted. Use a network that you trust, and never a public one."),
            _("Your computer may ask whether Python can accept connections (the firewall). Choose **Allow**."),
        )
        st.markdown("\n".join(f"- {point}" for point in points))
        opening = NETWORK.open, st.get_option("server.port")
        st.button(_("Open the lab to this network"), type="primary", on_click=guarded, args=opening)
        st.caption(_("It stays open until you close it or stop the lab. It never opens by itself."))
    st.caption(_("Homework needs no network. Set a lesson under **Set work**, and press **Take home** there."))


def close_network() -> None:
    NETWORK.close()
    for room in open_school().running:
        room.set_paused(False)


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


def _roll(room: Classroom, names: bool) -> None:
    learners = watched(lambda: room.learners)
    joined = ngettext("{count:,} learner has joined", "{count:,} learners have joined", len(learners))
    nicknames = "".join(f"<span>{escape(each.nickname)}</span> " for each in learners) if names else ""
    st.html(f'<div class="roll"><b>{escape(joined)}</b> {nicknames}</div>')
