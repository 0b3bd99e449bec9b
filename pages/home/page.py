"""The front door: one map to train, and four ways in."""

import streamlit as st

from lab.i18n.templates import render_html
from pages.classroom.assignments import show_assignments
from pages.classroom.bar import land_on_what_was_sent, show_sent
from pages.home.go_on import is_recipe, last_place
from pages.shared.display import show_waiting_notices
from pages.shared.live_view import live_view
from pages.shared.membership import membership
from pages.shared.state import current_session, current_workspace, show_project

_DEMONSTRATION = "home"  # the key of a project of its own, so that Train here never touches other work

session, in_class = current_session(), membership()
with st.container():
    show_waiting_notices()
    land_on_what_was_sent()
    show_sent()
    show_assignments(most=2)
place = last_place(session)
if not is_recipe(current_workspace().spec):
    show_project(_DEMONSTRATION)
with st.container(key="home"):
    with st.container(key="stage-welcome"):
        st.html(render_html("shell/welcome.html"))
    with st.container(key="stage"):
        live_view(current_workspace().state, layout="map")
    st.html(render_html("shell/ways.html", place=place, is_learner=bool(in_class and not in_class.member.teaches)))
