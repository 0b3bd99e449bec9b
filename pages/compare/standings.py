"""The compared models, from the best down: the finding, a picture of each, and the numbers."""

from collections.abc import Collection, Sequence
from html import escape
from statistics import fmean
from threading import Lock

import streamlit as st
from cachetools import LRUCache, cached

from lab.evaluate.formatting import METRICS, duration, format_score
from lab.experiment.cross_validation import CrossValidation
from lab.experiment.ranking import Standing, rank
from lab.experiment.spec import Spec
from lab.figures.miniatures import miniature
from lab.figures.progress import fold_dots
from lab.i18n.text import _, mid_sentence, msg, ngettext, translated
from lab.project.locks import KIND
from lab.project.project import Project
from lab.workspace import analyses
from pages.cross_validate import finding
from pages.shared.chart import chart
from pages.shared.display import ink, table, why
from pages.shared.messages import escaped
from pages.shared.state import change, current_project, current_workspace, guarded


def show_standings(
    validations: Sequence[CrossValidation], adoptable: bool = False, lighter: Collection[str] = (), details: bool = True
) -> None:
    """`lighter` has the keys of the models for which a lighter one stands in."""
    standings = _standings(validations, lighter)
    with st.container(gap="xxsmall"):
        if all(each.complete or each.failure for each in validations) and standings[0].is_ranked:
            _show_finding(standings)
    with st.container(key="standings"):
        for place, standing in enumerate(standings):
            _tile(standing, standing.is_ranked and not place, adoptable, standing.validation.spec.model.key in lighter)
    if details:
        _show_table(standings)


def _standings(validations: Sequence[CrossValidation], lighter: Collection[str]) -> list[Standing]:
    """A stand-in is not ranked, as the real model may do much better or worse."""
    real = [each for each in validations if each.spec.model.key not in lighter]
    state = msg("Not ranked. Your full model may score differently.")
    stand_ins = [Standing(each, state) for each in validations if each.spec.model.key in lighter]
    return [*(rank(real) if real else ()), *stand_ins]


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


def _show_finding(standings: Sequence[Standing]) -> None:
    best = standings[0].validation
    metric = best.metric
    values = {
        "model": best.spec.model_name(),
        "measure": mid_sentence(METRICS[metric]),
        "score": format_score(metric, best.score),
        "baseline": format_score(metric, finding.baseline_score(best)),
    }
    if finding.beats_baseline(best):
        finding.show_finding(
            _("Best score: {model}.", **values) + " " + lead_sentence(standings),
            _("Its {measure} on held-out rows is {score}. Guessing (the baseline) gets {baseline}.", **values),
        )
    else:
        finding.show_finding(
            _("No model is better than the baseline."),
            _("The best {measure} on held-out rows is {score}. Guessing (the baseline) gets {baseline}.", **values),
        )


@cached(LRUCache(16), lambda validation, ink: (validation.picture_key(0), ink), Lock())
def _boundary(validation: CrossValidation, ink: str) -> str:
    surface, rows = validation.surface(0), validation.training_data.rows
    return miniature(validation.spec.dataset, surface.projection, rows, surface, 420, ink) if surface else ""


def adopt_button(spec: Spec, key: str, primary: bool = False) -> None:
    """Only the model is taken, so that an outdated result cannot bring its old data back."""
    project = current_project()
    in_use = project.spec.model == spec.model
    st.button(
        _("In use") if in_use else _("Use this model"),
        f"adopt {key}",
        type="primary" if primary and not in_use else "secondary",
        icon=":material/check:" if in_use else None,
        disabled=in_use or project.is_locked("model", KIND),
        on_click=change,
        args=(Project.with_adopted, spec.model),
    )


def _tile(standing: Standing, leads: bool, adoptable: bool, is_lighter: bool) -> None:
    validation = standing.validation
    spec, picture = validation.spec, ""
    name = _("{model} (lighter version)", model=spec.model.title) if is_lighter else translated(spec.model_name())
    is_scored = standing.is_ranked or (is_lighter and validation.complete)
    if address := is_scored and _boundary(validation, ink()):
        picture = f'<img src="{address}" alt="{escape(_("What this model learned from the first fold"))}">'
    elif validation.projection.has_surface:
        picture = '<div class="waiting"></div>'
    score = translated(format_score(validation.metric, validation.score)) if is_scored else ""
    with st.container(gap="xxsmall", key=f"standing {spec.model.key}"):
        st.html(
            f'<figure class="standing {"leader" * leads}">{picture}<figcaption>'
            f"<header><b>{escape(name)}</b> <strong>{escape(score)}</strong></header>"
            f"{escape(translated(standing.state))}</figcaption></figure>"
        )
        if is_lighter:
            if st.button(_("Run my full model"), f"run full {spec.model.key}"):
                guarded(analyses.run_comparison, current_workspace())
                st.rerun()  # a click in here may rerun only this part
        elif adoptable:
            with st.container(key=f"aside-adopt {spec.model.key}"):
                adopt_button(spec, spec.model.key, primary=leads)


def show_details(validations: Sequence[CrossValidation], lighter: Collection[str]) -> None:
    standings, first = _standings(validations, lighter), validations[0]
    if ranked := [each.validation for each in standings if each.is_ranked]:
        st.header(_("Every model on every fold"))
        scores = {each.spec.model.full_summary: (each.values(first.metric), each.score) for each in ranked}
        figure = fold_dots(scores, first.metric, finding.baseline_score(first))
        chart(figure, _("Every model's score on every fold"))
    _show_table(standings)


def _line(standing: Standing) -> list[str]:
    validation, results = standing.validation, standing.validation.results.values()
    metric, score, spread, times = validation.metric, "–", "–", ["–", "–"]
    if standing.is_ranked:
        seconds = fmean(each.training_seconds for each in results), fmean(each.predicting_seconds for each in results)
        score, times = format_score(metric, validation.score), [*map(duration, seconds)]
        spread = "–" if validation.is_pooled(metric) else format_score(metric, validation.summary[metric]["sd"])
    return [validation.spec.model_name(), score, spread, standing.state, validation.spec.model.form, *times]


def _show_table(standings: Sequence[Standing]) -> None:
    first = standings[0].validation
    remark = translated(first.projection.remark)
    st.caption(escaped(_("The pictures show each model on the first fold.") + " " + remark))
    why(
        ngettext(
            "Every model is scored on the same {count:,} fold, with the settings that you last gave it.",
            "Every model is scored on the same {count:,} folds, with the settings that you last gave it.",
            len(first.folds),
        ),
        finding.baseline_meaning(first),
        _("A small lead can be luck: other rows might give another winner. The lab tests each lead, fold by fold."),
        _("The test allows for the rows that folds share, and for the number of models. It never uses the test rows."),
    )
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
    with st.expander(_("Scores and times, as a table")):
        table(header, map(_line, standings))
