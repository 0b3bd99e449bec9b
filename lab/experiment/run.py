"""The record of one training run."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lab.experiment.chunks import Chunk
from lab.experiment.spec import Spec
from lab.i18n.text import mid_sentence, msg
from lab.models.losses import HELD_LOSS, HELD_SCORE
from lab.models.model import ModelConfig, StopReason
from lab.notices import Notice
from lab.storable import Array, Record


@dataclass(frozen=True, eq=False)
class Run(Record):
    """It holds no weights: its spec gives the model of any step again, by replay."""

    number: int
    spec: Spec  # without scoring, which belongs to a `Result`
    curves: Array = field(default_factory=lambda: np.full((1, 4), np.nan, np.float32))  # columns as in `losses`
    seconds: float = 0.0
    stop_reason: StopReason | None = None
    early_best: int | None = None  # the step that early stopping chose
    estimator_notices: tuple[Notice, ...] = ()

    @property
    def step(self) -> int:
        return len(self.curves) - 1

    @property
    def finished(self) -> bool:
        return self.stop_reason is not None or self.step >= self.spec.model.steps

    @property
    def diverged(self) -> bool:
        return self.stop_reason is not None and self.stop_reason.reason == "diverged"

    @property
    def last_usable_step(self) -> int:
        return self.step - self.diverged

    @property
    def final_step(self) -> int:
        """The step that is the model, unless the learner keeps another."""
        return self.early_best if self.finished and self.early_best is not None else self.last_usable_step

    @cached_property
    def best_step(self) -> int | None:
        """The step with the lowest validation loss, or the highest score for a model without a loss."""
        values = self.curves[:, HELD_LOSS] if self.spec.loss else -self.curves[:, HELD_SCORE]
        lowest = np.fmin.reduce(values)
        return int((values == lowest).argmax()) if self.step > 1 and math.isfinite(lowest) else None

    @property
    def notices(self) -> list[Notice]:
        return [*stop_notices(self.spec.model, self.stop_reason, self.early_best), *self.estimator_notices]

    def extended(self, chunk: Chunk) -> "Run":
        new = chunk.curves[0]
        with np.errstate(over="ignore"):
            curves = np.concatenate([self.curves[: chunk.step + 1 - len(new)], new], dtype=np.float32)
        seconds, notices = self.seconds + chunk.seconds, tuple(chunk.notices)
        return Run(self.number, self.spec, curves, seconds, chunk.stop_reasons[0], chunk.best_steps[0], notices)

    def copied_for(self, spec: Spec, number: int) -> "Run":
        """A new run that starts with the steps it has in common with this one, as a larger forest does."""
        step = min(self.step, spec.shared_steps(self.spec))
        if step == self.step:
            return replace(self, number=number, spec=spec)
        seconds = self.seconds * step / self.step
        return Run(number, spec, self.curves[: step + 1], seconds, estimator_notices=self.estimator_notices)


def stop_notices(model: ModelConfig, stop_reason: StopReason | None, best_step: int | None) -> list[Notice]:
    """Why training stopped before its last step."""
    if stop_reason is None:
        return []
    at = mid_sentence(model.step_label(stop_reason.step))
    if stop_reason.reason == "diverged":
        text = msg(
            "The loss exploded at {step}, so training stopped. The steps were too large. "
            "Try a learning rate that is ten times smaller, and keep the features scaled.",
            step=at,
        )
        return [Notice("diverged", "error", text)]
    if stop_reason.reason == "early":
        best = model.at_step(best_step or 0)
        text = msg("Training stopped early at {step}. The lab keeps {model}, which was the best.", step=at, model=best)
        return [Notice("stopped-early", "info", text)]
    text = msg("The tree stops at {step}, because there were no rows left to sort.", step=at)
    return [Notice("complete", "info", text)]
