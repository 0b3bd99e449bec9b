"""Giving a class its work: lessons and experiments."""

import streamlit as st

from lab.classroom.room import Classroom
from lab.i18n.text import _, msg
from lab.notices import UserError
from lab.sharing.link import Link
from pages.classroom.bar import title_of
from pages.shared.membership import Membership
from pages.shared.messages import escaped
from pages.shared.state import current_workspace, guarded


def set_section(here: Membership) -> None:
    room = here.room
    st.button(_("Send your experiment"), on_click=guarded, args=(_send_experiment, room))
    st.caption(_("To send a lesson step, open it on the Lessons page."))
    if sent := room.sendings.last:
        st.caption(escaped(_("You last sent this: {title}", title=title_of(sent))))


def _send_experiment(room: Classroom) -> None:
    workspace = current_workspace()
    if (link := Link.to_share(workspace.project)).needs_file:
        raise UserError(
            msg("Files and very large drawings are not sent. To give everyone a file's rows, start a challenge.")
        )
    room.sendings.send("experiment", workspace.spec.summary, link.query())
