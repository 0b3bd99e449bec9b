"""Pick the data and see it."""

from itertools import groupby

import numpy as np
import streamlit as st

from lab.data.catalog import SOURCES
from lab.data.drawing import Drawing
from lab.data.own import OWN_SHELF, Own
from lab.data.tabular import Tabular
from lab.figures.maps import MOST_POINTS, Map
from lab.figures.miniatures import thumbnail
from lab.notices import counted, shortened
from lab.workspace.locks import KIND
from pages.ui.chart import chart
from pages.ui.columns import column_list, target_controls
from pages.ui.controls import controls, folded_controls, view_controls
from pages.ui.display import heading, next_page
from pages.ui.examples import picture_tiles
from pages.ui.messages import plain, show_notices
from pages.ui.model_view import what_the_model_sees
from pages.ui.own_data import bring_your_own, keep_within_reach
from pages.ui.state import act, workspace

lab = workspace()


def gallery() -> None:
    shelves = {shelf: list(entries) for shelf, entries in groupby(SOURCES.values(), lambda entry: entry.shelf)}
    first = st.session_state.setdefault("shelf", OWN_SHELF if lab.awaited else lab.spec.data.shelf)
    shelf = st.segmented_control(
        "Kind of data",
        [*shelves, OWN_SHELF],
        default=first,
        required=True,
        key="shelf",
        label_visibility="collapsed",
        wrap=True,
    )
    if shelf == OWN_SHELF:
        bring_your_own()
    else:
        # In a label, the browser would parse each picture's bytes as Markdown.
        pictures = (f".st-key-source-{each.key} {{--picture: url({thumbnail(each())})}}" for each in shelves[shelf])
        st.html(f"<style>{''.join(pictures)}</style>")
        with st.container(horizontal=True, key="gallery", gap="xsmall"):
            for entry in shelves[shelf]:
                chosen = entry.key == lab.spec.data.key
                st.button(
                    entry.title,
                    key=f"source {entry.key}",
                    type="primary" if chosen else "secondary",
                    on_click=act,
                    args=(lab.choose_data, lab.spec.data if chosen else entry()),
                )


top = st.container()
if not lab.locks.holds("data", KIND):
    gallery()
with top:  # only now, as an upload may have changed the experiment
    heading("Data")
source, dataset = lab.spec.data, lab.spec.dataset
if isinstance(source, Own):
    keep_within_reach(source)
if isinstance(source, Tabular):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not lab.locks.holds("data", "target"):
            target_controls(source, dataset)
        next_page("split", "Next: split the rows")
picture, settings = st.columns([3, 1], gap="medium")

with settings:
    controls("data", "shown")
    view_controls(slicing=False)
    folded_controls("data")
    if isinstance(source, Drawing):
        st.page_link("pages/train.py", label="Draw on the Train page", icon=":material/brush:")
        st.button("Start again", on_click=act, args=(lab.choose_data, Drawing(classes=source.classes)))
    if not isinstance(source, Tabular):
        next_page("split", "Next: split the rows")

with picture:
    st.markdown(f"**{plain(source.question)}** {plain(source.teaches)}")
    show_notices(dataset.notices)
    if dataset.picture:
        known = dataset.known
        firsts = np.concatenate(
            [
                np.flatnonzero(known.targets == c)[: max(1, 30 // len(dataset.classes))]
                for c in range(len(dataset.classes))
            ]
        )
        picture_tiles(dataset, known.take(firsts), [dataset.classes[label] for label in known.targets[firsts]])
    else:
        drawing = Map(dataset, lab.plane(lab.spec), 400)
        drawing.rows(dataset.rows)
        chart(drawing.figure, "The labelled rows, as points")
    mix = ", ".join(
        f"{np.sum(dataset.rows.targets == c):,} '{shortened(name)}'" for c, name in enumerate(dataset.classes[:12])
    )
    sampled = f" The picture shows a random {MOST_POINTS:,}." * (
        len(dataset.rows) > MOST_POINTS and not dataset.picture
    )
    st.caption(plain(f"{counted(len(dataset.rows), 'row')}{mix and ': ' + mix}.{sampled} {source.credit}"))

if isinstance(source, Tabular):
    column_list(source, dataset)
what_the_model_sees(lab.spec)
