"""The folds as they take their turns, and what they add up to."""

import math
from collections.abc import Callable

import streamlit as st

from lab.experiment.cross_validation import CrossValidation
from lab.figures.fold_turns import fold_turns, folds_in_a_repeat
from lab.i18n.templates import render_html
from lab.views.folds import fold_cards
from lab.workspace import analyses
from lab.workspace.folds import up_to_date
from pages.cross_validate.details import show_fold
from pages.shared.component import component
from pages.shared.display import cards
from pages.shared.state import current_workspace
from pages.shared.tasks import follow

FOLD_TO_OPEN, _PLAYER = "fold to open", "fold player"
_MOST_FOLDS_ON_A_PAGE, _USUAL_FOLDS_ON_A_PAGE = 20, 15


def shown_folds() -> CrossValidation:
    """The project's, which may be of earlier settings. Before any have run, those that would."""
    workspace = current_workspace()
    spec, plan, stored = analyses.spec_to_refit(workspace), workspace.project.folds, workspace.project.cross_validation
    return (up_to_date(stored, spec, plan) or stored) if stored else CrossValidation(spec, plan, workspace.project.view)


def follow_folds(clickable: bool = True, above: Callable[[CrossValidation], None] | None = None) -> CrossValidation:
    """`clickable` lets the learner look inside a fold. `above` draws what goes above the picture."""

    def draw() -> None:
        validation = shown_folds()
        with st.container(gap="xxsmall"):  # always there, so that the player keeps its place and goes on playing
            if above:
                above(validation)
        _player(validation, clickable)

    follow(current_workspace().tasks.find("cross_validation"), draw=draw)
    return shown_folds()


def _player(validation: CrossValidation, clickable: bool) -> None:
    task = current_workspace().tasks.find("cross_validation")
    running = bool(task and task.running)
    parts = task.progress.parts if task else {}

    def opened() -> None:
        st.session_state[FOLD_TO_OPEN] = st.session_state[_PLAYER].get("opened")

    holder = st.container(gap=None)
    places = _chosen_page(validation)
    data = fold_turns(validation, places, {place: parts.get((0, place), 0) for place in places}, stopped=not running)
    with holder:
        mount = component("folds", html=render_html("folds.html"))
        mount(key=_PLAYER, data=data | {"ended": not running, "opens": clickable}, on_opened_change=opened)
    if isinstance(place := st.session_state.pop(FOLD_TO_OPEN, None), int) and place in validation.results:
        show_fold(validation, place)


def _chosen_page(validation: CrossValidation) -> range:
    """A page holds whole repeats, if they fit."""
    count, repeat = len(validation.folds), folds_in_a_repeat(validation)
    size = repeat * max(1, _USUAL_FOLDS_ON_A_PAGE // repeat) if repeat <= _MOST_FOLDS_ON_A_PAGE else 10
    pages = math.ceil(count / size)
    page = st.pagination(pages, key=f"page of folds {pages}") if pages > 1 else 1
    return range((page - 1) * size, min(count, page * size))


def summary_cards(validation: CrossValidation) -> None:
    cards(fold_cards(validation))
