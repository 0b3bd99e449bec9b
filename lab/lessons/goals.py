"""A goal is met by a model that the lab trained itself, on the step's own rows and by the step's own score."""

import math
from collections.abc import Hashable
from contextlib import suppress
from threading import Event

from lab.experiment.result import Result, fit
from lab.experiment.spec import Spec
from lab.i18n.text import Message, joined, msg
from lab.instruments.instrument import Findings
from lab.jobs.cache import SharedCache
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.claims import all_hold, figures_in
from lab.lessons.figure_names import figure_name, figure_text
from lab.lessons.lesson import Step
from lab.lessons.shows import figures_of
from lab.lessons.stops import stops_of
from lab.models.catalog import MODELS
from lab.notices import UserError
from lab.project.locks import KIND
from lab.project.notebook import Answer
from lab.sharing.fields import fields_of, read_settings

# By spec and step. The page fills it from the model on show, so marking that answer trains nothing.
_FIGURES: SharedCache[Findings] = SharedCache(20 * 2**20, lambda figures: 0)


def is_allowed(step: Step, spec: Spec) -> bool:
    """Only the model may differ from the step's, and only in what the step offers, or in how long it trains."""
    assert step.link
    own = step.link.spec
    if spec.having(model=own.model) != own or spec.metric != own.metric:
        return False
    if spec.model.key != own.model.key:
        return f"model.{KIND}" in step.controls
    free = {name.removeprefix("model.") for name in step.controls} | {own.model.length_setting}
    free |= {"earlier_rates"} if "learning_rate" in free else set()
    return all(value == getattr(own.model, name) for name, value in spec.model if name not in free)


def goal_figures(result: Result) -> Findings:
    return _FIGURES.once(_key(result.spec, result.step), lambda: _measured(result), Event())


def meets(step: Step, result: Result) -> bool:
    return is_allowed(step, result.spec) and all_hold(step.goals, goal_figures(result))


def goal_answer(step: Step, result: Result) -> Answer:
    """It names the model, and does not say whether the goal is met: a saved file could claim that."""
    model = result.spec.model
    fields = {"model": model.key} | fields_of("model", model)
    words = joined([result.name, *_scores(step, result)], "; ")
    return Answer(question=step.question, chosen=words, model=fields, step=result.step, message=words)


def solution(step: Step, executor: Executor, progress: Progress) -> Message | None:
    """The first settings that meet the goal, of those that a take-home file would offer, with what they score."""
    for place, stop in enumerate(stops_of(step)):
        assert stop.step.link
        with suppress(UserError):  # settings at which training fails
            if meets(step, result := fit(stop.step.link.spec, executor, progress)):
                settings = [
                    msg("{figure}: {value}", figure=each.label, value=each.texts[each.targets.index(place)])
                    for each in stop.choices
                ]
                return joined([*settings, *_scores(step, result)], "; ")
    return None


def _scores(step: Step, result: Result) -> list[Message]:
    figures = goal_figures(result)
    return [
        msg("{figure}: {value}", figure=figure_name(name), value=figure_text(step, name, figures.get(name, math.nan)))
        for name in figures_in(step.goals)
    ]


def is_met(step: Step, answer: Answer, executor: Executor) -> bool:
    """It trains the answer's model, unless its figures are known here already."""
    assert step.link
    if answer.model.get("model") not in MODELS:
        return False
    try:
        spec = step.link.spec.having(model=read_settings("model", MODELS[answer.model["model"]](), answer.model))
        if not is_allowed(step, spec) or not 0 < (1 if answer.step is None else answer.step) <= spec.model.steps:
            return False
        spec.check()
    except UserError:
        return False

    def train() -> Findings:
        return _measured(fit(spec, executor, Progress(), answer.step))

    return all_hold(step.goals, _FIGURES.once(_key(spec, answer.step), train, Event()))


def _key(spec: Spec, step: int | None) -> Hashable:
    return spec.key, step


def _measured(result: Result) -> Findings:
    return for_a_goal(result.spec, figures_of(result))


def for_a_goal(spec: Spec, figures: Findings) -> Findings:
    """Only a network counts its parameters. A zero for other models would meet any limit."""
    return figures | ({} if spec.layer_sizes else {"parameters": math.nan})
