"""An instrument at work: one picture and one sentence."""

import time
from html import escape

import streamlit as st

from lab.figures.instruments import picture_of
from lab.figures.miniatures import miniature
from lab.instruments.complexity import Complexity, Sweep
from lab.instruments.fooling import Mistake
from lab.instruments.instrument import Inquiry, Instrument
from lab.workspace import judging
from pages.ui.chart import chart, nearest
from pages.ui.controls import controls
from pages.ui.display import ink
from pages.ui.messages import plain
from pages.ui.state import act, bound, change, selectbox, workspace
from pages.ui.studies import follow

_SECONDS_FOR_A_FIRST_RESULT = 0.9


def show_instrument(instrument: Instrument, sentence: bool = True) -> Inquiry:
    lab = workspace()
    with st.spinner("Getting ready…"):
        study = judging.inquiry(lab, instrument)
    inquiry, spec = study.parts[0], lab.spec
    if study.running:  # an empty chart would keep the browser busy, and stand until the next refresh
        inquiry.has_outcome.wait(study.started + _SECONDS_FOR_A_FIRST_RESULT - time.monotonic())

    def draw() -> None:
        if lab.spec != spec:  # a click in here reruns only this part, and has adopted a setting
            st.rerun()
        with st.container():
            if inquiry.complete and sentence:
                st.markdown(f"**{plain(inquiry.sentence)}**")
        alt = f"{instrument.title}: {inquiry.sentence if inquiry.complete else 'results so far'}"
        if isinstance(inquiry, Sweep) and inquiry.complete:
            _adoptable(inquiry, alt)
        else:
            chart(picture_of(inquiry), alt)

    follow(study, draw, "Fitting")
    if study.cancelled:
        st.button("Start again", on_click=lab.studies.forget, args=(study,))
    if isinstance(inquiry, Mistake):
        apart = "" if lab.spec.data.fresh(1) else " A third of the rows is kept apart to serve as fresh data."
        st.caption(f"{inquiry.story}{apart}")
    if inquiry.stands_in:
        model = inquiry.spec.model
        st.caption(
            f"The model in hand is slow to refit, so a lighter one stands in: {model.summary}, {model.steps:,} epochs."
        )
    return inquiry


def _adoptable(sweep: Sweep, alt: str) -> None:
    lab = workspace()

    def adopt(places: tuple[int, ...]) -> None:
        act(lab.put, "model", sweep.model_at(places))

    def clicked(*spot: float) -> None:
        adopt(tuple(map(nearest, spot, sweep.shape)))

    chart(picture_of(sweep), alt, clicked)
    means, material = sweep.scores.mean(axis=-2), sweep.folded
    rows, chosen = material.rows.take(material.folds[0].train), sweep.chosen
    for column, (fit, places) in zip(st.columns(3), chosen.items(), strict=False):
        with column, st.container(gap="xxsmall"):
            outcome, (training, held) = sweep.outcomes.get((fit, 0)), map(sweep.said, means[places])
            field = outcome and outcome.field
            address = field and miniature(sweep.spec.dataset, field.plane, rows, field, 420, ink())
            picture = f'<img src="{address}" alt="Its fit">' if address else ""
            caption = f"<b>{fit.capitalize()}</b><br>training {escape(training)}, validation {escape(held)}"
            st.html(f'<div class="tiles one"><figure>{picture}<figcaption>{caption}</figcaption></figure></div>')
            in_hand = lab.spec.model == sweep.model_at(places)
            label = plain(f"{sweep.label(places)} is in hand" if in_hand else f"Adopt {sweep.label(places)}")
            st.button(
                label, f"adopt {fit}", on_click=adopt, args=(places,), icon=":material/check:" if in_hand else None
            )


def instrument_controls(instrument: Instrument) -> None:
    spec = workspace().spec
    if isinstance(instrument, Complexity):
        knobs = {name: knob.label for name, knob in spec.model.knobs(spec.dataset.task).items()}
        first = instrument.knob if instrument.knob in knobs else next(iter(knobs))
        others = {"": "None"} | {name: label for name, label in knobs.items() if name != first}
        _knob_picker(instrument, "knob", knobs, first)
        _knob_picker(instrument, "second", others, instrument.second if instrument.second in others else "")
        st.caption("Bands show how the folds differ. Click a point to adopt its setting.")
    controls("instrument", "shown")
    if spec.model.lighter(*spec.size) != spec.model:
        control = instrument.controls()["full_model"]
        tie = bound("full model", instrument.full_model, lambda full: change("instrument", {"full_model": full}))
        st.toggle(control.label, help=control.help, **tie)


def _knob_picker(instrument: Instrument, name: str, labels: dict[str, str], value: str) -> None:
    control, tie = instrument.controls()[name], bound(name, value, lambda new: change("instrument", {name: new}))
    selectbox(control.label, labels, format_func=labels.__getitem__, help=control.help, filter_mode=None, **tie)
