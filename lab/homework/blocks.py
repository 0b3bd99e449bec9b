"""Blocks as the values that assets/homework/blocks.js draws."""

from collections.abc import Iterable
from html import escape
from typing import Any

from lab.homework.pictures import Component, Recorded, Rule, Slider
from lab.i18n.text import translated
from lab.live.encoding import in_language, pack
from lab.views.blocks import Caption, Chart, Columns, Lead, NamedValue, Table, table_html


class Pool:
    """Holds each large value once, however many stops show it. Others refer to it by its place."""

    def __init__(self) -> None:
        self.places: dict[bytes, int] = {}

    def add(self, value: dict[str, Any]) -> int:
        return self.places.setdefault(pack(in_language(value)), len(self.places))

    def add_blocks(self, blocks: Iterable[Recorded]) -> list[int]:
        return [self.add(self._encoded(block)) for block in blocks if block != Caption("")]

    def _encoded(self, block: Recorded) -> dict[str, Any]:
        match block:
            case Chart():
                return {"kind": "plot", "data": block.data()}
            case Component(name, data):
                return {"kind": name, "data": data}
            case Rule(chart, data):
                return {"kind": "rule", "chart": chart.data(), **data}
            case Columns(widths, columns):
                return {"kind": "columns", "widths": widths, "columns": [self.add_blocks(each) for each in columns]}
            case Slider(label, texts, views, start):
                pooled = [self.add_blocks(view) for view in views]
                return {"kind": "slider", "label": label, "texts": texts, "views": pooled, "start": start}
        return {"kind": "html", "html": _html(block)}


def _html(block: str | Caption | Lead | NamedValue | Table) -> str:
    match block:
        case Caption(text):
            return f'<p class="caption">{_escaped(text)}</p>'
        case Lead(finding, rest):
            return f"<p><strong>{_escaped(finding)}</strong> {_escaped(rest)}</p>"
        case NamedValue(name, value):
            return f"<p>{_escaped(name)}: <strong>{_escaped(value)}</strong></p>"
        case Table(header, rows):
            return table_html(header, rows)
    return block


def _escaped(text: str) -> str:
    return escape(translated(text))
