"""The parts of a view. All text is plain, except a block that is a `str`: that is HTML."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import plotly.graph_objects as go

from lab.figures.colours import INK, PARTS
from lab.i18n.text import _, translated

Card = tuple[str, str, str, str]  # the part whose colour it takes, a name, a value and a remark
PLOT_HTML = (
    '<div class="plot" aria-busy="true"><div role="img"></div><button type="button" class="aside">↓ PNG</button></div>'
)


@dataclass(frozen=True)
class Chart:
    figure: go.Figure | str  # or its JSON
    alt: str

    def data(self, reports: str = "") -> dict[str, str]:
        """For assets/live/plot.js. It can report a "click" or a "box"."""
        alt = translated(self.alt)
        name = "-".join(re.findall(r"\w+", alt.lower()))[:60] or "chart"
        figure = self.figure if isinstance(self.figure, str) else self.figure.to_json()
        return {"figure": figure, "alt": alt, "name": name, "ink": INK, "reports": reports}


@dataclass(frozen=True)
class Caption:
    text: str


@dataclass(frozen=True)
class Lead:
    """A finding in bold, and what follows it."""

    finding: str
    rest: str = ""


@dataclass(frozen=True)
class NamedValue:
    name: str
    value: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    pages_of: str = ""  # its name, if a page should show a few rows at a time


@dataclass(frozen=True)
class Columns:
    widths: Sequence[float]
    columns: Sequence[Sequence["Block"]]


Block = str | Chart | Caption | Lead | NamedValue | Table | Columns


def cards_html(items: Iterable[Card]) -> str:
    pieces = (
        f'<div class="card" style="border-color: {PARTS[part]}">{escape(translated(name))}'
        f"<strong>{escape(translated(value))}</strong><small>{escape(translated(remark))}</small></div>"
        for part, name, value, remark in items
    )
    return f'<div class="cards">{"".join(pieces)}</div>'


def why_html(*paragraphs: str) -> str:
    """The reasons and numbers behind a finding, folded away."""
    body = "".join(f"<p>{escape(translated(text))}</p>" for text in paragraphs if text)
    return f'<details class="why aside"><summary>{escape(_("Why?"))}</summary>{body}</details>'


def finding_html(sentence: str) -> str:
    return f'<p class="instrument-finding">{escape(translated(sentence))}</p>'


def strip_html(address: str, alt: str) -> str:
    return f'<img class="strip" src="{address}" alt="{escape(translated(alt))}">'


def table_html(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(translated(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line(row, "td") for row in rows)
    return f'<div class="sheet" tabindex="0"><table><thead>{line(header, "th")}</thead>{body}</table></div>'
