"""Each job as the pages run it, on a worker, beside the plain way to get the same answer.

Both sides start with the rows in memory, and with nothing encoded or fitted beyond what the job is given.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from threading import Event
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import cross_validate

from benchmarks import plain
from benchmarks.timing import seconds
from lab.evaluate.view import plane_of
from lab.experiment import worker
from lab.experiment.bench import Checkpoint, examples_for
from lab.experiment.cross_validation import CrossValidation
from lab.experiment.material import material_for
from lab.experiment.spec import Spec
from lab.experiment.trainee import Trainee, forget_answers
from lab.instruments.complexity import Complexity, Sweep
from lab.jobs.runner import Runner
from lab.live.painter import STILL_NODES
from lab.models.catalog import MODELS
from lab.prepare.folds import FoldPlan
from lab.workspace.run import Run

Times = tuple[float, float]  # the lab's seconds, then the plain ones
_NEVER = Event()
_FOLDS = FoldPlan(folds=3)
_REPEAT_SECONDS, _MOST_REPEATS = 0.4, 5
_SWEPT: dict[str, tuple[str, tuple[float, ...]]] = {
    "network": ("width", (6, 14, 30)),
    "linear": ("strength", (0.3, 3, 30)),
    "svm": ("c", (0.1, 0.3, 1)),
    "neighbours": ("k", (3, 7, 15)),
    "tree": ("depth", (2, 5, 9)),
    "forest": ("trees", (5, 10, 20)),
    "boosting": ("rounds", (4, 8, 12)),
    "bayes": ("smoothing", (0.01, 0.1, 1)),
}


def _forget() -> None:
    examples_for.cache_clear()
    worker._benches.clear()


def _best(
    ours: Callable[[], object], theirs: list[Callable[[], object]], before: Callable[[], object] = tuple
) -> Times:
    """Quick jobs are repeated in turns, and each side's best time counts."""
    times, started = [], time.perf_counter()
    while len(times) < _MOST_REPEATS and time.perf_counter() - started < _REPEAT_SECONDS:
        forget_answers()  # or a repeat would be answered from memory
        before()
        times.append((seconds(ours), min(map(seconds, theirs))))
    return min(first for first, _ in times), min(second for _, second in times)


def plain_task(spec: Spec) -> tuple[str, dict[str, Any], int, list[tuple[Any, Any]]]:
    parts = [(rows.features, rows.targets) for rows in map(spec.rows, ("training", "validation"))]
    return spec.model.key, dict(spec.model), len(spec.dataset.classes), parts


def plain_training(spec: Spec) -> list[Callable[[], object]]:
    key, model, classes, parts = plain_task(spec)
    return [
        lambda each=each: plain.fit_and_score(clone(each), parts, classes)  # type: ignore[misc]
        for each in plain.pipelines(key, model, classes, parts[0][0])
    ]


class Jobs:
    def __init__(self, spec: Spec, runner: Runner) -> None:
        self._spec, self._runner = spec, runner
        self._forget = partial(runner.call, _forget, None, _NEVER)
        key, model, self._classes, self._parts = plain_task(spec)
        self._pipelines = plain.pipelines(key, model, self._classes, self._parts[0][0])
        self._run: Run | None = None

    def _trained(self) -> Run:
        changed = Event()
        run = self._run = Run(1, self._spec, self._runner, changed.set)
        run.play()
        while run.running:
            changed.wait()
            changed.clear()
        if run.failure:
            raise RuntimeError(run.failure.text)
        return run

    @cached_property
    def _fitted(self) -> list[Any]:
        return [clone(each).fit(*self._parts[0]) for each in self._pipelines]

    def _asking(self, *question: Any) -> Callable[[], Any]:
        run = self._run or self._trained()
        return partial(run.trainee.ask, run.checkpoint(run.model_step, _NEVER), _NEVER, *question)

    def _send(self, plan: FoldPlan | None) -> None:
        Trainee(self._runner, material_for(self._spec, plan), MODELS["tree"]()).ask(Checkpoint(), _NEVER, bool)

    def training(self) -> Times:
        """The lab scores the training and validation rows at every step, the plain code only at the end."""
        self._send(None)
        return _best(self._trained, plain_training(self._spec), self._forget)

    def boundary(self) -> Times | None:
        """The plain code predicts every point of the lab's finished picture."""
        plane = plane_of(self._spec.dataset)
        if not plane.has_field:
            return None
        look = self._asking("look", plane, STILL_NODES, None)
        height, width, _ = look().field.values.shape
        points = plane.grid(width, height).reshape(-1, 2)
        return _best(look, [lambda e=each: e.predict(plane.features_at(points)) for each in self._fitted])  # type: ignore[misc]

    def prediction(self) -> Times:
        features = self._spec.rows("validation").features
        return _best(self._asking("predict", features), [partial(each.predict, features) for each in self._fitted])

    def folds(self) -> Times:
        def ours() -> None:
            validation = CrossValidation(self._spec, _FOLDS)
            for stack in validation.stacks():
                validation.run(stack, self._runner, _NEVER)

        self._send(_FOLDS)
        return _best(ours, [partial(cross_validate, each, **self._folded) for each in self._pipelines], self._forget)

    def sweep(self) -> Times:
        """Three values of one setting, each cross-validated with its training score, as `validation_curve` does."""
        spec, (knob, values) = self._spec, _SWEPT[self._spec.model.key]
        plane = replace(plane_of(spec.dataset), has_field=False)

        def ours() -> None:
            sweep = Sweep(Complexity(knob=knob, full_model=True), spec, _FOLDS, plane, values)
            for stack in sweep.stacks():
                sweep.run(stack, self._runner, _NEVER)

        def theirs(way: int) -> None:
            for value in values:
                model = dict(spec.model.turned(knob, value))
                pipeline = plain.pipelines(spec.model.key, model, self._classes, self._parts[0][0])[way]
                cross_validate(pipeline, return_train_score=True, **self._folded)

        self._send(_FOLDS)
        return _best(ours, [partial(theirs, way) for way in range(len(self._pipelines))], self._forget)

    @cached_property
    def _folded(self) -> dict[str, Any]:
        material = material_for(self._spec, _FOLDS)
        cuts = [(fold.train, fold.held_out) for fold in material.folds]
        scoring = "accuracy" if self._classes else "r2"
        return {"X": material.rows.features, "y": material.rows.targets, "cv": cuts, "scoring": scoring}


def plain_picture(spec: Spec) -> float:
    """The seconds to fit, score and predict as many points as the lab's finished picture has, the fastest way."""
    key, model, classes, parts = plain_task(spec)
    plane = plane_of(spec.dataset)
    side = math.isqrt(plane.affordable(STILL_NODES))
    points = plane.grid(*(5 * side, 1) if plane.is_curve else (side, side)).reshape(-1, 2)

    def work(pipeline: Any) -> None:
        plain.fit_and_score(pipeline, parts, classes)
        if plane.has_field:
            pipeline.predict(plane.features_at(points))

    return min(seconds(partial(work, each)) for each in plain.pipelines(key, model, classes, parts[0][0]))
