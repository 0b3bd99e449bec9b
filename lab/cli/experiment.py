"""From the command line's words to an experiment."""

import re
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import TypeVar
from urllib.parse import parse_qsl, urlsplit

from lab.cli.inputs import read_file
from lab.data.catalog import SOURCES, load
from lab.data.dataset import Source
from lab.data.own import OwnTable, source_for
from lab.data.tabular import Tabular
from lab.evaluate.scoring import QUESTIONS, Scoring
from lab.experiment.checks import split_after_change, starting_split
from lab.experiment.presets import starting_model
from lab.experiment.spec import Spec
from lab.i18n.text import joined, msg
from lab.jobs.executor import Executor
from lab.models.catalog import MODELS
from lab.notices import UserError, listed
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan
from lab.project.project import Project
from lab.reading import limits
from lab.reading.numbers import is_number
from lab.screening.names import FILE_NAME
from lab.settings import Settings
from lab.sharing import saved
from lab.sharing.link import NeedsFile, read_link

S = TypeVar("S", bound=Settings)
_LINK = re.compile(r"(https?://[^?]*|[\w.:-]*/[\w-]*)?\?[\w.]+=")


@dataclass(frozen=True)
class Request:
    project: Project  # the saved file or link that DATA names, or an empty one
    spec: Spec
    folds: FoldPlan | None
    step: int | None  # a kept or paused one, from a saved file


def read_source(arguments: Namespace) -> tuple[Source, Project | None]:
    overrides, (source, project) = _Overrides(arguments), _read_data(arguments.data)
    source = _adjusted(source, arguments, overrides).prepared()
    overrides.check_all_used()
    return source, project


def read_experiment(arguments: Namespace, executor: Executor) -> Request:
    """Options win over what a saved file or link says."""
    if (key := (arguments.model or "").lower()) and key not in MODELS:
        raise UserError(
            msg(
                "There is no model called {name!r}. Choose from: {choices}.",
                name=arguments.model,
                choices=", ".join(MODELS),
            )
        )
    overrides, (source, given), folds = _Overrides(arguments), _read_data(arguments.data), None
    project, source = given or Project(), _adjusted(source, arguments, overrides).prepared()
    split = _split(source, given, arguments.split, overrides, executor)
    same_model = given and key in ("", given.spec.model.key)
    model = project.spec.model if same_model else starting_model(source, key or Project().spec.model.key)
    scoring = project.spec.scoring if given and load(source).classes == project.spec.dataset.classes else Scoring()
    scoring = scoring if same_model else scoring.changed(threshold=0.5)
    overrides.name_classes(load(source).classes)
    spec = Spec(source, split, overrides.applied("model", model), overrides.applied("scoring", scoring))
    if arguments.folds is not None:
        count = (
            {"leave_one_out": True} if arguments.folds == "all" else {"folds": arguments.folds, "leave_one_out": False}
        )
        folds = overrides.applied("folds", project.folds.changed(**count))
    overrides.check_all_used()
    spec.check()
    return Request(
        project, spec, folds, project.chosen_step() if spec.for_training == project.spec.for_training else None
    )


def _split(
    source: Source, given: Project | None, ratio: str | None, overrides: "_Overrides", executor: Executor
) -> SplitPlan:
    """The lab's own choice, unless the options name another way."""
    plan = given.spec.split if given else SplitPlan()
    asked = overrides.applied("split", plan.with_ratio(ratio) if ratio else plan)
    if given:
        found = split_after_change(given.spec.having(split=asked), source, executor, Event())
    else:
        found = starting_split(source, asked, executor, Event())
    plan = overrides.applied("split", found)
    if plan.column != found.column or plan.by not in ("random", found.by, found.found):
        plan = asked.changed(found="", give_aways=found.give_aways, own_folders=plan.own_folders)
    is_column = plan.column not in ("", FILE_NAME)
    return plan.changed(column=source.column(plan.column)) if is_column and isinstance(source, Tabular) else plan


