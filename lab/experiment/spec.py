"""An experiment: everything that decides its numbers, seeds included."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal

import numpy as np

from lab.caches import weak_key_cache
from lab.data.catalog import SOURCES
from lab.data.challenge import CHALLENGE_SOURCES
from lab.data.collection import Collection
from lab.data.dataset import Dataset, Rows, Source
from lab.data.own import OWN_SOURCES
from lab.evaluate.formatting import METRICS
from lab.evaluate.metrics import Decision, Scores, baseline_outputs, score
from lab.evaluate.scorer import Scorer
from lab.evaluate.scoring import ERRORS, ONE_CLASS, PLAIN, QUESTIONS, Scoring
from lab.experiment.split_dataset import SplitDataset, split_dataset
from lab.i18n.text import Message, joined, mid_sentence, msg, nmsg, numeral
from lab.models.catalog import MODELS
from lab.models.losses import Loss
from lab.models.model import ModelConfig, SweepRange
from lab.notices import Notice, UserError, exact_percent, shortened
from lab.prepare.inputs import Encoder, InputPlan
from lab.prepare.split import Split, SplitPlan
from lab.settings import Settings, digest
from lab.storable import FromCatalog

AnySource = Annotated[Source, FromCatalog(SOURCES | OWN_SOURCES | CHALLENGE_SOURCES | {Collection.key: Collection})]
AnyModel = Annotated[ModelConfig, FromCatalog(MODELS)]
Part = Literal["data", "split", "model", "scoring"]
PARTS: tuple[Part, ...] = ("data", "split", "model", "scoring")
_USUAL_SCORING = Scoring()
_SEEDS = {"data": msg("Data seed"), "split": msg("Split seed"), "model": msg("Model seed"), "folds": msg("Folds seed")}


@weak_key_cache
def _encoders(split_data: SplitDataset) -> Callable[[InputPlan], Encoder]:
    features, bag = split_data.rows["training"].features, split_data.dataset.bag
    return lru_cache(maxsize=2)(lambda plan: Encoder(features, plan, bag))


@dataclass(frozen=True)
class Spec:
    data: AnySource
    split: SplitPlan
    model: AnyModel
    scoring: Scoring = field(default_factory=Scoring)

    def __hash__(self) -> int:
        return hash(self.key)  # hashing the settings themselves is slow, and every frame looks a spec up

    @cached_property
    def key(self) -> str:
        return digest(self.data, self.split, self.model, self.scoring)

    def having(self, **parts: Any) -> "Spec":
        return replace(self, **parts)

    @property
    def for_training(self) -> "Spec":
        """Without the scoring, which training never sees."""
        return self if self.scoring == _USUAL_SCORING else self.having(scoring=_USUAL_SCORING)

    def same_rows(self, other: "Spec") -> bool:
        return (self.data, self.split) == (other.data, other.split)

    def shared_steps(self, other: "Spec") -> int:
        """For how many steps both train exactly alike."""
        return self.model.shared_steps(other.model) if self.same_rows(other) else 0

    def stopped_at(self, step: int | None) -> "Spec":
        """The settings under which training ends at that step, if one is given."""
        if step is None:
            return self
        model = self.model
        if "early_stopping" in model.controls():  # or it would choose a step of its own
            model = model.changed(early_stopping=False)
        return self.having(model=model.stopped_at(step))

    def check(self) -> None:
        """Raises `UserError` if the parts do not fit each other."""
        classes, scoring = self.dataset.classes, self.scoring
        if self.dataset.task not in self.model.tasks:
            text = msg(
                "{model} only predicts classes, and this target is an amount. Pick another model.",
                model=self.model.title,
            )
            raise UserError(text)
        if scoring.threshold != 0.5 and len(classes) != 2:
            raise UserError(msg("A threshold needs a target with exactly two classes."))
        if scoring.positive is not None and scoring.positive >= len(classes):
            raise UserError(
                msg("There is no class {number} to be the positive one. Classes count from 0.", number=scoring.positive)
            )
        if not scoring.suits(self.dataset.task):
            words = {"score": METRICS[scoring.score], "choices": ", ".join(QUESTIONS[self.dataset.task])}
            raise UserError(
                msg("This target is a class, so {score} cannot score it. Choose from: {choices}.", **words)
                if classes
                else msg("This target is an amount, so {score} cannot score it. Choose from: {choices}.", **words)
            )
        _ = self.layer_sizes  # refuses too many inputs

    @property
    def split_data(self) -> SplitDataset:
        return split_dataset(self.data, self.split)

    @property
    def dataset(self) -> Dataset:
        return self.split_data.dataset

    @property
    def parts(self) -> Split:
        return self.split_data.split

    def rows(self, part: str) -> Rows:
        return self.split_data.rows[part]

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.dataset.notices + self.parts.notices

    @property
    def encoder(self) -> Encoder:
        """The same as the hold-out run's."""
        return _encoders(self.split_data)(self.model.input_plan)

    @property
    def layer_sizes(self) -> list[int]:
        """Empty unless the model is drawn as a network."""
        is_network = self.model.layer_sizes(1, 2)  # asked first, as the encoder is slow to make
        return is_network and self.model.layer_sizes(len(self.encoder.names), len(self.dataset.classes))

    @property
    def size(self) -> tuple[int, int]:
        """Training rows and inputs."""
        return len(self.parts.train), len(self.encoder.names)

    @property
    def sweep_ranges(self) -> dict[str, SweepRange]:
        """The model's, less a degree that would multiply hundreds of inputs with each other."""
        ranges = self.model.sweep_ranges(self.dataset.task)
        if self.model.key == "linear" and self.dataset.medium and len(ranges) > 1:
            del ranges["degree"]
        return ranges

    @property
    def loss(self) -> Loss | None:
        """None for a classifier that gives no probabilities."""
        task = self.dataset.task
        return self.model.loss_for(task) if self.model.gives_probabilities or task == "regression" else None

    @cached_property
    def metric(self) -> str:
        """The headline score. Accuracy would hide a rare class, and R² would punish what the L1 loss is meant to do."""
        chosen, dataset = self.scoring.score, self.dataset
        if chosen == "auto" and (dataset.rare_class is not None or self.loss == "l1"):
            return "balanced_accuracy" if dataset.classes else "mae"
        return PLAIN[dataset.task] if chosen in ("auto", "plain") else chosen

    @cached_property
    def scorer(self) -> Scorer:
        if self.metric not in ERRORS:
            return Scorer(self.metric, self.decision)
        targets = self.rows("training").targets
        return Scorer(
            self.metric, self.decision, Scorer(self.metric)(baseline_outputs(targets, 0, len(targets)), targets) or 1
        )

    @property
    def curve_metric(self) -> str:
        return PLAIN[self.dataset.task]

    @property
    def curves_hold_score(self) -> bool:
        """Curves are recorded in training, which knows neither the threshold nor the chosen score."""
        return self.metric == self.curve_metric and self.scoring.threshold == 0.5

    def with_model(self, model: ModelConfig) -> "Spec":
        """Judged by the same score. A threshold does not carry over to another kind of model or other weights."""
        alike = model.shares_thresholds_with(self.model)
        spec = self.having(model=model, scoring=self.scoring if alike else self.scoring.changed(threshold=0.5))
        return spec.judged_by(self.metric)

    def judged_by(self, metric: str) -> "Spec":
        return self if self.metric == metric else self.having(scoring=self.scoring.changed(score=metric))

    def groups(self, part: str) -> np.ndarray | None:
        """Each row's group or recording, if the rows have such."""
        groups = self.split_data.groups
        return None if groups is None else groups[self.parts.parts[part]]

    @property
    def scored_part(self) -> str:
        """The rows that the headline score comes from."""
        return "validation" if len(self.parts.validation) else "training"

    @property
    def decision(self) -> Decision:
        positive = self.scoring.positive
        return Decision(self.dataset.positive if positive is None else positive, self.scoring.threshold)

    def score(self, outputs: np.ndarray, targets: np.ndarray) -> Scores:
        return score(outputs, targets, self.loss, self.decision)

    def baseline(self, targets: np.ndarray | None = None, training_targets: np.ndarray | None = None) -> Scores:
        """The scores of a model that never looks at the features. Your threshold does not move it.

        By default it learns from the training rows, and is scored on `scored_part`.
        """
        targets = self.rows(self.scored_part).targets if targets is None else targets
        learned = self.rows("training").targets if training_targets is None else training_targets
        outputs = baseline_outputs(learned, len(self.dataset.classes), len(targets))
        return score(outputs, targets, self.loss, self.baseline_decision)

    @property
    def baseline_decision(self) -> Decision:
        """For scores of the positive class, the guess to beat is to say that class always."""
        always = self.metric in ONE_CLASS and len(self.dataset.classes) == 2
        return Decision(self.decision.positive, -1 if always else 0.5)

    @property
    def baseline_name(self) -> Message:
        if not (classes := self.dataset.classes):
            return msg("always the mean")
        if self.baseline_decision.threshold < 0:
            return msg("always '{name}'", name=self._positive_name)
        return msg("always '{name}'", name=classes[np.bincount(self.rows("training").targets).argmax()])

    @property
    def summary(self) -> Message:
        name = self.data.name
        rows = nmsg("{count:,} row", "{count:,} rows", sum(map(len, self.parts.parts.values())))
        return joined([name if isinstance(name, Message) else shortened(name), rows, self.model.summary], " · ")

    def format_threshold(self, threshold: float) -> str:
        """A model without probabilities has its threshold on the decision value."""
        if self.model.gives_probabilities or not 0 < threshold < 1:
            return exact_percent(float(f"{threshold:g}"))
        return numeral(round(math.log(threshold / (1 - threshold)), 2), "zg")

    @property
    def score_curve_name(self) -> Message:
        name = METRICS[self.curve_metric]
        if self.scoring.threshold == 0.5:
            return name
        return msg("{score_name} at {threshold}", score_name=name, threshold=self.format_threshold(0.5))

    def model_name(self, step: int | None = None, brief: bool = False) -> Message:
        """Such as 'Neural network with 2 layers (8-8), epoch 27, threshold 80%'. `brief` leaves the sizes out."""
        model, step = self.model, self.model.steps if step is None else step
        names = [model.summary if brief else model.full_summary]
        if not model.refits_at_once:
            names.append(mid_sentence(model.step_label(step)))
        elif step < model.steps:  # otherwise the summary says it
            names.append(msg("stopped after {steps}", steps=model.step_count(step)))
        if changes := [until for until, _ in getattr(model, "earlier_rates", ()) if until < step]:
            names.append(msg("learning rate changed at epoch {step}", step=changes[-1]))
        if model.class_weights == "balanced" and self.dataset.classes:
            names.append(msg("class weights"))
        if self.scoring.threshold != 0.5:
            threshold = self.format_threshold(self.scoring.threshold)
            names.append(
                msg("threshold {threshold}", threshold=threshold)
                if self.scoring.positive is None
                else msg("threshold {threshold} for '{name}'", threshold=threshold, name=self._positive_name)
            )
        return joined(names, ", ")

    def differences(self, earlier: "Spec") -> list[Message]:
        """What changed, in the controls' words."""
        changes, labels = [], {name: control.label for name, control in self.scoring.controls().items()}
        for part in ("data", "split", "model"):
            old, new = getattr(earlier, part), getattr(self, part)
            same_kind = type(old) is type(new)
            changes += changed_settings(part, old, new) if same_kind else [joined([old.name, new.name], " → ")]
        same_scale = earlier.model.gives_probabilities == self.model.gives_probabilities
        if same_scale and earlier.scoring.threshold != self.scoring.threshold:
            old, new = (spec.format_threshold(spec.scoring.threshold) for spec in (earlier, self))
            changes.append(_change(labels["threshold"], old, new))
        if earlier.scoring.positive != self.scoring.positive and earlier.dataset.classes and self.dataset.classes:
            changes.append(_change(labels["positive"], earlier._positive_name, self._positive_name))
        if earlier.scoring.score != self.scoring.score and earlier.metric != self.metric:
            changes.append(_change(labels["score"], METRICS[earlier.metric], METRICS[self.metric]))
        return changes

    @property
    def _positive_name(self) -> str:
        return shortened(self.dataset.classes[self.decision.positive])


def _change(label: str, old: str, new: str) -> Message:
    return msg("{setting}: {old} → {new}", setting=label, old=old, new=new)


def _redrawn(label: str, old: int, new: int) -> Message:
    return msg("the places of the drawn points") if old == new else _change(label, numeral(old), numeral(new))


def changed_settings(part: str, old: Settings, new: Settings) -> list[Message]:
    changes = []
    for name, control in new.controls().items():
        was, now = getattr(old, name), getattr(new, name)
        if was == now or name in ("found", "vectors", "first_places"):
            continue
        if name == "marks":
            changes.append(_redrawn(control.label, len(was), len(now)))
        elif isinstance(now, Settings) and type(was) is type(now):
            changes += changed_settings(part, was, now)
        else:
            label = _SEEDS.get(part, control.label) if name == "seed" else control.label
            changes.append(_change(label, control.show(was), control.show(now)))
    return changes
