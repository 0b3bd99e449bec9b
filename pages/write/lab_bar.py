"""While a teacher sets up a step's experiment on the lab's own pages, a bar there takes it back to her lesson."""

from typing import NamedTuple

import streamlit as st

from lab.i18n.text import _
from lab.lessons.drafts import find_draft, title_of, with_draft
from lab.lessons.editing import with_experiment
from lab.lessons.prose import plain_text
from lab.notices import shortened
from lab.project.draft import DraftStep
from lab.sharing.link import Link
from pages.shared.messages import errors_shown, escaped
from pages.shared.sitemap import current_address, stage_of
from pages.shared.state import change_project_of, current_session

_CHOOSING = "step that awaits an experiment"
# What a step shows of each page. The first is the usual one, and a step that has one of the others keeps it.
_SHOWS = {
    "table": ("rows",),
    "split": ("split",),
    "evaluate": ("evaluate", "groups", "test"),
    "cross-validate": ("folds",),
    "compare": ("compare",),
    "predict": ("ask",),
}


class _Choosing(NamedTuple):
    draft: str
    step: DraftStep
    number: int


def choose_in_the_lab(draft: str, step: DraftStep, number: int, link: Link | None) -> None:
    """The step's experiment opens in her project, as a link would. Her runs stay, and Undo goes back."""
    session = current_session()
    session.open(session.own_key)
    if link:
        change_project_of(link.spec.data, link.opened_in)
    st.session_state[_CHOOSING] = _Choosing(draft, step, number)
    st.switch_page("pages/train/page.py" if link else "pages/data/page.py")


def stop_choosing() -> None:
    st.session_state.pop(_CHOOSING, None)


def lab_bar() -> None:
    choosing, session = st.session_state.get(_CHOOSING), current_session()
    if not (choosing and stage_of(current_address()) and (draft := find_draft(session, choosing.draft))):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="aside-banner"):
        names = {"number": choosing.number, "title": escaped(shortened(plain_text(title_of(draft))))}
        st.markdown(_("Set up the experiment for **step {number} of {title}**.", **names), width="stretch")
        uses, leaves = st.button(_("Use this experiment"), type="primary"), st.button(_("Back to the lesson"))
    with errors_shown():
        if uses:
            changed = with_experiment(draft, choosing.step.id, session.own.project, _show_for(choosing.step))
            session.workspace(choosing.draft).change(with_draft, changed)
        if uses or leaves:
            st.switch_page("pages/write/page.py", query_params={"draft": choosing.draft, "step": str(choosing.number)})


def _show_for(step: DraftStep) -> str:
    if current_address() == "overfitting" and (instrument := current_session().own.project.instrument):
        return instrument.key
    shows = _SHOWS.get(current_address())
    return (step.show if step.show in shows else shows[0]) if shows else step.show or "train"
