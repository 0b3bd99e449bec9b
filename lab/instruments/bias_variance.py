"""Twenty fits on different samples: what they all get wrong is bias, and how they differ is variance."""

from functools import cached_property
from typing import Any

import numpy as np

from lab.data.curves import Curve
from lab.data.dataset import Rows
from lab.evaluate.projection import Projection
from lab.experiment.fitting import Fit
from lab.experiment.spec import Spec
from lab.i18n.text import Message, joined, msg
from lab.instruments.instrument import PROBE_POINTS, Analysis, Findings, Instrument
from lab.prepare.folds import Fold, FoldPlan

FITS = 20
_MOST_FRESH_ROWS = 20_000  # for one fit


class BiasVariance(Instrument):
    key, title = "variance", msg("Bias and variance")
    question = msg("Would other rows give another model?")
    findings = ("bias", "variance", "noise", "error", "disagreement")

    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> "Refits":
        return Refits(self, spec, projection)


class Refits(Analysis):
    @cached_property
    def _fresh(self) -> Rows | None:
        size = len(self.spec.parts.train)
        return self.spec.data.fresh(FITS * size + PROBE_POINTS) if size <= _MOST_FRESH_ROWS else None

    @cached_property
    def _shuffled(self) -> np.ndarray:
        return np.random.default_rng(0).permutation(len(self._fresh or self.rows))

    @cached_property
    def _probe(self) -> Rows:
        if self._fresh:
            return self._fresh.take(self._shuffled[-PROBE_POINTS:])
        rows = self.spec.rows("validation") or self.rows
        return rows.take(np.arange(min(len(rows), PROBE_POINTS)))

    def plan(self) -> list[Fit]:
        training = self.spec.rows("training")
        rows, size = self._fresh or training, len(training)
        if self._fresh:
            draws = self._shuffled[: FITS * size].reshape(FITS, size)
        else:
            draws = np.random.default_rng(0).integers(size, size=(FITS, size))
        training_data = self.training_data("samples", rows, [Fold(draw[:1], len(rows), chosen=draw) for draw in draws])
        drawing: dict[str, Any] = {"projection": self.projection, "nodes": 2900}
        return self.fits("fit", training_data, extra_rows=self._probe, training_score=False, **drawing)

    @property
    def findings(self) -> Findings:
        """For regression, mean squared errors."""
        probed = [result.extra_outputs for result in self.named("fit").values()]
        outputs = np.array([each for each in probed if np.isfinite(each).all()])
        if len(outputs) < 2:
            return {}
        if self.classifies:
            labels = np.array([self.spec.decision.labels(each) for each in outputs])
            return {"disagreement": float(np.mean((labels != labels[0]).any(axis=0)))}
        found = {"variance": outputs.var(axis=0).mean(), "error": ((outputs - self._probe.targets) ** 2).mean()}
        if self._fresh and isinstance(self.spec.data, Curve):
            expected = self.spec.data.best_guess(self._probe.features.to_numpy())
            found["bias"] = ((outputs.mean(axis=0) - expected) ** 2).mean()
            found["noise"] = ((self._probe.targets - expected) ** 2).mean()
        return {name: float(value) for name, value in found.items()}

    @property
    def sentence(self) -> Message:
        if not (found := self.findings):
            return msg("Training failed, so there are no models to compare.")
        if self.classifies:
            return msg(
                "Models that learned from different rows disagree on {share:.0%} of the points (variance).",
                share=found["disagreement"],
            )
        if "bias" not in found:
            return msg(
                "{share:.0%} of the error comes from which rows the model happened to get (variance).",
                share=found["variance"] / (found["error"] or 1),
            )
        return msg(
            "{variance:.0%} of the error comes from which rows the model got (variance). "
            "{bias:.0%} comes from a mistake that all the models share (bias).",
            variance=self._share_of("variance"),
            bias=self._share_of("bias"),
        )

    def _share_of(self, name: str) -> float:
        found = self.findings
        return found[name] / (found["bias"] + found["variance"] + found["noise"])

    @property
    def details(self) -> list[Message]:
        if self._fresh:
            details = [
                msg("The lab trained {models} models, each on its own fresh rows.", models=FITS),
                msg("It then asked all of them about the same fresh points."),
            ]
        else:
            details = [
                msg("The lab trained {models} models, each on a random draw from your training rows.", models=FITS),
                msg("It then asked all of them about the same rows of your data."),
            ]
        if "noise" in self.findings:
            noise = self._share_of("noise")
            details.append(msg("The other {share:.0%} of the error is noise. No model can remove it.", share=noise))
        if not self.classifies:
            details.append(msg("The error here is the mean squared error."))
        return [joined(details)]
