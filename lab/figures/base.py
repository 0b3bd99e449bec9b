"""What all Plotly figures share."""

import base64
import html
import io
from typing import Any

import plotly.graph_objects as go
from PIL import Image

from lab.i18n.text import translated


def literal(text: str) -> str:
    """Translates a message, and escapes it, because Plotly renders some HTML."""
    return html.escape(translated(text), quote=False)


def figure(across: str, up: str, height: int = 340, **layout: Any) -> go.Figure:
    """Axes are fixed, so that a finger on a chart scrolls the page. Margins are wide, as growing one costs a redraw.

    `xaxis` and `yaxis` add to the usual settings, which is much quicker than updating them afterwards.
    """
    axis = {"fixedrange": True, "automargin": True, "zeroline": False, "tickfont": {"size": 13}}
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0, "itemsizing": "constant"}
    return go.Figure(
        layout={
            "template": "none",  # the page brings the theme; building Plotly's own takes a tenth of a second
            "height": height,
            "margin": {"l": 60, "r": 26, "t": 43, "b": 51},
            "legend": legend | {"font": {"size": 13}} | layout.pop("legend", {}),
            "xaxis": {"title": {"text": literal(across)}, **axis, **layout.pop("xaxis", {})},
            "yaxis": {"title": {"text": literal(up)}, "ticklabelstandoff": 4, **axis, **layout.pop("yaxis", {})},
            "dragmode": False,
            **layout,
        }
    )


def data_url(image: Image.Image) -> str:
    packed = io.BytesIO()
    image.save(packed, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(packed.getvalue()).decode()
