"""The target by a column, and a column's distribution."""

import numpy as np
import plotly.graph_objects as go

from lab.columns.grouping import MISSING, OTHER
from lab.evaluate.breakdown import Breakdown
from lab.experiment.column_charts import OpenColumn, format_mean
from lab.figures.base import figure, literal
from lab.figures.colours import CLASSES, INK, NEUTRAL, class_colour
from lab.figures.dates import date_ticks
from lab.i18n.text import _, ngettext, translated
from lab.i18n.width import wrapped
from lab.notices import short_names, shortened

_MOST_BARS, _BAR_HEIGHT, _MARGINS = 30, 18, 110
_MOST_ALONE = 8  # categories in a small chart


def _listed_axis(labels: list[str]) -> dict[str, object]:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels}
    return ticks | {"range": [len(labels) - 0.4, -0.6], "showgrid": False}


def _wrapped(text: str) -> str:
    """On a phone, a long label would leave no room for the bars."""
    return "<br>".join(map(literal, wrapped(translated(text), 22)))


def target_by_column(column: OpenColumn, found: Breakdown, height: int) -> go.Figure:
    groups, target, is_share = found.groups, shortened(column.target, 30), found.label is not None
    means, lows, highs = np.array([(group.mean, group.low, group.high) for group in groups]).T
    lows, highs, places = np.fmin(lows, means), np.fmax(highs, means), list(range(len(groups)))
    # A tiny group's wide interval must not squeeze the others.
    sure = [group.rows >= 5 for group in groups]
    left = 0 if is_share else min([*lows[sure], *means])
    right = max([*highs[sure], *means, *([0.01] if is_share else [])])
    span = right - left or abs(right) or 1
    counts = [ngettext("{count:,} row", "{count:,} rows", group.rows) for group in groups]
    joiner = "<br>" if len(groups) <= 8 else " "
    labels = [
        f'{literal(group.name)}{joiner}<span style="font-size:85%">({literal(count)})</span>'
        for group, count in zip(groups, counts, strict=True)
    ]
    across: dict[str, object] = {"range": [left - 0.05 * span * (not is_share), right + 0.25 * span], "showgrid": True}
    if found.label is None:
        title, colour = _("Mean of {target}", target=target), CLASSES[0]
    else:
        name, colour = shortened(column.classes[found.label], 20), class_colour(found.label)
        title = _("Share with {target} '{name}'", target=target, name=name)
        across |= {"tickformat": ".0%" if right > 0.05 else ".1%"}
        across |= {"tickvals": [0, 0.25, 0.5, 0.75, 1]} if right > 0.75 else {}
    height = max(height, _MARGINS + _BAR_HEIGHT * len(groups) * (2 if joiner == "<br>" else 1))
    fig = figure(title, axis_name(column), height, xaxis=across, yaxis=_listed_axis(labels), hovermode="y")
    hover = [
        _("95% interval: {low} to {high}", low=format_mean(group.low, found), high=format_mean(group.high, found))
        if not np.isnan(group.low)
        else _("Too few rows for an interval")
        for group in groups
    ]
    common = {
        **{"x": means, "y": places, "showlegend": False, "hovertext": hover, "hoverinfo": "text"},
        "error_x": {"array": highs - means, "arrayminus": means - lows, "color": INK, "thickness": 1.5, "width": 4},
    }
    if is_share:
        fig.add_bar(**common, orientation="h", marker={"color": colour}, width=0.62)
    else:
        fig.add_scatter(**common, mode="markers", marker={"color": colour, "size": 13})
    fig.add_scatter(
        **{"x": [found.overall] * 2, "y": [-0.6, len(groups) - 0.4], "mode": "lines", "hoverinfo": "skip"},
        name=literal(_("All these rows: {mean}", mean=format_mean(found.overall, found))),
        line={"color": NEUTRAL, "dash": "dot"},
        showlegend=True,
    )
    fig.add_scatter(
        **{
            "x": np.where(highs > right, means, highs),
            "y": places,
            "mode": "text",
            "hoverinfo": "skip",
            "showlegend": False,
        },
        text=[f"  <b>{literal(format_mean(mean, found))}</b>" for mean in means],
        textposition=["top right" if high > right else "middle right" for high in highs],
        cliponaxis=False,
    )
    return fig


