"""One picture for each instrument. Each can be drawn from any part of its results."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import ImageColor

from lab.evaluate.formatting import METRICS, PART_NAMES, SHARES, format_score
from lab.evaluate.scoring import ERRORS
from lab.figures import shading
from lab.figures.base import figure, literal
from lab.figures.colours import INK, MISTAKE, NEUTRAL, PARTS
from lab.figures.maps import Map
from lab.i18n.text import _, numeral, translated
from lab.i18n.width import wrapped
from lab.instruments.bias_variance import Refits
from lab.instruments.complexity import Sweep
from lab.instruments.distribution_shift import SHIFTS, OtherHalf, Shifted
from lab.instruments.instrument import Analysis
from lab.instruments.more_data import LearningCurve
from lab.instruments.pitfalls import Pitfall
from lab.instruments.recognition import MetOrNew
from lab.instruments.split_variance import FOLDS, SplitScores

HEIGHT = 330
LOWEST_R2 = -1  # one wild fit would otherwise flatten all the others
_LEAST_SPAN = 0.1
Estimate = tuple[str, str, float, tuple[float, float] | None]  # a name, a part, a score and its 95% interval


def _wrapped(label: str, width: int) -> str:
    return "<br>".join(literal(part) for line in translated(label).splitlines() for part in wrapped(line, width))


def score_axis(metric: str, scores: Sequence[float] | np.ndarray = ()) -> dict[str, object]:
    """It shows no score that cannot exist, also before the first result."""
    axis = {"title": {"text": translated(METRICS[metric])}, "tickformat": _number_format(metric, ".3~%")}
    known = np.asarray(scores, float)[np.isfinite(scores)]
    if not known.size:
        return axis | {"range": (0, 1)}
    low, high = float(known.min()), float(known.max())
    if metric in ERRORS:
        return axis | {"rangemode": "nonnegative"}
    if low < LOWEST_R2:
        return axis | {"range": (LOWEST_R2 - 0.05, 1.05)}
    # Plotly would put a whole unit on each side of equal scores. The room past the ends is for a dot, but no tick.
    top = min(1, max(high, low + _LEAST_SPAN))
    bottom = min(low, top - _LEAST_SPAN)
    room = 0.04 * (top - bottom)
    limits = {"clipmax": 1 + room} | ({} if metric == "r2" else {"clipmin": -room})
    return axis | {"autorangeoptions": {"include": (bottom - room, top + room), **limits}}


def _number_format(metric: str, for_shares: str) -> str:
    return for_shares if metric in SHARES else ".3g" if metric in ERRORS else ".2f"


def _mark_off_scale(drawing: go.Figure, scores: Any, places: Any, colour: str, scores_across: bool) -> None:
    """A triangle at the axis's edge for each score beyond it."""
    if (off := np.asarray(scores, float) < LOWEST_R2).any():
        edge, places = np.full(off.sum(), LOWEST_R2), np.array(places, object)[off].tolist()
        drawing.add_scatter(
            **({"x": edge, "y": places} if scores_across else {"x": places, "y": edge}),
            **{
                "mode": "markers",
                "name": _("below −1: {count}", count=off.sum()),
                "hoverinfo": "text",
                "showlegend": True,
            },
            hovertext=[translated(format_score("r2", each)) for each in np.asarray(scores)[off]],
            marker={"symbol": "triangle-left" if scores_across else "triangle-down", "size": 14, "color": colour},
        )
        drawing.update_layout(showlegend=True)


