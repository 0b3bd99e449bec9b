"""The training, validation and baseline scores on one small scale, as HTML. assets/styles/verdict.css lays it out."""

import math
from html import escape

import numpy as np

from lab.evaluate.formatting import METRICS, PART_NAMES, format_score
from lab.evaluate.scorer import Scorer
from lab.figures.colours import PARTS
from lab.i18n.text import _, msg, translated
from lab.instruments.evidence import Gap

_LOWEST_MERIT = -1  # one wild miss can send R² so low that the other two scores would touch


def places(gap: Gap, scorer: Scorer) -> np.ndarray:
    """Of the three scores, from 0 to 1. A perfect score is at 1, whichever way the metric runs."""
    merits = np.clip(scorer.merit(np.array(gap[:3], float)), _LOWEST_MERIT, 1)
    span = max(0.3, 1.1 * (1 - np.fmin.reduce(merits, initial=1)))  # a tiny gap must not fill the scale
    return 1 - (1 - merits) / span


def gap_picture(gap: Gap, scorer: Scorer) -> str:
    """The baseline has no number, so that only two are in view."""
    training, held_out, baseline = places(gap, scorer)

    def line(name: str, part: str, place: float, score: str, to: float = math.nan) -> str:
        low, high = sorted((place, to))
        band = f'<u style="left: {low:.1%}; right: {1 - high:.1%}"></u>' if math.isfinite(place + to) else ""
        dot = f'<i style="left: {place:.1%}; background: {PARTS[part]}"></i>' if math.isfinite(place) else ""
        return f"<span>{escape(translated(name))}</span><div>{band}{dot}</div><b>{escape(translated(score))}</b>"

    names = PART_NAMES["training"], PART_NAMES["validation"]
    if gap.from_folds:  # other names than the cards have, as the numbers are others too
        names = msg("Training (folds)"), msg("Validation (folds)")
    lines = (
        line(names[0], "training", training, format_score(scorer.metric, gap.training), held_out),
        line(names[1], "validation", held_out, format_score(scorer.metric, gap.held_out), training),
        line(_("Baseline"), "truth", baseline, ""),
    )
    name = METRICS[scorer.metric]
    source = _("{score_name} over several splits (folds), not only yours", score_name=name) if gap.from_folds else name
    # Translators: the right-hand end of a scale of scores.
    caption = f"<span>{escape(translated(source))}</span><span>{escape(_('better →'))}</span>"
    return f'<figure class="gap">{"".join(lines)}<figcaption>{caption}</figcaption></figure>'
