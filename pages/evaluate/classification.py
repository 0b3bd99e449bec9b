"""The Evaluate page for classification."""

import math
from typing import Any

import numpy as np
import streamlit as st

from lab.evaluate.curves import threshold_curves
from lab.evaluate.formatting import METRICS, format_interval, format_score
from lab.evaluate.metrics import confusion_matrix, macro_average, per_class
from lab.experiment.result import Result
from lab.figures.colours import INK, MISTAKE
from lab.figures.scores import confusion, threshold_curve
from lab.notices import counted
from lab.workspace import analyses
from pages.evaluate.boundary import ZoomableMap
from pages.shared.chart import chart, nearest
from pages.shared.display import Card, cards, table
from pages.shared.examples import show_rows
from pages.shared.messages import escaped
from pages.shared.state import bound, change_settings, current_project, current_workspace, guarded, selectbox
from pages.shared.tasks import follow

Cell = tuple[int, int]  # actual class, predicted class


def show_classes(result: Result, part: str) -> None:
    labels, classes = result.spec.decision.labels(result.outputs(part)), result.spec.dataset.classes
    show_decisions(result, part)
    _class_table(confusion_matrix(result.spec.rows(part).targets, labels, len(classes)), classes)
    _curves(result, part, labels)


def show_decisions(result: Result, part: str) -> None:
    classes, rows = result.spec.dataset.classes, result.spec.rows(part)
    labels = result.spec.decision.labels(result.outputs(part))
    matrix = confusion_matrix(rows.targets, labels, len(classes))
    cards(_cards(result, part))
    left, right = st.columns([3, 2], gap="medium")
    with right:
        cell = _matrix(matrix, classes)
        _scoring_controls(result, part)
    with left:
        drawing = ZoomableMap(result)
        drawing.rows(rows, labels)
        if cell:
            ringed = np.flatnonzero((rows.targets == cell[0]) & (labels == cell[1]))
            name = f"'{classes[cell[0]]}' taken for '{classes[cell[1]]}'"
        else:
            ringed, name = np.flatnonzero(rows.targets != labels), "mistakes"
        drawing.ring(rows, ringed, name, INK if cell and cell[0] == cell[1] else MISTAKE)
        drawing.show("The predicted classes and the boundary, with the mistakes ringed", len(rows))
    if len(ringed) and (result.spec.dataset.columns or result.spec.dataset.picture):
        st.header("The ringed rows" if cell else "The mistakes")
        show_rows(result.spec.dataset, rows.take(ringed), [classes[label] for label in labels[ringed]])


def _cards(result: Result, part: str) -> list[Card]:
    """The chosen score comes first, with its interval and its baseline."""
    spec, scores, baseline = result.spec, result.scores(part), result.baseline(part)
    chosen, classes, interval = spec.metric, spec.dataset.classes, result.interval(part)
    scope = f"for '{classes[spec.decision.positive]}'" if len(classes) == 2 else "macro average of the classes"
    remarks = dict.fromkeys(("precision", "recall", "f1"), scope)
    likely = ", ".join(filter(None, [remarks.get(chosen), interval and format_interval(chosen, interval)]))
    loss = f"baseline {format_score('loss', baseline['loss'])}" if spec.loss else "this model gives no probabilities"
    remarks = {"accuracy": f"baseline {format_score('accuracy', baseline['accuracy'])}", "loss": loss, **remarks}
    others = [metric for metric in remarks if metric != chosen][:4]
    return [
        (part, METRICS[chosen], format_score(chosen, scores[chosen]), likely),
        ("truth", "Baseline", format_score(chosen, baseline[chosen]), spec.baseline_name),
        *((part, METRICS[metric], format_score(metric, scores[metric]), remarks[metric]) for metric in others),
    ]


def _matrix(matrix: np.ndarray, classes: tuple[str, ...]) -> Cell | None:
    """A cell is chosen by a click on it, or from the list, which the keyboard can reach."""
    key, count = f"cell {classes}", len(classes)
    number = st.session_state.get(key, -1)
    cell = divmod(number, count) if number >= 0 else None

    def clicked(predicted: float, actual: float) -> None:
        chosen = nearest(actual, count) * count + nearest(predicted, count)
        st.session_state[key] = -1 if chosen == number else chosen

    def name(option: int) -> str:
        actual, predicted = divmod(option, count)
        return "All mistakes" if option < 0 else f"'{classes[actual]}' taken for '{classes[predicted]}'"

    chart(confusion(matrix, classes, cell), "The confusion matrix", clicked)
    st.selectbox("Ringed on the picture (or click a cell)", range(-1, count**2), format_func=name, key=key)
    return cell