def _two_curves(across: Sequence[object], scores: np.ndarray, name: str, metric: str) -> go.Figure:
    """`scores` is (points, folds, 2). A band reaches one standard deviation to each side."""
    drawing, folds = figure(name, "", HEIGHT, hovermode="closest"), np.ma.masked_invalid(scores)
    means, spreads = folds.mean(axis=1).filled(np.nan), folds.std(axis=1).filled(np.nan)
    for column, part in enumerate(("training", "validation")):
        mean, spread, known = means[:, column], spreads[:, column], np.isfinite(means[:, column])
        places = np.array(across, object)[known].tolist()
        drawing.add_scatter(
            **{"x": places + places[::-1], "y": np.append((mean + spread)[known], (mean - spread)[known][::-1])},
            **{"fill": "toself", "mode": "none", "hoverinfo": "skip", "showlegend": False},
            fillcolor="rgba({},{},{},0.16)".format(*ImageColor.getrgb(PARTS[part])),
        )
        drawing.add_scatter(
            **{
                "x": list(across),
                "y": mean,
                "name": translated(PART_NAMES[part]),
                "mode": "lines+markers",
                "line": {"color": PARTS[part]},
            },
            marker={"size": 9, "symbol": ("circle", "diamond")[column]},
        )
        _mark_off_scale(drawing, mean, across, PARTS[part], scores_across=False)
    return drawing.update_yaxes(score_axis(metric, means))


@singledispatch
def picture_of(analysis: Analysis) -> go.Figure:
    raise NotImplementedError


@picture_of.register
def _sweep(sweep: Sweep) -> go.Figure:
    """Values stand at 0, 1, 2..., so a click gives their places."""
    sweep_ranges, best = list(sweep.sweep_ranges.values()), sweep.chosen.get("best") if sweep.complete else None
    if len(sweep_ranges) == 1:
        drawing = _two_curves(range(sweep.shape[0]), sweep.scores, sweep_ranges[0].label, sweep.spec.metric)
        drawing.update_layout(height=HEIGHT - 50)  # leaves room for the three pictures below
        if best:
            drawing.add_vline(
                best[0],
                line={"color": NEUTRAL, "dash": "dot"},
                annotation_text=_("best"),
                annotation_position="bottom left",
            )
    else:
        held, style = sweep.means[..., 1], _number_format(sweep.spec.metric, ".0%")
        drawing = figure(sweep_ranges[0].label, sweep_ranges[1].label, HEIGHT, showlegend=False, hovermode="closest")
        shades = [(0, "rgba(229,68,125,0.02)"), (0.7, "rgba(229,68,125,0.25)"), (1, "rgba(229,68,125,0.75)")]
        drawing.add_heatmap(
            z=sweep.spec.scorer.merit(held).T.clip(0),
            colorscale=shades,
            showscale=False,
            xgap=2,
            ygap=2,
            hoverinfo="skip",
        )
        across, up = np.nonzero(np.isfinite(held))
        texts = [format(each, style) if each > -10 else "< −10" for each in held[across, up]]
        drawing.add_scatter(x=across, y=up, text=texts, mode="text", hoverinfo="none", textfont={"color": INK})
        if best:
            corners = {"x0": best[0] - 0.5, "x1": best[0] + 0.5, "y0": best[1] - 0.5, "y1": best[1] + 0.5}
            drawing.add_shape(type="rect", line={"color": INK, "width": 3}, **corners)
    for axis, swept in zip((drawing.layout.xaxis, drawing.layout.yaxis), sweep_ranges, strict=False):
        count = len(swept.values)
        axis.update(
            tickvals=list(range(count)),
            ticktext=[literal(numeral(value, "g")) for value in swept.values],
            showgrid=False,
        )
        axis.update(range=(-0.5, count - 0.5))
    return drawing


@picture_of.register
def _learning_curve(curve: LearningCurve) -> go.Figure:
    drawing = _two_curves(curve.sizes, curve.scores, _("Training rows"), curve.spec.metric)
    return drawing.update_xaxes(range=(0, 1.03 * curve.sizes[-1]))


