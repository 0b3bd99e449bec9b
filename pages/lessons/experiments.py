"""The real instrument, drawn inside a lesson's step."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _
from lab.lessons import own_rule
from lab.lessons.lesson import Step
from lab.lessons.shortcut import swapped_check
from lab.notices import percent
from lab.views.rows import preview_of
from lab.workspace import analyses
from lab.workspace.workspace import Workspace
from pages.compare.standings import show_standings
from pages.cross_validate.folds import follow_folds, summary_cards
from pages.evaluate.classification import show_decisions
from pages.evaluate.regression import show_amounts
from pages.evaluate.subgroups import show_subgroups
from pages.lessons.cure import show_cure
from pages.overfitting.instruments import show_instrument
from pages.overfitting.truth import show_truth
from pages.predict.forms import ask_about
from pages.shared.blocks import draw_blocks
from pages.shared.display import cards
from pages.shared.feature_vector import what_the_model_sees
from pages.shared.fooling import show_check
from pages.shared.live_view import live_view
from pages.shared.messages import escaped, show_notices
from pages.shared.result import shown_result
from pages.shared.state import current_project, current_workspace, guarded
from pages.shared.tasks import follow
from pages.split.parts import show_parts
from pages.train.loss_explorer import explore_losses


def preview() -> None:
    workspace = current_workspace()
    draw_blocks([preview_of(workspace.spec, workspace.projection(workspace.spec))])


@st.fragment
def _rule() -> None:
    spec = current_workspace().spec
    projection, edges, box = current_workspace().projection(spec), own_rule.edges(spec), []
    for column, name, stops in zip(
        st.columns(2, gap="medium"), (projection.across, projection.up), edges.T.tolist(), strict=True
    ):
        box.append(
            column.select_slider(
                escaped(_("Sides of your rectangle: {feature}", feature=name)),
                stops,
                (stops[own_rule.START[0]], stops[own_rule.START[1]]),
                "{:.3f}".format,
            )
        )
    (left, right), (bottom, top) = box
    accuracy = own_rule.accuracy_of(spec, (left, bottom, right, top))
    cards([("training", _("Your rule gets right"), percent(accuracy), "")])
    draw_blocks([own_rule.rule_map(spec, projection, (left, bottom, right, top))])


def _train() -> None:
    workspace = current_workspace()
    workspace.refit_if_quick()
    live_view(state := workspace.state)
    show_notices([] if state.stale else state.notices)


def _scores(result: Result, part: str) -> None:
    if part != "test" or current_project().opening(result.spec, result.step):
        (show_decisions if result.spec.dataset.classes else show_amounts)(result, part)


def _folds() -> None:
    if (folds := follow_folds(clickable=False)).complete:
        summary_cards(folds)
    _offer_restart("cross_validation", analyses.run_folds)


def _compare() -> None:
    workspace = current_workspace()
    if workspace.project.comparison:
        follow(workspace.tasks.find("comparison"), draw=lambda: show_standings(workspace.project.comparison))
    _offer_restart("comparison", partial(analyses.run_comparison, starting_settings=True))


def _offer_restart(kind: str, start: Callable[[Workspace], None]) -> None:
    if (task := current_workspace().tasks.find(kind)) and task.cancelled:
        st.button(_("Start again"), on_click=guarded, args=(start, current_workspace()))


def _with_model(draw: Callable[[Result], None]) -> Callable[[], None]:
    return lambda: draw(result) if (result := shown_result()) else None


_DRAWINGS: dict[str, Callable[[], object]] = {
    "rows": lambda: what_the_model_sees(current_workspace().spec),
    "split": lambda: show_parts(current_workspace().spec),
    "rule": _rule,
    "loss": explore_losses,
    "train": _train,
    "evaluate": _with_model(lambda result: _scores(result, result.spec.scored_part)),
    "test": _with_model(lambda result: _scores(result, "test")),
    "ask": _with_model(ask_about),
    "truth": _with_model(show_truth),
    "cure": _with_model(show_cure),
    "shortcut": _with_model(lambda result: show_check(swapped_check(current_workspace(), result))),
    "folds": _folds,
    "compare": _compare,
}


def draw_show(step: Step) -> None:
    if step.column:
        _with_model(lambda result: show_subgroups(result, result.spec.scored_part, step.column))()
    elif step.show in _DRAWINGS:
        _DRAWINGS[step.show]()
    elif instrument := current_workspace().project.instrument:
        show_instrument(instrument)
