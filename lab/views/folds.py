"""What the folds add up to."""

from html import escape

from lab.evaluate.formatting import METRICS, format_score
from lab.experiment.cross_validation import CrossValidation
from lab.i18n.text import _, mid_sentence, ngettext, translated
from lab.views.blocks import Card


def folds_finding_html(headline: str, *more: str) -> str:
    return f'<p class="folds-finding"><strong>{escape(headline)}</strong> {escape(" ".join(more))}</p>'


def beats_baseline(validation: CrossValidation) -> bool:
    merit, score, baseline = validation.spec.scorer.merit, validation.score, baseline_score(validation)
    return score is not None and (baseline is None or merit(score) > merit(baseline))


def baseline_score(validation: CrossValidation) -> float | None:
    return validation.baseline[validation.metric]["mean"]


def baseline_meaning(validation: CrossValidation) -> str:
    return _("The baseline is a guess that uses no features: {guess}.", guess=translated(validation.baseline_name))


def fold_cards(validation: CrossValidation) -> list[Card]:
    metric, folds = validation.metric, len(validation.folds)
    name, score = mid_sentence(METRICS[metric]), format_score(metric, validation.score)
    own: list[Card]
    if validation.is_pooled(metric):
        remark = ngettext("from {count:,} fold", "from the answers of all {count:,} folds together", folds)
        own = [("validation", _("Pooled {measure}", measure=name), score, remark)]
    else:
        remark = ngettext("over {count:,} fold", "over {count:,} folds", folds)
        spread = format_score(metric, validation.summary[metric]["sd"])
        own = [
            ("validation", _("Mean {measure}", measure=name), score, remark),
            ("validation", _("Standard deviation"), spread, _("how much folds differ, not a confidence interval")),
        ]
    baseline = format_score(metric, validation.baseline[metric]["mean"])
    return [*own, ("truth", _("Baseline"), baseline, validation.baseline_name)]