def _scoring_controls(result: Result, part: str) -> None:
    spec = result.spec
    decision, classes, project = spec.decision, spec.dataset.classes, current_project()
    controls, label = spec.scoring.controls(), "Threshold"
    stops = {decision.threshold, *(percent / 100 for percent in range(1, 100))}
    if not spec.model.gives_probabilities:
        label = "Threshold on the decision value"
        stops = {decision.threshold, *(1 / (1 + math.exp(-tenths / 10)) for tenths in range(-30, 31))}
    if part == "test":  # tuning on the test rows would spend them
        threshold = f" {label}: {spec.format_threshold(decision.threshold)}." * (len(classes) == 2)
        st.caption(
            escaped(f"Fixed when the test set was opened. Positive class: '{classes[decision.positive]}'.{threshold}")
        )
        return

    def tied(name: str, key: str, value: object) -> dict[str, Any]:
        tie = bound(key, value, lambda new: change_settings("scoring", {name: new}))
        return {"help": controls[name].help, "disabled": project.is_locked("scoring", name), **tie}

    if len(classes) == 2 and not project.locks.hides("scoring", "threshold"):
        tie = tied("threshold", label, decision.threshold)
        st.select_slider(label, sorted(stops), format_func=spec.format_threshold, **tie)
        st.button(
            "Find the best threshold",
            help="For your score, from predictions for held-out rows. The test set stays sealed.",
            disabled=tie["disabled"],
            on_click=guarded,
            args=(analyses.use_best_threshold, current_workspace(), result),
        )
        follow(current_workspace().tasks.find("threshold"), "Trying thresholds")
    if not project.locks.hides("scoring", "positive"):
        tie = tied("positive", f"positive {classes}", decision.positive)
        selectbox("Positive class", range(len(classes)), format_func=classes.__getitem__, **tie)


def _class_table(matrix: np.ndarray, classes: tuple[str, ...]) -> None:
    st.header("Class by class")
    scores = per_class(matrix)
    lines = [
        [name, f"{matrix[label].sum():,}", *(format_score(metric, each[label]) for metric, each in scores.items())]
        for label, name in enumerate(classes)
    ]
    average = ["Macro average", "", *(format_score(metric, macro_average(each)) for metric, each in scores.items())]
    table(["Class", "Rows", *(METRICS[metric] for metric in scores)], [*lines, average])
    st.caption(
        "Precision: when the model says this class, how often it is right. Recall: how many of this class it finds. "
        "F1 balances the two. A score with nothing to count is undefined. In the macro average, every class with a "
        "defined score counts the same. 'Likely' is a 95% interval."
    )


def _curves(result: Result, part: str, labels: np.ndarray) -> None:
    positive, targets = result.spec.decision.positive, result.spec.rows(part).targets
    name = result.spec.dataset.classes[positive]
    st.header("At every threshold")
    curves, actual, said = (
        threshold_curves(result.outputs(part), targets, positive),
        targets == positive,
        labels == positive,
    )
    if curves is None:
        st.markdown(
            escaped(f"These curves are undefined: '{name}' has {counted(actual.sum(), 'row')} of {len(actual):,}.")
        )
        return
    st.caption(escaped(f"For '{name}' against the rest."))
    recall, two = said[actual].mean(), result.outputs(part).shape[1] == 2
    now = {
        "roc": (said[~actual].mean(), recall),
        "precision-recall": (recall, actual[said].mean()) if said.any() else None,
    }
    titles = {
        "roc": f"**ROC curve.** Area under it: {curves['roc'].area:.3f}",
        "precision-recall": f"**Precision and recall.** Average precision: {curves['precision-recall'].area:.3f}",
        "calibration": "**Calibration.** Does 80% sure mean 80% right?",
    }
    for column, (kind, curve) in zip(st.columns(3), curves.items(), strict=True):
        with column:
            st.markdown(titles[kind])
            if kind == "calibration" and not result.spec.model.gives_probabilities:
                st.caption("Undefined: this model gives no probabilities.")
            else:
                figure = threshold_curve(kind, curve, part, actual.mean(), now.get(kind) if two else None)
                chart(figure, f"The {kind} curve")
