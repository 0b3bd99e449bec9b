"""Deal the rows out to training, validation and test."""

import numpy as np
import streamlit as st

from lab.figures.colours import PARTS
from lab.figures.maps import Map, thinned
from lab.figures.miniatures import strip
from lab.notices import shortened
from lab.prepare.split import PRESETS
from pages.ui.controls import controls
from pages.ui.display import cards, chart, heading, ink, sheet, strip_image
from pages.ui.messages import show_notices
from pages.ui.state import bound, change, workspace

PURPOSES = {
    "training": "The model learns from these.",
    "validation": "You check and tune it on these.",
    "test": "Sealed for one final check.",
}

lab = workspace()
spec = lab.spec
dataset, plan, parts = spec.dataset, spec.split, spec.parts.parts


def share_slider(name: str) -> None:
    control = plan.controls()[name]
    tie = bound(f"share {name}", round(getattr(plan, name)), lambda share: change("split", {name: share}))
    st.slider(control.label, 0, 90, help=control.help, **tie)


def dealing_controls() -> None:
    def deal_by(way: str) -> None:
        change("split", {"by": way, "column": "" if way == "random" else next(iter(dataset.keys(way)), "")})

    by, column = plan.controls()["by"], plan.controls()["column"]
    st.selectbox(
        by.label, by.names or (), format_func=by.show, help=by.help, filter_mode=None, **bound("by", plan.by, deal_by)
    )
    if plan.by != "random":
        tie = bound("split column", plan.column, lambda name: change("split", {"column": name}))
        st.selectbox(column.label, dataset.keys(plan.by), format_func=shortened, help=column.help, **tie)


heading("Split")
picture, settings = st.columns([3, 1], gap="medium")

with settings:
    st.pills(
        "Common splits",
        PRESETS,
        wrap=True,
        help="Shares in percent: training/test, or training/validation/test.",
        **bound(
            "ratio",
            plan.ratio if plan.ratio in PRESETS else None,
            lambda ratio: lab.put("split", lab.spec.split.with_ratio(ratio or plan.ratio)),
        ),
    )
    share_slider("validation")
    share_slider("test")
    if dataset.columns:
        dealing_controls()
    controls("split", "shown")
    st.page_link("pages/train.py", label="Next: fit a model", icon=":material/arrow_forward:")

with picture:
    cards((part, f"{part.capitalize()} rows", f"{len(rows):,}", PURPOSES[part]) for part, rows in parts.items())
    show_notices(spec.parts.notices)
    strip_image(strip(len(dataset.rows), parts), "The rows in order, each in the colour of its part")
    st.caption("The rows from the first to the last, each as a stripe in the colour of its part.")
    plane, drawn = lab.plane(spec), thinned(len(dataset.rows))
    drawing = Map(dataset, plane, ink(), 400)
    for (part, rows), symbol in zip(parts.items(), ("circle", "diamond", "x"), strict=True):
        points = plane.place(dataset.rows.take(np.intersect1d(rows, drawn)))
        drawing.marks(points, part, color=PARTS[part], symbol=symbol, size=5 if part == "training" else 7)
    chart(drawing.figure, "Where the rows of each part lie")
    if len(drawn) < len(dataset.rows):
        st.caption(f"The picture shows a random {len(drawn):,} of the rows.")
    if dataset.classes:
        counts = [np.bincount(spec.rows(part).targets, minlength=len(dataset.classes)) for part in parts]
        sheet(
            ["Class", *map(str.capitalize, parts)],
            (
                [name, *(f"{each[label]:,} ({each[label] / each.sum():.0%})" if each.any() else "–" for each in counts)]
                for label, name in enumerate(dataset.classes)
            ),
        )
