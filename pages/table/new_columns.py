"""Making new columns from a menu, and removing them."""

import re
from dataclasses import replace
from html import escape

import numpy as np
import streamlit as st

from lab.columns.grouping import round_edges
from lab.columns.recipes import (
    DATE_PARTS,
    LONGEST_NAME,
    Operation,
    Recipe,
    made_from,
    source_count,
    suggested_name,
)
from lab.columns.values import Conversion
from lab.data.dataset import Column
from lab.data.new_columns import gap_notices, obstacle
from lab.data.tabular import Tabular
from lab.experiment.column_charts import OpenColumn, finding
from lab.experiment.spec import Spec
from lab.i18n.text import _, joined, msg, numeral, translated
from lab.notices import UserError, listed, short_names, shortened
from lab.reading.typed import read_number
from pages.shared.messages import escaped, show_notices
from pages.shared.state import choose_data, current_project, guarded
from pages.table.charts import COLUMN, show_distribution, show_target_by
from pages.table.overview import Overview

_MENU: dict[Operation, str] = {
    "ratio": msg("Divide one column by another (ratio)"),
    "difference": msg("Subtract one column from another (difference)"),
    "log": msg("Make large numbers smaller (logarithm)"),
    "bands": msg("Cut numbers into ranges (bands)"),
    "month": msg("Take a part of a date"),
    "days": msg("Count the days between two dates"),
}
_PARTS = {
    "year": msg("Year"),
    "month": msg("Month"),
    "day": msg("Day of the month"),
    "weekday": msg("Day of the week"),
    "hour": msg("Hour"),
}
_NOTICES = ("made-from-target", "leak")
_SUGGESTED_BANDS = 4


def show_new_columns(spec: Spec, source: Tabular, overview: Overview) -> None:
    is_locked = current_project().is_locked("data", "new_columns")
    columns = overview.columns | {overview.target.name: overview.target}
    with st.container(key="stage"):
        form, picture = st.columns([2, 3], gap="medium")
    with form, st.container(gap="xsmall"):
        try:
            recipe = _form(spec, source, columns)
        except UserError as error:
            st.info(escaped(error.text))
            recipe = None
        is_added = recipe and _twin(recipe, source)
        # No callback: it would hold the recipe from before a name or an edge that was typed just now.
        is_pressed = st.button(
            _("You have this column") if is_added else _("Add the column"),
            type="primary",
            icon=":material/check:" if is_added else ":material/add:",
            disabled=is_locked or not recipe or bool(is_added),
            help=_("The link that you opened locks the columns.") if is_locked else None,
            key="add the new column",
        )
        if is_pressed and recipe and not is_added:
            guarded(_add, source, recipe)
            st.rerun()
        if source.new_columns:
            with st.container(key="aside-made", gap="xsmall"):
                _made(source, columns, is_locked)
    with picture, st.container(gap="xsmall"):
        show_notices(notice for notice in spec.dataset.notices if notice.code == "new-column-waits")
        if recipe:
            _preview(spec, source, _twin(recipe, source) or recipe, columns)


