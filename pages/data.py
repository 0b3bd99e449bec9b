"""Pick the data and see it."""

from itertools import groupby

import numpy as np
import streamlit as st

from lab.data.catalog import SOURCES
from lab.figures.maps import MOST_POINTS, Map
from lab.figures.miniatures import thumbnail
from lab.notices import counted
from pages.ui.controls import controls
from pages.ui.display import chart, heading, ink
from pages.ui.messages import plain, show_notices
from pages.ui.state import act, workspace

lab = workspace()
source, dataset = lab.spec.data, lab.spec.dataset
heading("Data")

shelves = {shelf: list(entries) for shelf, entries in groupby(SOURCES.values(), lambda entry: entry.shelf)}
shelf = st.segmented_control(
    "Kind of data", list(shelves), default=source.shelf, required=True, key="shelf", label_visibility="collapsed"
)
with st.container(horizontal=True, key="gallery"):
    for entry in shelves[shelf]:
        st.button(
            f"![]({thumbnail(entry())}){entry.title}",
            key=f"source {entry.key}",
            type="primary" if entry.key == source.key else "secondary",
            on_click=act,
            args=(lab.choose_data, source if entry.key == source.key else entry()),
        )

picture, settings = st.columns([3, 1], gap="medium")
with settings:
    controls("data", "shown")
    st.page_link("pages/split.py", label="Next: split the rows", icon=":material/arrow_forward:")
with picture:
    st.markdown(f"**{plain(source.question)}** {plain(source.teaches)}")
    show_notices(dataset.notices)
    drawing = Map(dataset, lab.plane(lab.spec), ink(), 400)
    drawing.rows(dataset.rows)
    chart(drawing.figure, "The labelled points")
    counts = [np.sum(dataset.rows.targets == label) for label in range(len(dataset.classes))]
    mix = ", ".join(f"{count:,} '{name}'" for name, count in zip(dataset.classes, counts, strict=True))
    sampled = f" The picture shows a random {MOST_POINTS:,}." if len(dataset.rows) > MOST_POINTS else ""
    st.caption(plain(f"{counted(len(dataset.rows), 'row')}{mix and ': ' + mix}.{sampled} {source.credit}"))
