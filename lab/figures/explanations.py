"""Figures of how a model decides."""

import numpy as np
import plotly.graph_objects as go

from lab.evaluate.formatting import number
from lab.figures.base import figure, literal
from lab.figures.colours import NEUTRAL, class_colour
from lab.i18n.text import _, ngettext, pattern, translated
from lab.models.explanations import Bars, TreeNode
from lab.notices import shortened

MOST_BARS = 20


def bar_chart(bars: Bars, classes: tuple[str, ...]) -> go.Figure:
    sizes = abs(np.array(list(bars.series.values()))).max(axis=0)
    shown = np.arange(len(sizes)) if len(sizes) <= MOST_BARS else np.argsort(-sizes, kind="stable")[:MOST_BARS]
    if bars.signed and len(bars.series) == 1 and len(sizes) > MOST_BARS:
        by_weight = np.argsort(-next(iter(bars.series.values())), kind="stable")
        shown = np.append(by_weight[: MOST_BARS // 2], by_weight[-MOST_BARS // 2 :])
    height = 90 + len(shown) * (14 + 8 * len(bars.series))
    names = [literal(shortened(bars.inputs[place], 40)) for place in shown]
    fig = figure(
        *("", "", min(height, 900)),
        xaxis={"zeroline": True, "showgrid": True},
        yaxis={"tickvals": list(range(len(shown))), "ticktext": names, "autorange": "reversed"},
        showlegend=len(bars.series) > 1,
    )
    for name, values in bars.series.items():
        if len(bars.series) > 1:
            colour: object = class_colour(classes.index(name))
        elif len(classes) == 2 and name == "weight":
            colour = [class_colour(int(value > 0)) for value in values[shown]]
        else:
            colour = NEUTRAL
        fig.add_bar(x=values[shown], y=np.arange(len(shown)), orientation="h", name=literal(name), marker_color=colour)
    return fig


def levels(branch: TreeNode) -> int:
    return 1 + max(levels(branch.yes), levels(branch.no)) if branch.yes and branch.no else 0


def _quoted(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n")


def tree_diagram(root: TreeNode, classes: tuple[str, ...], depth: int) -> str:
    """Graphviz text. The tree grows to the right, where a deep one only gets taller and its words stay legible.

    Its words get their colour from tree.css, so that they follow a change of theme without a rerun.
    """
    lines = [
        'digraph { rankdir=LR; bgcolor="transparent"; nodesep=0.08; ranksep=0.2;',
        'node [shape=box, style="rounded,filled", fontname="sans-serif", fontsize=11, height=0.3];',
        f'edge [fontname="sans-serif", fontsize=10, color="{NEUTRAL}", arrowsize=0.6];',
    ]

    def add(branch: TreeNode, name: str) -> None:
        label = int(branch.value.argmax())
        colour = class_colour(label) if classes else NEUTRAL
        splits = branch.yes and branch.no and len(name) <= depth
        rows = ngettext("{count:,} row", "{count:,} rows", branch.rows)
        if splits:
            title = _("{question}?", question=branch.question)
        else:
            title = (
                pattern("{name} ({share:.0%})", name=classes[label], share=branch.value[label])
                if classes
                else number(float(branch.value[0]))
            )
            if branch.yes or branch.hidden_below:
                rows = ngettext(
                    "{count:,} row, more questions follow", "{count:,} rows, more questions follow", branch.rows
                )
        quoted = _quoted(f"{translated(title)}\n{rows}")
        lines.append(f'{name} [label="{quoted}", color="{colour}", fillcolor="{colour}{"11" if splits else "55"}"];')
        for letter, word, child in (("y", _("yes"), branch.yes), ("n", _("no"), branch.no)):
            if splits and child:
                lines.append(f'{name} -> {name}{letter} [label="{_quoted(word)}"];')
                add(child, name + letter)

    add(root, "t")
    return "\n".join([*lines, "}"])