def _form(spec: Spec, source: Tabular, columns: dict[str, Column]) -> Recipe:
    """Raises `UserError` if it does not describe a column that can be made."""
    amounts, dates = ([n for n, c in columns.items() if c.kind == kind] for kind in ("quantitative", "date"))
    latest_first = sorted(dates, key=lambda name: -np.nan_to_num(columns[name].values.iloc[spec.parts.train].median()))
    offered = dict.fromkeys(_MENU, amounts) | {"month": dates, "days": latest_first}
    if not (menu := [operation for operation in _MENU if len(offered[operation]) >= source_count(operation)]):
        raise UserError(msg("New columns are made from amounts or dates, and this table has none."))
    names = {operation: translated(_MENU[operation]) for operation in menu}
    operation = st.selectbox(_("How to make it"), menu, format_func=names.__getitem__, filter_mode=None, key="new how")
    labels = {
        "ratio": (_("Divide"), _("By")),
        "difference": (_("Start with"), _("Subtract")),
        "days": (_("Later date"), _("Earlier date")),
    }.get(operation, (_("Column"),))
    options = {name: translated(label) for name, label in short_names(offered[operation], 40).items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sources = tuple(
            st.selectbox(label, list(options), place, options.__getitem__, key=f"new source {place} {operation}")
            for place, label in enumerate(labels)
        )
        training, edges = columns[sources[0]].values.iloc[spec.parts.train].to_numpy(), tuple[float, ...]()
        if operation == "month":
            parts = {part: translated(_PARTS[part]) for part in DATE_PARTS}
            operation = st.selectbox(_("Part"), DATE_PARTS, 1, parts.__getitem__, filter_mode=None, key="new part")
    if operation == "log":
        has_zeros = bool((training == 0).any())
        remark = _("0 has no logarithm. If you add 1 first, those rows get a value too.")
        adds_one = st.toggle(_("Add 1 first"), has_zeros, help=remark, key=f"new add one {sources}")
        operation = "log1p" if adds_one else "log"
    elif operation == "bands":
        suggested = "  ".join(translated(numeral(edge, "z.12g")) for edge in round_edges(training, _SUGGESTED_BANDS))
        typed = st.text_input(
            _("Where each new band starts"),
            suggested,
            max_chars=400,
            help=_("Type numbers with spaces between them. The lab's suggestion comes from the training rows only."),
            key=f"new edges {sources} {suggested}",
        )
        edges = _edges(typed)
    name = _free_name(suggested_name(operation, [shortened(each) for each in sources]), source)
    typed = st.text_input(_("Name"), "", LONGEST_NAME, f"new name {len(source.new_columns)}", placeholder=name)
    try:
        recipe = Recipe(" ".join(typed.split()) or name, operation, sources, edges)
    except ValueError as error:
        raise UserError(error.args[0]) from None
    if reason := obstacle(recipe, source.guesses()):
        raise UserError(reason)
    return recipe


def _edges(typed: str) -> tuple[float, ...]:
    edges = set()
    for word in filter(None, re.split(r"[,;]*\s+|;|,$", typed.strip())):
        try:
            edges.add(read_number(word))
        except ValueError:
            text = msg("{text} is not a number. Type numbers with spaces between them.", text=listed([word]))
            raise UserError(text) from None
    return tuple(sorted(edges))


def _free_name(name: str, source: Tabular) -> str:
    taken = {each.casefold() for each in (*source.guesses(), *(recipe.name for recipe in source.new_columns))}
    name = "".join(filter(str.isprintable, name))
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each.casefold() not in taken)


def _twin(recipe: Recipe, source: Tabular) -> Recipe | None:
    return next((each for each in source.new_columns if replace(each, name=recipe.name) == recipe), None)


def _preview(spec: Spec, source: Tabular, recipe: Recipe, columns: dict[str, Column]) -> None:
    values = recipe.values({name: columns[name].values for name in recipe.sources})
    conversion = Conversion("nominal" if recipe.levels else "quantitative", recipe=recipe)
    column = OpenColumn.of(
        spec, Column(recipe.name, conversion.kind, "feature", recipe.description, values, conversion)
    )
    found = column.by_target()
    _warn(spec, source, recipe)
    st.header(escaped(finding(column, found)))
    show_target_by(column, found, 400)
    with st.container(key="aside-spread", gap=None):
        show_distribution(column, 260, found)


def _warn(spec: Spec, source: Tabular, recipe: Recipe) -> None:
    """Only about this column. Its gaps are counted over the whole table, before it is added and after."""
    if _twin(recipe, source):
        name = listed([recipe.name])
        show_notices(notice for notice in spec.dataset.notices if notice.code in _NOTICES and name in notice.text)
    elif recipe.name in made_from([spec.dataset.target], [*source.new_columns, recipe]):
        st.warning(_("This column is made from the target. You can predict it, but it cannot be a feature."))
    sources = {column.name: column.values for column in spec.dataset.columns if column.name in recipe.sources}
    show_notices(gap_notices(recipe, sources | {recipe.name: recipe.values(sources)}))


def _add(source: Tabular, recipe: Recipe) -> None:
    choose_data(source.with_new_column(recipe))
    st.session_state[COLUMN] = recipe.name


def _remove(source: Tabular, name: str) -> None:
    choose_data(source.without_new_column(name))
    if others := made_from([name], source.new_columns):
        st.toast(escaped(_("The columns made from it are removed too: {columns}.", columns=listed(others))))


def _made(source: Tabular, columns: dict[str, Column], is_locked: bool) -> None:
    st.header(_("Your new columns"))
    states = {"feature": _("The model gets it."), "target": _("It is the target."), "ignored": _("It is left out.")}
    for recipe in source.new_columns:
        column = columns.get(recipe.name)
        is_made = column and column.conversion and column.conversion.recipe
        state = states[column.role] if column and is_made else _("It cannot be made now.")
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            about = translated(joined([recipe.description, state]))
            st.html(f"<b>{escape(recipe.name)}</b><br><small>{escape(about)}</small>")
            st.button(
                _("Remove"),
                f"remove {recipe.name}",
                escaped(_("Remove {column}", column=recipe.name)),
                guarded,
                (_remove, source, recipe.name),
                type="tertiary",
                icon=":material/delete:",
                disabled=is_locked,
            )
