"""The verdict's first remedy, with the model before and after it."""

from functools import partial

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _
from lab.instruments.remedy import Remedy
from lab.views.verdict import before_and_after_html, cure_pictures
from lab.workspace import analyses
from lab.workspace.tasks import BackgroundTask
from pages.shared.display import ink
from pages.shared.result import training_rows
from pages.shared.state import current_workspace
from pages.shared.tasks import follow
from pages.shared.verdict import show_remedy, show_verdict


def show_cure(result: Result) -> None:
    if (verdict := analyses.verdict(current_workspace(), result).value) and verdict.remedies:
        _before_and_after(result, verdict.remedies[0])
        with st.container(key="aside-uncured"), st.expander(_("The verdict on the model before the cure")):
            show_verdict(result, offer_remedies=False)
    else:
        training_rows()
        show_verdict(result, offer_remedies=False)


def _before_and_after(result: Result, remedy: Remedy) -> None:
    workspace = current_workspace()
    projection = workspace.projection(result.spec)
    if projection.has_surface and (outcome := analyses.remedy_trial(workspace, result, remedy).value):
        work = partial(cure_pictures, result, remedy.spec, projection, ink())
        task = workspace.tasks.get("cure", (result.key, remedy, projection, ink()), lambda: BackgroundTask(work))
        follow(task, _("Drawing both models"), again=_("Draw both models"))
        st.html(before_and_after_html(result, remedy, outcome, task.value or ()))
    else:
        show_remedy(result, remedy, keepable=False)
