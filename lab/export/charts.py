"""What `assets/export/charts.html.jinja` needs, to draw Plotly figures in a file that stands alone."""

import gzip

import plotly.graph_objects as go

from lab.figures.colours import INK
from lab.i18n.formats import symbols
from lab.i18n.language import current_language
from lab.paths import PLOTLY


def plotly_script() -> str:
    return gzip.decompress(PLOTLY.read_bytes()).decode()


def chart_json(drawing: go.Figure, width: int) -> str:
    """On a page, the browser would bring the theme."""
    font = {"family": "system-ui, sans-serif", "size": 12, "color": INK}
    marks = symbols(current_language())
    drawing.update_layout(separators=marks.decimal + marks.group)
    drawing.update_layout(width=width, font=font, paper_bgcolor="white", plot_bgcolor="white")
    return drawing.to_json()
