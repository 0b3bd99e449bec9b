"""Keeping the address bar and the experiment in hand the same."""

import streamlit as st

from lab.data.dataset import Source
from lab.notices import Refusal
from lab.sharing.link import Link, NeedsFile, holds_experiment, read_link
from pages.ui.state import REFUSAL, workspace

_WRITTEN = "address"
_OF_PAGES = ("lesson", "step")


def present_link() -> Link:
    lab = workspace()
    return Link(lab.spec, lab.fold_plan, lab.locks, lab.instrument)


def follow_link(query: dict[str, str], *more_data: Source) -> None:
    lab = workspace()
    try:
        link = read_link(query, [*more_data, lab.spec.data, *(run.spec.data for run in reversed(lab.history))])
    except NeedsFile:
        lab.awaited = query
        raise
    if link != present_link():
        lab.follow(link.spec, link.folds, link.locks)
    lab.instrument, lab.awaited = link.instrument, None


def read_address() -> None:
    """Only a first visit's. Afterwards the address follows the experiment, which the live view changes too."""
    query = st.query_params.to_dict()
    if _WRITTEN not in st.session_state and holds_experiment(query):
        try:
            follow_link(query)
        except Refusal as refusal:
            st.session_state[REFUSAL] = refusal.notice
    st.session_state[_WRITTEN] = True


def write_address() -> None:
    shown = st.query_params.to_dict()
    query = {name: shown[name] for name in _OF_PAGES if name in shown} | present_link().query()
    if query != shown:
        st.query_params.from_dict(query)
