"""Draws a view of `lab.views` on the page."""

from collections.abc import Iterable

import streamlit as st

from lab.views.blocks import Block, Caption, Chart, Columns, Lead, NamedValue, Table
from pages.shared.chart import chart
from pages.shared.display import table
from pages.shared.messages import escaped


def draw_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case str():
                st.html(block)
            case Chart(figure, alt):
                chart(figure, alt)
            case Caption(text):
                st.caption(escaped(text))
            case Lead(finding, rest):
                st.markdown(f"**{escaped(finding)}** {escaped(rest)}")
            case NamedValue(name, value):
                st.markdown(f"{escaped(name)}: **{escaped(value)}**")
            case Table(header, rows, pages_of):
                table(header, rows, pages_of)
            case Columns(widths, columns):
                for column, inside in zip(st.columns(widths, gap="medium"), columns, strict=True):
                    with column:
                        draw_blocks(inside)
