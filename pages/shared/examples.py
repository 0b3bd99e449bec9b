"""Rows shown as pictures."""

from collections.abc import Sequence

import streamlit as st

from lab.data.dataset import Dataset, Rows
from lab.views.rows import tiles_html


def picture_tiles(dataset: Dataset, rows: Rows, captions: Sequence[str]) -> None:
    st.html(tiles_html(dataset, rows, captions))
