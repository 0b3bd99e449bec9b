"""For pages that need a trained model."""

import time
from collections.abc import Callable

import streamlit as st

from lab.experiment.result import Result
from lab.experiment.run import Run
from lab.i18n.text import _, joined, mid_sentence
from lab.server.waiting import Bar, Watch
from lab.views.rows import training_map
from lab.workspace.pacing import count_runs
from lab.workspace.state import State
from lab.workspace.workspace import Workspace
from pages.shared.blocks import draw_blocks
from pages.shared.component import component
from pages.shared.messages import escaped, show_notices
from pages.shared.state import current_workspace, guarded
from pages.shared.waiting import wait_for

_SECONDS_TO_FIRST_MODEL, _SECONDS_BETWEEN_MODELS = 0.7, 2.5
_REST_PER_SECOND_OF_WORK = 8  # so that following a run takes little from it
_REST_PER_RUN = 0.15  # so that a class that follows its runs leaves the server time for clicks
_LAST_RUN = "run last waited for"


def shown_result() -> Result | None:
    """A model that has stopped training. Without one, the page shows the way to get one."""
    workspace = current_workspace()
    workspace.refit_if_quick()
    if result := workspace.result:
        _show_warnings(workspace, result)
    else:
        _show_no_model(workspace)
    return result


def follow_model(draw: Callable[[Result, bool], None]) -> None:
    """Draws the model on show, and starts the first one. `draw` is also told whether it is still training.

    Such a model is drawn as it is at one step, and again every few seconds.
    """
    workspace, started = current_workspace(), time.monotonic()
    workspace.refit_if_quick()
    workspace.train_if_new()
    state = workspace.state
    result = _model_so_far(workspace, state) if state.training else workspace.result
    with st.container(key="stage-status"):  # always there, so that what is drawn below keeps its place
        if not result:
            _show_no_model(workspace)
        else:
            _show_warnings(workspace, result)
            if state.training:
                _show_moving(workspace, result)
    with st.container():
        if result:
            draw(result, state.training)
    if state.training:
        work = time.monotonic() - started
        rest = max(_SECONDS_BETWEEN_MODELS, _REST_PER_SECOND_OF_WORK * work, _REST_PER_RUN * count_runs())
        data = {"seconds": rest if result else _SECONDS_TO_FIRST_MODEL}
        component("ticker", html='<div class="ticker"></div>')(key="ticker", data=data, on_tick_change=lambda: None)


def _model_so_far(workspace: Workspace, state: State) -> Result | None:
    """A quick model is first given a moment, as it will most likely be finished by then."""
    assert state.entry
    is_new = st.session_state.get(_LAST_RUN) != state.entry.run.number
    st.session_state[_LAST_RUN] = state.entry.run.number
    if not state.entry.step or (is_new and state.entry.spec.model.refits_at_once):
        return None
    return workspace.models.result(state.entry)


def stop_button(result: Result, label: str, primary: bool = False) -> None:
    """The run is ahead of the page by now, so it goes back to the step that the learner sees."""
    workspace = current_workspace()

    def stop() -> None:
        if workspace.project.selected == result.run.number:
            workspace.view(result.step)
            workspace.keep()

    st.button(label, type="primary" if primary else "secondary", on_click=guarded, args=(stop,))


def _show_moving(workspace: Workspace, result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text = _("It is still training. You see {model_at_step}.", model_at_step=result.spec.model.at_step(result.step))
        st.markdown(f":material/autorenew: {escaped(text)}", width="content")
        with st.container(width=160):
            _wait_for_training(workspace, lambda _run: "")
        stop_button(result, _("Stop here"))


def _show_warnings(workspace: Workspace, result: Result) -> None:
    if result.spec != workspace.spec:
        text = _(
            "These results are from run {number}, which had other settings. You have changed: {changes}.",
            number=result.run.number,
            changes=joined(workspace.spec.differences(result.spec), "; "),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(escaped(text))
            st.button(_("Train with the new settings"), on_click=guarded, args=(workspace.train,))
    show_notices(notice for notice in result.run.notices if notice.level != "info")


def _show_no_model(workspace: Workspace) -> None:
    state = workspace.state
    if state.training or (state.run and state.run.step and not state.failure):  # it may have just ended
        training_progress(workspace)
        if state.training and not workspace.spec.model.refits_at_once:
            training_rows()
    else:
        show_notices(state.notices)
        st.markdown(_("There is no model yet. It first has to learn from these training rows."))
        st.button(_("Train it now"), type="primary", on_click=guarded, args=(workspace.train,))
        training_rows()


def training_rows() -> None:
    workspace = current_workspace()
    draw_blocks([training_map(workspace.spec, workspace.projection(workspace.spec))])


def training_progress(workspace: Workspace) -> None:
    """It reruns the page once training has stopped."""
    with st.container(horizontal=True, vertical_alignment="center"):
        _wait_for_training(workspace, _how_far)
        st.button(_("Stop here"), on_click=workspace.pause)


def _how_far(run: Run) -> str:
    model = run.spec.model
    return _("Still training: {step} of {steps:,}", step=mid_sentence(model.step_label(run.step)), steps=model.steps)


def _wait_for_training(workspace: Workspace, label: Callable[[Run], str]) -> None:
    def bar() -> Bar | None:
        return Bar(run.step / run.spec.model.steps, label(run)) if (run := workspace.state.run) else None

    if not workspace.state.training:
        st.rerun()
    wait_for(Watch(lambda: not workspace.state.training, bar))


def run_name(result: Result) -> str:
    return _("Run {number}: {model}", number=result.run.number, model=result.name)
