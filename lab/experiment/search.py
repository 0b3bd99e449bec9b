"""Searching over models and settings, and measuring how much the search itself overfits.

Every candidate is scored on the outer folds, and on inner folds cut from each outer fold's training rows. The best mean
over the outer folds is the *tuned* score. For the *nested* score, each outer fold chooses by its inner folds alone.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Thread

import numpy as np

from lab.evaluate.formatting import score_in_prose
from lab.experiment.candidates import candidates
from lab.experiment.cross_validation import CrossValidation
from lab.experiment.fitting import FoldResult, fit_all, fits_over
from lab.experiment.presets import suited_model
from lab.experiment.spec import AnyModel, Spec
from lab.experiment.training_data import TrainingData, training_data_for
from lab.i18n.text import Message, joined, msg, nmsg
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.models.catalog import MODELS
from lab.models.model import ModelConfig
from lab.notices import Cancelled, UserError
from lab.prepare.folds import Fold, FoldPlan, cut_folds
from lab.storable import Array, Record

INNER_FOLDS = 3
MOST_SECONDS = 3600
_NO_SCORE = msg("No model got a score on these folds. There may be too few rows, or too few of one class.")


@dataclass(frozen=True, eq=False)
class Trial(Record):
    model: AnyModel
    outer: Array  # a score for each outer fold
    inner: Array  # for each outer fold, the mean score of its inner folds


@dataclass(frozen=True)
class Search:
    spec: Spec  # its model is the one that the learner had, which is no candidate: they tuned it on these very rows
    seconds: float
    seed: int
    trials: tuple[Trial, ...] = ()

    @property
    def plan(self) -> FoldPlan:
        return FoldPlan(seed=self.seed)

    @property
    def ranked(self) -> list[Trial]:
        return sorted(self.trials, key=lambda trial: -self.spec.scorer.merit(trial.outer.mean()))

    @property
    def tuned(self) -> float:
        return float(self.ranked[0].outer.mean())

    @property
    def nested(self) -> float:
        chosen = self.spec.scorer.merit(np.array([trial.inner for trial in self.trials])).argmax(axis=0)
        return float(np.mean([self.trials[trial].outer[fold] for fold, trial in enumerate(chosen)]))

    @cached_property
    def baseline(self) -> float:
        score = CrossValidation(self.spec, self.plan).baseline[self.spec.metric]["mean"]
        return np.nan if score is None else score

    def is_for(self, spec: Spec) -> bool:
        """Whether it answers that experiment's question, whatever its model."""
        return self.spec.same_rows(spec) and (self.spec.metric, self.spec.decision.positive) == (
            spec.metric,
            spec.decision.positive,
        )

    @property
    def sentence(self) -> Message:
        tuned, nested = (score_in_prose(self.spec.metric, each) for each in (self.tuned, self.nested))
        merit = self.spec.scorer.merit
        if merit(self.nested) <= merit(self.baseline):
            finding = msg("The honest estimate is {score}, which is no better than the baseline.", score=nested)
        elif merit(self.tuned) - merit(self.nested) < 0.002:
            finding = msg("The honest estimate is {score}, so the search did not overfit here.", score=nested)
        else:
            finding = msg(
                "The honest estimate is {score}, because the winner was partly lucky. A search overfits too.",
                score=nested,
            )
        best = nmsg(
            "The best of {count:,} model scores {score} on the folds that chose it.",
            "The best of {count:,} models scores {score} on the folds that chose it.",
            len(self.trials),
            score=tuned,
        )
        return joined([best, finding])

    def name_of(self, trial: Trial) -> Message:
        """Its kind, and how it differs from that kind's starting settings."""
        start = suited_model(self.spec.data, trial.model.key)
        changes = trial.model.changes_from(start, self.spec.dataset.task)
        settings = joined(changes, ", ") or msg("starting settings")
        return msg("{model} ({settings})", model=trial.model.title, settings=settings)

    def spec_with(self, model: ModelConfig) -> Spec:
        return self.spec.having(scoring=self.spec.scoring.changed(threshold=0.5)).with_model(model)


def nested_folds(spec: Spec, plan: FoldPlan) -> tuple[TrainingData, list[list[int]]]:
    """The outer folds and then all inner ones, and the numbers of each outer fold's inner ones."""
    data, units = training_data_for(spec, plan), spec.split_data.units[spec.parts.outside_test]
    folds, inner = list(data.folds), []
    for outer in data.folds:
        rows, inner_plan = outer.train, plan.changed(folds=INNER_FOLDS)
        cut, _ = cut_folds(
            data.rows.targets[rows],
            data.classes,
            inner_plan,
            units[rows],
            spec.split.by == "time",
            spec.dataset.collected,
        )
        inner.append(list(range(len(folds), len(folds) + len(cut))))
        folds += [Fold(rows[each.held_out], outer.rows, chosen=rows[each.train]) for each in cut]
    return replace(data, key=f"{data.key} nested", folds=folds), inner


def run_search(search: Search, executor: Executor, progress: Progress) -> Iterator[Search]:
    """Yields it again after each candidate. No score steers the order, or the nested score would flatter too."""
    if not 0 < search.seconds <= MOST_SECONDS:
        raise UserError(
            msg(
                "A search can take from 1 to {most:,} seconds, not {seconds:g}.",
                most=MOST_SECONDS,
                seconds=search.seconds,
            )
        )
    data, inner = nested_folds(search.spec, search.plan)
    scorable = np.array(
        [search.spec.scorer.can_score(data.rows.targets[f.held_out], len(data.classes)) for f in data.folds]
    )
    if not scorable[: len(inner)].any():
        raise UserError(_NO_SCORE)
    started, size, fits = time.monotonic(), search.spec.size, Progress()

    def tick() -> None:
        while not fits.stop.wait(0.1):
            progress.report({"search": min(1, (spent := time.monotonic() - started) / search.seconds)})
            if progress.stop.is_set() or (spent > search.seconds and search.trials):  # one model at least is tried
                fits.stop.set()

    Thread(target=tick, daemon=True).start()
    try:
        for tried, model in enumerate(candidates(search.spec, search.seed)):
            if tried >= len(MODELS) and not search.trials:
                break
            left = search.seconds - (time.monotonic() - started)
            cost = 0.7 * len(data.folds) * model.estimated_seconds(*size) / executor.width
            if search.trials and cost > min(left, search.seconds / 4):
                continue
            if trial := _trial(search.spec_with(model), data, inner, scorable, executor, fits):
                search = replace(search, trials=(*search.trials, trial))
                yield search
    except Cancelled:
        if progress.stop.is_set():
            raise
    finally:
        fits.stop.set()
    if not search.trials:
        raise UserError(_NO_SCORE)


def _trial(
    spec: Spec, data: TrainingData, inner: list[list[int]], scorable: np.ndarray, executor: Executor, progress: Progress
) -> Trial | None:
    """None if the model cannot be fitted. Only the `scorable` folds count."""
    results: dict[int, FoldResult] = {}
    for _, outcome in fit_all(fits_over(None, data, spec, training_score=False), executor, progress):
        if isinstance(outcome, Exception) or any(not np.isfinite(each.outputs).all() for each in outcome.values()):
            return None
        results |= outcome
    scores = np.nan_to_num([results[fold].held for fold in range(len(data.folds))])  # a precision may be undefined
    outer = np.flatnonzero(scorable[: len(inner)])
    means = [scores[inner[fold]] @ scorable[inner[fold]] / max(1, scorable[inner[fold]].sum()) for fold in outer]
    return Trial(spec.model, scores[outer], np.array(means))
