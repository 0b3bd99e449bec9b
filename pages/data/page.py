"""Pick the data and see it."""

import numpy as np
import streamlit as st

from lab.data.drawing import Drawing
from lab.data.tabular import Tabular
from lab.figures.maps import MOST_POINTS, Map
from lab.notices import counted, short_names
from lab.project.locks import KIND
from lab.workspace import reading
from pages.data.columns import column_list, target_controls
from pages.data.gallery import shelf_picker, show_tiles
from pages.data.target_question import stop_to_ask
from pages.data.upload import bring_your_own
from pages.shared.chart import chart
from pages.shared.controls import controls, folded_controls, view_controls
from pages.shared.display import heading, next_page
from pages.shared.examples import picture_tiles
from pages.shared.feature_vector import what_the_model_sees
from pages.shared.messages import escaped, show_notices
from pages.shared.state import choose_data, current_workspace, guarded

workspace = current_workspace()


top = st.container()
if not workspace.project.locks.is_locked("data", KIND):
    bring_your_own() if (shelf := shelf_picker()) == "own" else show_tiles(shelf)
workspace = current_workspace()
with top:  # only now, as an upload may have changed the experiment
    heading()
if (task := workspace.tasks.find(reading.TASK)) and task.running:
    st.stop()  # a change to the data on show would undo the one that is under way
source, dataset = workspace.spec.data, workspace.spec.dataset
stop_to_ask()
if isinstance(source, Tabular):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not workspace.project.locks.is_locked("data", "target"):
            target_controls(source, dataset)
        next_page("split", "Next: split the rows")
picture, settings = st.columns([3, 1], gap="medium")

with settings:
    controls("data", "shown")
    view_controls(slicing=False)
    folded_controls("data")
    if isinstance(source, Drawing):
        st.page_link("pages/train/page.py", label="Draw on the Train page", icon=":material/brush:")
        st.button("Start again", on_click=guarded, args=(choose_data, Drawing(classes=source.classes)))
        drawings = [each for each in workspace.project.earlier_data if isinstance(each, Drawing)]
        for place, each in enumerate(drawings[:-6:-1]):
            label = f"Back to your drawing of {len(each.marks):,} points"
            st.button(label, f"drawing {place}", icon=":material/undo:", on_click=guarded, args=(choose_data, each))
    if not isinstance(source, Tabular):
        next_page("split", "Next: split the rows")

with picture:
    st.markdown(f"**{escaped(source.question)}** {escaped(source.teaches)}")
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
        drawing = Map(dataset, workspace.projection(workspace.spec), 400)
        drawing.rows(dataset.rows)
        chart(drawing.figure, "The labelled rows, as points")
    labels = short_names(dataset.classes[:12]).values()
    mix = ", ".join(f"{np.sum(dataset.rows.targets == c):,} '{label}'" for c, label in enumerate(labels))
    sampled = f" The picture shows a random {MOST_POINTS:,}." * (
        len(dataset.rows) > MOST_POINTS and not dataset.picture
    )
    st.caption(escaped(f"{counted(len(dataset.rows), 'row')}{mix and ': ' + mix}.{sampled} {source.credit}"))

if isinstance(source, Tabular):
    column_list(source, dataset)
what_the_model_sees(workspace.spec)
