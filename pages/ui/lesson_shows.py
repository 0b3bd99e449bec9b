"""The real instrument, drawn inside a lesson's step."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from lab.figures.colours import PARTS
from lab.figures.maps import Map
from lab.lessons import own_rule
from lab.live.panel import page_state
from lab.notices import percent
from lab.workspace import judging
from lab.workspace.run import Run
from pages.ui.asking import ask_about_row, ask_about_spot
from pages.ui.chart import chart
from pages.ui.contest import show_standings
from pages.ui.display import cards
from pages.ui.examples import picture_tiles
from pages.ui.folds import fold_diagram, summary_cards
from pages.ui.instruments import show_instrument
from pages.ui.judged import Judged, chosen_decision
from pages.ui.judged_amounts import show_amounts
from pages.ui.judged_classes import show_decisions
from pages.ui.live_view import live_view
from pages.ui.loss_explorer import explore_losses
from pages.ui.messages import show_notices
from pages.ui.model_in_hand import model_in_hand
from pages.ui.model_view import what_the_model_sees
from pages.ui.parts import show_parts
from pages.ui.state import act, workspace
from pages.ui.studies import follow
from pages.ui.truth import show_truth
from pages.ui.verdict import show_treatment, show_verdict


def preview() -> None:
    """The training rows, to look at while guessing."""
    spec = workspace().spec
    rows = spec.rows("training")
    if spec.dataset.picture:
        picture_tiles(
            spec.dataset, rows.take(np.arange(min(16, len(rows)))), [spec.dataset.classes[t] for t in rows.targets[:16]]
        )
    else:
        drawing = Map(spec.dataset, workspace().plane(spec), 400)
        drawing.rows(rows)
        chart(drawing.figure, "The training rows")


@st.fragment
def _rule() -> None:
    spec = workspace().spec
    plane, edges, box = workspace().plane(spec), own_rule.edges(spec), []
    for column, name, stops in zip(
        st.columns(2, gap="medium"), (plane.across, plane.up), edges.T.tolist(), strict=True
    ):
        box.append(column.select_slider(f"Inside, by {name}", stops, (stops[20], stops[30]), "{:.3f}".format))
    (left, right), (bottom, top) = box
    accuracy = own_rule.accuracy_of(spec, (left, bottom, right, top))
    cards([("training", "Your rule gets right", percent(accuracy), "")])
    drawing = Map(spec.dataset, plane, 380)
    drawing.rows(spec.rows("training"))
    drawing.figure.add_shape(
        type="rect", x0=left, x1=right, y0=bottom, y1=top, line={"color": PARTS["training"], "width": 4}
    )
    chart(drawing.figure, "The labelled points and your rectangle")


def _train() -> None:
    lab = workspace()
    lab.refit_if_quick()
    with st.container():
        show_notices(lab.current.notices if lab.current else [])
    live_view(page_state(lab))


def _judged(run: Run, part: str) -> None:
    step, opening = run.model_step, workspace().seal.opening(run, run.model_step)
    if part == "test" and not opening:
        return
    if part == "test" and opening:
        judged = Judged(run, step, part, opening.outputs, opening.decision)
    else:
        judged = Judged(run, step, part, run.outputs(step, part), chosen_decision(run.spec))
    (show_decisions if run.spec.dataset.classes else show_amounts)(judged)


def _cure(run: Run) -> None:
    show_verdict(run, offer_cures=False)
    if (verdict := judging.examination(workspace(), run).parts[0].verdict) and verdict.cures:
        show_treatment(run, verdict.cures[0], keepable=False)
    preview()


def _folds() -> None:
    lab = workspace()
    if study := lab.cross_validation:
        folds = study.parts[0]
        follow(study, lambda: fold_diagram(folds, clickable=False))
        if folds.complete:
            summary_cards(folds)
        elif study.cancelled:
            st.button("Start again", on_click=act, args=(lab.cross_validate,))


def _compare() -> None:
    lab = workspace()
    if study := lab.comparison:
        follow(study, lambda: show_standings(study))
        if study.cancelled:
            st.button("Start again", on_click=act, args=(lab.compare, True))


def _with_model(draw: Callable[[Run], None]) -> Callable[[], None]:
    return lambda: draw(run) if (run := model_in_hand()) else None


_DRAWINGS: dict[str, Callable[[], object]] = {
    "rows": lambda: what_the_model_sees(workspace().spec),
    "split": lambda: show_parts(workspace().spec),
    "rule": _rule,
    "loss": explore_losses,
    "train": _train,
    "evaluate": _with_model(lambda run: _judged(run, "validation" if len(run.spec.parts.validation) else "training")),
    "test": _with_model(lambda run: _judged(run, "test")),
    "ask": _with_model(lambda run: (ask_about_row if run.spec.dataset.columns else ask_about_spot)(run)),
    "truth": _with_model(lambda run: show_truth(run, run.model_step)),
    "cure": _with_model(_cure),
    "folds": _folds,
    "compare": _compare,
}


def draw_show(name: str) -> None:
    if name in _DRAWINGS:
        _DRAWINGS[name]()
    elif instrument := workspace().instrument:
        show_instrument(instrument)