@picture_of.register
def _refits(refits: Refits) -> go.Figure:
    results, projection = refits.named("fit"), refits.projection
    surfaces = [surface for fold in results if (surface := refits.surface("fit", fold))]
    drawing = Map(refits.spec.dataset, projection, HEIGHT + 70)
    if projection.is_curve or (refits.classifies and projection.has_surface):
        lines = [
            line for each in surfaces for line in shading.lines(each)["fit" if projection.is_curve else "boundary"]
        ]
        drawing.lines(lines, _("one line for each model"), color="rgba(138,99,224,0.45)", width=1.3)
        drawing.figure.data = drawing.figure.data[::-1]  # the truth on top
        drawing.figure.update_traces(selector={"line_color": PARTS["truth"]}, line={"color": INK, "width": 2})
        return drawing.figure
    # Without a line to draw, each fit's answers for the same few rows are set side by side.
    probed = [result.extra_outputs[:30] for result in results.values()]
    answers = np.array(
        [np.exp(each[:, refits.spec.decision.positive]) if refits.classifies else each for each in probed]
    )
    dataset = refits.spec.dataset
    dots = figure(
        _("Up to 30 rows, with one dot for each model"),
        _("How likely “{name}” is", name=dataset.classes[refits.spec.decision.positive])
        if dataset.classes
        else dataset.target,
        HEIGHT,
    )
    if len(answers):
        ranks = np.tile(answers.mean(axis=0).argsort().argsort() + 1, len(answers))
        dots.add_scatter(
            x=ranks, y=answers.ravel(), mode="markers", marker={"color": PARTS["training"], "opacity": 0.4}
        )
    return dots


@picture_of.register
def _draws(draws: SplitScores) -> go.Figure:
    drawing, rows = figure("", "", HEIGHT, showlegend=False), (draws.fold_means, draws.split_scores)
    for level, scores in enumerate(rows):
        heights = level + 0.6 * (np.arange(len(scores)) * 0.618 % 1 - 0.5)
        marker = {"color": PARTS["validation"], "size": 11, "opacity": 0.7, "symbol": ("diamond", "circle")[level]}
        drawing.add_scatter(x=scores, y=heights, mode="markers", marker=marker, hoverinfo="x", showlegend=False)
        _mark_off_scale(drawing, scores, heights, PARTS["validation"], scores_across=True)
    if np.isfinite(truth := draws.truth):
        drawing.add_vline(truth, line={"color": INK, "dash": "dash"}, annotation_text=_("truth"))
    drawing.update_yaxes(
        tickvals=[0, 1],
        ticktext=[_wrapped(_("Mean of {folds} folds", folds=FOLDS), 10), _wrapped(_("One split"), 10)],
        range=(-0.5, 1.5),
        showgrid=False,
    )
    return drawing.update_xaxes(score_axis(draws.spec.metric, [*rows[0], *rows[1]]))


def score_bars(metric: str, bars: Sequence[tuple[str, str, float]], baseline: float) -> go.Figure:
    """Each bar has a name, a colour and a score. The axis takes them all in, however low."""
    names, colours, scores = zip(*bars, strict=True)
    drawing = figure("", "", 110 + 50 * len(bars), showlegend=False)
    drawing.add_bar(
        **{"x": scores, "y": [_wrapped(name, 24) for name in names], "orientation": "h"},
        **{
            "text": [literal(format_score(metric, each)) if np.isfinite(each) else "" for each in scores],
            "hoverinfo": "skip",
        },
        **{"marker_color": colours, "textfont": {"size": 17}, "textposition": "outside", "cliponaxis": False},
    )
    if np.isfinite(baseline):
        drawing.add_vline(
            baseline, line={"color": INK, "dash": "dot"}, annotation_text=_("baseline"), annotation_position="top"
        )
    ends = [0, baseline, *scores, *([] if metric in ERRORS else [1])]
    low, high = np.nanmin(ends), np.nanmax(ends)
    drawing.update_xaxes(
        score_axis(metric) | {"range": (low - 0.3 * (high - low) * (low < 0), high + 0.18 * (high - low))}
    )
    if metric not in ERRORS and low == 0:  # the room for a bar's number gets no tick
        drawing.update_xaxes(tickvals=np.linspace(0, 1, 6))
    return drawing.update_yaxes(autorange="reversed")


