"""The teacher's view, made to be projected: it shows no secret of the teacher's."""

from functools import partial
from html import escape

import segno
import streamlit as st

from lab.classroom.room import Classroom
from lab.i18n.text import _, msg, ngettext
from lab.notices import UserError
from lab.sharing.link import Link
from pages.classroom.bar import title_of
from pages.classroom.challenge import leaderboard, run_challenge
from pages.classroom.records import show_records
from pages.shared.display import confirmed
from pages.shared.membership import Membership
from pages.shared.messages import escaped
from pages.shared.state import current_workspace, guarded


def teacher_view(here: Membership) -> None:
    room = here.room
    stage, side = st.columns([2.3, 1], gap="large")
    with stage, st.container(key="stage"):
        if room.challenge:
            leaderboard(room.challenge)
        else:
            _invitation(room, "large")
            _roll(room, names=True)
    with side:
        with st.container(border=True, gap="xsmall"):
            st.header(_("Send to the class"))
            st.button(_("Send your experiment"), on_click=guarded, args=(_send_experiment, room))
            st.caption(_("To send a lesson step, open it on the Lessons page."))
            if room.sent:
                st.caption(escaped(_("You last sent this: {title}", title=title_of(room.sent))))
        with st.container(border=True, gap="xsmall", key="class-challenge"):
            st.header(_("Challenge"))
            run_challenge(here)
        if room.challenge:
            with st.container(key="stage-invitation"):
                _invitation(room, "small")
                _roll(room, names=False)
    if (folder := st.expander(_("Learners and records"), key="class records", on_change="rerun")).open:
        with folder:
            _register(room)
            show_records(room.records, room.delete)


def _send_experiment(room: Classroom) -> None:
    workspace = current_workspace()
    if (link := Link.to_share(workspace.project)).needs_file:
        raise UserError(
            msg("Files and very large drawings are not sent. To give everyone a file's rows, start a challenge.")
        )
    room.send("experiment", workspace.spec.summary, link.query())


def _invitation(room: Classroom, size: str) -> None:
    picture = segno.make(room.invitation_link, error="l").png_data_uri(scale=8, border=3)
    st.html(
        f'<div class="invitation {size}"><img src="{picture}" alt="{escape(_("A QR code that joins the class"))}">'
        f"<p>{escape(_('Scan the QR code, or open this address:'))}<b>{escape(room.addresses[0])}</b>"
        f"{escape(_('Then type this join code:'))}<strong>{escape(room.code)}</strong></p></div>"
    )
    if others := room.addresses[1:]:
        st.caption(
            escaped(_("If that address does not work, try one of these: {addresses}", addresses=", ".join(others)))
        )


@st.fragment(run_every=2)
def _roll(room: Classroom, names: bool) -> None:
    learners = room.learners
    joined = ngettext("{count:,} learner has joined", "{count:,} learners have joined", len(learners))
    nicknames = "".join(f"<span>{escape(each.nickname)}</span> " for each in learners) if names else ""
    st.html(f'<div class="roll"><b>{escape(joined)}</b> {nicknames}</div>')


def _register(room: Classroom) -> None:
    learners = room.learners
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if chosen := st.selectbox(
            _("Learner"), learners, None, lambda each: each.nickname, placeholder=_("Choose a learner"), width=320
        ):
            nickname = escaped(chosen.nickname)
            warning = _(
                "This signs {nickname} out, and deletes their work, guesses and submissions.", nickname=nickname
            )
            # Folded, as this page may be on the projector.
            with st.popover(_("Personal code"), key=f"code {chosen.id}"):
                st.markdown(
                    _("{nickname} can sign in again with **{code}**", nickname=nickname, code=room.codes[chosen])
                )
                renewing = _("The old code stops working, and this learner is signed out on every device.")
                st.button(_("Give a new code"), on_click=guarded, args=(room.renew_code, chosen), help=renewing)
            confirmed(_("Remove"), warning, _("Remove forever"), partial(room.remove, chosen), f"remove {chosen.id}")
        warning = _("Everyone is signed out, and the join code changes. This class stays in the records.")
        confirmed(_("Start a new class"), warning, _("Start it"), room.start_new_class, f"after {room.id}")
