"""Whether an answer is right. A guess is never marked, and a written answer is the teacher's to mark."""

import math
import re
from collections.abc import Callable, Hashable
from threading import Event
from typing import Literal

from lab.i18n.text import Message, joined, msg, pattern, verbatim
from lab.instruments.instrument import Findings
from lab.jobs.cache import SharedCache
from lab.jobs.executor import Executor
from lab.lessons import goals
from lab.lessons.answers import place_chosen
from lab.lessons.claims import figure_text, filled
from lab.lessons.figure_names import condition_text
from lab.lessons.lesson import Step, awaited
from lab.lessons.prose import plain_text
from lab.project.notebook import Answer
from lab.project.project import Project
from lab.reading.numbers import read_number
from lab.workspace.workspace import Workspace

Mark = Literal["right", "wrong"]
_OWN_FIGURES: SharedCache[Findings] = SharedCache(2 * 2**20, lambda figures: 0)
_UNIT = re.compile(r"(?<=[\d%])\s*[^\W\d_][^\d%]*$")  # as in "20 rows"
_PERCENT = "%％٪"


def mark(step: Step, answer: Answer, executor: Executor) -> Mark | None:
    """None for what the lab does not mark. A goal, or a number that is a figure, may need training the first time."""
    match step.kind:
        case "choice":
            place = place_chosen(step, "", answer)
            right = place is not None and step.options[place].right
        case "number":
            lowest, highest = right_range(step, executor)
            if math.isnan(lowest):  # the run failed, which is not the learner's mistake
                return None
            right = any(lowest <= each <= highest for each in readings_of(answer.chosen, step.value.endswith("%")))
        case "goal":
            right = goals.is_met(step, answer, executor)
        case _:
            return None
    return "right" if right else "wrong"


def readings_of(text: str, as_percentage: bool = False) -> list[float]:
    """What a typed number may mean, as 1,234 reads two ways. Empty if it is none. A percentage is given out of 100."""
    text = _UNIT.sub("", text.strip().lstrip("=≈~ ")[:60]).rstrip(". ")
    has_sign = any(sign in text for sign in _PERCENT)
    top, slash, bottom = text.strip(_PERCENT + " ").partition("/")
    values = [read_number(top, point) / ((read_number(bottom, point) or math.nan) if slash else 1) for point in ".,"]
    values = [value for value in dict.fromkeys(values) if math.isfinite(value)]
    if as_percentage:
        return values if has_sign else [*values, *(100 * value for value in values if abs(value) <= 1)]
    return [*values, *(value / 100 for value in values if has_sign)]


def right_range(step: Step, executor: Executor) -> tuple[float, float]:
    """Out of 100, if a percentage is asked for. A figure may be given exactly, or rounded as the lab shows it."""
    exact = shown = read_number(_right_text(step, executor))
    if step.figure and math.isfinite(shown):
        exact = own_figures(step, executor)[step.figure] * (100 if step.value.endswith("%") else 1)
    rounding = abs(shown - exact)  # to both sides, as a half is rounded up in a percentage but not in a decimal
    margin = 1e-9 * abs(shown)  # for rounding in binary: 0.9 - 0.88 is more than 0.02
    lowest, highest = min(shown - step.tolerance, exact - rounding), max(shown + step.tolerance, exact + rounding)
    return lowest - margin, highest + margin


def _right_text(step: Step, executor: Executor) -> str:
    if step.figure:
        return figure_text(step.value, own_figures(step, executor))
    return pattern("{amount:.15g}{sign}", amount=read_number(step.value), sign="%" * step.value.endswith("%"))


def own_figures(
    step: Step, executor: Executor, stop: Event | None = None, report: Callable[[float], None] = lambda share: None
) -> Findings:
    """Of the step's own experiment, whatever a learner has changed. It is remembered, unless its run failed."""
    link = step.link
    assert link

    def run() -> Findings:
        workspace = Workspace(executor, link.opened_in(Project()))
        try:
            return awaited(workspace, step, stop, report)
        finally:
            workspace.close()

    figures = _OWN_FIGURES.once(experiment_key(step), run, stop or Event())
    if figures.get("refused"):
        _OWN_FIGURES.pop(experiment_key(step))
    return figures


def known_figures(step: Step) -> Findings | None:
    return _OWN_FIGURES.get(experiment_key(step))


def remember_figures(step: Step, figures: Findings) -> None:
    """For a page that has just run the step's own experiment, so that marking need not."""
    if not figures.get("refused"):
        _OWN_FIGURES.put(experiment_key(step), figures)


def experiment_key(step: Step) -> Hashable:
    return step.link, step.show, step.column, step.group


def key_text(step: Step, executor: Executor) -> Message:
    """The right answer in plain words. For a written answer it is the lesson's own, if it has one."""
    match step.kind:
        case "guess" | "choice":
            return verbatim(plain_text(next(option.text for option in step.options if option.right)))
        case "number":
            value, sign = _right_text(step, executor), "%" if step.value.endswith("%") else ""
            if not step.tolerance:
                return verbatim(value)
            return msg(
                "{value}, give or take {tolerance}",
                value=value,
                tolerance=pattern("{amount:g}{sign}", amount=step.tolerance, sign=sign),
            )
        case "goal":
            return joined([condition_text(step, goal) for goal in step.goals], "; ")
        case "written":
            return verbatim(plain_text(filled(step.after, own_figures(step, executor) if step.link else {})))
    return verbatim("")
