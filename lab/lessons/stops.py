"""A sample of the settings that a step offers, and the controls that lead from one to another."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np

from lab.i18n.text import msg
from lab.lessons.lesson import Step
from lab.models.catalog import MODELS, models_for
from lab.notices import UserError
from lab.project.locks import KIND
from lab.project.project import Project
from lab.settings import Control

THRESHOLD = "scoring.threshold"
_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_LAYERS = ((), (2,), (3,), (4,), (6,), (8,), (4, 4), (8, 8), (16, 16), (64, 32))  # the lab's own control is a text box
_MOST_POSITIONS = (24, 16, 12, 9, 7, 5, 4, 3, 2)  # of one slider, tried in turn until the stops are few enough
_MOST_QUICK_STOPS, _MOST_SLOW_STOPS = 48, 12
_MORE_FOR_A_GOAL = 3  # times as many, as few stops may meet it


@dataclass(frozen=True)
class Choice:
    """A control at one stop."""

    name: str
    label: str
    help: str
    is_slider: bool
    values: list[Any]
    texts: list[str]
    targets: list[int]  # the stop that each value leads to


@dataclass
class Stop:
    step: Step  # with these settings in its link
    choices: list[Choice] = field(default_factory=list)
    is_whole: bool = True  # whether there was room for every position of its controls


def stops_of(step: Step) -> list[Stop]:
    """The step's own experiment comes first. Sliders get fewer positions when there are too many combinations."""
    assert step.link
    is_quick = step.link.spec.model.refits_at_once and f"model.{KIND}" not in step.controls
    most = (_MOST_QUICK_STOPS if is_quick else _MOST_SLOW_STOPS) * (_MORE_FOR_A_GOAL if step.goals else 1)
    for positions in _MOST_POSITIONS:
        stops = list(takewhile(lambda stop: stop.is_whole, _reachable(step, positions, most)))
        if stops and all(max(choice.targets) < len(stops) for stop in stops for choice in stop.choices):
            return stops
    return list(_reachable(step, _MOST_POSITIONS[-1], most))


def _reachable(step: Step, positions: int, most: int) -> Iterator[Stop]:
    """Breadth first, so that a control that only some settings offer is followed too."""
    assert step.link
    first = step.link.opened_in(Project()).having(only_controls=step.controls)
    projects, numbers = [first], {_settings(first): 0}
    for project in projects:
        stop = Stop(replace(step, link=replace(step.link, spec=project.spec, folds=project.folds)))
        for name, control, moves in _moves(step, first, project, positions):
            targets = {}
            for value, moved in moves.items():
                if _settings(moved) not in numbers and len(projects) < most:
                    numbers[_settings(moved)] = len(projects)
                    projects.append(moved)
                if _settings(moved) in numbers:
                    targets[value] = numbers[_settings(moved)]
            stop.is_whole &= len(targets) == len(moves)
            if len(targets) > 1:
                texts = [control.show(value) for value in targets]
                is_slider = bool(control.stops) or control.low is not None
                choice = Choice(name, control.label, control.help, is_slider, [*targets], texts, [*targets.values()])
                stop.choices.append(choice)
        yield stop


def _settings(project: Project) -> Hashable:
    return project.spec, project.folds


def _moves(
    step: Step, first: Project, project: Project, positions: int
) -> Iterator[tuple[str, Control, dict[Any, Project]]]:
    """Each control on offer, with the project that each of its values gives."""
    if step.show == "test":
        return  # the test set is opened for one model only
    spec = project.spec
    if not project.hides("model", KIND):
        titles = {entry.key: MODELS[entry.key].title for entry in models_for(spec.dataset.task)}
        models = {}
        for key in titles:
            with suppress(UserError):
                models[key] = project if key == spec.model.key else first.with_model(key)
        help = msg("The kind of rule that the computer learns from the training rows.")
        yield f"model.{KIND}", Control(msg("Model"), help, names=titles), models
    for part in ("data", "split", "model", "folds"):
        settings = project.settings(part)
        for name, control in settings.offered(spec.dataset.task, "shown", "folded", "dial").items():
            if not project.hides(part, name):
                is_same_kind = type(first.settings(part)) is type(settings)
                start = getattr(first.settings(part) if is_same_kind else first.model_settings(settings.key), name)
                values = _values(name, control, start, positions)
                yield f"{part}.{name}", control, _changed(project, part, name, values)
    has_threshold = len(spec.dataset.classes) == 2 and spec.model.gives_probabilities
    if step.show == "evaluate" and has_threshold and not step.goals:  # a goal's answer names only the model
        values = sorted({*_thinned(_THRESHOLDS, 0.5, positions), first.spec.scoring.threshold})
        yield THRESHOLD, spec.scoring.controls()["threshold"], _changed(project, "scoring", "threshold", values)


def _changed(project: Project, part: str, name: str, values: Sequence[Any]) -> dict[Any, Project]:
    """Without the values that the lab refuses."""
    moved = {}
    for value in values:
        with suppress(UserError):
            is_present = value == getattr(project.settings(part), name)
            moved[value] = project if is_present else project.with_changes(part, {name: value})
    return moved


def _values(name: str, control: Control, start: Any, positions: int) -> list[Any]:
    if isinstance(start, bool):
        return [False, True]
    if control.stops:
        return _thinned(control.stops_with(start), start, positions)
    if control.choices:
        return _thinned(list(dict.fromkeys([*control.choices(), start])), start, positions)
    if control.names and isinstance(start, tuple):  # several can be on: each is switched by itself
        names = control.names
        return [start, *(tuple(each for each in names if (each in start) != (each == one)) for one in names)]
    if control.names:
        return list(control.names)
    if name == "layers":  # they matter more than any slider, so more of them are kept
        return _thinned(sorted({*_LAYERS, start}, key=lambda sizes: (len(sizes), sizes)), start, 4 * positions)
    if name == "seed":
        return [start + more for more in range(min(positions, 4))]
    if isinstance(start, int | float):
        return sorted({type(start)(start * factor) for factor in (0.25, 0.5, 1, 2)[-positions:]})
    return [start]


def _thinned(values: Sequence[Any], start: Any, most: int) -> list[Any]:
    """Evenly spread, with `start` in place of the one nearest to it."""
    places = np.unique(np.linspace(0, len(values) - 1, most).round().astype(int))
    places[abs(places - values.index(start)).argmin()] = values.index(start)
    return [values[place] for place in places]
