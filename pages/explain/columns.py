"""Which columns the model relies on, and what one of them does."""

from functools import partial

import streamlit as st

from lab.experiment.result import Result
from lab.explain.effect import column_effect, effect_columns
from lab.explain.importance import NOT_CAUSES, Importances, column_importances
from lab.figures.why import MOST_BARS, effect_chart, importance_chart
from lab.i18n.text import _, joined, ngettext
from lab.notices import shortened
from pages.explain.common import COLUMN, VIEW, class_picker, finding, worked_out
from pages.shared.chart import chart, nearest
from pages.shared.display import table, why
from pages.shared.messages import escaped
from pages.shared.scoring import score_picker
from pages.shared.state import current_workspace, remembered, remembered_choice, selectbox

_IMPORTANCE, _CLASS = "importance", "explained class"


def show_importance(result: Result, moving: bool) -> None:
    work = partial(column_importances, result)
    found = worked_out(_IMPORTANCE, result, None, work, _("Shuffling the columns"), moving)
    if found:
        finding(found.finding, found.basis)
        with st.container(key="explain-sides", horizontal=True, gap="medium"):
            with st.container(key="explain-picture"):
                chart(importance_chart(found), _("The importance of each column"), partial(_open_effect, found))
            with st.container(key="aside-explain"):
                _remarks(found)
    with st.container(key="aside-importances"):
        score_picker(result.spec, 400)
        if found:
            _table(found)


def _open_effect(found: Importances, _across: float, up: float) -> None:
    columns = found.ranked[nearest(up, min(MOST_BARS, len(found.ranked)))].columns
    if len(columns) == 1 and columns[0] in effect_columns(found.spec.dataset):
        st.session_state.update({VIEW: "effect", COLUMN: columns[0]})


def _remarks(found: Importances) -> None:
    st.markdown(_("Click a bar to see what that column does."))
    for remark in (*map(found.alike_remark, found.alike[:2]), found.unclear_remark):
        if remark:
            st.markdown(escaped(remark))
    if (hidden := len(found.ranked) - MOST_BARS) > 0:
        st.markdown(
            ngettext(
                "{count:,} shorter bar is in the table below.", "{count:,} shorter bars are in the table below.", hidden
            )
        )
    st.markdown(escaped(NOT_CAUSES))
    why(*found.method, *map(found.alike_remark, found.alike[2:]))


def _table(found: Importances) -> None:
    with st.expander(_("All columns, as a table")):
        table(
            [_("Column"), found.axis_title, _("Spread over the shuffles"), _("Clearly above zero")],
            [
                (each.name, found.format(each.mean), found.format(each.spread), _("yes") if each.clear else _("no"))
                for each in found.ranked
            ],
            "importances",
        )


def _strongest_first(result: Result) -> list[str]:
    """As far as that is known already."""
    task, names = current_workspace().tasks.find(_IMPORTANCE, (result.key, None)), effect_columns(result.spec.dataset)
    ranked = task.value.ranked if task and task.value else []
    places = {each.name: place for place, each in enumerate(ranked)}
    return sorted(names, key=lambda name: places.get(name, len(places)))


def show_effect(result: Result, moving: bool) -> None:
    classes, label = result.spec.dataset.classes, None
    with st.container(horizontal=True, key="explain-choices"):
        names = _strongest_first(result)
        selectbox(_("Column"), names, format_func=shortened, width=300, **remembered(COLUMN, names))
        if len(classes) > 2:
            class_picker(classes, **remembered(_CLASS, range(len(classes))))
            label = remembered_choice(_CLASS, range(len(classes)))
    column = st.session_state[COLUMN] = remembered_choice(COLUMN, names)  # it stays if the ranking changes
    work = partial(column_effect, result, column, label)
    if effect := worked_out("effect", result, (column, label), work, _("Trying other values"), moving):
        finding(effect.finding)
        with st.container(key="explain-sides", horizontal=True, gap="medium"):
            with st.container(key="explain-picture"):
                chart(effect_chart(effect), _("The effect of {column}", column=shortened(column)))
            with st.container(key="aside-explain"):
                how = _("The lab changes only this column, and asks the model again for each row.")
                st.markdown(escaped(joined([how, effect.basis])))
                if effect.is_category:
                    st.markdown(_("Beside each category, you see how many training rows have it."))
                st.markdown(escaped(NOT_CAUSES))
                why(*effect.method)
