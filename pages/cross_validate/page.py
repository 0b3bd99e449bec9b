"""Hold out each fold in turn."""

import numpy as np
import streamlit as st

from lab.evaluate.formatting import LOSSES, METRICS, format_score, number
from lab.evaluate.metrics import confusion_matrix
from lab.experiment.cross_validation import CrossValidation, curve_steps
from lab.experiment.spec import changed_settings
from lab.figures import shading
from lab.figures.colours import PARTS
from lab.figures.maps import Map, disagreement_pixels
from lab.figures.progress import fold_curves
from lab.figures.scores import confusion, predicted_against_actual
from lab.workspace import analyses
from pages.cross_validate.folds import follow_folds, shown_folds, summary_cards
from pages.shared.chart import chart
from pages.shared.controls import controls, folded_controls, model_picker
from pages.shared.display import heading, next_page, table
from pages.shared.messages import escaped, show_notices
from pages.shared.scoring import score_picker
from pages.shared.state import current_workspace, guarded


def predictions(validation: CrossValidation, outputs: np.ndarray, targets: np.ndarray) -> None:
    dataset = validation.spec.dataset
    if not np.isfinite(outputs).all():
        st.caption("There is nothing to draw where training diverged.")
    elif dataset.classes:
        matrix = confusion_matrix(targets, validation.spec.decision.labels(outputs), len(dataset.classes))
        chart(confusion(matrix, dataset.classes), "The confusion matrix")
    else:
        chart(predicted_against_actual(outputs, targets, dataset.target, "validation"), "Predicted against actual")


def fold_detail(validation: CrossValidation, place: int) -> None:
    spec, result = validation.spec, validation.results[place]
    held = validation.training_data.rows.take(validation.folds[place].held_out)
    st.header(f"Fold {place + 1}: its {len(held):,} held-out rows")
    show_notices(notice for notice in result.notices if notice.level == "info")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        projection = validation.projection
        drawing = Map(spec.dataset, projection, 360)
        drawing.surface(validation.surface(place))
        drawing.rows(held, part="validation")
        chart(drawing.figure, "This fold's model and its held-out rows")
        st.caption(projection.remark)
        scores = validation.scores(place)
        table([METRICS[name] for name in scores], [[format_score(*score) for score in scores.items()]])
    with right:
        predictions(validation, result.outputs, held.targets)
        if len(result.curves) > 2:
            measure = LOSSES[spec.loss] if spec.loss else spec.score_curve_name
            figure = fold_curves(
                curve_steps(result.last_step), result.curves, spec.model.step_name, measure, not spec.loss
            )
            chart(figure, "This fold's curves")


def all_folds(validation: CrossValidation) -> None:
    dataset = validation.spec.dataset
    st.header("All folds together")
    left, right = st.columns([3, 2], gap="medium")
    surfaces = validation.surfaces()
    with left:
        if surfaces:
            projection, spread = surfaces[0].projection, validation.disagreement()
            drawing = Map(dataset, projection, 360)
            if projection.is_curve:
                drawing.lines(
                    [shading.lines(surface)["fit"][0] for surface in surfaces[:40]],
                    "one fold's model",
                    color=PARTS["training"],
                    width=1,
                )
                st.markdown("**Where the folds' models disagree.** Each line is one of them.")
            elif not spread.any():
                drawing.surface(surfaces[0])
                st.markdown("**The folds' models agree** everywhere on this picture.")
            else:
                drawing.image(disagreement_pixels(spread, 0.5 if dataset.classes else spread.max()), projection)
                amount = (
                    f"They differ on {np.mean(spread > 0):.0%} of the picture."
                    if dataset.classes
                    else f"The deepest red is a standard deviation of {number(spread.max())}."
                )
                st.markdown(f"**Where the folds' models disagree**, in red. {amount}")
            chart(drawing.figure, "Where the folds' models disagree")
        st.caption(validation.projection.remark)
    with right:
        st.markdown("**Pooled:** every held-out prediction of every fold.")
        predictions(validation, *validation.pooled())
    baseline = validation.baseline
    table(
        ["Score", "All folds", "Worked out as", "Standard deviation", "Baseline"],
        (
            [
                METRICS[name],
                format_score(name, each["mean"]),
                "pooled predictions" if validation.is_pooled(name) else "mean of the folds",
                "–" if each["sd"] is None else format_score(name, each["sd"]),
                format_score(name, baseline[name]["mean"]),
            ]
            for name, each in validation.summary.items()
        ),
    )
    if dataset.classes:
        scope = (
            f"for '{dataset.classes[validation.spec.decision.positive]}'"
            if len(dataset.classes) == 2
            else "macro averages"
        )
        st.caption(escaped(f"Precision, recall and F1 are {scope}."))


workspace = current_workspace()
heading()
stage, settings = st.columns([3, 1], gap="medium")
with settings:
    model_picker()
    score_picker(workspace.spec)
    controls("folds", "shown")
    folded_controls("folds")
    st.caption(
        "Each fold is held out once, while a new model learns from the others. The test set stays sealed. "
        "This measures overfitting; it does not prevent it."
    )

with stage:
    planned, validation = CrossValidation(analyses.spec_to_refit(workspace), workspace.project.folds), shown_folds()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Run {len(planned.folds):,} folds", type="primary", on_click=guarded, args=(analyses.run_folds, workspace)
        )
        st.caption(escaped(f"Each fold trains: {planned.spec.model_name()}."))
    if (validation.spec, validation.plan) != (planned.spec, planned.plan):
        changes = planned.spec.differences(validation.spec) + changed_settings("folds", validation.plan, planned.plan)
        st.warning(escaped(f"The results below are stale. Changed since: {'; '.join(changes)}."))
        show_notices(planned.notices)
    else:
        show_notices(validation.notices)
    validation = follow_folds()
    if validation.complete:
        summary_cards(validation)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Click a fold to look inside it.")
            next_page("compare", "Next: compare the models")

if st.session_state.get("fold") in validation.results:
    fold_detail(validation, st.session_state.fold)
if validation.complete:
    all_folds(validation)
