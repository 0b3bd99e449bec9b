"""What can be found out about a trained model, from training and validation rows only."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lab.evaluate.formatting import SHARES, score_in_prose
from lab.evaluate.intervals import MeanEstimate
from lab.evaluate.metrics import baseline_outputs
from lab.evaluate.scoring import ONE_CLASS
from lab.evaluate.threshold import best_threshold
from lab.experiment.result import Result
from lab.experiment.training_data import TrainingData, training_data_for
from lab.i18n.text import Message, joined, msg, nmsg
from lab.instruments.predictions import Predictions
from lab.jobs.progress import Progress
from lab.models.classical.forest import Forest
from lab.models.classical.linear import Linear
from lab.models.classical.neighbours import Neighbours
from lab.models.losses import HELD_LOSS
from lab.models.model import ModelConfig
from lab.notices import UserError
from lab.prepare.folds import Fold, FoldPlan, cut_folds

_ENOUGH_VALIDATION_ROWS, _ENOUGH_OF_A_CLASS = 400, 30
_QUICK_SECONDS = 0.6  # for one fit; a slower model is judged on its validation rows alone
_MOST_REFERENCE_ROWS = 4000


class Gap(NamedTuple):
    """Three scores from the same rows."""

    training: float
    held_out: float
    baseline: float
    from_folds: bool  # then they are not those of the run's own split


def ranks_well(predictions: Predictions) -> bool:
    """Whether it tells the classes apart at some threshold, whatever it says at its own."""
    is_classifier = predictions.outputs.ndim == 2
    return is_classifier and predictions.mean_of(predictions.scored_by(metric="auc").row_merits - 0.5).beyond(0.07, 2.5)


class Evidence:
    """Each piece is worked out only when a diagnosis asks for it. All models are scored on the same rows."""

    def __init__(self, result: Result, progress: Progress) -> None:
        self.result, self._progress, self.classifies = result, progress, bool(result.spec.dataset.classes)
        self.spec = result.spec.having(model=result.refit_spec.model.stopped_at(result.step))
        self.model = result.refit_spec.model  # as the learner set it, for remedies to start from
        self._known: dict[tuple[ModelConfig, str], Predictions | None] = {}

    def format(self, score: float) -> str:
        """A percentage is named once, in `scores`."""
        return score_in_prose("accuracy" if self.spec.metric in SHARES else self.spec.metric, score)

    def _fitted(self, model: ModelConfig, data: TrainingData) -> Predictions | None:
        """None if the model cannot be fitted to these rows."""
        if (model, data.key) not in self._known:
            self._known[model, data.key] = None
            with suppress(UserError):
                fitted = Predictions.by_fitting(
                    self.spec.with_model(model), data, self.result.remote.executor, self._progress
                )
                self._known[model, data.key] = fitted if np.isfinite(fitted.merit) else None
        return self._known[model, data.key]

    def predictions_of(self, model: ModelConfig, most_seconds: float = 3) -> Predictions | None:
        """On the same rows as the model's own. None also if one fit would take longer than that."""
        if self.earlier_step and self._data.is_hold_out and model == self.earlier_model:
            return Predictions.of(self.result.at(self.earlier_step))
        return self._fitted(model, self._data) if model.estimated_seconds(*self.spec.size) < most_seconds else None

    @cached_property
    def _scored_on(self) -> tuple[TrainingData, Predictions]:
        """Few validation rows can show little, so a quick model is cross-validated instead.

        Not by time: each fold would have another spread, and their pooled R² would flatter the model.
        """
        spec, rows = self.spec, len(self.spec.parts.validation)
        rare = spec.dataset.rare_class
        few = rows < _ENOUGH_VALIDATION_ROWS or (
            rare is not None and np.sum(spec.rows("validation").targets == rare) < _ENOUGH_OF_A_CLASS
        )
        if few and not (spec.split.by == "time" and rows) and spec.model.estimated_seconds(*spec.size) < _QUICK_SECONDS:
            with suppress(UserError):
                if folded := self._fitted(spec.model, data := training_data_for(spec, FoldPlan())):
                    return data, folded
        nothing = Predictions(np.array([np.nan]), np.zeros(1), spec.scorer)
        return training_data_for(spec), Predictions.of(self.result) if rows else nothing

    @property
    def _data(self) -> TrainingData:
        return self._scored_on[0]

    @property
    def own(self) -> Predictions:
        return self._scored_on[1]

    @property
    def rows(self) -> int:
        return len(self.own.targets)

    @property
    def scores_apart(self) -> Gap:
        return Gap(self.own.training, self.own.score, self.baseline.score, not self._data.is_hold_out)

    @property
    def scores(self) -> Message:
        """Scores from folds are not those on the cards, so the text says where they come from."""
        spec, data, threshold = self.spec, self._data, self.spec.scoring.threshold
        scores = {"training": score_in_prose(spec.metric, self.own.training), "held_out": self.format(self.own.score)}
        if data.is_hold_out:
            sentences = [
                nmsg(
                    "It scores {training} on the training rows, and {held_out} on {count:,} validation row.",
                    "It scores {training} on the training rows, and {held_out} on {count:,} validation rows.",
                    self.rows,
                    **scores,
                )
            ]
        else:
            sentences = [
                nmsg(
                    "To check this, the lab cut the rows outside the test set into {count:,} fold (cross-validation).",
                    "To check this, the lab cut the rows outside the test set into {count:,} folds (cross-validation).",
                    len(data.folds),
                ),
                msg("It trained the model again for each fold, and held that fold out."),
                msg("The model scores {training} on training rows, and {held_out} on held-out rows.", **scores),
            ]
        if threshold != 0.5 and spec.metric != "auc":
            sentences.append(msg("That is at a threshold of {threshold}.", threshold=spec.format_threshold(threshold)))
        return joined(sentences)

    @property
    def baseline_score(self) -> Message:
        score = self.format(self.baseline.score)
        if self._data.is_hold_out:
            return msg("The baseline is a guess that ignores the features. It scores {score}.", score=score)
        return msg(
            "The baseline is a guess that ignores the features. It scores {score} on these folds, "
            "which can differ from its score on your validation rows.",
            score=score,
        )

    @cached_property
    def baseline(self) -> Predictions:
        """One guess for all folds. Each fold's own would lean against its held-out rows."""
        held, data, spec = self.own.targets, self._data, self.spec
        learned = spec.rows("training").targets if data.is_hold_out else data.rows.targets
        outputs = baseline_outputs(learned, len(data.classes), len(held))
        return Predictions(outputs, held, replace(spec.scorer, decision=spec.baseline_decision), groups=self.own.groups)

    def beats_guessing(self, predictions: Predictions, errors: float = 2) -> bool:
        """Guessing can reach any recall, and a fair precision or F1. So those are judged by balanced accuracy."""
        baseline = self.baseline
        if self.spec.metric in ONE_CLASS:
            predictions, baseline = (each.scored_by(metric="balanced_accuracy") for each in (predictions, baseline))
        return predictions.lead_over(baseline).beyond(0.01, errors)

    @property
    def training_merit(self) -> float:
        return float(np.nan_to_num(self.spec.scorer.merit(self.own.training)))

    @cached_property
    def gap(self) -> MeanEstimate:
        return self.own.mean_of(self.training_merit - self.own.row_merits)

    @property
    def is_informed(self) -> bool:
        """Whether it does better than guessing. Unlike accuracy, this also counts finding a rare class."""
        if not self.classifies:
            return self.beats_guessing(self.own)
        targets, right = self.own.targets, self.own.labels == self.own.targets
        shares = np.bincount(targets) / len(targets)
        return self.own.mean_of((right / shares[targets] - 1) / np.count_nonzero(shares)).beyond(0.01, 2)

    @cached_property
    def best_auc(self) -> float | None:
        """Of this model or a reference, if one clearly tells the classes apart."""
        if not self.classifies:
            return None
        tried = [self.own, *self.references.values(), self._fitted(Linear(), _sampled(self._data))]
        return max((each.scored_by(metric="auc").score for each in tried if each and ranks_well(each)), default=None)

    @cached_property
    def best_threshold(self) -> float:
        return best_threshold(self.own.outputs, self.own.targets, self.spec.decision.positive, self.spec.metric)

    @cached_property
    def shuffled(self) -> Predictions | None:
        """In folds that take no notice of groups or of time. A quick forest stands in for a slow model."""
        spec, data = self.spec, self._data
        folds, _ = cut_folds(data.rows.targets, data.classes, FoldPlan(folds=3), np.arange(len(data.rows)), False)
        quick = spec.model.estimated_seconds(*spec.size) < _QUICK_SECONDS
        data = _sampled(replace(data, key=f"{data.key} shuffled", folds=folds, is_hold_out=False))
        return self._fitted(spec.model if quick else Forest(trees=20), data)

    @property
    def outliers(self) -> np.ndarray:
        """The targets of a few held-out rows that the model misses by far more than it misses the others."""
        misses = abs(self.own.outputs - self.own.targets)
        far = misses > 8 * np.median(misses)
        return self.own.targets[far & (far.mean() < 0.2) & (np.sum(misses[far] ** 2) > 0.5 * np.sum(misses**2))]

    @cached_property
    def earlier_step(self) -> int | None:
        """Where the validation loss was lowest, if that was well before the end."""
        losses = self.result.run.curves[1 : self.result.step + 1, HELD_LOSS]
        step = int(np.nanargmin(losses)) + 1 if np.isfinite(losses).any() else self.result.step
        return step if step < 0.8 * self.result.step else None

    @cached_property
    def earlier_model(self) -> ModelConfig | None:
        return self.result.spec.stopped_at(self.earlier_step).model if self.earlier_step else None

    @cached_property
    def simpler(self) -> list[ModelConfig]:
        earlier = [self.earlier_model] if self.earlier_model else []
        return [
            each for each in dict.fromkeys([*earlier, *self.model.simpler(self.spec.size[0])]) if each != self.model
        ]

    @cached_property
    def simpler_predictions(self) -> dict[ModelConfig, Predictions]:
        return {model: found for model in self.simpler if (found := self.predictions_of(model))}

    @cached_property
    def references(self) -> dict[ModelConfig, Predictions]:
        """Flexible models of unlike kinds, so that one of them is likely to suit the data."""
        dataset, data = self.spec.dataset, _sampled(self._data)
        models: list[ModelConfig] = [Forest(trees=20, smallest_leaf=1 if dataset.texts else 3)]
        if dataset.texts or dataset.medium:
            models.append(Linear())
        else:
            counts = (5, max(5, round(min(self.spec.size[0], 1000) ** 0.5)))  # the larger one rides out noisy labels
            models += [Neighbours(k=k) for k in counts]
        weighted = (model.changed(class_weights=self.model.class_weights) for model in models)
        return {model: fitted for model in weighted if (fitted := self._fitted(model, data))}


def _sampled(data: TrainingData) -> TrainingData:
    if len(data.rows) <= _MOST_REFERENCE_ROWS:
        return data
    shuffled = np.random.default_rng(0).permutation
    folds = [Fold(f.held_out, f.rows, chosen=shuffled(f.train)[:_MOST_REFERENCE_ROWS]) for f in data.folds]
    return replace(data, key=f"{data.key} sampled", folds=folds)
