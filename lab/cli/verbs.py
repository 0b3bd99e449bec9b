"""`inspect` and `run`: each builds one JSON object."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from lab.cli.experiment import read_experiment, read_source
from lab.cli.script import script_path, write_script
from lab.columns.values import Kind
from lab.data.catalog import load
from lab.data.dataset import Column, Dataset
from lab.data.generated import FRESH_POINTS
from lab.data.own import OwnTable
from lab.evaluate.metrics import Decision, baseline_outputs, score
from lab.experiment.cross_validation import CrossValidation
from lab.experiment.deal import deal
from lab.experiment.hold_out import HoldOut
from lab.instruments.case import Result
from lab.instruments.diagnosis import diagnose
from lab.jobs.runner import Inline, Runner
from lab.jobs.warm import load_libraries
from lab.models.network.entry import count_parameters
from lab.notices import Notice, Refusal
from lab.prepare.split import SplitPlan
from lab.workspace.registry import POOL

_NEVER = Event()


def _listed(notices: Iterable[Notice]) -> list[dict[str, str]]:
    unique = {notice.text: notice for notice in notices}.values()
    return [{"code": notice.code, "level": notice.level, "text": notice.text} for notice in unique]


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<50}\r", end="", file=sys.stderr, flush=True)


def inspect(arguments: Namespace) -> dict[str, Any]:
    source = read_source(arguments)
    dataset = load(source)
    with suppress(Refusal):  # too few rows to split can still be described
        dataset = deal(source, SplitPlan()).dataset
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
        **({"assumed": source.table().assumed.model_dump(exclude_none=True)} if isinstance(source, OwnTable) else {}),
        "notices": _listed(dataset.notices),
    }


def _plain_columns(dataset: Dataset) -> tuple[Column, ...]:
    features = (
        Column(str(name), "quantitative", "feature", "", cells) for name, cells in dataset.rows.features.items()
    )
    kind: Kind = "nominal" if dataset.classes else "quantitative"
    return *features, Column(dataset.target, kind, "target", "", pd.Series(dataset.rows.targets))


def run(arguments: Namespace) -> dict[str, Any]:
    spec, plan = read_experiment(arguments)
    if arguments.open_test and not len(spec.parts.test):
        raise Refusal(
            f"The split {spec.split.ratio} has no test rows to open. Leave out --open-test or change --split."
        )
    script = script_path(arguments)
    load_libraries((*spec.model.libraries, *(["sklearn.model_selection"] if plan else [])))
    validation = CrossValidation(spec, plan) if plan else None
    runner: Runner = POOL if "cluster" in arguments else Inline()
    started = time.perf_counter()
    model, judging = spec.model, not arguments.no_verdict

    def moved(step: int) -> None:
        _show_progress(f"{model.step_name} {step:,} of {model.steps:,}")

    trained = HoldOut(spec, runner, judging and model.steps > 1, moved)
    report, notices = _scored(trained, arguments.open_test), trained.notices
    if validation:
        report |= _cross_validate(validation, runner)
        notices += validation.notices
    report["seconds"] = time.perf_counter() - started
    if judging:
        report["verdict"], notice = _verdict(trained, runner)
        notices += [] if trained.diverged else [notice]
    _show_progress("")
    if script:
        write_script(script, spec, trained.step, arguments.open_test)
    return report | {"notices": _listed([*spec.notices, *notices])}


def _scored(run: HoldOut, open_test: bool) -> dict[str, Any]:
    spec, step = run.spec, run.step
    dataset, parts = spec.dataset, spec.parts
    named = {"train": "training", "validation": "validation"} | ({"test": "test"} if open_test else {})
    judged = {name: spec.rows(part) for name, part in named.items()}
    decision = Decision(dataset.positive)
    scores = {
        name: score(run.outputs(step, named[name]), rows.targets, spec.loss, decision)
        for name, rows in judged.items()
        if len(rows)
    }
    if fresh := spec.data.fresh(FRESH_POINTS):
        scores["truth"] = score(run.ask(step, "predict", fresh.features), fresh.targets, spec.loss, decision)
    against = judged["validation"] or judged["train"]
    guesses = baseline_outputs(judged["train"].targets, len(dataset.classes), len(against))
    scores["baseline"] = score(guesses, against.targets, spec.loss, decision)
    sizes = spec.layer_sizes
    return {
        "rows": {"train": len(parts.train), "validation": len(parts.validation), "test": len(parts.test)},
        "parameters": count_parameters(sizes) if sizes else None,
        "steps": step,
        "scores": scores,
    }


def _verdict(run: HoldOut, runner: Runner) -> tuple[dict[str, Any], Notice]:
    _show_progress("Looking for overfitting")
    load_libraries(("sklearn.ensemble", "sklearn.neighbors"))
    started = time.perf_counter()
    verdict = diagnose(Result.of(run), runner, _NEVER)
    report = {"code": verdict.code, "title": verdict.title, "remedies": [cure.label for cure in verdict.cures]}
    return report | {"seconds": time.perf_counter() - started}, verdict.notice


def _cross_validate(validation: CrossValidation, runner: Runner) -> dict[str, Any]:
    started = time.perf_counter()

    def train(stack: tuple[int, ...]) -> None:
        validation.run(stack, runner, _NEVER, lambda: _show_progress(f"Folds {np.mean(validation.progress):.0%}"))

    with ThreadPool(runner.width) as threads:
        list((threads.imap if runner.width > 1 else map)(train, validation.stacks()))
    return {
        "folds": [result.scores for result in validation.finished.values()],
        "cv": {**validation.summary(), "seconds": time.perf_counter() - started},
    }
