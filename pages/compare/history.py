"""Every run so far."""

import streamlit as st

from lab.evaluate.formatting import METRICS, PART_NAMES, SHARES, duration, format_score
from lab.figures.progress import overlaid_curves
from lab.i18n.text import _, joined, pmsg, translated
from lab.models.losses import HELD_SCORE, TRAIN_SCORE
from lab.project.history import HistoryEntry
from lab.project.project import Project
from lab.workspace.workspace import Workspace
from pages.shared.chart import chart
from pages.shared.display import next_page, table
from pages.shared.state import change, current_workspace


def _row(workspace: Workspace, entry: HistoryEntry, before: HistoryEntry | None) -> list[str]:
    spec, run = entry.spec, entry.run
    changes = (joined(spec.differences(before.spec), "; ") or _("Nothing")) if before else _("The first run")
    scores = run.curves[entry.step, [TRAIN_SCORE, HELD_SCORE]].tolist()
    if not spec.curves_hold_score:
        scores = [workspace.models.result(entry).headline(part) for part in ("training", "validation")]
    return [
        _("{run} (on show)", run=run.number) if run.number == workspace.project.selected else str(run.number),
        _("{data}: {model}", data=spec.data.name, model=spec.model_name(entry.step)),
        changes,
        _("{measure} {score}", measure=METRICS[spec.metric], score=format_score(spec.metric, scores[0])),
        format_score(spec.metric, scores[1]) if len(spec.parts.validation) else _("no rows"),
        duration(run.seconds),
    ]


def show_history() -> None:
    workspace = current_workspace()
    if not (entries := workspace.project.trained):
        st.markdown(_("Every model that you train is kept here. You have not trained one yet."))
        next_page("train", _("Train a model"))
        return
    by_number = {entry.run.number: entry for entry in reversed(entries)}
    names = {
        number: _("Run {run}: {model}", run=number, model=entry.spec.model.full_summary)
        for number, entry in by_number.items()
    }
    with st.container(key="stage"):
        _overlay(by_number, names)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(_("Go back to"), names, format_func=names.__getitem__, width=360, key="restored run")
        meaning = _("Brings back the settings and the model of that run.")
        st.button(_("Restore"), on_click=change, args=(Project.restored, chosen), help=meaning)
    pairs = list(zip(entries, [None, *entries], strict=False))[::-1]
    parts = PART_NAMES["training"], PART_NAMES["validation"]
    header = [pmsg("one training", "Run"), _("Experiment"), _("Changed from the run before"), *parts, _("Time")]
    with st.spinner(_("Scoring the runs…")):
        table(header, pairs, pages_of="runs", cells=lambda pair: _row(workspace, *pair))


def _overlay(entries: dict[int, HistoryEntry], names: dict[int, str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        numbers = st.multiselect(
            _("Runs"), names, list(names)[:3], format_func=names.__getitem__, max_selections=8, select_all=False
        )
        measures = {"loss": _("Loss"), "score": _("Score")}
        measure = st.segmented_control(
            _("Curve"), measures, default="loss", format_func=measures.__getitem__, required=True
        )
        log = st.toggle(_("Log scale"), disabled=measure == "score")
    specs = [entries[number].spec for number in numbers]
    if len({(spec.data, spec.split) for spec in specs}) > 1:
        st.caption(_("These runs used different rows, so their curves do not measure quite the same thing."))
    scores = sorted({translated(spec.score_curve_name) for spec in specs})
    label = " / ".join(scores) if measure == "score" else measures["loss"]
    shares = measure == "score" and all(spec.curve_metric in SHARES for spec in specs)
    curves = {_("Run {run}", run=number): entries[number].run.curves for number in numbers}
    figure = overlaid_curves(curves, label, measure == "score", shares, log and measure == "loss")
    chart(figure, _("The chosen runs' curves"))
