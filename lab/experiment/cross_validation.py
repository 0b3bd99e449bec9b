"""Training one model on every fold."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lab.evaluate.metrics import Scores
from lab.evaluate.projection import Projection
from lab.evaluate.scorer import Scorer
from lab.evaluate.surface import DecisionSurface
from lab.evaluate.view import View, projection_of
from lab.experiment.fitting import Fit, FoldResult, fit_all, fits_over
from lab.experiment.pipeline import surface_cuts
from lab.experiment.spec import Spec
from lab.experiment.training_data import TrainingData, training_data_for
from lab.i18n.text import Message, msg
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.notices import Notice, notice_for
from lab.prepare.folds import Fold, FoldPlan

_CURVE_POINTS = 500
_NODES_IN_ALL_SURFACES, _NODES_PER_SURFACE = 2_000_000, 16_000
Summary = dict[str, dict[str, float | None]]


def curve_steps(last: int) -> np.ndarray:
    """The steps at which a fold's curves are kept."""
    return np.unique(np.linspace(0, last, _CURVE_POINTS).astype(int))


@dataclass(frozen=True)
class CrossValidation:
    """Scores are worked out from the held-out outputs, so another threshold needs no new training."""

    spec: Spec
    plan: FoldPlan
    view: View | None = None  # with one, each fold also keeps its boundary and its training curves
    results: dict[int, FoldResult] = field(default_factory=dict)  # of the folds that have finished, in order
    failure: Notice | None = None

    @property
    def training_data(self) -> TrainingData:
        return training_data_for(self.spec, self.plan)

    @property
    def folds(self) -> list[Fold]:
        return self.training_data.folds

    @property
    def projection(self) -> Projection:
        return projection_of(self.spec.dataset, self.view or View())

    @property
    def complete(self) -> bool:
        return len(self.results) == len(self.folds)

    @property
    def metric(self) -> str:
        return self.spec.metric

    @cached_property
    def has_tiny_folds(self) -> bool:
        """Most scores do not exist on a single row, and are wild on a few."""
        return min(len(fold.held_out) for fold in self.folds) < 5

    @property
    def diverged(self) -> bool:
        return any(not np.isfinite(result.outputs).all() for result in self.results.values())

    @property
    def notices(self) -> list[Notice]:
        """Those about the folds, then the first warning of each kind from training."""
        warnings: dict[str, Notice] = {}
        for notice in (notice for result in self.results.values() for notice in result.notices):
            if notice.level != "info":
                warnings.setdefault(notice.code, notice)
        return [*self.training_data.notices, *warnings.values(), *filter(None, [self.failure])]

    def rescored_as(self, spec: Spec, plan: FoldPlan) -> "CrossValidation | None":
        """These folds with that spec's score and threshold. None if they were trained with other settings."""
        if (self.spec.for_training, self.plan) != (spec.for_training, plan):
            return None
        return self if self.spec == spec else replace(self, spec=spec)

    def fits(self, name: object) -> list[Fit]:
        drawing = {"projection": self.projection, "curves": self.spec.model.steps > 1} if self.view else {}
        nodes = min(_NODES_PER_SURFACE, _NODES_IN_ALL_SURFACES // len(self.folds))
        return fits_over(name, self.training_data, self.spec, None, training_score=False, nodes=nodes, **drawing)

    def with_outcome(self, outcome: dict[int, FoldResult] | Exception) -> "CrossValidation":
        if isinstance(outcome, Exception):
            return replace(self, failure=self.failure or notice_for(outcome))
        thinned = {
            fold: replace(each, curves=each.curves[curve_steps(each.last_step)]) if each.curves.size else each
            for fold, each in outcome.items()
        }
        return replace(self, results=dict(sorted((self.results | thinned).items())))

    def held_targets(self, fold: int) -> np.ndarray:
        data = self.training_data
        return data.rows.targets[data.folds[fold].held_out]

    def scores(self, fold: int) -> Scores:
        return self.spec.score(self.results[fold].outputs, self.held_targets(fold))

    @cached_property
    def all_scores(self) -> list[Scores]:
        return [self.scores(fold) for fold in self.results]

    def values(self, metric: str) -> np.ndarray:
        """Fold by fold; NaN where undefined."""
        return np.array([scores[metric] for scores in self.all_scores], float)

    @cached_property
    def summary(self) -> Summary:
        return self._summarised(self.all_scores, self.spec.score(*self.pooled())) if self.results else {}

    @property
    def score(self) -> float | None:
        return self.summary[self.metric]["mean"] if self.results else None

    def is_pooled(self, metric: str) -> bool:
        """Whether that score is of all held-out predictions together, as a mean of the folds would mislead.

        It depends on the folds alone, so that models are compared alike.
        """
        if self.has_tiny_folds or metric == "loss":
            return self.has_tiny_folds
        if metric not in self._pooled_metrics:
            scorer, classes = Scorer(metric, self.spec.decision), len(self.training_data.classes)
            scorable = (scorer.can_score(self.held_targets(fold), classes) for fold in range(len(self.folds)))
            self._pooled_metrics[metric] = not all(scorable)
        return self._pooled_metrics[metric]

    @cached_property
    def _pooled_metrics(self) -> dict[str, bool]:
        return {}

    @cached_property
    def fold_merits(self) -> np.ndarray:
        """For comparing models fold by fold. Where the score is pooled, each fold's share in it."""
        scorer = self.spec.scorer
        if not self.is_pooled(self.metric):
            return scorer.merit(np.nan_to_num(self.values(self.metric)))
        merits, sizes = scorer.row_merits(*self.pooled()), [len(each.outputs) for each in self.results.values()]
        return merits.mean() + np.add.reduceat(merits - merits.mean(), np.cumsum([0, *sizes[:-1]])) / np.mean(sizes)

    @property
    def _sizeable_folds(self) -> list[Fold]:
        return [] if self.has_tiny_folds else self.folds

    @cached_property
    def baseline(self) -> Summary:
        """With tiny folds it learns from all rows. Taking a row out would always tip the vote against that row."""
        targets, data = self.training_data.rows.targets, self.training_data
        by_fold = [self.spec.baseline(targets[f.held_out], targets[f.train]) for f in self._sizeable_folds]
        pooled = self.spec.baseline(data.held_targets, targets)
        return self._summarised(by_fold or [pooled], pooled)

    @property
    def baseline_name(self) -> Message:
        if not (classes := self.training_data.classes) or self.spec.baseline_decision.threshold < 0:
            return self.spec.baseline_name
        targets = self.training_data.rows.targets
        learned = [targets, *(targets[fold.train] for fold in self._sizeable_folds)]
        first, *others = {classes[np.bincount(each).argmax()] for each in learned}
        if others:
            return msg("always the most common class in a fold's training rows")
        return msg("always '{name}'", name=first)

    def _summarised(self, folds: list[Scores], pooled: Scores) -> Summary:
        """Each score's mean and sample standard deviation over the folds, or else its pooled value."""
        summary: Summary = {}
        for name, together in pooled.items():
            values = np.array([scores[name] for scores in folds], float)
            summary[name] = {"mean": together, "sd": None, "folds": int(np.isfinite(values).sum())}
            if together is not None and not self.is_pooled(name):
                values = np.nan_to_num(values)  # a fold's precision is 0 if the class is never said, as in scikit-learn
                summary[name] |= {
                    "mean": float(values.mean()),
                    "sd": float(values.std(ddof=1)) if len(values) > 1 else None,
                }
        return summary

    def pooled(self) -> tuple[np.ndarray, np.ndarray]:
        """The outputs and targets of all finished folds' held-out rows."""
        outputs = np.concatenate([result.outputs for result in self.results.values()])
        return outputs, np.concatenate([self.held_targets(fold) for fold in self.results])

    def surface(self, fold: int) -> DecisionSurface | None:
        return surface_of(self.results[fold], self.spec, self.projection)

    def picture_key(self, fold: int) -> tuple[object, ...]:
        """For caches that learners share. It holds a digest of the result, as a saved file may hold anything."""
        values = self.results[fold].surface_values
        drawn = None if values is None else (values.shape, values.dtype, hashlib.sha256(values.tobytes()).digest())
        return self.spec, self.plan, self.view, fold, drawn

    def surfaces(self) -> list[DecisionSurface]:
        return list(filter(None, map(self.surface, self.results)))

    def disagreement(self) -> np.ndarray:
        """At each point: the share of the folds' models outvoted by the rest, or their amounts' standard deviation."""
        if not self.spec.dataset.classes:
            return np.std([surface.values[..., 0] for surface in self.surfaces()], axis=0)
        labels = np.array([surface.labels for surface in self.surfaces()])
        return 1 - np.max([(labels == label).mean(axis=0) for label in np.unique(labels)], axis=0)


def surface_of(result: FoldResult | None, spec: Spec, projection: Projection) -> DecisionSurface | None:
    if result is None or result.surface_values is None:
        return None
    return DecisionSurface(projection, result.surface_values, surface_cuts(spec.model, spec.decision))


def cross_validate(
    planned: Sequence[CrossValidation], executor: Executor, progress: Progress
) -> Iterator[tuple[CrossValidation, ...]]:
    """Yields them all again whenever more folds have finished. A model that fails does not stop the others."""
    validations, fits = list(planned), []
    for place, validation in enumerate(planned):
        fits += validation.fits(place)
    for fit, outcome in fit_all(fits, executor, progress):
        validations[fit.name] = validations[fit.name].with_outcome(outcome)
        yield tuple(validations)
