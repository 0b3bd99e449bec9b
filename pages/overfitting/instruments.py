"""An instrument at work: one picture and one sentence."""

import time
from collections.abc import Mapping

import streamlit as st

from lab.experiment.spec import Spec
from lab.figures.instruments import picture_of
from lab.i18n.text import _, translated
from lab.instruments.bias_variance import BiasVariance
from lab.instruments.complexity import FITS, Complexity, Sweep
from lab.instruments.distribution_shift import DistributionShift
from lab.instruments.instrument import Analysis, Instrument
from lab.instruments.recognition import GROUPED_EXAMPLE, Recognition
from lab.jobs.turns import TURNS
from lab.project.project import Project
from lab.screening.wording import as_found
from lab.views.blocks import (
    finding_html,
)
from lab.views.drawn import drawn_once
from lab.views.instruments import analysis_notes, chart_description, fit_tile, slice_notes
from lab.workspace import analyses
from pages.shared.blocks import draw_blocks
from pages.shared.chart import chart, nearest
from pages.shared.controls import controls, model_picker, view_controls
from pages.shared.display import ink
from pages.shared.messages import errors_shown, escaped
from pages.shared.scoring import score_picker
from pages.shared.state import bound, change, change_settings, current_workspace, selectbox
from pages.shared.tasks import follow

_SECONDS_FOR_A_FIRST_RESULT = 0.9


def instrument_page(instrument: Instrument) -> None:
    spec = current_workspace().spec
    if isinstance(instrument, Recognition) and as_found(spec.split).by == "random":
        with st.container(key="stage"):
            st.markdown(
                _(
                    "Your rows are not split by group or by time, so this is an example. A forest looks for an illness "
                    "in voices, and each person was recorded several times."
                )
            )
            show_instrument(instrument, GROUPED_EXAMPLE)
        return
    picture, settings = st.columns([3.4, 1], gap="medium")
    with settings:
        instrument_controls(instrument)
        model_picker()
        if not current_workspace().project.hides("scoring", "score"):
            with st.expander(_("Choose another score")):
                score_picker(spec)
        if isinstance(instrument, Complexity | BiasVariance | DistributionShift):
            view_controls()
    with picture, st.container(key="stage"), errors_shown():
        show_instrument(instrument)


def show_finding(sentence: str) -> None:
    st.html(finding_html(sentence))


def show_instrument(instrument: Instrument, example: Spec | None = None) -> None:
    workspace = current_workspace()
    with st.spinner(_("Getting ready…")):
        task = analyses.analysis(workspace, instrument, example)
    analysis, spec = task.value, workspace.spec
    assert analysis
    if task.running:  # an empty chart would keep the browser busy, and stand until the next refresh
        with TURNS.passed_on():
            analysis.has_result.wait(task.started + _SECONDS_FOR_A_FIRST_RESULT - time.monotonic())

    def draw() -> None:
        if workspace.spec != spec:  # a click in here reruns only this part, and has adopted a setting
            st.rerun()
        with st.container():
            if analysis.complete:
                show_finding(analysis.sentence)
        alt = chart_description(instrument, analysis)
        if isinstance(analysis, Sweep) and analysis.complete:
            _adoptable(analysis, alt)
        else:
            chart(_picture(analysis), alt)

    follow(task, _("Training the models"), draw, again=_("Start again"))
    draw_blocks(analysis_notes(analysis))


def _picture(analysis: Analysis) -> str:
    return drawn_once(lambda: picture_of(analysis).to_json(), analysis, analysis.complete, len(analysis.results))


def _adoptable(sweep: Sweep, alt: str) -> None:
    workspace = current_workspace()

    def adopt(places: tuple[int, ...]) -> None:
        change(Project.with_settings, "model", sweep.model_at(places))

    def clicked(*spot: float) -> None:
        adopt(tuple(map(nearest, spot, sweep.shape)))

    chart(_picture(sweep), alt, clicked)
    for column, (fit, places) in zip(st.columns(len(FITS)), sweep.chosen.items(), strict=False):
        with column, st.container(gap="xxsmall", key=f"aside-fit-{fit}"):
            st.html(fit_tile(sweep, fit, ink()))
            in_use, setting = workspace.spec.model == sweep.model_at(places), sweep.label(places)
            label = _("{setting} is in use", setting=setting) if in_use else _("Use {setting}", setting=setting)
            icon = ":material/check:" if in_use else None
            st.button(escaped(label), f"adopt {fit}", on_click=adopt, args=(places,), icon=icon)
    draw_blocks(slice_notes(sweep))


def instrument_controls(instrument: Instrument) -> None:
    spec = current_workspace().spec
    if isinstance(instrument, Complexity):
        sweep_ranges = {name: knob.label for name, knob in spec.sweep_ranges.items()}
        first = instrument.knob if instrument.knob in sweep_ranges else next(iter(sweep_ranges))
        others = {"": _("None")} | {name: label for name, label in sweep_ranges.items() if name != first}
        _setting_picker(instrument, "knob", sweep_ranges, first)
        _setting_picker(instrument, "second", others, instrument.second if instrument.second in others else "")
        st.caption(_("Click a point on the chart to use that value."))
    controls("instrument", "shown")
    if spec.model.cheaper(*spec.size) != spec.model:
        control = instrument.controls()["full_model"]
        tie = bound(
            "full model", instrument.full_model, lambda full: change_settings("instrument", {"full_model": full})
        )
        st.toggle(translated(control.label), help=translated(control.help), **tie)


def _setting_picker(instrument: Instrument, name: str, labels: Mapping[str, str], value: str) -> None:
    control, tie = (
        instrument.controls()[name],
        bound(name, value, lambda new: change_settings("instrument", {name: new})),
    )
    selectbox(control.label, labels, format_func=labels.__getitem__, help=control.help, filter_mode=None, **tie)
