"""The compared models: the finding, and a picture of each."""

from collections.abc import Iterator, Sequence
from html import escape
from statistics import fmean
from threading import Lock

from cachetools import LRUCache, cached

from lab.evaluate.formatting import METRICS, duration, format_score
from lab.experiment.cross_validation import CrossValidation
from lab.experiment.ranking import Standing
from lab.figures.miniatures import miniature
from lab.i18n.text import _, mid_sentence, ngettext, translated
from lab.views.blocks import Block, Caption, Table, why_html
from lab.views.folds import baseline_meaning, baseline_score, beats_baseline, folds_finding_html


def lead_sentence(standings: Sequence[Standing]) -> str:
    """Whether luck could explain the first one's lead."""
    rivals = [each for each in standings[1:] if each.behind]
    close = [each.validation.spec.model_name() for each in rivals if each.behind and each.behind.too_close_to_call]
    if not rivals:
        return _("No other model has a score.")
    if not close:
        return _("Its lead over every other model is too large to be luck.")
    if len(close) == 1:
        return _("Its lead over one model ({model}) could be luck.", model=close[0])
    return ngettext(
        "Its lead over {count:,} other model could be luck.",
        "Its lead over {count:,} other models could be luck.",
        len(close),
    )


def winner_html(standings: Sequence[Standing]) -> str:
    best = standings[0].validation
    metric = best.metric
    values = {
        "model": best.spec.model_name(),
        "measure": mid_sentence(METRICS[metric]),
        "score": format_score(metric, best.score),
        "baseline": format_score(metric, baseline_score(best)),
    }
    if beats_baseline(best):
        return folds_finding_html(
            _("Best score: {model}.", **values) + " " + lead_sentence(standings),
            _("Its {measure} on held-out rows is {score}. Guessing (the baseline) gets {baseline}.", **values),
        )
    return folds_finding_html(
        _("No model is better than the baseline."),
        _("The best {measure} on held-out rows is {score}. Guessing (the baseline) gets {baseline}.", **values),
    )


@cached(LRUCache(16), lambda validation, ink: (validation.picture_key(0), ink), Lock())
def _boundary(validation: CrossValidation, ink: str) -> str:
    surface, rows = validation.surface(0), validation.training_data.rows
    return miniature(validation.spec.dataset, surface.projection, rows, surface, 420, ink) if surface else ""


def standing_html(standing: Standing, leads: bool, ink: str, is_lighter: bool = False) -> str:
    validation = standing.validation
    spec, picture = validation.spec, ""
    name = _("{model} (lighter version)", model=spec.model.title) if is_lighter else translated(spec.model_name())
    is_scored = standing.is_ranked or (is_lighter and validation.complete)
    if address := is_scored and _boundary(validation, ink):
        picture = f'<img src="{address}" alt="{escape(_("What this model learned from the first fold"))}">'
    elif validation.projection.has_surface:
        picture = '<div class="waiting"></div>'
    score = translated(format_score(validation.metric, validation.score)) if is_scored else ""
    return (
        f'<figure class="standing {"leader" * leads}">{picture}<figcaption>'
        f"<header><b>{escape(name)}</b> <strong>{escape(score)}</strong></header>"
        f"{escape(translated(standing.state))}</figcaption></figure>"
    )


def comparison_notes(first: CrossValidation) -> Iterator[Block]:
    remark = translated(first.projection.remark)
    yield Caption(_("The pictures show each model on the first fold.") + " " + remark)
    yield why_html(
        ngettext(
            "Every model is scored on the same {count:,} fold, with the settings that you last gave it.",
            "Every model is scored on the same {count:,} folds, with the settings that you last gave it.",
            len(first.folds),
        ),
        baseline_meaning(first),
        _("A small lead can be luck: other rows might give another winner. The lab tests each lead, fold by fold."),
        _("The test allows for the rows that folds share, and for the number of models. It never uses the test rows."),
    )


def _line(standing: Standing) -> list[str]:
    validation, results = standing.validation, standing.validation.results.values()
    metric, score, spread, times = validation.metric, "–", "–", ["–", "–"]
    if standing.is_ranked:
        seconds = fmean(each.training_seconds for each in results), fmean(each.predicting_seconds for each in results)
        score, times = format_score(metric, validation.score), [*map(duration, seconds)]
        spread = "–" if validation.is_pooled(metric) else format_score(metric, validation.summary[metric]["sd"])
    return [validation.spec.model_name(), score, spread, standing.state, validation.spec.model.form, *times]


def standings_table(standings: Sequence[Standing]) -> Table:
    first = standings[0].validation
    rows = round(fmean(len(fold.held_out) for fold in first.folds))
    header = [
        _("Model"),
        METRICS[first.metric],
        _("Standard deviation"),
        _("Against the leader"),
        _("Shape of boundary"),
        _("Time to train"),
        ngettext("Time to predict {count:,} row", "Time to predict {count:,} rows", rows),
    ]
    return Table(header, [_line(standing) for standing in standings])
