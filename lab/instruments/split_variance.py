"""The same model on fifty splits."""

from functools import cached_property

import numpy as np

from lab.data.dataset import Rows
from lab.evaluate.projection import Projection
from lab.experiment.fitting import Fit
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.i18n.text import Message, msg
from lab.instruments.instrument import PROBE_POINTS, Analysis, Findings, Instrument, mean_of
from lab.notices import UserError
from lab.prepare.folds import Fold, FoldPlan
from lab.prepare.split import SplitPlan, split_rows

SPLITS, CROSS_VALIDATIONS, FOLDS = 50, 10, 5
_CLEAR_MISS = 0.01


class SplitVariance(Instrument):
    key, title = "lottery", msg("Split lottery")
    question = msg("How much of my score is luck?")
    findings = ("lowest", "highest", "spread", "folds_lowest", "folds_highest", "folds_spread", "truth")

    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> "SplitScores":
        if spec.split.by == "time":
            raise UserError(
                msg("Your split is by time, so it has no luck in it. It always holds back the latest rows.")
            )
        return SplitScores(self, spec, projection)


class SplitScores(Analysis):
    @cached_property
    def _fresh(self) -> Rows | None:
        return self.spec.data.fresh(PROBE_POINTS)

    def plan(self) -> list[Fit]:
        spec, parts = self.spec, self.spec.parts
        share = min(90, 100 * len(parts.validation) / len(self.rows)) or 20
        plans = (SplitPlan(validation=share, test=0, stratified=spec.split.stratified, seed=n) for n in range(SPLITS))
        held = (split_rows(self.rows.targets, spec.dataset.classes, plan, self.units).validation for plan in plans)
        splits = self.training_data("splits", self.rows, [Fold(rows, len(self.rows)) for rows in held])
        folded = training_data_for(spec, FoldPlan(folds=FOLDS, repeats=CROSS_VALIDATIONS))
        return [
            *self.fits("split", splits, extra_rows=self._fresh, training_score=False),
            *self.fits("fold", folded, training_score=False),
        ]

    @property
    def split_scores(self) -> list[float]:
        return [result.held for result in self.named("split").values() if np.isfinite(result.held)]

    @property
    def fold_means(self) -> list[float]:
        done = self.named("fold")
        runs = (range(start, start + FOLDS) for start in range(0, FOLDS * CROSS_VALIDATIONS, FOLDS))
        means = (np.mean([done[fold].held for fold in run]) for run in runs if done.keys() >= set(run))
        return [float(mean) for mean in means if np.isfinite(mean)]

    @property
    def truth(self) -> float:
        """The mean score of the splits' models on fresh points; NaN for real data."""
        return mean_of(self.extra_scores("split", self._fresh.targets) if self._fresh else [])

    @property
    def findings(self) -> Findings:
        found = {"truth": self.truth}
        for prefix, scores in (("", self.split_scores), ("folds_", self.fold_means)):
            low, high = (min(scores), max(scores)) if scores else (np.nan, np.nan)
            found |= {f"{prefix}lowest": low, f"{prefix}highest": high, f"{prefix}spread": high - low}
        return found

    @property
    def sentence(self) -> Message:
        found = self.findings
        if not self.split_scores:
            return msg("No split got a score. Training failed, or there are too few rows.")
        if (score := self.format(found["lowest"])) == self.format(found["highest"]):
            return msg("The model scores {score} on every split. Here the split makes no difference.", score=score)
        return msg(
            "The same model scores from {lowest} to {highest}. Only the split of the rows was different.",
            lowest=self.format(found["lowest"]),
            highest=self.format(found["highest"]),
        )

    @property
    def details(self) -> list[Message]:
        found = self.findings
        lowest, highest = self.format(found["folds_lowest"]), self.format(found["folds_highest"])
        details = [
            msg("The lab split your rows in {splits} ways, and trained the model on each split.", splits=SPLITS),
            msg("Cross-validation takes the mean of several splits. It always gives {score}.", score=lowest)
            if lowest == highest
            else msg(
                "Cross-validation takes the mean of several splits. Its scores go from {lowest} to {highest}.",
                lowest=lowest,
                highest=highest,
            ),
        ]
        if np.isfinite(self.truth):
            details.append(msg("On fresh points, the models score {truth} (the truth).", truth=self.format(self.truth)))
        # Splits and folds train on different numbers of rows, so all of them must miss on the same side.
        leads = self.lead(np.array([mean_of(self.split_scores), *self.fold_means]), self.truth)
        if (leads > _CLEAR_MISS).all():
            details.append(msg("Your rows happen to be easy ones. No split of them can show that."))
        elif (leads < -_CLEAR_MISS).all():
            details.append(msg("Your rows happen to be hard ones. No split of them can show that."))
        return details
