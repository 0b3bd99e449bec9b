"""The target, and what each column of a table is taken to be."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import get_args

import streamlit as st

from lab.columns.recipes import made_from
from lab.columns.targets import guess_task, offered_task
from lab.columns.values import Kind
from lab.data.dataset import Column, Dataset
from lab.data.tabular import Tabular
from lab.figures.distribution import distribution
from lab.i18n.text import _, joined, msg, ngettext, translated
from lab.notices import short_names, shortened
from pages.shared.display import paged
from pages.shared.messages import escaped
from pages.shared.state import bound, change_settings, choose_data, guarded, selectbox

_MOST_STEPS = 200
_KINDS = {
    "quantitative": msg("Amounts (quantitative)"),
    "nominal": msg("Categories (nominal)"),
    "ordinal": msg("Ordered categories (ordinal)"),
    "text": msg("Text"),
    "date": msg("Dates"),
    "list": msg("Lists of answers"),
    "ignored": msg("Left out"),
}


def choose_target(dataset: Dataset, name: str) -> None:
    values = next(column.values for column in dataset.columns if column.name == name)
    task = offered_task(values)
    change_settings("data", {"target": name, "task": None if task == guess_task(values) else task})


def target_controls(source: Tabular, dataset: Dataset) -> None:
    controls = source.controls()
    selectbox(
        _("Target: the column to predict"),
        [column.name for column in dataset.columns],
        format_func=shortened,
        help=controls["target"].help,
        width=400,
        **bound("target", dataset.target, partial(choose_target, dataset)),
    )
    tasks = {"classification": _("A class (classification)"), "regression": _("An amount (regression)")}
    st.segmented_control(
        _("The target is"),
        list(tasks),
        format_func=tasks.__getitem__,
        required=True,
        help=_("A class is one of a few names, such as yes or no. An amount is a number, such as a price."),
        **bound("task", dataset.task, lambda task: change_settings("data", {"task": task}), "default"),
    )


def column_list(source: Tabular, dataset: Dataset) -> None:
    st.header(_("Columns"))
    st.caption(_("The lab has guessed what kind of values each column holds. Correct any wrong guess."))
    places = {column.name: place for place, column in enumerate(dataset.columns)}
    lists = {column.made_from for column in dataset.columns}
    columns = paged(
        sorted(dataset.columns, key=lambda column: places.get(column.made_from, places[column.name])), "columns"
    )
    labels = short_names((column.name for column in columns), 120)
    from_target, every = made_from([dataset.target], source.new_columns), dataset.every_column
    with st.container(gap="xsmall"):
        for column in columns:
            if column.name in from_target and every is not None:  # narrow bands would tell the test rows' targets
                column = replace(column, values=every[column.name].iloc[dataset.open_rows])
            _column(source, column, labels[column.name], column.name in lists)


def distribution_html(column: Column, first_words: str = "") -> str:
    heights, words = distribution(column)
    bars = "".join(f'<i style="height: {max(height, 0.03):.0%}"></i>' for height in heights)
    return (
        f'<div class="bars"><span>{bars}</span><small>{escape(translated(joined([first_words, words])))}</small></div>'
    )


def _set_kind(source: Tabular, column: Column, kind: str) -> None:
    set_aside = column.role == "ignored" and column.kind != "list" and not column.left_out
    trusted = (*source.trusted, column.name) if set_aside else source.trusted
    choose_data(source.with_kind(column.name, kind).changed(trusted=trusted))


def _column(source: Tabular, column: Column, label: str, has_answers: bool) -> None:
    name, kind, shape = st.columns([3, 2, 3], vertical_alignment="center")
    is_target, bold = column.role == "target", f"<b>{escape(translated(label))}</b>"
    remark = escape(_("(the target)")) if is_target else ""
    name.html(f"{bold} {remark}<br><small>{escape(translated(column.reason))}</small>")
    shape.html(distribution_html(column))
    with kind, st.container(horizontal=True, gap="xsmall", wrap=False):
        is_new = column.conversion and column.conversion.recipe
        shown = "ignored" if column.role == "ignored" and not has_answers else column.kind
        selectbox(
            escaped(_("Kind of {column}", column=label)),
            [*([column.kind] if column.made_from or is_new else get_args(Kind)), *([] if is_target else ["ignored"])],
            format_func=_KINDS.__getitem__,
            label_visibility="collapsed",
            filter_mode=None,
            **bound(f"kind {column.name}", shown, partial(_set_kind, source, column)),
        )
        if shown == "ordinal" and not column.order_is_open:
            with st.popover(_("Order")):
                _order(source, column)
    if shown == "ordinal" and column.order_is_open:
        with st.container(border=True):
            _order(source, column)


def _order(source: Tabular, column: Column) -> None:
    levels = list(column.values.cat.categories)
    if len(levels) > _MOST_STEPS:
        st.caption(
            ngettext(
                "This column has {count:,} value, too many to order by hand.",
                "This column has {count:,} values, too many to order by hand.",
                len(levels),
            )
        )
        return
    chosen = st.multiselect(
        _("Pick the values from lowest to highest"),
        levels,
        given := [] if column.order_is_open else levels,
        key=f"order {column.name} {given}",
        placeholder=_("Choose the lowest first"),
        select_all=False,
        wrap=True,
    )
    st.button(
        _("Use this order"),
        key=f"use order {column.name}",
        disabled=len(chosen) < len(levels) or chosen == given,
        on_click=guarded,
        args=(choose_data, source.with_order(column.name, tuple(chosen))),
    )
