"""Sweeping one setting, or two, from too simple to too flexible."""

from itertools import product
from typing import Any

import numpy as np

from lab.evaluate.projection import Projection
from lab.experiment.fitting import Fit, FoldResult, fits_over
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.i18n.text import Message, joined, msg
from lab.instruments.instrument import FOLD_MEANS, Analysis, Findings, Instrument
from lab.models.losses import HELD_SCORE, TRAIN_SCORE
from lab.models.model import ModelConfig, SweepRange
from lab.prepare.folds import FoldPlan
from lab.settings import setting

FITS = {"simple": msg("Too simple"), "best": msg("Best"), "flexible": msg("Too flexible")}
_GRID_SIDE = 8
_CLEARLY_WORSE = 0.01


class Complexity(Instrument):
    key, title = "complexity", msg("Complexity")
    question = msg("How flexible should my model be?")
    findings = ("best_value", "best", "simple", "flexible", "best_training", "simple_training", "flexible_training")

    knob: str = setting("", msg("Setting to try"), msg("The lab tries each value of this setting."), place="internal")
    second: str = setting(
        "", msg("Second setting"), msg("The lab tries pairs of values, and shows them in a grid."), place="internal"
    )

    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> "Sweep":
        return Sweep(self, spec, folds, projection)


class Sweep(Analysis):
    def __init__(
        self,
        instrument: Complexity,
        spec: Spec,
        folds: FoldPlan,
        projection: Projection,
        values: tuple[float, ...] = (),
    ) -> None:
        """A setting that this model lacks is passed over. `values` replaces the first one's usual values."""
        super().__init__(instrument, spec, projection)
        offered = self.spec.sweep_ranges
        first = instrument.knob if instrument.knob in offered else next(iter(offered))
        names = [first, *({instrument.second} & offered.keys() - {first})]
        self.sweep_ranges = {name: _thinned(offered[name]) if len(names) > 1 else offered[name] for name in names}
        if values:
            self.sweep_ranges[first] = SweepRange(offered[first].label, values)
        self.shape = tuple(len(knob.values) for knob in self.sweep_ranges.values())
        self.folded = training_data_for(spec, folds.changed(leave_one_out=False))

    def model_at(self, places: tuple[int, ...]) -> ModelConfig:
        model = self.spec.model
        for (name, knob), place in zip(self.sweep_ranges.items(), places, strict=True):
            model = model.with_swept(name, knob.values[place])
        return model

    def spec_at(self, places: tuple[int, ...]) -> Spec:
        return self.spec.with_model(self.model_at(places))

    @property
    def _shared_axis(self) -> int | None:
        """Along it, one fit scores every value. Such scores are the curves' own, so others need a fit for each."""
        model = self.spec.model
        shared = (model.length_setting, model.shared_setting) if self.spec.curves_hold_score else ()
        return next((axis for axis, name in enumerate(self.sweep_ranges) if name in shared), None)

    def plan(self) -> list[Fit]:
        ranges, axis, options = [list(range(size)) for size in self.shape], self._shared_axis, dict[str, Any]()
        if axis is not None:
            name, swept = list(self.sweep_ranges.items())[axis]
            ranges[axis] = [int(np.argmax(swept.values))]
            options = {"curves": True} if name == self.spec.model.length_setting else {"along": swept.values}
            options |= {"held_score": False, "training_score": False}
        return [fit for at in product(*ranges) for fit in self.fits(at, self.folded, self.spec_at(at), **options)]

    @property
    def scores(self) -> np.ndarray:
        """(*shape, folds, 2) training and validation scores; NaN where there are none yet."""
        scores, axis = np.full((*self.shape, len(self.folded.folds), 2), np.nan), self._shared_axis
        for (places, fold), result in self.results.items():
            if isinstance(places, tuple):
                where = tuple(slice(None) if each == axis else place for each, place in enumerate(places))
                scores[(*where, fold)] = (result.training, result.held) if axis is None else self._along(result, axis)
        return scores

    @property
    def means(self) -> np.ndarray:
        """Over the folds, but for those where no value has a score, as when a fold lacks the rare class."""
        scores = self.scores
        scored = np.isfinite(scores[..., 1]).reshape(-1, scores.shape[-2]).any(axis=0)
        return scores[..., scored | ~scored.any(), :].mean(axis=-2)

    def _along(self, result: FoldResult, axis: int) -> np.ndarray:
        if result.along.size:
            return result.along
        steps = np.minimum(list(self.sweep_ranges.values())[axis].values, len(result.curves))
        return np.vstack([result.curves, np.full(4, np.nan)])[steps][:, [TRAIN_SCORE, HELD_SCORE]]

    @property
    def chosen(self) -> dict[str, tuple[int, ...]]:
        """The best fit, and the extremes that do clearly worse: one that fits the training rows less, and one more."""
        training, held = np.moveaxis(self.spec.scorer.merit(self.means), -1, 0).reshape(2, -1)
        if not np.isfinite(held).any():
            return {}
        best = np.nanargmax(held)
        worse = held < held[best] - _CLEARLY_WORSE
        sides = (
            worse & (training < training[best]),
            np.arange(held.size) == best,
            worse & (training >= training[best]),
        )
        flat = {
            name: np.where(side, held, np.inf).argmin() for name, side in zip(FITS, sides, strict=True) if side.any()
        }
        return {name: tuple(map(int, np.unravel_index(place, self.shape))) for name, place in flat.items()}

    def afterwards(self) -> list[Fit]:
        chosen, fits = self.chosen if self.projection.has_surface else {}, []
        for name, at in chosen.items():
            fits += fits_over(
                name, self.folded, self.spec_at(at), [0], projection=self.projection, training_score=False
            )
        return fits

    def mistakes(self, fit: str) -> np.ndarray:
        """For classes: which of the first fold's held-out rows that chosen fit gets wrong."""
        targets = self.folded.rows.targets[self.folded.folds[0].held_out]
        return self.spec.decision.labels(self.results[fit, 0].outputs) != targets

    def label(self, places: tuple[int, ...]) -> Message:
        swept = zip(self.sweep_ranges.values(), places, strict=True)
        return joined(
            (msg("{setting} {value:,g}", setting=each.label, value=each.values[p]) for each, p in swept), ", "
        )

    @property
    def findings(self) -> Findings:
        means, chosen, found = self.means, self.chosen, {}
        for name, places in chosen.items():
            found[f"{name}_training"], found[name] = map(float, means[places])
        return found | (
            {"best_value": next(iter(self.sweep_ranges.values())).values[chosen["best"][0]]} if chosen else {}
        )

    @property
    def sentence(self) -> Message:
        if not (chosen := self.chosen):
            return msg("No value got a score on every fold. Training failed, or the folds are too small.")
        best = self.label(chosen["best"])
        if "flexible" in chosen:
            return msg("“{best}” does best on new rows. A more flexible model can overfit.", best=best)
        return msg("“{best}” does best on new rows. No value here clearly overfits.", best=best)

    @property
    def details(self) -> list[Message]:
        means = self.means
        scores = [
            msg(
                "With “{setting}”, the training score is {training} and the validation score is {validation}.",
                setting=self.label(places),
                training=self.format(means[places][0]),
                validation=self.format(means[places][1]),
            )
            for places in self.chosen.values()
        ]
        return [*scores, FOLD_MEANS]


def _thinned(knob: SweepRange) -> SweepRange:
    places = np.unique(np.linspace(0, len(knob.values) - 1, _GRID_SIDE).round().astype(int))
    return SweepRange(knob.label, tuple(knob.values[place] for place in places))
