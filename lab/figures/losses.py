"""The loss explorer: each loss as a function of one prediction."""

import numpy as np
import plotly.graph_objects as go

from lab.figures.base import figure
from lab.figures.colours import MISTAKE, PARTS
from lab.i18n.text import _
from lab.models.losses import Loss, log_probabilities, row_losses

TRUE_AMOUNT = 50.0


def loss_of(predictions: np.ndarray, loss: Loss) -> np.ndarray:
    """For cross-entropy the predictions are the probabilities given to the right class."""
    if loss == "cross-entropy":
        return row_losses(log_probabilities(predictions[:, None]), np.zeros(len(predictions), int), loss)
    return row_losses(predictions, np.full(len(predictions), TRUE_AMOUNT), loss)


def loss_curve(predictions: np.ndarray, chosen: float, loss: Loss, across: str) -> go.Figure:
    fig = figure(across, _("Loss"), 220, showlegend=False)
    fig.add_scatter(x=predictions, y=loss_of(predictions, loss), mode="lines", line={"color": PARTS["training"]})
    marker = {"size": 13, "color": MISTAKE}
    return fig.add_scatter(x=[chosen], y=loss_of(np.array([chosen]), loss), mode="markers", marker=marker)
