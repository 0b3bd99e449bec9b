"""The pieces that pages are laid out from."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from lab.columns.values import as_shown
from lab.columns.writing import as_csv
from lab.figures.colours import INK
from lab.i18n.catalog import ENGLISH
from lab.i18n.language import in_current_language
from lab.i18n.text import _, joined, translated
from lab.notices import short_names, shortened
from lab.views.blocks import (
    Card,
    cards_html,
    strip_html,
    table_html,
    why_html,
)
from lab.workspace import reading
from lab.workspace.undo import described
from pages.shared.component import place_of
from pages.shared.messages import escaped, show_notices
from pages.shared.navigation import next_link, title_line
from pages.shared.state import ERROR, current_session, current_workspace, guarded
from pages.shared.tasks import follow

T = TypeVar("T")
_ITEMS_ON_A_PAGE, _MOST_COLUMNS = 10, 30


def heading(undo: Callable[[], None] | None = None) -> None:
    """The title, the next step and the latest error. `undo` takes back what was just done outside the project."""
    with st.container(key="top"):
        with st.container(horizontal=True, vertical_alignment="center", key="heading"):
            title_line()
            if (session := current_session()).active != session.own_key:
                st.button(
                    _("Back to your own work"),
                    type="tertiary",
                    icon=":material/logout:",
                    on_click=session.open,
                    args=(session.own_key,),
                )
            undo_buttons(undo)
            next_link()
        show_waiting_notices()
        _reading_status()


def show_waiting_notices() -> None:
    session = current_session()
    notice, session.notice = session.notice, None
    show_notices(filter(None, [notice, st.session_state.pop(ERROR, None)]))


def _reading_status() -> None:
    tasks = current_workspace().tasks
    if task := tasks.find(reading.TASK):
        ended = not task.running
        if not task.cancelled:
            follow(task, _("Reading your data"))
        if ended:
            tasks.forget(task)


def undo_buttons(undo: Callable[[], None] | None = None) -> None:
    workspace = current_workspace()

    def move(action: Callable[[], None], back: bool) -> None:
        before = workspace.project
        action()
        what = shortened(translated(described(before, workspace.project)), 150)
        st.toast(escaped(_("Undone: {what}", what=what) if back else _("Redone: {what}", what=what)))

    stack = workspace.undo_stack
    buttons = (
        ("undo", _("Undo"), undo or partial(move, workspace.undo, True), undo or stack.earlier),
        ("redo", _("Redo"), partial(move, workspace.redo, False), stack.later),
    )
    with st.container(horizontal=True, width="content", wrap=False, key="undo-redo"):
        for name, label, action, possible in buttons:
            icon = f":material/{name}:"
            st.button(label, type="tertiary", icon=icon, disabled=not possible, on_click=guarded, args=(action,))


def why(*paragraphs: str) -> None:
    """The reasons and numbers behind a finding, folded away. The text is plain."""
    st.html(why_html(*paragraphs))


def ink() -> str:
    """For pictures that the server finishes."""
    return "#f0f2f6" if st.context.theme.type == "dark" else INK


def cards(items: Iterable[Card]) -> None:
    st.html(cards_html(items))


def table(
    header: Sequence[str], rows: Iterable[Any], pages_of: str = "", cells: Callable[[Any], Iterable[object]] = iter
) -> None:
    """A table whose cells stay text; `st.table` would render Markdown in them. Its CSV file holds every page.

    `cells` works a row out, and is called only for the rows that are needed.
    """
    header, rows = [translated(name) for name in header], list(rows)

    def texts(chosen: list[Any], numbers: str = "") -> list[list[str]]:
        return [
            [translated(cell, numbers) if isinstance(cell, str) else str(cell) for cell in cells(row)] for row in chosen
        ]

    def csv() -> bytes:
        return as_csv(
            pd.DataFrame(texts(rows, ENGLISH), dtype="str").reindex(columns=range(len(header))).set_axis(header, axis=1)
        )

    _table(header, texts(paged(rows, pages_of) if pages_of else rows), in_current_language(csv))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], csv: Callable[[], bytes]) -> None:
    box = st.container(gap=None, horizontal_alignment="right")
    with box:
        st.html(table_html(header, rows))
        key = f"csv {place_of(box)}"
        look: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"}
        st.download_button("CSV", csv, "table.csv", "text/csv", key, on_click="ignore", **look)


def next_page(name: str, label: str, **query: str) -> None:
    st.page_link(f"pages/{name}/page.py", label=translated(label), icon=":material/arrow_forward:", query_params=query)


def dataframe_table(frame: pd.DataFrame, most_rows: int = 6, csv: Callable[[], bytes] | None = None) -> None:
    """Shows a corner of the frame. Its CSV file holds all of it, unless `csv` writes another."""
    corner = frame.iloc[:most_rows, :_MOST_COLUMNS]
    cells = zip(*(as_shown(column) for _name, column in corner.items()), strict=True)
    rows = ([shortened(cell, 160) for cell in row] for row in cells)
    names = [translated(name) if isinstance(name, str) else str(name) for name in corner]
    labels = short_names(names, 30)
    _table([labels[name] for name in names], rows, in_current_language(csv or (lambda: as_csv(frame))))
    if corner.shape != frame.shape:
        (rows_shown, columns_shown), (all_rows, all_columns) = corner.shape, frame.shape
        said = [
            _("Rows shown: {shown:,} of {total:,}.", shown=rows_shown, total=all_rows) * (rows_shown < all_rows),
            _("Columns shown: {shown:,} of {total:,}.", shown=columns_shown, total=all_columns)
            * (columns_shown < all_columns),
        ]
        st.caption(joined(said))


def paged(items: list[T], name: str) -> list[T]:
    pages = math.ceil(len(items) / _ITEMS_ON_A_PAGE)
    page = st.pagination(pages, key=f"page of {name} {pages}") if pages > 1 else 1
    return items[(page - 1) * _ITEMS_ON_A_PAGE : page * _ITEMS_ON_A_PAGE]


def strip_image(address: str, alt: str) -> None:
    st.html(strip_html(address, alt))


def confirmed(label: str, warning: str, answer: str, action: Callable[[], object], key: str) -> None:
    """A button for what cannot be undone. `key` must change once it is done, which closes the question."""
    with st.popover(translated(label), key=key):
        st.markdown(translated(warning))
        st.button(translated(answer), type="primary", key=f"yes {key}", on_click=guarded, args=(action,))
