"""The model against the true rule."""

from collections.abc import Iterator

import numpy as np

from lab.data.curves import Curve
from lab.data.generated import FRESH_POINTS, Pattern
from lab.evaluate.formatting import PART_NAMES, score_in_prose
from lab.evaluate.projection import Projection
from lab.experiment.result import Result
from lab.figures.colours import INK
from lab.figures.instruments import Estimate, estimates_against_truth
from lab.figures.maps import Map, disagreement_pixels
from lab.i18n.text import _, msg, ngettext
from lab.instruments.instrument import Findings
from lab.instruments.truth import (
    TRUTH_NODES,
    against_truth,
    memorised,
    mislabelled,
    plainly_scored,
    rule_on,
    wrong_nodes,
)
from lab.project.project import Project
from lab.views.blocks import (
    Block,
    Caption,
    Chart,
    Columns,
    finding_html,
    why_html,
)

_NEVER_KNOWN = msg("A real project never has the true rule. It only has estimates.")


def truth_view(result: Result, project: Project, projection: Projection) -> Iterator[Block]:
    result = plainly_scored(result)
    spec = result.spec
    found = against_truth(result, projection)
    yield finding_html(
        _(
            "On fresh points, the model scores {truth}. The best possible score is {best}.",
            truth=score_in_prose(spec.metric, found["truth"]),
            best=score_in_prose(spec.metric, found["best_possible"]),
        )
    )
    figure = estimates_against_truth(_estimates(result, project, found), found["best_possible"], spec.metric)
    yield Columns([3, 2], [_map(result, projection, found), [Chart(figure, _("Each estimate beside the true score"))]])
    land = "land" in found and _(
        "The model takes {invented:,.0f} km² of sea for land. It misses {drowned:,.0f} of the {land:,.0f} km² of land.",
        invented=found["invented"],
        drowned=found["drowned"],
        land=found["land"],
    )
    yield why_html(
        _(
            "The lab made this data, so it knows the true rule. It asked the model about {points:,} fresh points. "
            "If the data has noise, even the true rule gets some of them wrong.",
            points=FRESH_POINTS,
        ),
        land or "",
        _("The bar through a score shows where the true score probably is (a 95% interval)."),
        _NEVER_KNOWN,
    )


def _estimates(result: Result, project: Project, found: Findings) -> list[Estimate]:
    spec = result.spec

    def of(part: str) -> Estimate:
        return PART_NAMES[part], part, result.headline(part), None if part == "training" else result.interval(part)

    estimates = [of(part) for part in ("training", "validation") if spec.rows(part)]
    if (folds := project.folds_of(result.refit_spec)) and (mean := folds.summary[spec.metric]["mean"]) is not None:
        estimates.append((_("Cross-validation"), "validation", mean, None))
    if project.opening(spec, result.step):
        estimates.append(of("test"))
    return [*estimates, (PART_NAMES["truth"], "truth", found["truth"], None)]


def _map(result: Result, projection: Projection, found: Findings) -> list[Block]:
    spec, training = result.spec, result.spec.rows("training")
    surface, drawing, data = result.surface(projection, TRUTH_NODES), Map(spec.dataset, projection, 380), spec.data
    assert surface
    if projection.is_curve:
        drawing.rows(training)
        drawing.surface(surface)
        truth = rule_on(data, surface)[0] if isinstance(data, Curve) else []
        across = projection.grid(len(truth), 1)[0, :, 0]
        drawing.figure.add_scatter(
            **{"x": np.append(across, across[::-1]), "y": np.append(surface.values[0, :, 0], truth[::-1])},
            **{"fill": "toself", "fillcolor": "rgba(224,36,36,0.3)", "mode": "none", "name": _("wrong")},
        )
        caption = _("Red is the gap between the model and the true curve.")
    elif isinstance(data, Pattern):
        wrong = wrong_nodes(data, surface)
        drowned = wrong & (surface.labels == 0) & ("land" in found)
        drawing.image(disagreement_pixels(0.7 * (wrong & ~drowned), 1), projection)
        caption = _("Red is where the model differs from the true rule.")
        if "land" in found:
            drawing.image(disagreement_pixels(0.9 * drowned, 1, (43, 123, 208)), projection)
            caption = _("Red is sea that the model takes for land. Blue is land that it takes for sea.")
    else:
        assert isinstance(data, Curve)
        misses = abs(surface.values[..., 0] - rule_on(data, surface))
        drawing.image(disagreement_pixels(misses, misses.max()), projection)
        caption = _("The darkest red is where the model misses the true height by {miss:.2g}.", miss=misses.max())
    if "mislabelled" in found:
        rows = mislabelled(data, training)
        learned = memorised(result, rows)
        drawing.marks(
            projection.place(training.take(rows[~learned])), _("wrong label, ignored"), symbol="circle-open", color=INK
        )
        drawing.marks(
            projection.place(training.take(rows[learned])), _("wrong label, memorised"), symbol="x", size=6.5, color=INK
        )
        caption += " " + ngettext(
            "The model has memorised {memorised:,} of {count:,} wrong label.",
            "The model has memorised {memorised:,} of {count:,} wrong labels.",
            int(found["mislabelled"]),
            memorised=found["memorised"],
        )
    return [Chart(drawing.figure, _("Where the model is wrong")), Caption(caption)]
