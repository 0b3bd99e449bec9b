"""One model at each stop of a slider, from too simple to too flexible, all on the same training rows."""

import math
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from lab.data.regions import Singapore
from lab.evaluate.formatting import score_in_prose
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.experiment.cross_validation import surface_of
from lab.experiment.fitting import FoldResult, fit_all, fits_over
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.i18n.text import Message, msg, nmsg
from lab.instruments.flexibility_stops import stops_for
from lab.instruments.instrument import PROBE_POINTS
from lab.instruments.predictions import Predictions
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.models.classical.svm import Svm
from lab.models.model import ModelConfig
from lab.notices import UserError
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan

# The true score falls by about 10 points at both ends. With nearest neighbours, the flexible end loses only about 5.
# With this split, the validation rows pick a stop at the top of the true score.
EXAMPLE = Spec(
    Singapore(points=1000, noise=0, label_noise=0.1), SplitPlan(validation=40, test=20, seed=1), Svm(c=2, gamma=30)
)

Kind = Literal["simple", "close", "best", "parting", "flexible", "worse", "lucky", "unlucky", "guessing"]
TITLES: dict[Kind, Message] = {
    "simple": msg("Too simple"),
    "close": msg("Close to the best"),
    "best": msg("The best fit"),
    "parting": msg("Starting to memorise"),
    "flexible": msg("Too flexible"),
    "worse": msg("Worse than the best"),
    "lucky": msg("Worse than it looks"),
    "unlucky": msg("Better than it looks"),
    "guessing": msg("No better than guessing"),
}
_TRUE_LEAD, _CLEAR_LEAD, _WIDE_GAP = 0.01, 0.02, 0.05
_LUCKY_ROWS = 4  # so few rows can go one model's way by chance, even if its score is perfect
_NODES, _MOST_DRAWN = 24_000, 1200


class Stop(NamedTuple):
    value: float
    model: ModelConfig
    predictions: Predictions  # for the validation rows
    truth: float  # NaN for real data
    surface: DecisionSurface | None
    mistakes: np.ndarray  # positions in `drawn_rows`; empty unless `marks_mistakes`

    @property
    def training(self) -> float:
        return self.predictions.training

    @property
    def validation(self) -> float:
        return self.predictions.score


def _outer_places(outwards: range, begins: np.ndarray, holds: np.ndarray) -> range:
    """From the first place where something begins, and then holds all the way out."""
    tails = (outwards[start:] for start in range(len(outwards)))
    return next((tail for tail in tails if begins[tail[0]] and holds[list(tail)].all()), range(0))


