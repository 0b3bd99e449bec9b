"""The zoomable map of a model's answers."""

from collections.abc import Callable
from contextlib import nullcontext

import streamlit as st

from lab.data.dataset import Box
from lab.evaluate.surface import DecisionSurface
from lab.experiment.result import Result
from lab.figures.maps import MOST_POINTS, Map
from lab.i18n.text import _, joined
from lab.views.drawn import drawn_once
from lab.views.scores import Cell
from pages.shared.chart import chart
from pages.shared.controls import view_controls
from pages.shared.messages import escaped
from pages.shared.state import current_workspace

SHARP_NODES, QUICK_NODES = 160_000, 15_000
_TALL = 450  # on the Evaluate page, the verdict's headline still fits under this on a laptop


def show_map(
    result: Result,
    part: str,
    add_rows: Callable[[Map, DecisionSurface | None], str],
    moving: bool,
    tall: bool,
    cell: Cell | None = None,
) -> None:
    """Zooming asks the model again inside the smaller box, so the boundary stays sharp at any depth.

    `add_rows` returns the map's description. A model that is still training gets a coarser picture, which takes less
    from its run.
    """
    spec, whole = result.spec, current_workspace().projection(result.spec)
    key = f"zoom {hash(whole)}"
    box = st.session_state.get(key)
    projection = whole.zoomed(box)
    with nullcontext() if moving else st.spinner(_("Drawing the boundary…")):
        surface = result.surface(projection, QUICK_NODES if moving else SHARP_NODES)

    def draw() -> tuple[str, str]:
        drawing = Map(spec.dataset, projection, _TALL if tall else 360)
        drawing.surface(surface)
        alt = add_rows(drawing, surface)
        return drawing.figure.to_json(), alt

    def zoom_in(box: Box) -> None:
        left, bottom, right, top = box
        if right - left > 1e-9 * abs(right) and top - bottom > 1e-9 * abs(top):
            st.session_state[key] = box

    model = spec.model, spec.scoring, result.step, part, result.outputs(part)
    figure, alt = drawn_once(draw, spec.dataset, *model, whole, box, moving, tall, cell)
    chart(figure, alt, on_box=zoom_in)
    with st.container(key="aside-zoom", horizontal=True, vertical_alignment="center"):
        is_sampled = len(spec.rows(part)) > MOST_POINTS
        sampled = _("It shows {count:,} of the rows, chosen at random.", count=MOST_POINTS) * is_sampled
        st.caption(escaped(joined([_("Drag a box on the picture to zoom in."), sampled, whole.remark])))
        if box:
            st.button(_("Zoom out"), on_click=st.session_state.pop, args=(key,))


def choose_axes(result: Result) -> None:
    if result.spec.same_rows(current_workspace().spec):
        view_controls()
