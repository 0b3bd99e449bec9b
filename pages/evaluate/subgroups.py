"""Scores by subgroup: who does the model fail?"""

import math
from functools import partial

import streamlit as st

from lab.evaluate.subgroups import Gap, Subgroups
from lab.experiment.result import Result
from lab.experiment.subgroups import column_finding, subgroups_of
from lab.figures.subgroups import Panel, panels, subgroup_bars
from lab.i18n.text import _, numeral, translated
from lab.notices import listed, short_names
from lab.views.subgroups import NOTHING_TO_COMPARE, reasons_html
from lab.workspace.tasks import BackgroundTask
from pages.evaluate.summary import show_finding
from pages.shared.display import table
from pages.shared.messages import escaped
from pages.shared.state import bound, current_workspace, selectbox
from pages.shared.tasks import follow

_COLUMN = "column of the subgroups"


def show_subgroups(result: Result, part: str, column: str = "") -> None:
    """Without a `column`, the learner picks one. It starts at the one with the largest gap."""
    spec, tasks = result.spec, current_workspace().tasks
    task = tasks.get("subgroups", (result.key, part), lambda: BackgroundTask(partial(subgroups_of, result, part)))
    with st.container():
        follow(task, _("Comparing the groups"), again=_("Start again"))
    if not (subgroups := task.value):
        return
    if not subgroups.groupings or (column and column not in subgroups.groupings):
        st.info(translated(NOTHING_TO_COMPARE))
        return
    gaps = subgroups.gaps()
    with st.container(key="subgroups-top", horizontal=True, vertical_alignment="center"):
        sentence = st.container(key="finding")
        if not (fixed := bool(column)):
            column = _chosen_column(subgroups, gaps)
        with sentence:
            show_finding(column_finding(spec, subgroups, gaps, column), part)
    drawing = tasks.get(
        "subgroup bars", (subgroups, column), lambda: BackgroundTask(lambda _progress: panels(spec, subgroups, column))
    )
    with st.container():
        follow(drawing, _("Scoring each group"), again=_("Start again"))
    if drawing.value:
        st.html(subgroup_bars(drawing.value, part))
        with st.container(key="aside-subgroups", gap="xsmall"):
            if not fixed:
                st.markdown(escaped(_elsewhere(subgroups, gaps, column)))
            st.html(reasons_html(result, subgroups))
            with st.expander(_("The numbers of each group"), key="subgroup numbers", on_change="rerun") as fold:
                if fold.open:
                    _numbers(drawing.value, column)


def _chosen_column(subgroups: Subgroups, gaps: list[Gap]) -> str:
    flagged = dict.fromkeys(gap.grouping.column for gap in gaps)
    names = short_names(flagged | subgroups.groupings, 40)
    column = chosen if (chosen := st.session_state.get(_COLUMN)) in names else next(iter(names))
    selectbox(
        _("Make groups by"),
        names,
        format_func=lambda name: _("{column} (clear gap)", column=names[name]) if name in flagged else names[name],
        width=300,
        **bound(f"subgroups by {[*names]} {len(flagged)}", column, partial(st.session_state.__setitem__, _COLUMN)),
    )
    return column


def _elsewhere(subgroups: Subgroups, gaps: list[Gap], column: str) -> str:
    if others := dict.fromkeys(gap.grouping.column for gap in gaps if gap.grouping.column != column):
        return _("Other columns with a clear gap: {columns}.", columns=listed(others))
    return _("The lab found no clear gap in any other column.") * (len(subgroups.groupings) > 1)


def _numbers(drawn: list[Panel], column: str) -> None:
    lines = [
        [
            *(panel.title, bar.name, numeral(bar.rows), panel.text(bar.score.value)),
            *(map(panel.text, bar.score.interval) if bar.score.interval else ("", "")),
            panel.text(bar.baseline) if math.isfinite(bar.baseline) else "",
            _("yes") if bar.score.flagged else _("no") if bar.score.tested else _("not compared"),
        ]
        for panel in drawn
        for bar in panel.bars
    ]
    header = (
        _("Score"),
        column,
        _("Rows"),
        _("Value"),
        _("Likely from"),
        _("Likely to"),
        _("Baseline"),
        _("Clearly worse"),
    )
    table(header, lines)
