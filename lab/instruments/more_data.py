"""The score against the number of training rows."""

import numpy as np

from lab.evaluate.projection import Projection
from lab.experiment.fitting import Fit
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.i18n.text import Message, joined, msg, nmsg
from lab.instruments.instrument import FOLD_MEANS, Analysis, Findings, Instrument
from lab.prepare.folds import Fold, FoldPlan

_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1)
_WORTHWHILE_GAIN = 0.01


class MoreData(Instrument):
    key, title = "more-data", msg("More data")
    question = msg("Would more training rows help?")
    findings = ("fewest_rows", "most_rows", "fewest", "most", "fewest_gap", "most_gap", "gain")

    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> "LearningCurve":
        return LearningCurve(self, spec, folds, projection)


class LearningCurve(Analysis):
    def __init__(self, instrument: MoreData, spec: Spec, folds: FoldPlan, projection: Projection) -> None:
        super().__init__(instrument, spec, projection)
        self.folded, self._seed = training_data_for(spec, folds.changed(leave_one_out=False)), folds.seed
        most = min(fold.training_rows for fold in self.folded.folds)
        self.sizes = sorted({min(most, max(5, round(most * share))) for share in _SHARES})

    def plan(self) -> list[Fit]:
        random, folds = np.random.RandomState(self._seed), self.folded.folds  # shuffles as `learning_curve` does
        orders = [random.permutation(fold.train) for fold in folds]
        fits = []
        for size in self.sizes:
            fewer = [Fold(f.held_out, f.rows, chosen=order[:size]) for f, order in zip(folds, orders, strict=True)]
            fits += self.fits(size, self.training_data(f"{self.folded.key} {size}", self.rows, fewer))
        return fits

    @property
    def scores(self) -> np.ndarray:
        """(sizes, folds, 2) training and validation scores; NaN where there are none yet."""
        scores = np.full((len(self.sizes), len(self.folded.folds), 2), np.nan)
        for place, size in enumerate(self.sizes):
            for fold, result in self.named(size).items():
                scores[place, fold] = result.training, result.held
        return scores

    @property
    def _half(self) -> int:
        return int(abs(np.array(self.sizes) - self.sizes[-1] / 2).argmin())

    @property
    def _gains(self) -> np.ndarray:
        """Fold by fold, from half of the rows to all."""
        return self.lead(self.scores[-1, :, 1], self.scores[self._half, :, 1])

    @property
    def findings(self) -> Findings:
        found = {"gain": float(self._gains.mean())}
        for name, place in (("fewest", 0), ("most", -1)):
            training, held = map(float, self.scores[place].mean(axis=0))
            found |= {f"{name}_rows": self.sizes[place], name: held, f"{name}_gap": self.lead(training, held)}
        return found

    @property
    def sentence(self) -> Message:
        gains = self._gains
        if not np.isfinite(gains).all() or len(self.sizes) < 3:
            return msg("The lab cannot tell. There are too few rows, or training failed.")
        gain, doubt = gains.mean(), gains.std(ddof=1) / np.sqrt(len(gains))
        if gain > max(_WORTHWHILE_GAIN, doubt):
            return msg("More rows would probably help. The validation score is still improving.")
        if self.findings["most_gap"] > 0.05 or gain + doubt > 2 * _WORTHWHILE_GAIN:
            return msg("You would need many more rows. Twice as many rows gave no clear gain.")
        return msg("More rows would probably not help this model. The validation score has stopped improving.")

    @property
    def details(self) -> list[Message]:
        scores = (
            nmsg(
                "With {count:,} training row, the validation score is {score}.",
                "With {count:,} training rows, the validation score is {score}.",
                self.sizes[place],
                score=self.format(self.scores[place, :, 1].mean()),
            )
            for place in (self._half, -1)
        )
        return [joined(scores), FOLD_MEANS]
