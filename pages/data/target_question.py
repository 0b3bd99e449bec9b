"""Asking what to predict. The last column often is not the target, so the lab does not train on its own guess."""

from dataclasses import replace

import streamlit as st

from lab.columns.targets import likely_targets, offered_task
from lab.columns.values import categories
from lab.data.dataset import Column
from lab.i18n.text import _
from lab.notices import short_names, shortened
from pages.data.columns import choose_target, distribution_html
from pages.shared.messages import escaped
from pages.shared.state import bound, current_project, current_workspace, selectbox

_MOST_CARDS = 8


def target_is_open() -> bool:
    project = current_project()
    return project.lacks_target(project.spec.data)


def _choose(name: str) -> None:
    choose_target(current_project().spec.dataset, name)


def ask_for_target() -> None:
    current_workspace().keep_data_cached()
    columns = {column.name: column for column in current_project().spec.dataset.columns}
    usable = [each for each in columns.values() if each.kind not in ("text", "date", "list") and not each.left_out]
    likeliest = likely_targets({column.name: column.values for column in usable if not column.made_from})[:_MOST_CARDS]
    st.header(_("What do you want to predict?"))
    st.markdown(_("Pick one column: the **target**. The model will learn to predict it from the other columns."))
    with st.container(horizontal=True, key="targets"):
        for name, label in short_names(likeliest, 70).items():
            _card(columns[name], label)
    if others := [name for name in columns if name not in likeliest]:
        tie = bound("other target", None, _choose)
        selectbox(
            _("Or another column"), others, placeholder=_("Choose a column"), format_func=shortened, width=480, **tie
        )


def _card(column: Column, label: str) -> None:
    is_class = offered_task(column.values) == "classification"
    what = _("A class.") if is_class else _("An amount.")
    if is_class and column.values.dtype == float:  # classes are listed, not given as a range
        column = replace(column, values=categories(column.values).cat.as_ordered())
    with st.container(border=True, width=290, gap="xsmall"):
        st.button(escaped(label), key=f"target {column.name}", width="stretch", on_click=_choose, args=(column.name,))
        st.html(distribution_html(column, what))
