"""The cards that open the Truth view and the instruments."""

from html import escape

import streamlit as st

from lab.figures.schematics import schematic
from lab.i18n.text import Message, _, msg, translated
from lab.instruments.catalog import INSTRUMENTS
from lab.project.project import Project
from pages.shared.address import write_address
from pages.shared.messages import escaped
from pages.shared.state import change, current_project, project_name

TRUTH = "truth"
_CARDS: dict[str, tuple[Message, Message]] = {
    TRUTH: (msg("Where is the model really wrong?"), msg("Truth")),
    **{key: (entry.question, entry.title) for key, entry in INSTRUMENTS.items()},
}


def open_question() -> str | None:
    """A card stays open only on an address that the lab wrote here, or that names an instrument."""
    if _question(current_project()) and {"here", "instrument"}.isdisjoint(st.query_params):
        _open(None)
    return _question(current_project())


def _question(project: Project) -> str | None:
    return project.instrument.key if project.instrument else TRUTH if project.truth_revealed else None


def _open(key: str | None) -> None:
    """A card opens with the settings that it last had."""
    earlier = st.session_state.setdefault(f"instruments of {project_name()}", {})
    if present := current_project().instrument:
        earlier[present.key] = present
    instrument = earlier.get(key) or INSTRUMENTS[key]() if key in INSTRUMENTS else None
    change(Project.having, instrument=instrument, truth_revealed=key == TRUTH)
    write_address()  # the run that would have written it may have been cut short


def question_cards() -> None:
    with st.container(key="questions"):
        for key, (question, title) in _CARDS.items():
            with st.container(key=f"question-{key}", gap="xxsmall"):
                st.button(escaped(question), f"open {key}", type="tertiary", on_click=_open, args=(key,))
                st.html(f'<img src="{schematic(key)}" alt=""><small>{escape(translated(title))}</small>')


def question_heading(key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="stage-question"):
        st.button(_("All questions"), "key-back-questions", icon=":material/arrow_back:", on_click=_open, args=(None,))
        st.header(escaped(_CARDS[key][0]), width="content")
        st.caption(escaped(_CARDS[key][1]), width="content")