@picture_of.register
def _mistake(mistake: Pitfall) -> go.Figure:
    bars = zip(
        (_("With the mistake"), _("The honest way"), _("Fresh data")),
        (MISTAKE, PARTS["validation"], PARTS["truth"]),
        mistake.scores(),
        strict=True,
    )
    return score_bars(mistake.spec.metric, list(bars), mistake.findings["baseline"])


@picture_of.register
def _met_or_new(analysis: MetOrNew) -> go.Figure:
    found, words = analysis.findings, analysis.words
    bars = [
        (_("{model} on {rows}", model=spec.model.title, rows=rows), colour, found[prefix + name])
        for prefix, spec in analysis.models.items()
        for name, rows, colour in (("met", words.met, NEUTRAL), ("new", words.new, PARTS["validation"]))
    ]
    return score_bars(analysis.spec.metric, bars, found["baseline"])


@picture_of.register
def _other_half(shift: OtherHalf) -> go.Figure:
    drawing = Map(shift.spec.dataset, shift.projection, HEIGHT + 70)
    drawing.surface(shift.surface("home"))
    drawing.rows(shift.rows)
    drawing.figure.add_vline(shift.border, line={"color": INK, "dash": "dash"})
    for text, anchor in ((_("learned here"), "right"), (_("never seen"), "left")):
        drawing.figure.add_annotation(
            **{
                "x": shift.border,
                "y": 1,
                "yref": "y domain",
                "xanchor": anchor,
                "yanchor": "top",
                "showarrow": False,
            },
            **{
                "text": f"<b>{text}</b>",
                "font": {"color": "#fff", "size": 14},
                "bgcolor": "#444b57",
                "xshift": 8 if anchor == "left" else -8,
            },
        )
    return drawing.figure


@picture_of.register
def _shifted(shift: Shifted) -> go.Figure:
    drawing, scores = (
        figure(_("Change in {feature} (standard deviations)", feature=shift.feature_name), "", HEIGHT),
        shift.scores if shift.results else [],
    )
    drawing.add_scatter(x=SHIFTS, y=scores, mode="lines+markers", line={"color": PARTS["validation"]}, showlegend=False)
    _mark_off_scale(drawing, scores, SHIFTS, PARTS["validation"], scores_across=False)
    drawing.add_vline(0, line={"color": NEUTRAL, "dash": "dot"}, annotation_text=_("as in training"))
    return drawing.update_yaxes(score_axis(shift.spec.metric, scores))


def estimates_against_truth(estimates: Sequence[Estimate], best: float, metric: str) -> go.Figure:
    """Each score stands under its name, where the narrowest chart has room for it."""
    drawing = figure("", "", 130 + 60 * len(estimates), showlegend=False, margin={"l": 60, "r": 20, "t": 30, "b": 51})
    for name, part, score, interval in estimates:
        label = f"{literal(name)}<br><b>{translated(format_score(metric, score))}</b>"
        reach = (
            {"array": [interval[1] - score], "arrayminus": [score - interval[0]], "color": PARTS[part]}
            if interval
            else None
        )
        drawing.add_scatter(
            **{"x": [score], "y": [label], "mode": "markers", "hoverinfo": "skip", "error_x": reach},
            **{"showlegend": False, "marker": {"color": PARTS[part], "size": 13}, "cliponaxis": False},
        )
        _mark_off_scale(drawing, [score], [label], PARTS[part], scores_across=True)
        if part == "truth":
            drawing.add_vline(score, line={"color": PARTS["truth"]})
    drawing.add_vline(
        best, line={"color": INK, "dash": "dot"}, annotation_text=_("best possible"), annotation_position="top"
    )
    drawing.update_yaxes(range=(len(estimates) - 0.5, -0.8), showgrid=False)
    scores = [score for _name, _part, score, _interval in estimates]
    return drawing.update_xaxes(score_axis(metric, scores), nticks=3, tickangle=0)
