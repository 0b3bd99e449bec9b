"""Figures of one model's predictions."""

import numpy as np
import plotly.graph_objects as go

from lab.evaluate.curves import Curve
from lab.figures.base import figure, literal
from lab.figures.colours import MISTAKE, NEUTRAL, PARTS
from lab.figures.maps import thinned

_GUIDE = {"mode": "lines", "line": {"color": NEUTRAL, "dash": "dash", "width": 1.5}, "hoverinfo": "skip"}
_AXES = {
    "roc": ("False alarm rate", "Recall"),
    "precision-recall": ("Recall", "Precision"),
    "calibration": ("Probability claimed", "Share that came true"),
}


def confusion(
    matrix: np.ndarray, classes: tuple[str, ...], ink: str, chosen: tuple[int, int] | None = None
) -> go.Figure:
    """Each cell carries an unseen marker, because Plotly can select markers and not a heat map's cells."""
    count = len(classes)
    height = min(560, 150 + 55 * count)
    drawing = figure("Predicted", "Actual", height, showlegend=False, clickmode="event+select", hovermode="closest")
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    signed = np.where(np.eye(count, dtype=bool), 1, -1) * np.sqrt(shares)
    scale = [(0, "rgba(224,36,36,0.6)"), (0.5, "rgba(140,140,140,0.08)"), (1, "rgba(60,160,90,0.6)")]
    drawing.add_heatmap(z=signed, zmin=-1, zmax=1, colorscale=scale, showscale=False, xgap=3, ygap=3, hoverinfo="skip")
    actual, predicted = np.divmod(np.arange(count**2), count)
    font = {"color": ink, "size": 18 if count < 5 else 12 if count < 13 else 8}
    drawing.add_scatter(
        **{"x": predicted, "y": actual, "mode": "markers+text", "text": [f"{cell:,}" for cell in matrix.flat]},
        **{"textfont": font, "marker": {"symbol": "square", "size": (height - 110) / count, "color": "rgba(0,0,0,0)"}},
        hovertext=[literal(f"'{classes[a]}' taken for '{classes[p]}'") for a, p in zip(actual, predicted, strict=True)],
        hoverinfo="text",
        unselected={"textfont": {"color": ink}},
    )
    if chosen:
        corners = {"y0": chosen[0] - 0.5, "y1": chosen[0] + 0.5, "x0": chosen[1] - 0.5, "x1": chosen[1] + 0.5}
        drawing.add_shape(type="rect", line={"color": ink, "width": 3}, **corners)
    names = {"tickvals": list(range(count)), "ticktext": [literal(name[:20]) for name in classes], "showgrid": False}
    drawing.update_xaxes(range=(-0.5, count - 0.5), side="top", **names)
    drawing.update_yaxes(range=(count - 0.5, -0.5), **names)
    return drawing.update_layout(hoverdistance=150)


def threshold_curve(
    kind: str, curve: Curve, part: str, positive_share: float, now: tuple[float, float] | None = None
) -> go.Figure:
    """`now` is where the present threshold lies on the curve."""
    drawing = figure(*_AXES[kind], 280)
    guessing = [positive_share] * 2 if kind == "precision-recall" else [0, 1]
    drawing.add_scatter(x=[0, 1], y=guessing, name="perfect" if kind == "calibration" else "guessing", **_GUIDE)
    shape = "hv" if kind == "precision-recall" else "linear"
    mode = "lines+markers" if kind == "calibration" else "lines"
    drawing.add_scatter(
        x=curve.across, y=curve.up, mode=mode, name="model", line={"color": PARTS[part], "shape": shape}
    )
    if now:
        drawing.add_scatter(
            x=now[:1], y=now[1:], mode="markers", name="threshold", marker={"size": 11, "color": MISTAKE}
        )
    drawing.update_xaxes(range=(-0.03, 1.03), tickformat=".0%")
    return drawing.update_yaxes(range=(-0.03, 1.03), tickformat=".0%")


def predicted_against_actual(predicted: np.ndarray, actual: np.ndarray, target: str, part: str) -> go.Figure:
    drawing, drawn = figure(f"Actual {target}", f"Predicted {target}", 400), thinned(len(actual))
    ends = [actual.min(), actual.max()]
    drawing.add_scatter(x=ends, y=ends, name="perfect", **_GUIDE)
    marker = {"color": PARTS[part], "size": 7, "opacity": 0.75}
    return drawing.add_scatter(x=actual[drawn], y=predicted[drawn], mode="markers", name="rows", marker=marker)
