"""The Quit button, for the lab's owner at the lab's own computer."""

import streamlit as st

from lab.classroom.school import current_school
from lab.data_folder import data_folder
from lab.i18n.text import _, ngettext
from lab.server.quitting import may_quit_from, quit_soon
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.sessions import connected_users
from lab.workspace.user import OWNER
from pages.shared.messages import escaped
from pages.shared.state import current_session

_QUITTING = "quitting"


def quit_button() -> None:
    if current_session().user != OWNER or not may_quit_from(st.context.ip_address):
        return
    if st.button(_("Quit"), "quit", type="tertiary", icon=":material/power_settings_new:"):
        AUTOSAVE.flush()
        learners = _connected_learners()
        if learners or AUTOSAVE.has_failed:
            st.dialog(_("Quit Holdout Lab?"))(_ask)(learners)
        else:
            _quit()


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
            _quit()
        if st.button(_("Keep the lab running")):
            st.rerun()


def _quit() -> None:
    st.session_state[_QUITTING] = True
    st.rerun()


def finish_quitting() -> None:
    """Once Quit is pressed, this draws the last page in place of any other, and stops the lab."""
    if not st.session_state.get(_QUITTING):
        return
    AUTOSAVE.flush()
    with st.container(key="stopped", width=640):
        st.title(_("Holdout Lab has stopped"))
        if AUTOSAVE.has_failed:
            st.warning(_("Some of the latest work could not be saved."))
        else:
            st.success(_("All work is saved."), icon=":material/check_circle:")
        st.markdown(_("You can close this tab. To go on with your work, start the lab again."))
        st.caption(escaped(_("Your work is kept in {folder}.", folder=data_folder())))
    quit_soon()
    st.stop()
