"""An instrument is its settings; an analysis is one use of it on an experiment."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from threading import Event, Lock
from typing import Any, ClassVar, Self

import numpy as np

from lab.data.dataset import Rows
from lab.evaluate.formatting import score_in_prose
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.experiment.cross_validation import surface_of
from lab.experiment.fitting import Fit, FoldResult, fit_all, fits_over
from lab.experiment.spec import Spec
from lab.experiment.training_data import TrainingData
from lab.i18n.text import Message, msg
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.prepare.folds import Fold, FoldPlan
from lab.settings import Settings, digest, setting

PROBE_POINTS = 5000
FOLD_MEANS = msg(
    "Each score is the mean over several splits of your rows (cross-validation). "
    "A band around a line shows how much the splits differ."
)
Findings = dict[str, float]  # by the names that lessons use


class Instrument(Settings):
    key: ClassVar[str]
    title: ClassVar[Message]
    question: ClassVar[Message]
    findings: ClassVar[tuple[str, ...]]  # what a lesson may quote

    full_model: bool = setting(
        False,
        msg("Use the full model"),
        msg("Trains your own model each time. That can take a long time."),
        place="internal",
    )

    @abstractmethod
    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> "Analysis": ...

    def model_for(self, spec: Spec) -> Spec:
        """The experiment as it is refitted: with a cheaper model, if its model is slow."""
        model = spec.model.restarted()
        return spec.having(model=model if self.full_model else model.cheaper(*spec.size))


class Analysis(ABC):
    """`results` fills in as the fits end."""

    def __init__(self, instrument: Instrument, spec: Spec, projection: Projection) -> None:
        self.spec, self.projection = instrument.model_for(spec), projection
        self.stands_in = self.spec.model != spec.model.restarted()
        self.rows, self.classifies = spec.dataset.known, bool(spec.dataset.classes)
        self.results: dict[tuple[Any, int], FoldResult] = {}  # by the fit's name and the fold
        self.planned: list[Fit] = []  # kept until it is complete, for whoever runs it
        self.has_result, self.complete = Event(), False
        self._key, self._adding = digest(spec.data, spec.split, instrument), Lock()

    @abstractmethod
    def plan(self) -> list[Fit]: ...

    def afterwards(self) -> list[Fit]:
        """Fits that depend on the results of the planned ones."""
        return []

    @property
    @abstractmethod
    def findings(self) -> Findings:
        """Once complete."""

    @property
    @abstractmethod
    def sentence(self) -> Message:
        """Once complete: what was found, in plain words and with at most two numbers."""

    @property
    @abstractmethod
    def details(self) -> list[Message]:
        """Once complete: how it was measured, and the other numbers."""

    def run(self, planned: list[Fit], executor: Executor, progress: Progress) -> Self:
        for fits in (lambda: planned, self.afterwards):
            for fit, results in fit_all(fits(), executor, progress):
                if isinstance(results, Exception):
                    raise results
                with self._adding:  # one who left may come back to it. Replaced whole, as pages read it meanwhile
                    self.results = self.results | {(fit.name, fold): each for fold, each in results.items()}
                self.has_result.set()
        self.complete, self.planned = True, []
        return self

    def fits(self, name: object, data: TrainingData, spec: Spec | None = None, **options: Any) -> list[Fit]:
        """Of many folds, the first goes alone, so that there is soon something to draw."""
        folds = range(len(data.folds))
        groups = (folds[:1], folds[1:]) if len(folds) > 5 else (folds,)
        return [fit for group in groups for fit in fits_over(name, data, spec or self.spec, group, **options)]

    def named(self, name: object) -> dict[int, FoldResult]:
        return dict(sorted((fold, each) for (fit, fold), each in self.results.items() if fit == name))

    def surface(self, name: object, fold: int = 0) -> DecisionSurface | None:
        return surface_of(self.results.get((name, fold)), self.spec, self.projection)

    def extra_scores(self, name: object, targets: np.ndarray) -> list[float]:
        """Of each of those fits, on its `extra_rows`."""
        return [self.score(each.extra_outputs, targets) for each in self.named(name).values()]

    def score(self, outputs: np.ndarray, targets: np.ndarray) -> float:
        return self.spec.scorer(outputs, targets)

    def lead(self, score: Any, other: Any) -> Any:
        """By how many points of merit the first is better."""
        return self.spec.scorer.merit(score) - self.spec.scorer.merit(other)

    def training_data(self, name: str, rows: Rows, folds: Sequence[Fold]) -> TrainingData:
        """The name must tell it from this analysis's other data."""
        dataset = self.spec.dataset
        return TrainingData(f"{self._key} {name}", rows, dataset.classes, dataset.bag, list(folds), is_hold_out=False)

    @cached_property
    def units(self) -> np.ndarray:
        """For each row: a number shared by the rows that must stay on one side of a split."""
        return np.unique(self.spec.split_data.units[self.spec.parts.outside_test], return_inverse=True)[1]

    def format(self, score: float) -> Message:
        return score_in_prose(self.spec.metric, score)


def mean_of(scores: Sequence[float] | np.ndarray) -> float:
    """Of those that exist."""
    finite = np.asarray(scores, float)[np.isfinite(scores)]
    return float(finite.mean()) if len(finite) else np.nan
