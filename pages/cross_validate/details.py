"""A closer look at one fold, and at all folds together."""

import numpy as np
import streamlit as st

from lab.evaluate.formatting import METRICS, format_score, number
from lab.evaluate.metrics import confusion_matrix
from lab.evaluate.surface import DecisionSurface
from lab.experiment.cross_validation import CrossValidation, curve_steps
from lab.figures import shading
from lab.figures.colours import PARTS
from lab.figures.fold_turns import fold_name
from lab.figures.maps import Map, disagreement_pixels
from lab.figures.progress import fold_curves
from lab.figures.scores import predicted_against_actual
from lab.i18n.text import _, ngettext
from lab.views.drawn import drawn_once
from lab.views.scores import confusion_json
from pages.shared.chart import chart
from pages.shared.display import table
from pages.shared.messages import escaped, show_notices

_MOST_LINES = 40


def _predictions(validation: CrossValidation, outputs: np.ndarray, targets: np.ndarray) -> None:
    dataset = validation.spec.dataset
    if not np.isfinite(outputs).all():
        st.caption(_("There is nothing to draw, because training failed (it diverged)."))
    elif dataset.classes:
        matrix = confusion_matrix(targets, validation.spec.decision.labels(outputs), len(dataset.classes))
        chart(confusion_json(dataset, matrix), _("The confusion matrix"))
    else:
        chart(predicted_against_actual(outputs, targets, dataset.target, "validation"), _("Predicted against actual"))


def show_fold(validation: CrossValidation, place: int) -> None:
    """In a dialog, as a place further down the page would be out of sight."""
    st.dialog(fold_name(validation, place), width="large")(_fold)(validation, place)


def _fold(validation: CrossValidation, place: int) -> None:
    spec, result, projection = validation.spec, validation.results[place], validation.projection
    held = validation.training_data.rows.take(validation.folds[place].held_out)
    st.markdown(
        ngettext(
            "This fold's model was scored on {count:,} held-out row.",
            "This fold's model was scored on {count:,} held-out rows.",
            len(held),
        )
    )
    show_notices(notice for notice in result.notices if notice.level == "info")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        drawing = Map(spec.dataset, projection, 360)
        drawing.surface(validation.surface(place))
        drawing.rows(held, part="validation")
        chart(drawing.figure, _("This fold's model and its held-out rows"))
        st.caption(escaped(projection.remark))
        scores = validation.scores(place)
        table([METRICS[name] for name in scores], [[format_score(*score) for score in scores.items()]])
    with right:
        _predictions(validation, result.outputs, held.targets)
        if len(result.curves) > 2:
            figure = fold_curves(curve_steps(result.last_step), result.curves, spec, not spec.loss, _("held out"))
            chart(figure, _("This fold's curves"))


def _disagreement(validation: CrossValidation, surfaces: list[DecisionSurface]) -> tuple[str, str]:
    """The finding, and the figure's JSON."""
    dataset, projection, spread = validation.spec.dataset, surfaces[0].projection, validation.disagreement()
    drawing = Map(dataset, projection, 360)
    if projection.is_curve:
        fits = [shading.lines(surface)["fit"][0] for surface in surfaces[:_MOST_LINES]]
        drawing.lines(fits, _("one fold's model"), color=PARTS["training"], width=1)
        text = _("**Each line is one fold's model.** Where the lines part, the models disagree.")
    elif not spread.any():
        drawing.surface(surfaces[0])
        text = _("**The folds' models agree** everywhere on this picture.")
    elif dataset.classes:
        drawing.image(disagreement_pixels(spread, 0.5), projection)
        share = np.mean(spread > 0)
        text = _("**Red shows where the folds' models disagree.** It is {share:.0%} of the picture.", share=share)
    else:
        drawing.image(disagreement_pixels(spread, spread.max()), projection)
        text = _(
            "**Red shows where the folds' models disagree.** The deepest red is a standard deviation of {size}.",
            size=number(spread.max()),
        )
    return text, drawing.figure.to_json()


def show_all_folds(validation: CrossValidation) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if surfaces := validation.surfaces():
            spec, values = validation.spec, [surface.values for surface in surfaces]
            inputs = spec.model, spec.scoring, validation.projection, *values
            text, figure = drawn_once(lambda: _disagreement(validation, surfaces), spec.dataset, *inputs)
            st.markdown(text)
            chart(figure, _("Where the folds' models disagree"))
        st.caption(escaped(validation.projection.remark))
    with right:
        st.markdown(_("**The answers for all held-out rows**, from every fold (pooled)."))
        _predictions(validation, *validation.pooled())
    with st.expander(_("Every score, as a table")):
        _score_table(validation)


def _score_table(validation: CrossValidation) -> None:
    classes, baseline = validation.spec.dataset.classes, validation.baseline
    table(
        [_("Score"), _("All folds"), _("Calculated from"), _("Standard deviation"), _("Baseline")],
        (
            [
                METRICS[name],
                format_score(name, each["mean"]),
                _("all answers together") if validation.is_pooled(name) else _("the mean of the folds"),
                "–" if each["sd"] is None else format_score(name, each["sd"]),
                format_score(name, baseline[name]["mean"]),
            ]
            for name, each in validation.summary.items()
        ),
    )
    if len(classes) == 2:
        positive = classes[validation.spec.decision.positive]
        st.caption(escaped(_("Precision, recall and F1 are for '{name}'.", name=positive)))
    elif classes:
        st.caption(_("Precision, recall and F1 are means over the classes (macro averages)."))
