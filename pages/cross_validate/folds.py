"""The fold diagram, and what the folds add up to."""

import numpy as np
import streamlit as st

from lab.evaluate.formatting import METRICS, format_score
from lab.experiment.cross_validation import CrossValidation
from lab.figures.miniatures import strip
from lab.i18n.text import mid_sentence
from lab.workspace import analyses
from pages.shared.display import Card, cards, colour_key, paged, strip_image
from pages.shared.state import current_workspace
from pages.shared.tasks import follow


def shown_folds() -> CrossValidation:
    """The project's, which may be stale. Before any have run, those that would."""
    workspace = current_workspace()
    spec, plan, stored = analyses.spec_to_refit(workspace), workspace.project.folds, workspace.project.cross_validation
    return (stored.rescored_as(spec, plan) or stored) if stored else CrossValidation(spec, plan)


def follow_folds(clickable: bool = True) -> CrossValidation:
    follow(current_workspace().tasks.find("cross_validation"), draw=lambda: fold_diagram(shown_folds(), clickable))
    return shown_folds()


def fold_diagram(validation: CrossValidation, clickable: bool) -> None:
    """The rows are drawn in the order of the first cut's folds, so each fold is one block."""
    folds, metric = validation.folds, validation.metric
    task = current_workspace().tasks.find("cross_validation")
    running = task.progress.parts if task and task.running else {}
    first_held = np.full(folds[0].rows, -1)
    for place in reversed(range(len(folds))):
        first_held[folds[place].held_out] = place
    places = first_held.argsort(kind="stable").argsort()
    colour_key({"training": "learns from these rows", "validation": "is scored on these"})
    listed = paged(list(enumerate(folds)), "folds")
    with st.container(gap="xxsmall"):
        for place, fold in listed:
            result = validation.results.get(place)
            share = 1.0 if result else running.get((0, place), 0.0)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                kind = "primary" if result and place == st.session_state.get("fold") else "secondary"
                if st.button(f"Fold {place + 1}", disabled=not (result and clickable), width=88, type=kind):  # type: ignore[arg-type]
                    st.session_state.fold = place
                    st.rerun()
                parts = {"training": places[fold.train], "validation": places[fold.held_out]}
                strip_image(strip(fold.rows, parts), f"Fold {place + 1} holds out {len(fold.held_out)} rows", share)
                waiting = f"{share:.0%} done" if share else "–"
                st.text(
                    f"{METRICS[metric]} {format_score(metric, validation.scores(place)[metric])}"
                    if result
                    else waiting,
                    width=185 if metric == "balanced_accuracy" else 125,
                )


def summary_cards(validation: CrossValidation) -> None:
    metric, folds = validation.metric, len(validation.folds)
    name, score = mid_sentence(METRICS[metric]), format_score(metric, validation.score)
    spread = format_score(metric, validation.summary[metric]["sd"])
    own: list[Card] = [
        ("validation", f"Mean {name}", score, f"over {folds:,} folds"),
        ("validation", "Standard deviation", spread, "how much folds differ; not a confidence interval"),
    ]
    if validation.is_pooled(metric):
        own = [("validation", f"Pooled {name}", score, f"of all {folds:,} folds' predictions together")]
    cards(
        [
            *own,
            ("truth", "Baseline", format_score(metric, validation.baseline[metric]["mean"]), validation.baseline_name),
        ]
    )
