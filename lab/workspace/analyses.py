"""Starting the work that a page waits for: folds, instruments, verdicts and remedies."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from lab.caches import weak_value_cache
from lab.evaluate.projection import Projection
from lab.evaluate.view import projection_of
from lab.experiment.cross_validation import CrossValidation, cross_validate
from lab.experiment.presets import starting_model
from lab.experiment.result import Result, fit
from lab.experiment.search import Search, run_search
from lab.experiment.spec import Spec
from lab.instruments.diagnosis import Verdict, diagnose
from lab.instruments.flexibility import Flexibility
from lab.instruments.instrument import Analysis, Instrument
from lab.instruments.remedy import Remedy, RemedyOutcome, find_best_threshold, try_remedy
from lab.jobs.progress import Progress
from lab.models.catalog import models_for
from lab.prepare.folds import FoldPlan
from lab.project.project import Project
from lab.workspace.shared_work import shared
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace


def analysis(workspace: Workspace, instrument: Instrument, example: Spec | None = None) -> BackgroundTask[Analysis]:
    """Of the learner's experiment, or of the example. Its value is there from the start, and fills in."""
    spec, folds = (example, FoldPlan()) if example else (spec_to_refit(workspace), workspace.project.folds)
    projection = projection_of(spec.dataset) if example else workspace.projection(spec)

    def start() -> BackgroundTask[Analysis]:
        started = _analysis(instrument, spec, folds, projection)
        work = partial(started.run, started.planned, workspace.executor)
        return BackgroundTask(partial(shared, started, workspace.executor, work), started)

    return workspace.tasks.get("instrument", (instrument, spec, folds, projection), start)


@weak_value_cache(recent=0)
def _analysis(instrument: Instrument, spec: Spec, folds: FoldPlan, projection: Projection) -> Analysis:
    """The same for all who ask alike. It is planned here, which may refuse it."""
    started = instrument.analysis(spec, folds, projection)
    started.planned = started.plan()
    return started


def flexibility(workspace: Workspace, spec: Spec) -> BackgroundTask[Flexibility]:
    """Its value is there from the start, and gets its stops at the end."""
    projection = workspace.projection(spec) if spec == workspace.spec else projection_of(spec.dataset)

    def start() -> BackgroundTask[Flexibility]:
        started = Flexibility(spec, projection)
        return BackgroundTask(partial(started.run, workspace.executor), started)

    return workspace.tasks.get("flexibility", (spec, projection), start)


def example_result(workspace: Workspace, spec: Spec) -> BackgroundTask[Result]:
    """A model that is no part of the project."""
    return workspace.tasks.get("example", spec, lambda: BackgroundTask(partial(fit, spec, workspace.executor)))


def verdict(workspace: Workspace, result: Result) -> BackgroundTask[Verdict]:
    def start() -> BackgroundTask[Verdict]:
        key = result.key, result.refit_spec, result.run.curves.tobytes()  # a saved file may hold any curves
        return BackgroundTask(partial(shared, key, workspace.executor, partial(diagnose, result)))

    return workspace.tasks.get("verdict", result.key, start)


def remedy_trial(workspace: Workspace, result: Result, remedy: Remedy) -> BackgroundTask[RemedyOutcome]:
    work = partial(try_remedy, result, remedy)
    return workspace.tasks.get("remedy", (result.key, remedy), lambda: BackgroundTask(work))


def use_best_threshold(workspace: Workspace, result: Result) -> None:
    def work(progress: Progress) -> None:
        workspace.change(Project.with_best_threshold, result.spec, find_best_threshold(result, progress))

    workspace.tasks.forget(workspace.tasks.find("threshold"))
    workspace.tasks.get("threshold", None, partial(BackgroundTask, work))


def start_search(workspace: Workspace, seconds: float) -> None:
    planned = Search(workspace.spec, seconds, workspace.project.folds.seed)

    def stored(project: Project, search: Search, progress: Progress) -> Project:
        return project if progress.stop.is_set() else project.having(search=search)

    def work(progress: Progress) -> None:
        for search in run_search(planned, workspace.executor, progress):
            workspace.change(stored, search, progress)

    workspace.tasks.forget(workspace.tasks.find("search"))
    workspace.change(stored, planned, Progress())
    workspace.tasks.get("search", None, partial(BackgroundTask, work))


def spec_to_refit(workspace: Workspace) -> Spec:
    """The model on show if it belongs to the present settings, and otherwise those settings."""
    state = workspace.state
    return state.project.spec.stopped_at(state.chosen_step)


def specs_to_compare(workspace: Workspace, starting_settings: bool = False) -> list[Spec]:
    """Quick ones first, so that there is something to look at while the network trains."""
    project, own, specs = workspace.project, spec_to_refit(workspace), []
    for entry in models_for(own.dataset.task):
        model = starting_model(own.data, entry.key) if starting_settings else project.model_settings(entry.key)
        if own.model.class_weights == "balanced":  # or only one model would look for the rare class
            model = model.changed(class_weights="balanced")
        other = own.having(scoring=own.scoring.changed(threshold=0.5)).with_model(model)
        specs.append(own if entry.key == own.model.key and not starting_settings else other)
    return sorted(specs, key=lambda spec: not spec.model.refits_at_once)


def run_folds(workspace: Workspace) -> None:
    start_cross_validation(workspace, "cross_validation", [spec_to_refit(workspace)])


def run_comparison(workspace: Workspace, starting_settings: bool = False) -> None:
    start_cross_validation(workspace, "comparison", specs_to_compare(workspace, starting_settings))


def start_cross_validation(
    workspace: Workspace, kind: Literal["cross_validation", "comparison"], specs: list[Spec]
) -> None:
    """`kind` names both the task and the project's field that its folds go into."""
    planned = tuple(CrossValidation(spec, workspace.project.folds, workspace.project.view) for spec in specs)
    _ = planned[0].folds  # refuses impossible folds before anything changes

    def stored(project: Project, validations: Sequence[CrossValidation], progress: Progress) -> Project:
        value = validations if kind == "comparison" else validations[0]
        return project if progress.stop.is_set() else project.having(**{kind: value})

    def work(progress: Progress) -> None:
        for validations in cross_validate(planned, workspace.executor, progress):
            workspace.change(stored, validations, progress)

    workspace.tasks.forget(workspace.tasks.find(kind))
    workspace.change(stored, planned, Progress())
    workspace.tasks.get(kind, None, partial(BackgroundTask, work))
