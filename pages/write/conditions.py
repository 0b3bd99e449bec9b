"""Claims and goals, put together from menus of an experiment's figures."""

import math
from dataclasses import dataclass
from html import escape
from typing import Literal

import streamlit as st

from lab.i18n.text import _, msg, translated
from lab.instruments.instrument import Findings
from lab.lessons.claims import all_hold, comparison, figures_in
from lab.lessons.figure_names import condition_text, figure_name, figure_text, is_share, named_first
from lab.lessons.goals import for_a_goal
from lab.lessons.lesson import Step
from lab.lessons.shows import SHOWS
from lab.project.draft import DraftStep
from lab.project.locks import KIND
from lab.reading.typed import typed_number
from pages.shared.number_box import number_box
from pages.shared.state import guarded, remembered, remembered_choice, selectbox
from pages.write.fields import edit_step, latest

_SIGNS = {
    ">=": msg("at least"),
    "<=": msg("at most"),
    ">": msg("more than"),
    "<": msg("less than"),
    "==": msg("exactly"),
}


@dataclass(frozen=True)
class Experiment:
    step: Step
    found: Findings | None  # None until it has run

    @property
    def figures(self) -> list[str]:
        """Once it has run, only those that it really gives."""
        names, found = SHOWS[self.step.show].findings, self.found and _at_the_start(self)
        # A goal may limit the parameters of a network that the learner has yet to choose.
        later = ("parameters",) if f"model.{KIND}" in self.step.controls else ()
        return named_first(n for n in names if not found or n in later or math.isfinite(found.get(n, math.nan)))

    def quoted(self, figure: str) -> str:
        return figure + "%" * is_share(self.step, figure)

    def value(self, figure: str) -> str:
        found = _at_the_start(self) if self.found else {}
        return translated(figure_text(self.step, figure, found.get(figure, math.nan)))


def figure_menu(experiment: Experiment) -> dict[str, str]:
    return {
        figure: _("{figure} ({value})", figure=figure_name(figure), value=experiment.value(figure))
        if experiment.found
        else translated(figure_name(figure))
        for figure in experiment.figures
    }


def condition_list(step: DraftStep, field: Literal["claims", "goals"], experiment: Experiment) -> None:
    def remove(condition: str) -> None:
        edit_step(step, **{field: tuple(each for each in getattr(latest(step), field) if each != condition)})

    if field == "claims" and step.claims:
        st.caption(_("Your claims about the result. Learners do not see them."))
    for place, condition in enumerate(getattr(step, field)):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(_line(condition, experiment, is_claim=field == "claims"))
            st.button(_("Remove"), f"remove {field} {place}", type="tertiary", on_click=remove, args=(condition,))
    if field == "goals" and step.goals and experiment.found and all_hold(step.goals, _at_the_start(experiment)):
        st.warning(_("The model that learners start with already meets this goal. Make it harder."))
    label = _("Add a claim") if field == "claims" else _("Add a condition")
    # A new key closes it.
    with st.popover(label, icon=":material/add:", type="tertiary", key=f"add {field} {len(getattr(step, field))}"):
        if field == "claims":
            st.caption(
                _("A claim is something that your text says about the result. The lab tells you if it is false.")
            )
        _builder(step, field, experiment)


def _at_the_start(experiment: Experiment) -> Findings:
    assert experiment.step.link and experiment.found
    return for_a_goal(experiment.step.link.spec, experiment.found)


def _line(condition: str, experiment: Experiment, is_claim: bool) -> str:
    words, mood, remark = translated(condition_text(experiment.step, condition)), "", ""
    if experiment.found:
        values = ", ".join(map(experiment.value, figures_in([condition])))
        if not is_claim:
            remark = _("At the start: {values}", values=values)
        elif all_hold([condition], experiment.found):
            mood, remark = "right", _("True: {values}", values=values)
        else:
            mood, remark = "wrong", _("False: {values}", values=values)
    return f'<div class="answer-box condition {mood}"><span>{escape(words)}</span><b>{escape(remark)}</b></div>'


def _builder(step: DraftStep, field: str, experiment: Experiment) -> None:
    menu, name = figure_menu(experiment), f"{field} {step.id} {step.show}"

    def pick(label: str, part: str, choices: dict[str, str]) -> str:
        """The choice is kept apart from the box, whose labels change when the experiment ends."""
        selectbox(label, choices, format_func=choices.__getitem__, **remembered(f"{part} {name}", list(choices)))
        return str(remembered_choice(f"{part} {name}", list(choices)))

    figure, sign = pick(_("Figure"), "figure", menu), pick(_("Must be"), "sign", dict(_SIGNS))
    other = pick(_("Compared with"), "other", {"": _("A number")} | menu) if field == "claims" else ""
    in_percent = is_share(experiment.step, figure)
    labels = (_("Plus"), _("Plus, in percentage points")) if other else (_("Number"), _("Number, in percent"))
    key = f"n {name} {bool(other)}"
    typed = number_box(labels[in_percent], 0.0 if other else None, key)

    def add() -> None:
        if (number := typed_number(st.session_state[key])) is not None:
            condition = comparison(figure, sign, other, number / 100 if in_percent else number)
            edit_step(step, **{field: tuple(dict.fromkeys((*getattr(latest(step), field), condition)))})

    if st.button(_("Add it"), f"add it {field}", type="primary", on_click=guarded, args=(add,)) and typed is None:
        st.warning(_("Type a number first."))


def quote_menu(step: DraftStep, field: Literal["before", "after"], experiment: Experiment | None) -> None:
    """Puts a figure's name at the end of the text. The learner reads its value there."""
    if not experiment:
        return
    menu, key = figure_menu(experiment), f"quote {step.id} {len(getattr(step, field))}"

    def quote() -> None:
        if figure := st.session_state[key]:
            text = f"{getattr(latest(step), field).rstrip(' ')} {{{experiment.quoted(figure)}}}"
            edit_step(step, **{field: text.lstrip(" ")})

    label = _("Put a result of the experiment into the text")
    look = {"placeholder": label, "label_visibility": "collapsed", "width": 380}
    selectbox(label, menu, value=None, format_func=menu.__getitem__, key=key, on_change=quote, **look)
