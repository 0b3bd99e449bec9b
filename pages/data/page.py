"""Pick the data and see it."""

import streamlit as st

from lab.data.own import Own
from lab.data.tabular import Tabular
from lab.i18n.text import _
from lab.project.locks import KIND
from pages.data.columns import column_list
from pages.data.gallery import shelf_picker, show_tiles
from pages.data.overview import show_overview
from pages.data.target_question import ask_for_target, target_is_open
from pages.data.upload import bring_your_own, is_reading, show_how_it_is_read, show_refusal
from pages.shared.display import heading
from pages.shared.feature_vector import what_the_model_sees
from pages.shared.state import current_workspace


def show_page() -> None:
    top, is_own = st.container(), False
    if current_workspace().project.locks.is_locked("data", KIND):
        main = st.container()
    else:
        choice, main = st.container(key="data-page").columns([1, 3], gap="medium")
        with choice, st.container(gap="xsmall"):
            st.header(_("Pick your data"))
            is_own = (shelf := shelf_picker()) == "own"
            bring_your_own() if is_own else show_tiles(shelf)
    with top:  # only now, as an upload may have changed the experiment
        heading()
    if is_reading():
        return  # a change to the data on show would undo the one that is under way
    spec, asks = current_workspace().spec, target_is_open()
    with main, st.container(key="in-use-first" if asks or (is_own and isinstance(spec.data, Own)) else "in-use"):
        if is_own and show_refusal():
            return
        ask_for_target() if asks else show_overview(spec.data, spec.dataset)
    if is_own:
        show_how_it_is_read()
    if not asks:
        if isinstance(spec.data, Tabular):
            column_list(spec.data, spec.dataset)
        what_the_model_sees(spec)


show_page()
