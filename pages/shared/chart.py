"""A Plotly figure on the page. `st.plotly_chart` would draw each one several times, and also those out of sight."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from lab.data.dataset import Box
from lab.views.blocks import PLOT_HTML, Chart
from pages.shared.component import component, place_of


def chart(
    figure: go.Figure | str,
    alt: str,
    on_click: Callable[[float, float], object] | None = None,
    on_box: Callable[[Box], object] | None = None,
) -> None:
    """The figure may be given as its JSON. The callbacks are given places in the axes' own units."""
    holder = st.container(gap=None)
    key = f"chart {place_of(holder)}"

    def reported() -> None:
        match st.session_state[key].get("place"):
            case [int() | float() as across, int() | float() as up] if on_click:
                on_click(across, up)
            case [_, _, _, _] as ends if on_box:
                (left, right), (bottom, top) = sorted(ends[:2]), sorted(ends[2:])
                on_box((left, bottom, right, top))

    data = Chart(figure, alt).data("click" if on_click else "box" if on_box else "")
    with holder:
        component("plot", html=PLOT_HTML)(key=key, data=data, on_place_change=reported)


def nearest(place: float, count: int) -> int:
    """For an axis on which that many things stand at 0, 1, 2..."""
    return min(max(round(place), 0), count - 1)
