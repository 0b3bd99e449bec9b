"""Choosing a data set: the shelves, and the tiles on one of them."""

import streamlit as st

from lab.data.catalog import SOURCES
from lab.data.dataset import SHELVES, Shelf, Source
from lab.data.drawing import Drawing
from lab.figures.miniatures import thumbnail
from lab.i18n.text import _, translated
from pages.shared.state import choose_data, current_session, current_workspace, guarded

_SHELF = "shelf"


def shelf_picker() -> Shelf:
    if (asked := st.query_params.get(_SHELF)) in SHELVES:  # by a link, as on Home
        st.session_state[_SHELF] = asked
    first = "own" if current_session().awaited_link else current_workspace().spec.data.category
    names = {shelf: translated(name) for shelf, name in SHELVES.items()}
    return st.pills(
        _("Kind of data"),
        list(SHELVES),
        default=st.session_state.get(_SHELF, first),
        format_func=names.__getitem__,
        required=True,
        key=_SHELF,
        label_visibility="collapsed",
        wrap=True,
    )


def show_tiles(shelf: Shelf) -> None:
    in_use, entries = current_workspace().spec.data, [each for each in SOURCES.values() if each.category == shelf]
    # In a label, the browser would parse each picture's bytes as Markdown.
    pictures = (f".st-key-source-{each.key} {{--picture: url({thumbnail(each())})}}" for each in entries)
    st.html(f"<style>{''.join(pictures)}</style>")
    with st.container(horizontal=True, key="gallery", gap="xsmall"):
        for entry in entries:
            chosen = entry.key == in_use.key
            st.button(
                translated(entry.title),
                key=f"source {entry.key}",
                type="primary" if chosen else "secondary",
                on_click=guarded,
                args=(choose_data, in_use if chosen else _as_it_was_left(entry)),
            )


def _as_it_was_left(entry: type[Source]) -> Source:
    drawings = (source for source in current_session().own.project.sources if isinstance(source, Drawing))
    return next(drawings, entry()) if entry is Drawing else entry()
