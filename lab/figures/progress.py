"""Figures across steps, folds and runs."""

import numpy as np
import plotly.graph_objects as go

from lab.evaluate.formatting import LOSSES, METRICS, PART_NAMES, SHARES
from lab.experiment.spec import Spec
from lab.figures.base import figure, literal
from lab.figures.colours import INK, NEUTRAL, PARTS, class_colour
from lab.i18n.text import Message, _, mid_sentence, translated
from lab.models.losses import HELD_LOSS, HELD_SCORE, TRAIN_LOSS, TRAIN_SCORE

_MOST_POINTS = 1000


def _columns(scores: bool) -> tuple[int, int]:
    return (TRAIN_SCORE, HELD_SCORE) if scores else (TRAIN_LOSS, HELD_LOSS)


def _ticks(shares: bool) -> dict[str, str]:
    return {"tickformat": ".3~%"} if shares else {}


def fold_curves(steps: np.ndarray, curves: np.ndarray, spec: Spec, scores: bool, held_name: str) -> go.Figure:
    """Of the score or of the loss. `held_name` is what the rows outside training are called."""
    measure = spec.score_curve_name if scores or not spec.loss else LOSSES[spec.loss]
    ticks = _ticks(scores and spec.curve_metric in SHARES)
    fig = figure(translated(spec.model.step_name), translated(measure), 300, hovermode="x", yaxis=ticks)
    names = (translated(mid_sentence(PART_NAMES["training"])), translated(held_name))
    for name, part, column in zip(names, ("training", "validation"), _columns(scores), strict=True):
        fig.add_scatter(x=steps, y=curves[:, column], mode="lines", name=name, line={"color": PARTS[part]})
    return fig


def overlaid_curves(runs: dict[str, np.ndarray], measure: str, scores: bool, shares: bool, log: bool) -> go.Figure:
    """Runs differ in colour, so training and validation differ in the line's style. `shares` are shown in percent."""
    fig = figure(_("Step (epoch, tree, round or depth)"), measure, 380, yaxis=_ticks(shares))
    for place, (name, curves) in enumerate(runs.items()):
        steps = np.unique(np.linspace(0, len(curves) - 1, _MOST_POINTS).astype(int))
        for part, dash, column in zip(("training", "validation"), ("dot", "solid"), _columns(scores), strict=True):
            label = _("{run}, {part}", run=name, part=mid_sentence(PART_NAMES[part]))
            fig.add_scatter(
                **{"x": steps, "y": curves[steps, column], "name": label, "legendgroup": name},
                mode="lines+markers" if len(steps) < 30 else "lines",
                line={"color": class_colour(place), "dash": dash, "width": 1.7},
            )
    return fig.update_yaxes(type="log" if log else "linear")


def fold_dots(scores: dict[Message, tuple[np.ndarray, float | None]], metric: str, baseline: float | None) -> go.Figure:
    """A row for each model: its folds as dots, and its score over all of them."""
    fig = figure(translated(METRICS[metric]), "", 110 + 34 * len(scores), xaxis=_ticks(metric in SHARES))
    names = [literal(translated(name)) for name in scores]
    fig.add_scatter(
        x=np.concatenate([folds for folds, _total in scores.values()]),
        y=[name for name, (folds, _total) in zip(names, scores.values(), strict=True) for _fold in folds],
        mode="markers",
        name=_("one fold"),
        marker={"color": PARTS["validation"], "size": 9, "opacity": 0.6},
    )
    bar = {"symbol": "line-ns", "size": 18, "line": {"width": 3, "color": INK}}
    fig.add_scatter(
        x=[each for _folds, each in scores.values()], y=names, mode="markers", name=_("all folds"), marker=bar
    )
    if baseline is not None:
        fig.add_vline(baseline, line={"color": NEUTRAL, "dash": "dash"}, name=_("baseline"), showlegend=True)
    return fig.update_yaxes(type="category", autorange="reversed")