class Flexibility:
    """`stops` is empty until all fits have ended. A slow model gets a lighter stand-in."""

    def __init__(self, spec: Spec, projection: Projection) -> None:
        own = spec.model.restarted()
        self.spec, self.projection = spec.with_model(own.cheaper(*spec.size)), projection
        self.own_model, self.stands_in = own, self.spec.model != own
        self.planned = stops_for(self.spec)
        self.uses_fold = not len(spec.parts.validation)
        self._data = training_data_for(spec, FoldPlan() if self.uses_fold else None)
        self._fold_number = len(self._data.folds) - 1  # by time, the last one has the most training rows
        fold = self._data.folds[self._fold_number]
        self.training_rows, self.held_out = self._data.rows.take(fold.train), fold.held_out
        drawn = np.random.default_rng(0).permutation(len(self.training_rows))[:_MOST_DRAWN]
        self.drawn_rows = self.training_rows.take(np.sort(drawn))
        # The picture of a slice may stay the same while the model changes, but its mistakes do not.
        self.marks_mistakes = bool(projection.remark and spec.dataset.classes)
        self.stops: list[Stop] = []

    def run(self, executor: Executor, progress: Progress) -> "Flexibility":
        """A stop that cannot be trained is left out, such as a hard margin that a smooth boundary cannot keep."""
        data, fold, fresh = self._data, self._fold_number, self.spec.data.fresh(PROBE_POINTS)
        asked = self.drawn_rows if self.marks_mistakes else fresh
        options: dict[str, Any] = {"extra_rows": asked, "projection": self.projection, "nodes": _NODES}
        fits = [
            fit
            for place, model in enumerate(self.planned.models)
            for fit in fits_over(place, data, self.spec.with_model(model), [fold], **options)
        ]
        results: dict[int, FoldResult] = {}
        refusal = UserError(msg("No model got a score. Training failed, or there are too few validation rows."))
        for fit, outcome in fit_all(fits, executor, progress):
            if isinstance(outcome, UserError):
                refusal = outcome
            elif isinstance(outcome, Exception):
                raise outcome
            elif np.isfinite(outcome[fold].held + outcome[fold].training):
                results[fit.name] = outcome[fold]
        if not results:
            raise refusal
        scorer, groups = self.spec.scorer, None if data.groups is None else data.groups[self.held_out]
        self.stops = [
            Stop(
                self.planned.values[place],
                self.planned.models[place],
                Predictions(result.outputs, data.rows.targets[self.held_out], scorer, result.training, groups),
                scorer(result.extra_outputs, fresh.targets) if fresh and asked is fresh else np.nan,
                surface_of(result, self.spec, self.projection),
                self._mistakes(result),
            )
            for place, result in sorted(results.items())
        ]
        return self

    def _mistakes(self, result: FoldResult) -> np.ndarray:
        if not self.marks_mistakes:
            return np.array([], int)
        return np.flatnonzero(self.spec.decision.labels(result.extra_outputs) != self.drawn_rows.targets)

    @cached_property
    def baseline(self) -> float:
        """On the validation rows."""
        found = self.spec.baseline(self._data.rows.targets[self.held_out], self.training_rows.targets)
        return np.nan if (score := found[self.spec.metric]) is None else score

    @property
    def best(self) -> int:
        """By the validation score, as real work has no truth to go by. Of equals, the simplest."""
        return int(np.argmax([self.spec.scorer.merit(stop.validation) for stop in self.stops]))

    @property
    def opening_place(self) -> int:
        """Well into overfitting if there is any, and otherwise the best fit."""
        overfit = [place for place in range(len(self.stops)) if self.kind(place) == "flexible"]
        return overfit[len(overfit) // 2] if overfit else self.best

    @cached_property
    def luck(self) -> float:
        """How far two validation scores may differ by chance. All stops share it, so equal scores are judged alike."""
        best = self.stops[self.best].predictions
        few_mistakes = _LUCKY_ROWS / len(best.targets) if self.spec.dataset.classes else 0
        return max(_CLEAR_LEAD, few_mistakes, 2 * math.sqrt(2) * best.mean_of(best.row_merits).error)

    def kind(self, place: int) -> Kind:
        return self._kinds[place]

    @cached_property
    def _kinds(self) -> list[Kind]:
        """By the validation rows, unless the truth says otherwise. Without a truth, `true_loss` is NaN.

        A kind holds from some stop out to the slider's end, so that noise cannot make two kinds take turns.
        """
        best, merit = self.best, self.spec.scorer.merit
        training, held, truth = np.array(
            [(merit(stop.training), stop.predictions.merit, merit(stop.truth)) for stop in self.stops]
        ).T
        loss, true_loss, training_lead = held[best] - held, truth[best] - truth, training - training[best]
        gap = training - held
        is_far, is_truly_far, is_cleared = loss > self.luck, true_loss > _WIDE_GAP, true_loss < _TRUE_LEAD
        is_behind, is_ahead = (loss > self.luck / 2) & ~is_cleared, training_lead > _CLEAR_LEAD
        simple = _outer_places(range(best - 1, -1, -1), is_far | is_truly_far, is_behind & (training_lead < 0))
        flexible_side = range(best + 1, len(self.stops))
        memorises = is_behind & (training_lead >= 0) & (gap > _CLEAR_LEAD)
        flexible = _outer_places(flexible_side, is_far | is_truly_far, memorises)
        parting = _outer_places(flexible_side, gap > _WIDE_GAP, is_ahead & (gap > 0))

        def kind(place: int) -> Kind:
            if place in simple or place in flexible:
                return "simple" if place < best else "flexible"
            if is_far[place] and not is_cleared[place]:
                return "worse"
            if not is_far[place] and merit(self.stops[place].validation) <= merit(self.baseline):
                return "guessing"
            if place == best:
                return "best"
            if is_truly_far[place]:
                return "lucky"
            return "parting" if place in parting else "unlucky" if is_far[place] else "close"

        return [kind(place) for place in range(len(self.stops))]

    def sentence(self, place: int) -> Message:
        stop, metric = self.stops[place], self.spec.metric
        rows = len(stop.predictions.targets)
        training, validation, best, baseline = (
            score_in_prose(metric, score)
            for score in (stop.training, stop.validation, self.stops[self.best].validation, self.baseline)
        )
        match self.kind(place):
            case "simple":
                return msg(
                    "The model misses part of the pattern (underfitting). Even its training rows get {training}.",
                    training=training,
                )
            case "flexible":
                return msg(
                    "The model memorises (overfitting). It scores {training} on its training rows, "
                    "but {validation} on new rows.",
                    training=training,
                    validation=validation,
                )
            case "parting":
                return msg(
                    "The training score has improved to {training}, but the score on new rows has not followed it.",
                    training=training,
                )
            case "best":
                return nmsg(
                    "It scores {best} on {count:,} validation row. A small lead over other positions can be luck.",
                    "It scores {best} on {count:,} validation rows. A small lead over other positions can be luck.",
                    rows,
                    best=best,
                )
            case "close":
                return nmsg(
                    "With only {count:,} validation row, we cannot tell it from the best fit, which scores {best}.",
                    "With only {count:,} validation rows, we cannot tell it from the best fit, which scores {best}.",
                    rows,
                    best=best,
                )
            case "worse":
                return msg(
                    "It scores {validation} on new rows, and the best fit scores {best}.",
                    validation=validation,
                    best=best,
                )
            case "lucky":
                return msg(
                    "The validation rows miss its mistakes. They give {validation}, but fresh points give {truth}.",
                    validation=validation,
                    truth=score_in_prose(metric, stop.truth),
                )
            case "unlucky":
                return msg(
                    "The validation rows give {validation}, but on fresh points the best fit is not clearly better.",
                    validation=validation,
                )
            case "guessing":
                return msg(
                    "It scores {validation} on new rows. Always giving the same answer (the baseline) "
                    "scores {baseline}.",
                    validation=validation,
                    baseline=baseline,
                )
