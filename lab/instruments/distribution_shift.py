"""Asking a model about rows unlike those that it learned from."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from lab.data.dataset import Rows
from lab.evaluate.metrics import baseline_outputs
from lab.evaluate.projection import PcaProjection, Projection
from lab.experiment.fitting import Fit
from lab.experiment.spec import Spec
from lab.i18n.text import Message, msg
from lab.instruments.instrument import Analysis, Findings, Instrument
from lab.instruments.predictions import Predictions
from lab.notices import Fix, UserError, shortened
from lab.prepare.folds import Fold, FoldPlan
from lab.settings import setting

SHIFTS = tuple(np.arange(-8, 9) / 4)  # in standard deviations
_MOST_ASKED = 1000


class DistributionShift(Instrument):
    key, title = "world", msg("A different world")
    question = msg("Does it work on different data?")
    findings = ("home", "away")

    change: Literal["half", "shift"] = setting(
        "half",
        msg("What differs"),
        msg("How the new rows differ from the training rows."),
        names={"half": msg("The other half of the picture"), "shift": msg("One feature is too high or too low")},
        place="shown",
    )

    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> "ShiftAnalysis":
        return (OtherHalf if self.change == "half" else Shifted)(self, spec, projection)


class ShiftAnalysis(Analysis):
    """One model, scored on rows like its training rows, and on others."""

    def _fold(self, home: np.ndarray) -> Fold:
        """A quarter of the groups at home is held out."""
        groups = np.random.default_rng(0).permutation(np.unique(self.units[home]))
        if len(groups) < 8:
            raise UserError(
                msg("There are too few rows for this. Add rows, or put another feature on the horizontal axis.")
            )
        held = np.isin(self.units[home], groups[: len(groups) // 4])
        return Fold(home[held], len(self.rows), chosen=home[~held])

    def _fit(self, fold: Fold, **options: Any) -> list[Fit]:
        return self.fits("home", self.training_data(self.projection.across, self.rows, [fold]), **options)


class OtherHalf(ShiftAnalysis):
    def __init__(self, instrument: DistributionShift, spec: Spec, projection: Projection) -> None:
        super().__init__(instrument, spec, projection)
        across = projection.place(self.rows)[:, 0]
        self.border = float(np.nanmedian(across))
        if projection.levels(projection.across):
            self.border = max(0.5, round(self.border) - 0.5)
        self.home, self.away = (
            np.flatnonzero(across < self.border),
            self.rows.take(np.flatnonzero(across >= self.border)),
        )

    def plan(self) -> list[Fit]:
        return self._fit(self._fold(self.home), extra_rows=self.away, projection=self.projection, nodes=25_000)

    @property
    def findings(self) -> Findings:
        return {"home": self.results["home", 0].held, "away": self.extra_scores("home", self.away.targets)[0]}

    @property
    def _has_learned(self) -> bool:
        fold, targets = self._fold(self.home), self.rows.targets
        guesses = baseline_outputs(targets[fold.train], len(self.spec.dataset.classes), len(fold.held_out))
        own, guessed = (
            Predictions(each, targets[fold.held_out], self.spec.scorer)
            for each in (self.results["home", 0].outputs, guesses)
        )
        return own.lead_over(guessed).beyond(0.02, 1)

    @property
    def sentence(self) -> Message:
        home, away = self.findings.values()
        scores = {"home": self.format(home), "away": self.format(away)}
        if not self._has_learned:
            return msg(
                "The model learned nothing, even on the left half. It scores {home} there, and {away} on the right.",
                **scores,
            )
        if self.lead(home, away) > 0.05:
            return msg(
                "The model does worse where it has seen no rows. "
                "It scores {home} on the left half, but {away} on the right.",
                **scores,
            )
        return msg(
            "What the model learned also works on the other half. "
            "It scores {home} on the left, and {away} on the right.",
            **scores,
        )

    @property
    def details(self) -> list[Message]:
        return [
            msg(
                "The model learned only from rows in the left half of the picture. Both scores come from rows that it "
                "did not train on. New data that differs from the training data is called a distribution shift."
            )
        ]


class Shifted(ShiftAnalysis):
    def __init__(self, instrument: DistributionShift, spec: Spec, projection: Projection) -> None:
        super().__init__(instrument, spec, projection)
        features = self.rows.features
        self.feature = msg("brightness") if spec.dataset.picture else projection.across
        self._is_wide = isinstance(projection, PcaProjection)
        if not self._is_wide and not (self.feature in features and features[self.feature].dtype == float):
            other = Fix(msg("Use the other half of the picture"), "instrument", {"change": "half"})
            raise UserError(
                msg("The feature on the horizontal axis is not a number, so it cannot be made higher or lower."), other
            )
        self._everyone = self._fold(np.arange(len(self.rows)))
        held = self._everyone.held_out
        self._asked = self.rows.take(held[:: len(held) // (200 if self._is_wide else _MOST_ASKED) + 1])

    def _shifted(self, features: pd.DataFrame, shift: float) -> pd.DataFrame:
        if self.spec.dataset.picture:
            return (features.astype(np.float32) + shift * float(features.to_numpy().std())).clip(0, 255)
        if isinstance(self.projection, PcaProjection):  # pretrained features move along their main pattern
            spread = float(self.projection.place(self._asked)[:, 0].std())
            return features + np.float32(shift * spread) * self.projection.components[0]
        return features.assign(
            **{self.feature: features[self.feature] + shift * self.rows.features[self.feature].std()}
        )

    def plan(self) -> list[Fit]:
        features = pd.concat([self._shifted(self._asked.features, shift) for shift in SHIFTS], ignore_index=True)
        return self._fit(self._everyone, extra_rows=Rows(features, np.tile(self._asked.targets, len(SHIFTS))))

    @property
    def scores(self) -> list[float]:
        outputs = np.split(self.results["home", 0].extra_outputs, len(SHIFTS))
        return [self.score(each, self._asked.targets) for each in outputs]

    @property
    def findings(self) -> Findings:
        return {"home": self.scores[SHIFTS.index(0)], "away": self.scores[SHIFTS.index(1)]}

    @property
    def sentence(self) -> Message:
        home, away = self.findings.values()
        return msg(
            "The model scores {home} on new rows. It scores {away} when “{feature}” is measured too high.",
            home=self.format(home),
            away=self.format(away),
            feature=self.feature_name,
        )

    @property
    def feature_name(self) -> str:
        return self.feature if self._is_wide else shortened(self.feature)

    @property
    def details(self) -> list[Message]:
        return [
            msg(
                "The lab added the same amount to this feature in every new row, as a faulty sensor would. For the "
                "second score it added one standard deviation, which is the feature's usual distance from its mean."
            )
        ]
