"""The Evaluate page for classification."""

import streamlit as st

from lab.evaluate.formatting import METRICS, format_score
from lab.evaluate.metrics import macro_average, per_class
from lab.evaluate.scoring import ONE_CLASS
from lab.experiment.result import Result
from lab.figures.scores import cell_name
from lab.i18n.text import _, numeral, translated
from lab.views.scores import (
    Cell,
    add_decisions,
    confusion_counts,
    confusion_json,
    decision_cards,
    other_cards,
    rows_in,
)
from pages.evaluate.boundary import choose_axes, show_map
from pages.evaluate.curves import show_curves
from pages.evaluate.mistakes import show_answers
from pages.evaluate.summary import picture_columns
from pages.evaluate.threshold import has_threshold, show_threshold
from pages.shared.chart import chart, nearest
from pages.shared.display import cards, table
from pages.shared.messages import escaped
from pages.shared.state import bound, change_settings, current_project, selectbox


def show_decisions(result: Result, part: str) -> None:
    """For a lesson, whose text speaks of more scores and of the confusion matrix."""
    cards(decision_cards(result, part))
    show_class_pictures(result, part, in_lesson=True)
    choose_axes(result)
    if result.spec.dataset.columns or result.spec.dataset.medium:
        _ringed_rows(result, part, explain=False)


def show_class_pictures(result: Result, part: str, moving: bool = False, in_lesson: bool = False) -> None:
    left, right = picture_columns(result, part, summary=not in_lesson)
    with right:
        if has_threshold(result, part):
            names = _("Threshold"), _("Confusion matrix")
            threshold, matrix = st.tabs(names, default=names[in_lesson])
            with threshold:
                show_threshold(result, part)
            with matrix:
                _matrix(result, part)
        else:
            _matrix(result, part)
    with left:
        cell = _chosen_cell(result)
        show_map(
            result,
            part,
            lambda drawing, _surface: add_decisions(drawing, result, part, cell),
            moving,
            not in_lesson,
            cell,
        )


def show_class_details(result: Result, part: str) -> None:
    with st.container():
        if _chosen_cell(result):
            _ringed_rows(result, part, explain=True)
    with st.expander(_("More scores")):
        cards(other_cards(result, part, "accuracy", "loss", *ONE_CLASS))
        _class_table(result, part)
        choose_positive_class(result, part)
    with st.expander(_("Curves over all thresholds"), key="threshold curves", on_change="rerun") as fold:
        if fold.open:
            show_curves(result, part)


def _cell_key(result: Result) -> str:
    return f"cell {result.spec.dataset.classes}"


def _chosen_cell(result: Result) -> Cell | None:
    number = st.session_state.get(_cell_key(result), -1)
    return divmod(number, len(result.spec.dataset.classes)) if number >= 0 else None


def _ringed_rows(result: Result, part: str, explain: bool) -> None:
    cell = _chosen_cell(result)
    ringed = rows_in(result, part, cell)
    if len(ringed):
        title = _("The rows with a ring") if cell else _("The rows that it got wrong")
        with st.expander(title, bool(result.spec.dataset.medium), key="ringed rows", on_change="rerun") as fold:
            if fold.open:
                show_answers(result, part, ringed, cell or "mistakes", explain)


def _matrix(result: Result, part: str) -> None:
    """A cell is chosen by a click on it, or from the list, which the keyboard can reach."""
    classes, key, cell = result.spec.dataset.classes, _cell_key(result), _chosen_cell(result)
    count = len(classes)

    def clicked(predicted: float, actual: float) -> None:
        row, column = nearest(actual, count), nearest(predicted, count)
        st.session_state[key] = -1 if (row, column) == cell else row * count + column

    names = {-1: _("All mistakes")}
    names |= enumerate(translated(cell_name(actual, said)) for actual in classes for said in classes)
    chart(confusion_json(result.spec.dataset, confusion_counts(result, part), cell), _("The confusion matrix"), clicked)
    with st.container(key="aside-cell"):
        st.selectbox(_("Put rings around (or click a cell)"), names, format_func=names.__getitem__, key=key)


def choose_positive_class(result: Result, part: str) -> None:
    classes, positive, project = result.spec.dataset.classes, result.spec.decision.positive, current_project()
    if part == "test":  # tuning on the test rows would spend them
        st.caption(escaped(_("The positive class stays '{name}' for the test set.", name=classes[positive])))
    elif not project.locks.hides("scoring", "positive"):
        selectbox(
            _("Positive class"),
            range(len(classes)),
            format_func=classes.__getitem__,
            help=result.spec.scoring.controls()["positive"].help,
            disabled=project.is_locked("scoring", "positive"),
            width=400,
            **bound(f"positive {classes}", positive, lambda new: change_settings("scoring", {"positive": new})),
        )


def _class_table(result: Result, part: str) -> None:
    matrix = confusion_counts(result, part)
    scores = per_class(matrix)
    lines = [
        [name, numeral(matrix[label].sum()), *(format_score(metric, each[label]) for metric, each in scores.items())]
        for label, name in enumerate(result.spec.dataset.classes)
    ]
    averages = (format_score(metric, macro_average(each)) for metric, each in scores.items())
    table(
        [_("Class"), _("Rows"), *(METRICS[metric] for metric in scores)], [*lines, [_("Macro average"), "", *averages]]
    )
    meanings = (
        _("**Precision**: when the model says this class, how often is it right?"),
        _("**Recall**: how many rows of this class does it find?"),
        _("**F1** is high only if both are high. A score is undefined if there is nothing to count."),
        _("The **macro average** counts each class the same, and leaves out undefined scores."),
        _("**Likely** gives the range that the true score is probably in (a 95% interval)."),
    )
    st.caption("  \n".join(meanings))
