"""The cards that open the Truth view and the instruments."""

from html import escape

import streamlit as st

from lab.data.generated import Generated
from lab.figures.schematics import schematic
from lab.i18n.text import Message, _, msg, translated
from lab.instruments.catalog import INSTRUMENTS
from lab.project.project import Project
from pages.shared.messages import escaped
from pages.shared.state import current_workspace, guarded

TRUTH = "truth"
_CARDS: dict[str, tuple[Message, Message]] = {
    TRUTH: (msg("Where is the model really wrong?"), msg("Truth")),
    **{key: (entry.question, entry.title) for key, entry in INSTRUMENTS.items()},
}


def open_question(project: Project) -> str | None:
    return project.instrument.key if project.instrument else TRUTH if project.truth_revealed else None


def _open(key: str | None) -> None:
    workspace = current_workspace()
    instrument = INSTRUMENTS[key]() if key in INSTRUMENTS else None
    workspace.change(Project.having, instrument=instrument, truth_revealed=key == TRUTH)
    spec = workspace.spec
    if key == TRUTH and isinstance(spec.data, Generated) and not (spec.model.refits_at_once or workspace.state.run):
        workspace.train()  # or the card would open on nothing


def question_cards() -> None:
    with st.container(key="questions"):
        for key, (question, title) in _CARDS.items():
            with st.container(key=f"question-{key}", gap="xxsmall"):
                st.button(escaped(question), f"open {key}", type="tertiary", on_click=guarded, args=(_open, key))
                st.html(f'<img src="{schematic(key)}" alt=""><small>{escape(translated(title))}</small>')


def question_heading(key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(_("All questions"), icon=":material/arrow_back:", on_click=guarded, args=(_open, None))
        st.header(escaped(_CARDS[key][0]), width="content")
        st.caption(escaped(_CARDS[key][1]), width="content")
