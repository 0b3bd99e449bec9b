"""Letting the lab look for the best model."""

from html import escape

import streamlit as st

from lab.evaluate.formatting import format_score
from lab.experiment.search import INNER_FOLDS, Search
from lab.figures.colours import NEUTRAL, PARTS
from lab.figures.instruments import score_bars
from lab.i18n.text import _, msg, ngettext, translated
from lab.workspace import analyses
from pages.compare.standings import adopt_button
from pages.cross_validate.finding import show_changes, show_finding
from pages.shared.chart import chart
from pages.shared.display import paged, why
from pages.shared.state import current_workspace, guarded
from pages.shared.tasks import follow

_BUDGETS = {10: msg("10 seconds"), 30: msg("30 seconds"), 120: msg("2 minutes"), 600: msg("10 minutes")}


def show_search() -> None:
    workspace = current_workspace()
    st.markdown(_("The lab can try many models and settings for you, each on five folds. It never uses the test rows."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {seconds: translated(name) for seconds, name in _BUDGETS.items()}
        seconds = st.selectbox(_("Search for"), names, format_func=names.__getitem__, filter_mode=None, width=150)
        st.button(
            _("Find the best model for me"),
            type="primary",
            on_click=guarded,
            args=(analyses.start_search, workspace, seconds),
        )
    if (search := workspace.project.search) and not search.is_for(workspace.spec):
        show_changes(workspace.spec.with_model(search.spec.model).differences(search.spec))
    with st.container(key="stage"):
        follow(workspace.tasks.find("search"), _("Searching"), lambda: _results(workspace.project.search))


def _results(search: Search | None) -> None:
    if not (search and search.trials):
        return
    metric = search.spec.metric
    show_finding(translated(search.sentence))
    left, right = st.columns(2, gap="medium")
    with left:
        bars = [(_("Tuned score"), NEUTRAL, search.tuned), (_("Honest estimate"), PARTS["validation"], search.nested)]
        chart(score_bars(metric, bars, search.baseline), _("The winner's tuned score beside the honest estimate"))
        why(
            _("Among many models, one is best partly by luck. So the winner's own (tuned) score is too good."),
            ngettext(
                "For the honest estimate, the lab hides one fold and searches again, on {count} smaller fold.",
                "For the honest estimate, the lab hides one fold and searches again, on {count} smaller folds.",
                INNER_FOLDS,
            ),
            _("That winner is scored on the hidden fold. Each fold is hidden once. This is nested cross-validation."),
        )
    with right:
        places = {id(trial): place for place, trial in enumerate(search.trials)}
        for trial in paged(search.ranked, "search"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                score, name = translated(format_score(metric, trial.outer.mean())), translated(search.name_of(trial))
                st.html(f"<b>{escape(score)}</b> {escape(name)}")
                adopt_button(search.spec_with(trial.model), f"trial {places[id(trial)]}")
