"""The zoomable map of a model's answers."""

from contextlib import nullcontext

import streamlit as st

from lab.data.dataset import Box
from lab.evaluate.surface import DecisionSurface
from lab.experiment.result import Result
from lab.figures.maps import MOST_POINTS, Map
from lab.i18n.text import _, joined
from pages.shared.chart import chart
from pages.shared.controls import view_controls
from pages.shared.messages import escaped
from pages.shared.state import current_workspace

SHARP_NODES, QUICK_NODES = 160_000, 15_000
_TALL = 450  # on the Evaluate page, the verdict's headline still fits under this on a laptop


class ZoomableMap(Map):
    """Zooming asks the model again inside the smaller box, so the boundary stays sharp at any depth."""

    def __init__(self, result: Result, moving: bool = False, tall: bool = False) -> None:
        """A model that is still training gets a coarser picture, which takes less from its run."""
        self._whole = current_workspace().projection(result.spec)
        self._key = f"zoom {self._whole}"
        projection = self._whole.zoomed(st.session_state.get(self._key))
        with nullcontext() if moving else st.spinner(_("Drawing the boundary…")):
            nodes = QUICK_NODES if moving else SHARP_NODES
            self.model_surface: DecisionSurface | None = result.surface(projection, nodes)
        super().__init__(result.spec.dataset, projection, _TALL if tall else 360)
        self.surface(self.model_surface)

    def show(self, alt: str, rows: int) -> None:
        chart(self.figure, alt, on_box=self._zoom_in)
        with st.container(key="aside-zoom", horizontal=True, vertical_alignment="center"):
            sampled = _("It shows {count:,} of the rows, chosen at random.", count=MOST_POINTS) * (rows > MOST_POINTS)
            st.caption(escaped(joined([_("Drag a box on the picture to zoom in."), sampled, self._whole.remark])))
            if self._key in st.session_state:
                st.button(_("Zoom out"), on_click=st.session_state.pop, args=(self._key,))

    def _zoom_in(self, box: Box) -> None:
        left, bottom, right, top = box
        if right - left > 1e-9 * abs(right) and top - bottom > 1e-9 * abs(top):
            st.session_state[self._key] = box


def choose_axes(result: Result) -> None:
    if result.spec.same_rows(current_workspace().spec):
        view_controls()
