"""Which rows went where."""

import numpy as np
import streamlit as st

from lab.evaluate.formatting import PART_NAMES
from lab.experiment.spec import Spec
from lab.figures.colours import PARTS
from lab.figures.maps import Dots, Map, thinned
from lab.figures.miniatures import strip
from lab.i18n.text import _, ngettext, translated
from pages.shared.chart import chart
from pages.shared.display import strip_image, table
from pages.shared.messages import show_notices
from pages.shared.state import current_workspace
from pages.split.dividers import show_dividers

_LOOKS = {"training": ("circle", 5), "validation": ("diamond", 6), "test": ("square", 6)}


def show_parts(spec: Spec) -> None:
    show_dividers(spec)
    parts_picture(spec, 400)
    show_notices(spec.parts.notices)
    rows_in_order(spec)
    class_mix(spec)


def parts_picture(spec: Spec, height: int) -> None:
    dataset = spec.dataset
    projection, drawn = current_workspace().projection(spec), thinned(len(dataset.rows))
    drawing = Map(dataset, projection, height)
    places = {
        part: projection.place(dataset.rows.take(np.intersect1d(rows, drawn)))
        for part, rows in spec.parts.parts.items()
    }
    drawing.dots(
        Dots(points, translated(PART_NAMES[part]), PARTS[part], *_LOOKS[part]) for part, points in places.items()
    )
    chart(drawing.figure, _("Each row as a point, in the colour of its part"))
    if len(drawn) < len(dataset.rows):
        st.caption(
            ngettext("The picture shows {count:,} random row.", "The picture shows {count:,} random rows.", len(drawn))
        )


def rows_in_order(spec: Spec) -> None:
    with st.container(gap="xsmall"):
        st.caption(_("Each stripe is one row, from the first to the last. Its colour shows its part."))
        strip_image(
            strip(len(spec.dataset.rows), spec.parts.parts), _("The rows in order, each in the colour of its part")
        )


def class_mix(spec: Spec) -> None:
    if not (classes := spec.dataset.classes):
        return
    counts = {part: np.bincount(spec.rows(part).targets, minlength=len(classes)) for part in spec.parts.parts}

    def cell(each: np.ndarray, label: int) -> str:
        return f"{each[label]:,} ({each[label] / each.sum():.0%})" if each.any() else "–"

    table(
        [_("Class"), *(PART_NAMES[part] for part in counts)],
        ([name, *(cell(each, label) for each in counts.values())] for label, name in enumerate(classes)),
    )
