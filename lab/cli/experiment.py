"""From the command line's words to an experiment."""

from argparse import Namespace
from typing import Any

from lab.data.catalog import SOURCES, load
from lab.data.dataset import Source
from lab.experiment.presets import starting_model
from lab.experiment.spec import Spec
from lab.models.catalog import MODELS
from lab.notices import Refusal
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan
from lab.settings import Settings


def read_source(arguments: Namespace) -> Source:
    return _with_settings({"data": _source(arguments)}, arguments)["data"]


def read_experiment(arguments: Namespace) -> tuple[Spec, FoldPlan | None]:
    key = arguments.model.lower()
    if key not in MODELS:
        raise Refusal(f"There is no model called {arguments.model!r}. Choose from: {', '.join(MODELS)}.")
    source = _source(arguments)
    parts: dict[str, Settings] = {
        "data": source,
        "model": starting_model(source, key),
        "split": SplitPlan().with_ratio(arguments.split),
    }
    if arguments.folds is not None:
        count = {"leave_one_out": True} if arguments.folds == "all" else {"folds": arguments.folds}
        parts["folds"] = FoldPlan().changed(**count)
    chosen = _with_settings(parts, arguments)
    return Spec(chosen["data"], chosen["split"], chosen["model"]), chosen.get("folds")


def _source(arguments: Namespace) -> Source:
    if arguments.data.lower() not in SOURCES:
        raise Refusal(f"There is no data set called {arguments.data!r}. Choose from: {', '.join(SOURCES)}.")
    source = SOURCES[arguments.data.lower()]()
    if arguments.target not in (None, load(source).target):
        raise Refusal(f"The target of {source.title} is always {load(source).target!r}, not {arguments.target!r}.")
    return source


def _with_settings(parts: dict[str, Settings], arguments: Namespace) -> dict[str, Any]:
    """A plain name goes to every part that has such a setting; 'split.seed' goes to one."""
    changes: dict[str, dict[str, str]] = {part: {} for part in parts}
    for assignment in [*([] if arguments.seed is None else [f"seed={arguments.seed}"]), *arguments.set]:
        full_name, equals, value = (word.strip().lower() for word in assignment.partition("="))
        prefix, _, name = full_name.replace("-", "_").rpartition(".")
        if not equals:
            raise Refusal(f"--set needs NAME=VALUE, such as points=300, but got {assignment!r}.")
        owners = [part for part, settings in parts.items() if name in settings.controls() and prefix in ("", part)]
        if not owners:
            known = sorted({name for settings in parts.values() for name in settings.controls()})
            raise Refusal(f"There is no setting called {full_name!r} here. Choose from: {', '.join(known)}.")
        for part in owners:
            changes[part][name] = value
    return {part: settings.changed(**changes[part]) for part, settings in parts.items()}
