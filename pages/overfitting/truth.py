"""The model against the true rule."""

import streamlit as st

from lab.data.generated import Generated
from lab.experiment.result import Result
from lab.i18n.text import _
from lab.instruments.flexibility import EXAMPLE
from lab.views.truth import truth_view
from lab.workspace import analyses
from pages.shared.blocks import draw_blocks
from pages.shared.result import follow_model
from pages.shared.state import current_workspace, guarded
from pages.shared.tasks import follow


def truth_page() -> None:
    workspace = current_workspace()
    if isinstance(workspace.spec.data, Generated):
        follow_model(_own_truth)
        return
    st.markdown(_("Nobody knows the true rule of your data. So this is an example, with data that the lab made."))
    task = analyses.example_result(workspace, EXAMPLE)
    with st.container(key="stage"):
        follow(task, _("Training the model"), lambda: show_truth(task.value) if task.value else None, _("Start again"))


def _own_truth(result: Result, is_training: bool) -> None:
    if not isinstance(result.spec.data, Generated):  # an earlier run, on other data
        return
    workspace, step = current_workspace(), result.step
    with st.container(key="stage"):
        top = st.container()
        if step > 1 and not is_training:
            label = _("Go back in training: {step_name}", step_name=result.spec.model.step_name)
            step = st.slider(label, 1, step, step, key=f"truth {result.run.number} {step}")
    with top:
        show_truth(result.at(step))
    if (task := workspace.tasks.find("cross_validation")) and task.running:
        follow(task)
    elif not is_training and not workspace.project.folds_of(result.refit_spec) and result.spec == workspace.spec:
        st.button(_("Add the cross-validation estimate"), on_click=guarded, args=(analyses.run_folds, workspace))


def show_truth(result: Result) -> None:
    workspace = current_workspace()
    with st.spinner(_("Asking the model about fresh points…")):
        blocks = list(truth_view(result, workspace.project, workspace.projection(result.spec)))
    draw_blocks(blocks)
