"""A table to sort and filter. The browser gets one page of it at a time, and its cells stay text."""

import math
import zlib
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import streamlit as st
from pydantic import ValidationError

from lab.columns.selection import EXACTLY, GridColumn, Query, Selection, select, selection_csv
from lab.i18n.formats import localised
from lab.i18n.language import current_language, in_current_language
from lab.i18n.text import _, ngettext, translated
from lab.notices import short_names, shortened
from pages.shared.component import component

_COLUMNS_ON_A_PAGE, _MOST_CHOICES, _LONGEST_CELL = 30, 30, 300


def grid(
    columns: Sequence[GridColumn],
    key: str,
    label: str,
    *,
    version: Hashable = None,
    sort: tuple[int, bool] | None = None,
    order: np.ndarray | None = None,
    leading: Sequence[int] = (),
    thumbnail: Callable[[int], str] | None = None,
    on_open: Callable[[int], object] | None = None,
    open_label: str = "",
    page_rows: int = 12,
    file_name: str = "table.csv",
) -> None:
    """`version` changes whenever the cells do. With it, turning a page does not sort again.

    `sort` is the first order: a column's position, and whether it descends. Without it the rows come in `order`.
    On a phone, the columns at the positions in `leading` come first.
    The callbacks get a row's position. `thumbnail` gives a picture's address, and `on_open` is called by a button in
    each row.
    """
    names = [translated(column.name) for column in columns]
    layout = zlib.crc32(repr((names, sort)).encode())  # a query about other columns is dropped

    def opened() -> None:
        row = st.session_state[key].get("open")
        if on_open and isinstance(row, int) and 0 <= row < len(columns[0].values):
            st.session_state[f"{key} opened"] = row

    @st.fragment
    def part() -> None:
        if on_open and (row := st.session_state.pop(f"{key} opened", None)) is not None:
            on_open(row)  # here and not in the callback, where it could not go to another page
            st.rerun()
        query = _query(key, layout, sort)
        selection = _selection(columns, query, order, key, version)
        page, first, pages = _page(len(selection.rows), query.page, page_rows)
        rows = selection.rows[first : first + page_rows]
        wanted = query.column_search.strip().casefold()
        matching = [place for place, name in enumerate(names) if wanted in name.casefold()]
        column_page, first_column, column_pages = _page(len(matching), query.column_page, _COLUMNS_ON_A_PAGE)
        places = matching[first_column : first_column + _COLUMNS_ON_A_PAGE]
        data = {
            "label": translated(label),
            "layout": layout,
            "query": query.model_copy(update={"page": page, "column_page": column_page}).model_dump(mode="json"),
            "columns": [_heading(columns[place], place, names[place]) for place in places],
            "cells": [_cells(columns[place], rows) for place in places],
            "leading": list(leading),
            "rows": rows.tolist(),
            "thumbnails": [thumbnail(row) for row in rows.tolist()] if thumbnail else None,
            "open": translated(open_label or _("Open")) if on_open else "",
            "unreadable": selection.unreadable,
            "pages": pages,
            "count": _count(first, rows, len(selection.rows), len(columns[0].values)),
            "column_pages": column_pages,
            "column_count": _column_count(first_column, places, len(matching)) * (len(names) > _COLUMNS_ON_A_PAGE),
        }
        with st.container(gap=None, horizontal_alignment="right"):
            mount = component("grid", html='<div class="grid"></div>')
            mount(key=key, data=data, on_query_change=lambda: None, on_open_change=opened)
            st.download_button(
                ngettext("Save {count:,} row as CSV", "Save {count:,} rows as CSV", len(selection.rows)),
                in_current_language(lambda: selection_csv(columns, selection.rows)),
                file_name,
                "text/csv",
                f"csv {key}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )

    part()


def _query(key: str, layout: int, sort: tuple[int, bool] | None) -> Query:
    sent = st.session_state.get(key, {}).get("query")
    try:
        return (
            Query.model_validate(sent) if isinstance(sent, dict) and sent.get("layout") == layout else Query(sort=sort)
        )
    except ValidationError:
        return Query(sort=sort)


def _selection(
    columns: Sequence[GridColumn], query: Query, order: np.ndarray | None, key: str, version: Hashable
) -> Selection:
    asked = (version, len(columns), query.sort, query.filters, query.search)
    last_asked, selection = st.session_state.get(f"{key} selection", (None, None))
    if version is None or asked != last_asked:
        with st.spinner(_("Finding the rows")):  # it appears only after half a second
            selection = select(columns, query, order)
        st.session_state[f"{key} selection"] = asked, selection
    return selection


def _page(count: int, wanted: int, size: int) -> tuple[int, int, int]:
    """The nearest page that exists, its first item, and the number of pages."""
    pages = max(1, math.ceil(count / size))
    page = min(wanted, pages - 1)
    return page, page * size, pages


def _cells(column: GridColumn, rows: np.ndarray) -> list[str | None]:
    if column.is_number and column.style != "id":
        return [text and localised(text, current_language()) for text in column.texts(rows)]
    names = {name: translated(name) for name in column.classes}
    return [text and shortened(names.get(text, text), _LONGEST_CELL) for text in column.texts(rows)]


def _heading(column: GridColumn, place: int, name: str) -> dict[str, Any]:
    kind = "number" if column.is_number else "date" if column.is_date else "text"
    heading = {
        "place": place,
        "name": translated(shortened(name, 80)),
        "remark": translated(column.remark),
        "kind": kind,
    }
    if column.values.dtype != "category" or len(levels := column.cells.cat.categories) > _MOST_CHOICES:
        return heading
    classes = {name: name for name in column.classes}
    labels = short_names((classes.get(level, level) for level in map(str, levels)), 30)
    return heading | {"choices": [[EXACTLY + level, translated(text)] for level, text in labels.items()]}


def _count(first: int, rows: np.ndarray, selected: int, total: int) -> str:
    if not selected:
        return _("No row matches.") if total else _("There are no rows.")
    ends = {"first": first + 1, "last": first + len(rows)}
    if selected == total:
        return _("Rows {first:,} to {last:,} of {total:,}", total=total, **ends)
    return _("Rows {first:,} to {last:,} of {found:,} found in {total:,}", found=selected, total=total, **ends)


def _column_count(first: int, places: list[int], total: int) -> str:
    if not total:
        return _("No column matches.")
    return _("Columns {first:,} to {last:,} of {total:,}", first=first + 1, last=first + len(places), total=total)
