"""The figures that a step's prose quotes. They follow the model on show."""

from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st

from lab.i18n.text import _
from lab.instruments.instrument import Findings
from lab.lessons import experiment
from lab.lessons.lesson import Step
from pages.shared.state import current_workspace, project_name

_VISIT = "lesson step on show"


@dataclass(frozen=True)
class Reading:
    findings: Findings | None = None  # of the model on show; None while there is none
    own: Findings | None = None  # of the step's own experiment, once that has run to its end
    changed: bool = False  # whether those are two models


@dataclass
class StepVisit:
    """A learner's stay on one step."""

    project: str
    step: Step
    number: int
    started: bool = False
    own: Findings | None = None
    latest: tuple[Hashable, Findings | None] = (None, None)  # with what was on show

    def restore(self) -> None:
        experiment.set_up(current_workspace(), self.step, self.number)
        self.started = False

    def read(self) -> Reading:
        """It starts the experiment only once, so that a pause holds."""
        workspace = current_workspace()
        if not self.started:
            self.started = True
            experiment.start(workspace, self.step)
        project = (state := workspace.state).project
        on_show = project.spec, project.folds, project.instrument, project.selected, state.shown_step, state.training
        if self.latest[0] != on_show or self.latest[1] is None:
            with st.spinner(_("Running…")):
                self.latest = on_show, experiment.measured(workspace, self.step)
        findings, changed = self.latest[1], experiment.is_changed(workspace, self.step)
        if changed and self.own is None and not experiment.has_other_settings(workspace, self.step):
            return Reading()  # the first run was paused, and the answer is not known yet
        if findings is not None and not changed:
            self.own = findings
        return Reading(findings, self.own, changed)


def visit_to(step: Step, number: int) -> StepVisit:
    """On arrival, the lesson's project gets the step's experiment."""
    visit: StepVisit | None = st.session_state.get(_VISIT)
    stays = visit and (visit.project, visit.number, visit.step) == (project_name(), number, step)
    if not (visit and stays and current_workspace().project.lesson_step == number):
        visit = st.session_state[_VISIT] = StepVisit(project_name(), step, number)
        visit.restore()
    return visit
