"""`inspect` and `run`: each builds one JSON object."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from lab.cli.experiment import Request, read_experiment, read_source
from lab.cli.outputs import check_paths, write_project, write_script
from lab.columns.values import Kind
from lab.data.catalog import load
from lab.data.dataset import Column, Dataset
from lab.data.generated import FRESH_POINTS
from lab.data.own import OwnTable
from lab.evaluate.view import View
from lab.experiment.checks import split_after_change, starting_split
from lab.experiment.cross_validation import CrossValidation, cross_validate
from lab.experiment.result import Result, fit
from lab.experiment.search import Search, run_search
from lab.experiment.split_dataset import split_dataset
from lab.i18n.terminal import say
from lab.i18n.text import Message, joined, msg, numeral, pmsg, verbatim
from lab.instruments.diagnosis import diagnose
from lab.jobs.executor import Executor, InlineExecutor
from lab.jobs.preload import load_libraries
from lab.jobs.progress import Progress
from lab.models.network.settings import count_parameters
from lab.notices import Notice, UserError
from lab.prepare.split import SplitPlan
from lab.pretrained.catalog import PRETRAINED
from lab.screening.wording import wording
from lab.workspace.pool import POOL


def _listed(notices: Iterable[Notice]) -> list[dict[str, str]]:
    unique = {notice.text: notice for notice in notices}.values()
    return [{"code": notice.code, "level": notice.level, "text": notice.text} for notice in unique]


def _show(text: str) -> None:
    if sys.stderr.isatty():
        say(joined(["\r", " " * 50, "\r", text, "\r"], ""), end="", file=sys.stderr)


def _progress(doing: Message) -> Progress:
    if not sys.stderr.isatty():
        return Progress()
    return Progress(lambda progress: _show(joined([doing, numeral(progress.fraction, ".0%")])))


def inspect(arguments: Namespace) -> dict[str, Any]:
    source, project = read_source(arguments)
    dataset = load(source)
    plan = (
        split_after_change(project.spec, source, InlineExecutor(), Event())
        if project
        else starting_split(source, SplitPlan(), InlineExecutor(), Event())
    )
    with suppress(UserError):  # too few rows to split can still be described
        dataset = split_dataset(source, plan).dataset
    columns = dataset.columns or _plain_columns(dataset)
    return {
        "rows": len(columns[0].values),
        "target": dataset.target,
        "task": dataset.task,
        "classes": {name: int(np.sum(dataset.rows.targets == label)) for label, name in enumerate(dataset.classes)},
        "columns": [
            {"name": c.name, "kind": c.kind, "role": c.role, "missing": c.missing, "distinct": c.values.nunique()}
            | ({"order": list(c.values.cat.categories)} if c.kind == "ordinal" else {})
            | ({"reason": c.reason} if c.reason else {})
            for c in columns
        ],
        **_features(dataset),
        **({"assumed": source.table().assumed.model_dump(exclude_none=True)} if isinstance(source, OwnTable) else {}),
        **({"runs": len(project.trained)} if project else {}),
        "notices": _listed(dataset.notices),
    }


def _features(dataset: Dataset) -> dict[str, str]:
    return {"pretrained": PRETRAINED[dataset.pretrained].repository} if dataset.pretrained else {}


def _plain_columns(dataset: Dataset) -> tuple[Column, ...]:
    features = (
        Column(str(name), "quantitative", "feature", verbatim(""), cells)
        for name, cells in dataset.rows.features.items()
    )
    kind: Kind = "nominal" if dataset.classes else "quantitative"
    return *features, Column(dataset.target, kind, "target", verbatim(""), pd.Series(dataset.rows.targets))


def run(arguments: Namespace) -> dict[str, Any]:
    executor: Executor = POOL if "cluster" in arguments else InlineExecutor()
    request = read_experiment(arguments, executor)
    check_paths(arguments)
    request, searched = (request, {}) if arguments.search is None else _searched(request, arguments.search, executor)
    spec, project, plan, saving = request.spec, request.project, request.folds, arguments.save is not None
    if arguments.open_test and not len(spec.parts.test):
        raise UserError(
            msg(
                "The split {ratio} has no test rows to open. Leave out --open-test or change --split.",
                ratio=spec.split.ratio,
            )
        )
    load_libraries(spec.model.libraries)
    folds = CrossValidation(spec.stopped_at(request.step), plan, View() if saving else None) if plan else None
    notices = [*spec.notices, *(folds.notices if folds else ())]  # impossible folds are refused before training
    started, needs_curves = time.perf_counter(), saving or (spec.model.steps > 1 and not arguments.no_verdict)
    result = fit(spec, executor, _progress(pmsg("progress", "Training")), request.step, record=needs_curves)
    report = _scores(result, arguments.open_test) | searched
    notices += result.run.notices
    if arguments.open_test:
        project = project.with_opening(spec, result.step, result.outputs("test"))
        if (opening := project.opening(spec, result.step)) and not opening.fair:
            text = msg(
                "This is opening number {number} of the test set, so its score is no longer a fair estimate.",
                number=opening.number,
            )
            notices.append(Notice("test-reopened", "warning", text))
    if folds:
        folds_started = time.perf_counter()
        for [folds] in cross_validate([folds], executor, _progress(pmsg("progress", "Folds"))):  # noqa: B020
            if folds.failure:
                raise UserError(folds.failure.text)
        report |= {"folds": folds.all_scores, "cv": {**folds.summary, "seconds": time.perf_counter() - folds_started}}
        notices += folds.notices
    report["seconds"] = time.perf_counter() - started
    if not arguments.no_verdict:
        report["verdict"], notice = _verdict(result)
        notices += [] if result.diverged else [notice]
    _show("")
    if arguments.export_script is not None:
        write_script(Path(arguments.export_script), result, arguments.open_test)
    if saving:
        write_project(Path(arguments.save), project, result, folds)
    return report | {"notices": _listed(notices)}


def _searched(request: Request, seconds: float, executor: Executor) -> tuple[Request, dict[str, Any]]:
    """With the winner as its model."""
    load_libraries(POOL.modules)
    progress = _progress(pmsg("progress", "Searching"))
    *_, search = run_search(Search(request.spec, seconds, request.project.folds.seed), executor, progress)
    best = search.ranked[0].model
    found = {
        "tried": len(search.trials),
        "model": best.key,
        "settings": best.effective_settings(request.spec.dataset.task),
    }
    request = Request(request.project.having(search=search), search.spec_with(best), request.folds, None)
    return request, {"search": found | {"tuned": search.tuned, "nested": search.nested}}


def _scores(result: Result, open_test: bool) -> dict[str, Any]:
    spec, parts, sizes = result.spec, result.spec.parts, result.spec.layer_sizes
    named = {"train": "training", "validation": "validation"} | ({"test": "test"} if open_test else {})
    scores = {name: result.scores(part) for name, part in named.items() if spec.rows(part)}
    if fresh := spec.data.fresh(FRESH_POINTS):
        scores["truth"] = spec.score(result.predict(fresh.features), fresh.targets)
    return {
        "rows": {"train": len(parts.train), "validation": len(parts.validation), "test": len(parts.test)},
        "split": {"by": spec.split.by, "how": wording(spec.dataset, spec.split).how},
        **_features(spec.dataset),
        "score": spec.metric,
        "parameters": count_parameters(sizes) if sizes else None,
        "steps": result.step,
        **({"threshold": spec.scoring.threshold} if len(spec.dataset.classes) == 2 else {}),
        **({"positive": spec.dataset.classes[spec.decision.positive]} if len(spec.dataset.classes) == 2 else {}),
        "scores": scores | {"baseline": spec.baseline()},
    }


def _verdict(result: Result) -> tuple[dict[str, Any], Notice]:
    _show(pmsg("progress", "Looking for overfitting"))
    load_libraries(("sklearn.ensemble", "sklearn.neighbors"))
    started = time.perf_counter()
    verdict = diagnose(result, Progress())
    report = {"code": verdict.code, "title": verdict.title, "remedies": [remedy.label for remedy in verdict.remedies]}
    return report | {"seconds": time.perf_counter() - started}, verdict.notice
