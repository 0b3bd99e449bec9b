"""Figures of one model's predictions."""

import numpy as np
import plotly.graph_objects as go

from lab.evaluate.curves import Curve
from lab.figures.base import figure, literal
from lab.figures.colours import INK, MISTAKE, NEUTRAL, PARTS
from lab.figures.layers import thinned
from lab.i18n.text import Message, _, msg, numeral
from lab.notices import shortened

_GUIDE = {"mode": "lines", "line": {"color": NEUTRAL, "dash": "dash", "width": 1.5}, "hoverinfo": "skip"}
_AXES = {
    "roc": (msg("Share of false alarms"), msg("Share found (recall)")),
    "precision-recall": (msg("Share found (recall)"), msg("Share right (precision)")),
    "calibration": (msg("How sure the model was"), msg("How often it came true")),
}


def cell_name(actual: str, predicted: str) -> Message:
    return msg("'{actual}' predicted as '{predicted}'", actual=actual, predicted=predicted)


def confusion(matrix: np.ndarray, classes: tuple[str, ...], chosen: tuple[int, int] | None = None) -> go.Figure:
    count = len(classes)
    height = min(560, 150 + 55 * count, max(380, 100 + 26 * count))
    names = {
        "tickvals": list(range(count)),
        "ticktext": [literal(shortened(name, 20)) for name in classes],
        "showgrid": False,
    }
    fig = figure(
        *(_("The model says"), _("The right answer"), height),
        xaxis={"range": (-0.5, count - 0.5), "side": "top", **names},
        yaxis={"range": (count - 0.5, -0.5), **names},
        margin={"l": 90, "r": 10, "t": 50, "b": 24},
    )
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    signed = np.where(np.eye(count, dtype=bool), 1, -1) * np.sqrt(shares)
    scale = [(0, "rgba(224,36,36,0.6)"), (0.5, "rgba(140,140,140,0.08)"), (1, "rgba(60,160,90,0.6)")]
    font = {"color": INK, "size": 18 if count < 5 else 12 if count < 13 else 8}
    fig.add_heatmap(
        **{"z": signed, "zmin": -1, "zmax": 1, "colorscale": scale, "showscale": False, "xgap": 3, "ygap": 3},
        **{
            "text": [[literal(numeral(cell)) for cell in row] for row in matrix],
            "texttemplate": "%{text}",
            "textfont": font,
        },
        hovertext=[[literal(cell_name(actual, said)) for said in classes] for actual in classes],
        hoverinfo="text",
    )
    if chosen:
        corners = {"y0": chosen[0] - 0.5, "y1": chosen[0] + 0.5, "x0": chosen[1] - 0.5, "x1": chosen[1] + 0.5}
        fig.add_shape(type="rect", line={"color": INK, "width": 3}, **corners)
    return fig


def threshold_curve(
    kind: str, curve: Curve, part: str, positive_share: float, now: tuple[float, float] | None = None
) -> go.Figure:
    """`now` is where the present threshold lies on the curve."""
    shares = {"range": (-0.03, 1.03), "tickformat": ".0%"}
    fig = figure(*_AXES[kind], 280, xaxis=shares, yaxis=shares)
    guessing = [positive_share] * 2 if kind == "precision-recall" else [0, 1]
    fig.add_scatter(x=[0, 1], y=guessing, name=_("perfect") if kind == "calibration" else _("guessing"), **_GUIDE)
    line = {"color": PARTS[part], "shape": "hv" if kind == "precision-recall" else "linear"}
    mode = "lines+markers" if kind == "calibration" else "lines"
    fig.add_scatter(x=curve.across, y=curve.up, mode=mode, name=_("model"), line=line)
    if now:
        fig.add_scatter(
            x=now[:1], y=now[1:], mode="markers", name=_("threshold"), marker={"size": 11, "color": MISTAKE}
        )
    return fig


def predicted_against_actual(predicted: np.ndarray, actual: np.ndarray, target: str, part: str) -> go.Figure:
    titles = _("Actual {target}", target=target), _("Predicted {target}", target=target)
    fig, drawn = figure(*titles, 360), thinned(len(actual))
    ends = [actual.min(), actual.max()]
    fig.add_scatter(x=ends, y=ends, name=_("perfect"), **_GUIDE)
    marker = {"color": PARTS[part], "size": 7, "opacity": 0.75}
    return fig.add_scatter(x=actual[drawn], y=predicted[drawn], mode="markers", name=_("rows"), marker=marker)
