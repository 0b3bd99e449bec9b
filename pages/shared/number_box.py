"""The box for a number with decimals. A browser's own follows the language of its menus, and can drop a comma."""

import math
from typing import Any

import streamlit as st

from lab.notices import UserError
from lab.reading.typed import typed_number, written_number
from pages.shared.messages import escaped

_MOST_CHARACTERS = 40


def number_box(label: str, value: float | None, key: str, width: Any = "stretch", **options: Any) -> float | None:
    """None if it is empty. NaN if it holds no clear number, and it then says so."""
    with st.container(width=width, gap=None):
        text = st.text_input(label, written_number(value), _MOST_CHARACTERS, key, autocomplete="off", **options)
        return checked_number(text)


def checked_number(text: str) -> float | None:
    try:
        return typed_number(text)
    except UserError as error:
        st.error(escaped(error.text))
        return math.nan
