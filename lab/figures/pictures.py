"""Rows that are pictures."""

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from lab.figures.base import data_url, figure
from lab.i18n.text import _


def picture_url(pixels: np.ndarray) -> str:
    """A data: URL of (height, width, channels) pixels."""
    return data_url(Image.fromarray(pixels.squeeze(axis=2) if pixels.shape[2] == 1 else pixels))


def contact_sheet(pictures: np.ndarray) -> str:
    """Twelve pictures in one."""
    grid = np.resize(pictures[:12], (3, 4, *pictures.shape[1:]))
    return picture_url(np.vstack([np.hstack(row) for row in grid]))


def pixel_numbers(channel: np.ndarray) -> go.Figure:
    side = len(channel)
    fig = figure("", "", min(620, 60 + 42 * side))
    fig.add_heatmap(
        **{"z": channel, "x0": 1, "y0": 1, "zmin": 0, "zmax": 255, "colorscale": "gray", "showscale": False},
        texttemplate="%{z}",
        textfont={"size": max(8, min(14, 200 // side))},
        hovertemplate=_("row {row}, column {column}: {value}", row="%{y}", column="%{x}", value="%{z}")
        + "<extra></extra>",
    )
    fig.update_xaxes(constrain="domain", showgrid=False)
    return fig.update_yaxes(autorange="reversed", scaleanchor="x", constrain="domain", showgrid=False)
