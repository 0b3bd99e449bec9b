"""Figures of what a model's answers depend on."""

import numpy as np
import plotly.graph_objects as go

from lab.evaluate.formatting import SHARES
from lab.explain.importance import Importances
from lab.figures.base import figure, literal
from lab.figures.colours import INK, NEUTRAL, PARTS
from lab.i18n.text import _, translated
from lab.notices import short_names

MOST_BARS = 12


def importance_chart(found: Importances) -> go.Figure:
    """The most important columns stand at 0, 1, 2... from the top."""
    shown, unit = found.ranked[:MOST_BARS], 100 if found.spec.metric in SHARES else 1
    names = short_names((translated(each.name) for each in shown), 24)
    ticks = [literal(names[translated(each.name)]) for each in shown]
    fig = figure(
        *(found.axis_title, "", 110 + min(28 * MOST_BARS, 64 * len(shown))),
        xaxis={"zeroline": True, "showgrid": True},
        yaxis={"tickvals": list(range(len(shown))), "ticktext": ticks, "range": [len(shown) - 0.5, -0.5]}
        | {"showgrid": False},
        barmode="overlay",
        showlegend=True,
    )
    kinds = (
        (True, _("Clearly matters"), {"color": PARTS[found.spec.scored_part]}),
        (False, _("Cannot be told from zero"), {"color": NEUTRAL, "opacity": 0.55, "pattern": {"shape": "/"}}),
    )
    for clear, name, marker in kinds:
        if places := [place for place, each in enumerate(shown) if each.clear == clear]:
            fig.add_bar(
                x=[unit * shown[place].mean for place in places],
                y=places,
                orientation="h",
                width=0.7,
                name=literal(name),
                marker=marker,
                hovertext=[
                    f"{ticks[p]}: {found.format(shown[p].mean)} ± {found.format(shown[p].spread)}" for p in places
                ],
                hoverinfo="text",
            )
    fig.add_scatter(
        x=unit * np.concatenate([each.drops for each in shown]),
        y=(np.arange(len(shown))[:, None] + np.linspace(-0.2, 0.2, found.repeats)).ravel(),
        mode="markers",
        name=literal(_("One shuffle")),
        marker={"color": INK, "size": 4, "opacity": 0.7},
        hoverinfo="skip",
    )
    return fig
