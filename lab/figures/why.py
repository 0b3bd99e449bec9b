"""Figures of what a model's answers depend on."""

import numpy as np
import plotly.graph_objects as go

from lab.evaluate.formatting import SHARES
from lab.explain.effect import Effect
from lab.explain.importance import Importances
from lab.figures.base import figure, literal
from lab.figures.colours import INK, NEUTRAL, PARTS, class_colour
from lab.figures.dates import date_ticks, is_date
from lab.i18n.text import _, ngettext, translated
from lab.notices import short_names, shortened

MOST_BARS, _SINGLE_ROWS, _BINS = 12, 20, 40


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


def effect_chart(effect: Effect) -> go.Figure:
    colour = class_colour(effect.scale.label)
    answers = {"tickformat": ".0%", "hoverformat": ".1%"} if effect.scale.kind == "chance" else {}
    if effect.scale.kind == "chance" and effect.curves.max() < 0.1:
        answers["tickformat"] = ".1%"
    single = effect.curves[np.unique(np.linspace(0, len(effect.curves) - 1, _SINGLE_ROWS).astype(int))]
    return (_effect_bars if effect.is_category else _effect_curve)(effect, single, colour, answers)


def _effect_curve(effect: Effect, single: np.ndarray, colour: str, answers: dict[str, str]) -> go.Figure:
    values, known = np.array(effect.values), effect.cells.dropna().to_numpy()
    across: dict[str, object] = {"anchor": "y2"}
    if is_date(effect.spec.dataset, effect.column) and len(values) > 1:
        ticks = date_ticks(values[0], values[-1])
        across |= {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    fig = figure(
        *(shortened(effect.column, 60), effect.scale.title, 420),
        xaxis=across,
        yaxis={"domain": [0.17, 1], **answers},
        yaxis2={"domain": [0, 0.13], "visible": False, "fixedrange": True},
    )
    gaps = np.full((len(single), 1), np.nan)  # one trace draws much faster than twenty
    fig.add_scatter(
        x=np.tile(np.append(values, np.nan), len(single)),
        y=np.hstack([single, gaps]).ravel(),
        mode="lines",
        name=literal(_("Single rows")),
        line={"color": NEUTRAL, "width": 1},
        opacity=0.45,
        hoverinfo="skip",
    )
    fig.add_scatter(
        x=values,
        y=effect.mean,
        mode="lines+markers" if len(values) <= MOST_BARS else "lines",
        name=literal(_("Average")),
        line={"color": colour, "width": 4},
        marker={"size": 9},
        legendrank=1,
        hovertext=[
            f"{literal(label)}: {effect.scale.format(y)}" for label, y in zip(effect.labels, effect.mean, strict=True)
        ],
        hoverinfo="text",
    )
    # A bin spans a whole number of the column's own steps, or whole numbers would make a false pattern.
    step = np.diff(np.unique(known)).min() if len(values) > 1 else 1
    width = step * max(1, np.ceil(np.ptp(values) / _BINS / step))
    counts, edges = np.histogram(known, np.arange(values[0] - step / 2, values[-1] + width, width))
    fig.add_bar(
        x=edges[:-1] + width / 2,
        y=counts,
        yaxis="y2",
        name=literal(_("Where the training rows lie")),
        marker={"color": PARTS["training"], "opacity": 0.6},
        hoverinfo="y",
    )
    return fig


def _effect_bars(effect: Effect, single: np.ndarray, colour: str, answers: dict[str, str]) -> go.Figure:
    labels, counts = [translated(label) for label in effect.labels], effect.cells.value_counts(dropna=False)
    names, places = short_names(labels, 22), np.arange(len(labels))
    rows = [ngettext("{count:,} row", "{count:,} rows", counts[value]) for value in effect.values]
    between = "<br>" if len(labels) <= MOST_BARS // 2 else " · "
    ticks = [f"<b>{literal(names[label])}</b>{between}{literal(n)}" for label, n in zip(labels, rows, strict=True)]
    fig = figure(
        *(effect.scale.title, "", 110 + min(310, 80 * len(labels))),
        xaxis={"zeroline": True, "showgrid": True, **answers},
        yaxis={"tickvals": places, "ticktext": ticks, "range": [len(labels) - 0.5, -0.5], "showgrid": False},
    )
    fig.add_bar(
        x=effect.mean,
        y=places,
        orientation="h",
        width=0.7,
        name=literal(_("Average")),
        marker={"color": colour},
        hoverinfo="x",
    )
    fig.add_scatter(
        x=single.ravel(),
        y=(places + np.linspace(-0.25, 0.25, len(single))[:, None]).ravel(),
        mode="markers",
        name=literal(_("Single rows")),
        marker={"color": INK, "size": 4, "opacity": 0.55},
        hoverinfo="skip",
    )
    return fig
