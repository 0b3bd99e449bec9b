"""The compared models, from the best down: the finding, a picture of each, and the numbers."""

from collections.abc import Collection, Sequence

import streamlit as st

from lab.experiment.cross_validation import CrossValidation
from lab.experiment.ranking import Standing, rank
from lab.experiment.spec import Spec
from lab.figures.progress import fold_dots
from lab.i18n.text import _, msg
from lab.project.locks import KIND
from lab.project.project import Project
from lab.views.folds import baseline_score
from lab.views.standings import comparison_notes, standing_html, standings_table, winner_html
from lab.workspace import analyses
from pages.shared.blocks import draw_blocks
from pages.shared.chart import chart
from pages.shared.display import ink
from pages.shared.state import change, current_project, current_workspace, guarded


def show_standings(
    validations: Sequence[CrossValidation], adoptable: bool = False, lighter: Collection[str] = (), details: bool = True
) -> None:
    """`lighter` has the keys of the models for which a lighter one stands in."""
    standings = _standings(validations, lighter)
    with st.container(gap="xxsmall"):
        if all(each.complete or each.failure for each in validations) and standings[0].is_ranked:
            st.html(winner_html(standings))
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
    spec = standing.validation.spec
    with st.container(gap="xxsmall", key=f"standing {spec.model.key}"):
        st.html(standing_html(standing, leads, ink(), is_lighter))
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
        figure = fold_dots(scores, first.metric, baseline_score(first))
        chart(figure, _("Every model's score on every fold"))
    _show_table(standings)


def _show_table(standings: Sequence[Standing]) -> None:
    draw_blocks(comparison_notes(standings[0].validation))
    with st.expander(_("Scores and times, as a table")):
        draw_blocks([standings_table(standings)])
