"""Which rows went where."""

import streamlit as st

from lab.experiment.spec import Spec
from lab.views.parts import class_counts, parts_map, parts_strip
from pages.shared.blocks import draw_blocks
from pages.shared.messages import show_notices
from pages.shared.state import current_workspace
from pages.split.dividers import show_dividers


def show_parts(spec: Spec) -> None:
    show_dividers(spec)
    parts_picture(spec, 400)
    show_notices(spec.parts.notices)
    rows_in_order(spec)
    class_mix(spec)


def parts_picture(spec: Spec, height: int) -> None:
    draw_blocks(parts_map(spec, current_workspace().projection(spec), height))


def rows_in_order(spec: Spec) -> None:
    with st.container(gap="xsmall"):
        draw_blocks(parts_strip(spec))


def class_mix(spec: Spec) -> None:
    draw_blocks(class_counts(spec))
