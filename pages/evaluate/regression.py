"""The Evaluate page for regression."""

import streamlit as st

from lab.evaluate.formatting import METRICS, format_interval, format_score
from lab.evaluate.intervals import regression_intervals
from lab.experiment.result import Result
from lab.figures.scores import predicted_against_actual
from lab.i18n.text import _, joined
from pages.evaluate.boundary import ZoomableMap, choose_axes
from pages.evaluate.summary import picture_columns
from pages.shared.chart import chart
from pages.shared.display import cards


def show_amounts(result: Result, part: str) -> None:
    """For a lesson, whose text may speak of every score."""
    _scores(result, part)
    show_amount_pictures(result, part, in_lesson=True)
    choose_axes(result)


def show_amount_pictures(result: Result, part: str, moving: bool = False, in_lesson: bool = False) -> None:
    rows, outputs = result.spec.rows(part), result.outputs(part)
    left, right = picture_columns(result, part, summary=not in_lesson)
    with left:
        drawing = ZoomableMap(result, moving, tall=not in_lesson)
        if (surface := drawing.model_surface) and not surface.projection.remark:
            drawing.misses(rows, outputs, surface)
        drawing.rows(rows, part=part)
        drawing.show(_("The model, the rows, and how far it misses each row"), len(rows))
    with right:
        figure = predicted_against_actual(outputs, rows.targets, result.spec.dataset.target, part)
        chart(figure, _("Predicted against actual amounts"))
        with st.container(key="aside-diagonal"):
            st.caption(_("The closer a dot is to the line, the better the prediction."))


def show_amount_details(result: Result, part: str) -> None:
    with st.expander(_("More scores")):
        _scores(result, part)


def _scores(result: Result, part: str) -> None:
    spec, scores, baseline = result.spec, result.scores(part), result.baseline(part)
    intervals = regression_intervals(result.outputs(part), spec.rows(part).targets, spec.groups(part))

    def remark(metric: str) -> str:
        likely = format_interval(metric, intervals[metric]) if metric in intervals else ""
        return joined([likely, _("baseline {score}", score=format_score(metric, baseline[metric]))], " · ")

    chosen_first = dict.fromkeys((spec.metric, "r2", "mae", "rmse"))
    cards((part, METRICS[metric], format_score(metric, scores[metric]), remark(metric)) for metric in chosen_first)
    meanings = (
        _("**R²** is 1 for a perfect model. It is 0 for a model that always says the mean of these rows."),
        _("**MAE** is the average miss. **RMSE** is similar, but big misses count for more."),
        _("The **baseline** always says the mean of the training rows."),
        _("**Likely** gives the range that the true score is probably in (a 95% interval)."),
    )
    st.caption(" ".join(meanings))
