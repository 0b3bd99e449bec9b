"""The target by one column, and the distribution of every column."""

import math
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lab.evaluate.breakdown import Breakdown
from lab.evaluate.formatting import number
from lab.experiment.column_charts import OpenColumn, finding
from lab.experiment.spec import Spec
from lab.figures.column_charts import distribution_of, target_by_column
from lab.i18n.text import _, joined, ngettext, translated
from lab.notices import listed, percent, short_names, shortened
from pages.shared.chart import chart
from pages.shared.display import table, why
from pages.shared.messages import escaped
from pages.shared.state import remembered, remembered_choice, selectbox
from pages.table.overview import Overview

COLUMN, _CLASS = "table column", "table class"
_HEIGHT, _SMALL_HEIGHT, _CHARTS_ON_A_PAGE = 400, 230, 6


def show_charts(spec: Spec, overview: Overview, choices: DeltaGenerator) -> None:
    columns, classes = overview.columns, spec.dataset.classes
    name = remembered_choice(COLUMN, list(columns))
    column, chosen = OpenColumn.of(spec, columns[name]), st.session_state.get(_CLASS)
    found = column.by_target(classes.index(chosen) if len(classes) > 2 and chosen in classes else None)
    with choices:
        selectbox(
            escaped(_("Show {target} by", target=shortened(spec.dataset.target, 30))),
            columns,
            format_func=shortened,
            help=_("The columns that tell most about the target come first."),
            width=420,
            **remembered(COLUMN, list(columns)),
        )
        if len(classes) > 2 and found.label is not None:
            shown = classes[found.label]
            selectbox(_("Class"), classes, format_func=shortened, width=240, **remembered(_CLASS, classes, first=shown))
    with st.container(key="stage", gap="xsmall"):
        st.header(escaped(finding(column, found)))
        by_target, spread = st.columns([3, 2], gap="medium")
        with by_target:
            show_target_by(column, found, _HEIGHT)
        with spread, st.container(gap=None):
            show_distribution(column, _HEIGHT, found)
        with st.container(key="aside-reasons", gap="xsmall"):
            _reasons(spec, column, found)
    _every_column(spec, overview)


def show_target_by(column: OpenColumn, found: Breakdown, height: int) -> None:
    with st.container(gap=None):
        chart(target_by_column(column, found, height), finding(column, found))
        st.caption(_("The short lines show where the true values probably are (95% intervals)."))


def _reasons(spec: Spec, column: OpenColumn, found: Breakdown) -> None:
    if column.column.role == "ignored":
        st.caption(escaped(joined([_("The model does not get this column."), column.column.reason])))
    rows = len(column.values)
    why(
        ngettext("The charts show {count:,} row.", "The charts show {count:,} rows.", rows),
        _("The test rows are not among them.") if len(spec.parts.test) else "",
        _("With fewer rows, a line is longer. If two lines overlap much, the difference may be only luck."),
        _("Rows of one group are alike, so the lines count groups and not rows.") * (column.units is not None),
        "" if found.contrast else _("A column that says little alone may still help together with another."),
        _("If you look at many columns, a few will show a link only by luck.") if found.contrast else "",
        _("A link is not always a cause. Another column may be behind both.") if found.contrast else "",
    )
    with st.expander(_("The numbers in this chart"), key="table numbers", on_change="rerun"):
        if st.session_state["table numbers"]:
            write = number if found.label is None else percent
            header = [column.name, _("Rows"), _("Mean") if found.label is None else _("Share")]
            lines = (
                [each.name, each.rows, *("" if math.isnan(n) else write(n) for n in (each.mean, each.low, each.high))]
                for each in found.groups
            )
            table([*header, _("Interval from"), _("Interval to")], lines)


def show_distribution(column: OpenColumn, height: int, beside: Breakdown | None = None) -> None:
    chart(distribution_of(column, height, beside), _("How the values of {column} are spread", column=column.name))
    gaps, rows = int(column.values.isna().sum()), len(column.values)
    st.caption(
        ngettext(
            "{count:,} row of {rows:,} has no value.", "{count:,} rows of {rows:,} have no value.", gaps, rows=rows
        )
        if gaps
        else _("No value is missing.")
    )


def _every_column(spec: Spec, overview: Overview) -> None:
    st.header(_("How each column is spread (its distribution)"))
    columns = [overview.target, *overview.columns.values()]
    pages = math.ceil(len(columns) / _CHARTS_ON_A_PAGE)
    page = st.pagination(pages, key=f"page of distributions {pages}") if pages > 1 else 1
    columns = columns[(page - 1) * _CHARTS_ON_A_PAGE :][:_CHARTS_ON_A_PAGE]
    labels = short_names((translated(column.name) for column in columns), 40)
    with st.container(key="distributions"):
        for column in columns:
            with st.container(gap=None):
                st.html(f"<b>{escape(labels[translated(column.name)])}</b>")
                show_distribution(OpenColumn.of(spec, column), _SMALL_HEIGHT)


def show_classes(spec: Spec, overview: Overview) -> None:
    """For photos, which have no column but their class."""
    counts, classes = spec.dataset.class_counts, spec.dataset.classes
    if counts.max() <= 1.25 * counts.min():
        st.header(_("The classes are about the same size."))
    else:
        ends = {"largest": listed([classes[counts.argmax()]]), "smallest": listed([classes[counts.argmin()]])}
        text = _("The class {largest} has the most photos, and {smallest} has the fewest.", **ends)
        st.header(escaped(text))
    chart(distribution_of(OpenColumn.of(spec, overview.target), _HEIGHT), _("The number of photos in each class"))
    if len(spec.parts.test):
        st.caption(_("The test rows are not in this chart."))
