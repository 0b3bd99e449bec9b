"""One trained model, fully named. Cards, verdicts, reports, scripts and predictions all read this."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from operator import methodcaller
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from lab.evaluate.metrics import Scores
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.experiment.remote import RemoteModel
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.i18n.text import Message
from lab.jobs.cache import SharedCache
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress


def answer_cache() -> SharedCache[Any]:
    """Holds the latest few answers, whatever their size."""
    return SharedCache(0, lambda answer: 1, fewest=16)


@dataclass(frozen=True, eq=False)
class Result:
    spec: Spec  # with its threshold
    step: int
    run: Run
    remote: RemoteModel
    answers: SharedCache[Any] = field(default_factory=answer_cache)
    test_outputs: np.ndarray | None = None  # as they were when the test set was opened for this model

    @property
    def key(self) -> Hashable:
        return self.spec, self.step, self.diverged

    @property
    def name(self) -> Message:
        return self.spec.model_name(self.step, brief=True)

    @property
    def diverged(self) -> bool:
        return self.run.diverged and self.step == self.run.final_step

    @property
    def refit_spec(self) -> Spec:
        """The settings that train such a model from the start, on other rows too."""
        return self.spec.stopped_at(None if self.run.finished and self.step == self.run.final_step else self.step)

    def at(self, step: int) -> "Result":
        return self if step == self.step else replace(self, step=step, test_outputs=None)

    def ask(self, name: Hashable, method: str, *arguments: object) -> Any:
        """Call a method of `FittedPipeline`. The answer is remembered, with `name` standing for the arguments."""
        key, action = (self.remote.key, self.step, method, name), methodcaller(method, *arguments)
        return self.answers.once(key, lambda: [self.remote.ask(self.step, action)], Event())[0]

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        return self.remote.ask(self.step, methodcaller("predict", features))

    def outputs(self, part: str) -> np.ndarray:
        if part == "test" and self.test_outputs is not None:
            return self.test_outputs
        if part == "test":  # the worker has the other rows already
            return self.ask(part, "predict", self.spec.rows(part).features)
        return self.ask(part, "own_outputs", 0, part == "validation")

    def scores(self, part: str) -> Scores:
        return self.spec.score(self.outputs(part), self.spec.rows(part).targets)

    def headline(self, part: str) -> float:
        targets = self.spec.rows(part).targets
        return self.spec.scorer(self.outputs(part), targets) if len(targets) else np.nan

    def interval(self, part: str) -> tuple[float, float] | None:
        return self.spec.scorer.interval(self.outputs(part), self.spec.rows(part).targets, self.spec.groups(part))

    def baseline(self, part: str) -> Scores:
        return self.spec.baseline(self.spec.rows(part).targets)

    def surface(self, projection: Projection, nodes: int) -> DecisionSurface | None:
        decision = self.spec.decision
        return self.ask((projection, nodes, decision.cut), "surface", projection, nodes, decision)


def fit(spec: Spec, executor: Executor, progress: Progress, step: int | None = None, record: bool = True) -> Result:
    """Train on the training rows, to that step or to the end. Without `record`, the curves may be empty."""
    remote = RemoteModel(executor, training_data_for(spec), spec.model, record=record)
    run, until = Run(1, spec.for_training), spec.model.steps if step is None else max(1, step)
    for chunk in remote.fit(0, until, progress.stop):
        run = run.extended(chunk)
        progress.report({"training": run.step / until})
    return Result(spec, run.final_step if step is None else min(step, run.last_usable_step), run, remote)
