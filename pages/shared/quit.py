"""The Quit button, for the lab's owner at the lab's own computer."""

import streamlit as st

from lab.classroom.school import current_school
from lab.data_folder import data_folder
from lab.i18n.templates import render_html
from lab.i18n.text import _, ngettext
from lab.server.quitting import may_quit_from, quit_soon
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.sessions import connected_users
from lab.workspace.user import OWNER
from pages.shared.state import current_session

_PRESSED, _CONFIRMED = "quit pressed", "quit confirmed"


def quit_button() -> None:
    if current_session().user == OWNER and may_quit_from(st.context.ip_address):
        # A callback, as a run that ends meanwhile reruns the page, which would drop the click.
        st.button(_("Quit"), "quit", on_click=_press, type="tertiary", icon=":material/power_settings_new:")


def _press() -> None:
    st.session_state[_PRESSED] = True


def quit_if_pressed() -> None:
    """Asks first if anyone would lose something. Otherwise it draws the last page, in place of any other."""
    if not st.session_state.get(_PRESSED):
        return
    AUTOSAVE.flush()
    learners = _connected_learners()
    if (learners or AUTOSAVE.has_failed) and not st.session_state.get(_CONFIRMED):
        st.session_state[_PRESSED] = False
        st.dialog(_("Quit Holdout Lab?"))(_ask)(learners)
        return
    st.html(render_html("shell/stopped.html", is_saved=not AUTOSAVE.has_failed, folder=str(data_folder())))
    quit_soon()
    st.stop()


def _connected_learners() -> int:
    rooms, connected = school.running if (school := current_school()) else [], connected_users()
    return sum(learner.user in connected for room in rooms for learner in room.learners)


def _ask(learners: int) -> None:
    if learners:
        st.markdown(
            ngettext(
                "{count:,} learner is still connected. The lab will stop for them too.",
                "{count:,} learners are still connected. The lab will stop for them too.",
                learners,
            )
        )
    if AUTOSAVE.has_failed:
        st.warning(_("The latest work cannot be saved. If you quit now, it is lost."))
    else:
        st.markdown(_("Everyone's work is saved. The class continues when you start the lab again."))
    with st.container(horizontal=True):
        if st.button(_("Quit now"), type="primary"):
            st.session_state.update({_PRESSED: True, _CONFIRMED: True})
            st.rerun()
        if st.button(_("Keep the lab running")):
            st.rerun()
