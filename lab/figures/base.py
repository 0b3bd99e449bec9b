"""What all Plotly figures share."""

import base64
import html
import io
from typing import Any

import plotly.graph_objects as go
from PIL import Image


def literal(text: str) -> str:
    """Plotly renders some HTML, and a name must stay a name."""
    return html.escape(text, quote=False)


def figure(across: str, up: str, height: int = 340, **layout: Any) -> go.Figure:
    """Axes are fixed, so that a finger on a chart scrolls the page."""
    axis = {"fixedrange": True, "automargin": True, "zeroline": False, "tickfont": {"size": 13}}
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0, "itemsizing": "constant"}
    return go.Figure(
        layout={
            "template": "none",  # Streamlit brings the theme; building Plotly's own takes a tenth of a second
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": legend | {"font": {"size": 13}},
            "xaxis": {"title": {"text": literal(across)}, **axis},
            "yaxis": {"title": {"text": literal(up)}, **axis},
            "dragmode": False,
            **layout,
        }
    )


def data_address(image: Image.Image) -> str:
    packed = io.BytesIO()
    image.save(packed, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(packed.getvalue()).decode()