def _read_data(data: str) -> tuple[Source, Project | None]:
    if _LINK.match(data):
        try:
            project = read_link(dict(parse_qsl(urlsplit(data).query, keep_blank_values=True))).opened_in(Project())
        except NeedsFile:
            raise UserError(
                msg("This link does not contain its data. Give a saved file, or the data file itself.")
            ) from None
        return project.spec.data, project
    path = Path(data)
    try:
        if data.lower() in SOURCES and not path.is_file():
            return SOURCES[data.lower()](), None
        most_bytes = saved.MOST_BYTES if path.suffix.lower() == saved.SUFFIX else limits.MOST_BYTES
        file = read_file(path, most_bytes)
    except OSError as error:
        text = msg(
            "{data!r} cannot be read as a file ({reason}). It is also not a link, and none of: {choices}.",
            data=data,
            reason=error.strerror,
            choices=", ".join(SOURCES),
        )
        raise UserError(text) from None
    if path.suffix.lower() == saved.SUFFIX or saved.is_saved_work(file):
        return (project := saved.load(file)).spec.data, project
    return source_for(file), None


def _adjusted(source: Source, arguments: Namespace, overrides: "_Overrides") -> Source:
    if isinstance(source, OwnTable):
        source = source.changed(reading=overrides.applied("reading", source.reading))
    source = overrides.applied("data", source)
    if isinstance(source, Tabular):
        for name, kind in overrides.columns():
            source = source.with_kind(name, kind)
        source = source.changed(target=arguments.target) if arguments.target else source
        if not source.task and overrides.score in QUESTIONS["regression"] and all(map(is_number, load(source).classes)):
            return source.changed(task="regression") if load(source).classes else source  # a rating
        return source
    if arguments.target not in (None, load(source).target):
        text = msg(
            "The target of {data} is always {target!r}, not {asked!r}.",
            data=source.name,
            target=load(source).target,
            asked=arguments.target,
        )
        raise UserError(text)
    return source


class _Overrides:
    """What --set asks for. A plain name goes to every part that has such a setting; 'split.seed' goes to one."""

    def __init__(self, arguments: Namespace) -> None:
        self._values = {} if arguments.seed is None else {"seed": arguments.seed}
        if getattr(arguments, "score", None):
            self._values["score"] = arguments.score
        self._used, self._known = {"seed"}, set[str]()
        for assignment in arguments.set:
            name, equals, value = assignment.partition("=")
            if not equals:
                raise UserError(msg("--set needs NAME=VALUE, such as points=300, but got {given!r}.", given=assignment))
            self._values[name.strip().lower()] = value

    @property
    def score(self) -> str:
        return self._values.get("score", "").lower()

    def applied(self, part: str, settings: S) -> S:
        changes = {}
        for name, control in settings.controls().items():
            self._known.add(name)
            for key in self._values:
                if key.replace("-", "_") in (name, f"{part}.{name}"):
                    value = self._values[key]
                    changes[name] = value.lower() if value.lower() in (*(control.names or ()), "all", "auto") else value
                    self._used.add(key)
        return settings.changed(**changes)

    def name_classes(self, classes: tuple[str, ...]) -> None:
        """The positive class is given by its name, and stored as its number."""
        numbers = {name.casefold(): str(number) for number, name in enumerate(classes)}
        for key in self._values.keys() & {"positive", "scoring.positive"}:
            if (name := self._values[key].casefold()) not in numbers:
                choices = (
                    msg("The classes are: {classes}.", classes=listed(classes, 20))
                    if classes
                    else msg("This data has no classes.")
                )
                raise UserError(joined([msg("There is no class called {name!r}.", name=name), choices]))
            self._values[key] = numbers[name]

    def columns(self) -> list[tuple[str, str]]:
        """From 'column.Age=nominal'."""
        keys = [key for key in self._values if key.startswith("column.")]
        self._used.update(keys)
        return [(key.removeprefix("column."), self._values[key].lower()) for key in keys]

    def check_all_used(self) -> None:
        for key in self._values.keys() - self._used:
            choices = ", ".join(sorted(self._known))
            raise UserError(
                msg("There is no setting called {name!r} here. Choose from: {choices}.", name=key, choices=choices)
            )