def axis_name(column: OpenColumn) -> str:
    if column.column.kind == "text":
        return _("Characters in {column}", column=shortened(translated(column.column.name), 30))
    return column.name


def distribution_of(column: OpenColumn, height: int, beside: Breakdown | None = None) -> go.Figure:
    """Rows for each category, or a histogram. `beside` a breakdown, it has that one's order and shows the classes."""
    is_target = column.column.role == "target"
    stacks = len(column.classes) if (beside or is_target) and 0 < len(column.classes) <= len(CLASSES) else 1
    labels = column.targets if stacks > 1 else np.zeros(len(column.targets), int)
    present, rows = column.values.notna().to_numpy(), _("Number of rows")
    layout = {"barmode": "stack", "showlegend": stacks > 1 and not is_target, "legend": {"traceorder": "normal"}}
    if is_listed := column.values.dtype == "category" or not present.any():
        grouping = column.grouping() if beside or is_target else column.grouping(_MOST_ALONE)
        codes, names, sizes = grouping.codes, grouping.names, np.bincount(grouping.codes)
        if is_target:  # its cells are plain text, and the built-in data's classes are messages
            names = tuple(next((each for each in column.classes if each == name), name) for name in names)
        order = list(range(len(names)))
        if beside:
            order = [group.code for group in beside.groups]
        elif not grouping.in_order:
            order.sort(key=lambda at: (names[at] is MISSING, names[at] is OTHER, -sizes[at]))
        places, axis = np.argsort(order).astype(float), _listed_axis([_wrapped(translated(names[at])) for at in order])
        height = max(height, _MARGINS + _BAR_HEIGHT * len(names))
        fig = figure(rows, axis_name(column), height, xaxis={"showgrid": True}, yaxis=axis, bargap=0.3, **layout)
    else:
        values, labels = column.values.to_numpy()[present], labels[present]
        start, width, codes = _bins(values, column.column.kind == "date")
        places, axis = start + width * (np.arange(codes.max() + 1) + 0.5), {}
        if column.column.kind == "date":
            ticks = date_ticks(start, places[-1] + width / 2)
            axis = {"tickvals": list(ticks), "ticktext": list(ticks.values())}
        fig = figure(axis_name(column), rows, height, xaxis=axis, bargap=0.05, **layout)
    counts = np.bincount(codes * stacks + labels, minlength=len(places) * stacks).reshape(-1, stacks)
    names_of_stacks = short_names(column.classes, 20).values() if stacks > 1 else [""]
    for stack, name in enumerate(names_of_stacks):
        sides = {"x": counts[:, stack], "y": places} if is_listed else {"x": places, "y": counts[:, stack]}
        colour = class_colour(stack) if stacks > 1 else NEUTRAL
        hover = "x+name" if is_listed else "y+name"
        fig.add_bar(**sides, orientation="hv"[not is_listed], name=literal(name), marker_color=colour, hoverinfo=hover)
    return fig


def _bins(values: np.ndarray, are_dates: bool) -> tuple[float, float, np.ndarray]:
    """The first edge, the width, and each value's bin. Widths are round, and whole numbers lie between edges."""
    low, high = float(values.min()), float(values.max())
    least = (high - low) / min(_MOST_BARS, max(6, 2 * len(values) ** 0.5)) or 1
    power = 10 ** np.floor(np.log10(least))
    width = next(step * power for step in (1, 2, 5, 10) if step * power >= least)
    if are_dates:
        start, width = low, least * 1.000001
    elif width <= 1 and not (values % 1).any():
        start, width = low - 0.5, 1
    else:
        start = np.floor(low / width) * width
    return start, width, np.floor((values - start) / width + 1e-9).astype(int).clip(0, 2 * _MOST_BARS)
