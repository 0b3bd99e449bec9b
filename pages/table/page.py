"""Look at the rows and columns, and make new columns."""

from functools import partial

import streamlit as st

from lab.data.tabular import Tabular
from lab.experiment.spec import Spec
from lab.i18n.text import _
from lab.workspace.tasks import BackgroundTask
from pages.data.upload import is_reading
from pages.shared.display import heading
from pages.shared.state import current_workspace, remembered, remembered_choice
from pages.shared.tasks import follow
from pages.table.charts import show_charts, show_classes
from pages.table.new_columns import show_new_columns
from pages.table.overview import Overview, overview_of
from pages.table.rows import show_rows

_TASK, _VIEW = "table", "table view"


def _overview(spec: Spec) -> Overview | None:
    tasks, key = current_workspace().tasks, (spec.data, spec.split)
    if not tasks.find(_TASK, key):
        tasks.forget_all(_TASK)  # each holds a whole table
    task = tasks.get(_TASK, key, lambda: BackgroundTask(partial(overview_of, spec)))
    follow(task, _("Looking at the columns"), again=_("Start again"))
    return task.value


def show_page() -> None:
    workspace = current_workspace()
    spec = workspace.spec
    if is_reading() or not (overview := _overview(spec)):  # a second change would undo one that is under way
        return
    if spec.dataset.medium == "photos":
        with st.container(key="stage"):
            picture, rows = st.columns([2, 3], gap="medium")
        with picture:
            show_classes(spec, overview)
        with rows:
            show_rows(spec, overview, rows)
        return
    views = {"charts": _("Charts"), "rows": _("Rows")}
    if isinstance(spec.data, Tabular) and not (spec.dataset.medium or workspace.project.hides("data", "new_columns")):
        views["new"] = _("New columns")
    view = remembered_choice(_VIEW, list(views))
    with (choices := st.container(key="stage-table-choices", horizontal=True, vertical_alignment="center")):
        st.segmented_control(
            _("What to look at"),
            list(views),
            format_func=views.__getitem__,
            required=True,
            label_visibility="collapsed",
            **remembered(_VIEW, list(views), "default"),
        )
    if view == "rows":
        with st.container(key="stage"):
            show_rows(spec, overview, choices)
    elif view == "new" and isinstance(spec.data, Tabular):
        show_new_columns(spec, spec.data, overview)
    else:
        show_charts(spec, overview, choices)


heading()
show_page()
