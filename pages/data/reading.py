"""The file as it came, beside the table as the lab understood it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from html import escape

import numpy as np
import pandas as pd
import pyarrow as pa
import streamlit as st

from lab.columns.values import as_text
from lab.data.catalog import load
from lab.data.dataset import Column, Dataset
from lab.data.differences import as_understood, differences, differs, rows_left_out
from lab.data.own import OwnTable
from lab.experiment.sealed_table import sealed_in_file
from lab.i18n.text import _, msg, ngettext, numeral, translated
from lab.notices import UserError, short_names, shortened
from lab.reading.grid import column_letters
from lab.reading.table import SHOWN_COLUMNS, Reading, Table
from lab.reading.tables import sheet_names
from pages.shared.display import dataframe_table, table
from pages.shared.messages import escaped
from pages.shared.state import bound, current_project, selectbox

Reread = Callable[[str, object], None]  # is given a setting of `Reading` and its new value
_DETAILS = {"rows": msg("Rows left out"), "cells": msg("Changed cells"), "options": msg("Change how it is read")}
_MISSING = msg("(missing)")


def show_refused(source: OwnTable, reread: Reread) -> None:
    """What was assumed about a file that cannot be used, in case that is the cause."""
    with st.expander(escaped(_("How {file} is read", file=shortened(source.name))), expanded=True):
        _options(source, reread)
        if read := _table_if_any(source):
            dataframe_table(read.cells)


def show_reading(source: OwnTable, reread: Reread) -> None:
    dataset = load(source)
    left_out = rows_left_out(source.layout, dataset)
    st.header(_("How your file is read"))
    _side_by_side(source, dataset, left_out)
    key, names = f"reading part {source.file.digest}", {each: translated(name) for each, name in _DETAILS.items()}
    shown = st.pills(
        _("More about the reading"),
        list(names),
        format_func=names.__getitem__,
        default=st.session_state.get(key),
        key=key,
        label_visibility="collapsed",
        wrap=True,
    )
    if shown == "options":
        _options(source, reread)
    elif shown == "rows":
        _rows(source, left_out)
    elif shown == "cells":
        _cells(source, dataset)


def sheet_choice(source: OwnTable, reread: Reread) -> None:
    try:
        sheets = sheet_names(source.file)
    except UserError:
        return
    if len(sheets) > 1:
        read = _table_if_any(source)
        tie = bound("reading sheet", read.assumed.sheet if read else source.reading.sheet, partial(reread, "sheet"))
        selectbox(_("Sheet"), sheets, placeholder=_("Choose a sheet"), **tie)


def _table_if_any(source: OwnTable) -> Table | None:
    try:
        return source.table()
    except UserError:
        return None


def _sealed(source: OwnTable, names: Collection[str]) -> dict[str, np.ndarray]:
    """Until the target is chosen, there is no test set."""
    project = current_project()
    return {} if project.spec.data != source or project.lacks_target(source) else sealed_in_file(project.spec, names)


def _side_by_side(source: OwnTable, dataset: Dataset, left_out: pd.Series) -> None:
    read, layout = source.table(), source.layout
    corner, rows = layout.corner, np.flatnonzero(np.isin(layout.rows[: len(layout.corner)], layout.corner.index))
    by_name = {column.name: column for column in dataset.columns}
    places = {name: at for name, at in zip(read.cells, layout.columns, strict=True) if at < corner.shape[1]}
    sealed = {
        (row, places[name])
        for name, test in _sealed(source, places).items()
        for row in test[np.isin(test, corner.index)]
    }
    changed, understood, seal = set(), [], f"<i>{escape(_('sealed'))}</i>"
    for name, place in places.items():
        came = pa.chunked_array([pa.array(corner.iloc[:, place].loc[layout.rows[rows]])])
        marked = differs(came, by_name[name], read.assumed.decimal or ".", rows)
        changed |= {(row, place) for row in layout.rows[rows[marked]]}
        texts = map(translated, _read_as(by_name[name], rows))
        understood.append(
            [
                seal if (row, place) in sealed else _cell(text or (translated(_MISSING) if mark else ""), mark)
                for row, text, mark in zip(layout.rows[rows], texts, marked.tolist(), strict=True)
            ]
        )
    as_it_came = [
        (row, [seal if (row, at) in sealed else _cell(text, (row, at) in changed) for at, text in enumerate(cells)])
        for row, *cells in corner.apply(as_text).fillna("").itertuples(name=None)
    ]
    heads = [column_letters(name) if isinstance(name, int) else name for name in corner]
    as_read = zip(layout.rows[rows], zip(*understood, strict=True), strict=False)
    used = [(row, cells) for row, cells in as_read if row not in left_out.index]
    sums = (
        _rows_text(layout.height),
        _("Column names: {count:,}.", count=len(layout.header)) if len(layout.header) else "",
        _("Used: {count:,}.", count=len(dataset.rows)),
        _("Left out: {count:,}.", count=len(left_out)) if len(left_out) else "",
    )
    width = ngettext("{count:,} column.", "{count:,} columns.", read.cells.shape[1])
    left, right = st.columns(2)
    left.html(_grid(_("Your file"), " ".join(sums), heads, as_it_came, left_out.index))
    size = f"{_rows_text(len(dataset.rows))} {width}"
    right.html(_grid(_("As the lab reads it"), size, short_names(places, 30).values(), used, ()))
    if sealed:
        st.caption(_("The target of each test row is sealed, so that the last check of your model stays fair."))


def _read_as(column: Column, rows: np.ndarray) -> list[str]:
    texts = as_understood(column, rows)
    return [numeral(float(text), ".15g") if text and column.kind == "quantitative" else text for text in texts]


def _rows_text(count: int) -> str:
    return ngettext("{count:,} row.", "{count:,} rows.", count)


def _cell(text: str, changed: bool) -> str:
    text = escape(shortened(text, 40))
    return f"<mark>{text or '&nbsp;'}</mark>" if changed else text


def _grid(
    title: str, remark: str, heads: Iterable[str], rows: Iterable[tuple[int, Sequence[str]]], struck: Iterable[int]
) -> str:
    """The cells are HTML already."""
    head = "".join(f"<th>{escape(shortened(name, 80))}</th>" for name in (_("Row"), *heads))
    body = "".join(
        f'<tr class="{"left-out" if row in struck else ""}"><th>{row + 1}</th><td>{"</td><td>".join(cells)}</td></tr>'
        for row, cells in rows
    )
    return (
        f'<b>{escape(title)}</b> <small>{escape(remark)}</small><div class="sheet reading" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead>{body}</table></div>"
    )


def _rows(source: OwnTable, left_out: pd.Series) -> None:
    if left_out.empty:
        st.markdown(_("No row was left out."))
        return
    with st.spinner(_("Comparing…"), show_time=True):
        came = differences(source).left_out.apply(as_text).fillna("")
    heads = [column_letters(name) if isinstance(name, int) else name for name in came]
    texts = came.to_numpy()

    def cells(place: int) -> list[object]:
        return [left_out.index[place] + 1, left_out.iloc[place], *(shortened(text, 80) for text in texts[place])]

    table([_("Row"), _("Why it is left out"), *heads], range(len(left_out)), "rows left out", cells)
    if max(source.layout.columns) >= SHOWN_COLUMNS:
        st.caption(
            ngettext(
                "Only the first {count} column is shown.", "Only the first {count} columns are shown.", SHOWN_COLUMNS
            )
        )


def _cells(source: OwnTable, dataset: Dataset) -> None:
    with st.spinner(_("Comparing…"), show_time=True):
        changed = differences(source).changed
    sealed = _sealed(source, changed)
    shown = {
        name: came[~np.isin(source.layout.rows[came.index], sealed.get(name, []))] for name, came in changed.items()
    }
    if any(len(shown[name]) < len(came) for name, came in changed.items()):
        st.caption(_("The sealed cells of the test rows are not counted or shown here."))
    if not (changed := {name: came for name, came in shown.items() if len(came)}):
        st.markdown(_("No cell was changed."))
        return
    labels = {
        name: ngettext("{column}: {count:,} cell", "{column}: {count:,} cells", len(changed[name]), column=label)
        for name, label in short_names(changed).items()
    }
    label = ngettext(
        "{count:,} cell was changed. Pick a column.",
        "{count:,} cells were changed. Pick a column.",
        sum(map(len, changed.values())),
    )
    name = st.selectbox(label, list(changed), format_func=labels.__getitem__, width=480)
    column, came = next(column for column in dataset.columns if column.name == name), changed[name]
    rows = came.index.to_numpy()
    texts, understood, in_file = came.to_numpy(), as_understood(column, rows).to_numpy(), source.layout.rows[rows]

    def cells(place: int) -> list[object]:
        return [
            in_file[place] + 1,
            shortened(texts[place], 160) or _("(empty)"),
            shortened(_read_as(column, rows[[place]])[0], 160) or _MISSING,
        ]

    gaps_first = np.argsort(understood != "", kind="stable")
    table([_("Row"), _("In your file"), _("Read as")], gaps_first.tolist(), f"changed cells {name}", cells)


def _options(source: OwnTable, reread: Reread) -> None:
    """What was assumed about the file, each open to correction."""
    read = _table_if_any(source)
    assumed = read.assumed if read else source.reading
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, control in Reading.controls().items():
            value = getattr(assumed, name)
            if name == "sheet" or (
                value is None and (read or (source.file.is_zip and name in ("encoding", "separator")))
            ):
                continue
            tie = bound(f"reading {name}", value, partial(reread, name))
            tie |= {"help": translated(control.help), "width": 190}
            label = translated(control.label)
            if name == "header_row":
                st.number_input(label, 0, control.high, step=1, **tie)
            elif name == "keep_totals":
                st.checkbox(label, **tie)
            elif name == "missing":
                st.text_input(label, max_chars=200, **tie)
            else:
                choices = [choice for choice in dict.fromkeys([*(control.names or ()), value]) if choice]
                selectbox(label, choices, format_func=control.show, **tie)
