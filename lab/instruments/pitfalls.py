"""The classic mistakes, committed on a copy of the rows outside the test set."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from lab.data.dataset import Rows
from lab.evaluate.projection import Projection
from lab.experiment.fitting import Fit, FoldResult
from lab.experiment.spec import Spec
from lab.i18n.text import Message, joined, msg
from lab.instruments.instrument import PROBE_POINTS, Analysis, Findings, Instrument, mean_of
from lab.notices import UserError
from lab.prepare.folds import Fold, FoldPlan
from lab.settings import setting

_FEWEST_ROWS, _MOST_ROWS = 40, 1500


class Pitfall(Analysis):
    """Each gives the score that the mistake claims, the one that honest work gives, and the one on fresh data."""

    title: ClassVar[Message]
    story: ClassVar[Message]
    lesson: ClassVar[Message]  # said when the mistake paid off

    @cached_property
    def _samples(self) -> tuple[Rows, Rows]:
        """One row of each group, so that copies in the data play no trick of their own."""
        random = np.random.default_rng(0)
        order = random.permutation(np.unique(self.units, return_index=True)[1])
        if len(order) < _FEWEST_ROWS:
            raise UserError(
                msg(
                    "This needs at least {fewest} separate rows outside the test set. You have {rows}.",
                    fewest=_FEWEST_ROWS,
                    rows=len(order),
                )
            )
        if fresh := self.spec.data.fresh(PROBE_POINTS):
            return self.rows.take(order[:_MOST_ROWS]), fresh
        aside = min(PROBE_POINTS, len(order) // 3)
        return self.rows.take(order[aside:][:_MOST_ROWS]), self.rows.take(order[:aside])

    @property
    def own(self) -> Rows:
        """The copy to work on, shuffled."""
        return self._samples[0]

    @property
    def fresh(self) -> Rows:
        """New points, or for real data a third of the rows that is kept apart."""
        return self._samples[1]

    @abstractmethod
    def scores(self) -> tuple[float, float, float]:
        """Claimed, honest and fresh, from the results so far; NaN where there is none yet."""

    def fits_on(self, name: str, rows: Rows, folds: list[Fold], probe: Rows | None = None) -> list[Fit]:
        return self.fits(name, self.training_data(name, rows, folds), extra_rows=probe)

    def held(self, name: str) -> float:
        return mean_of([result.held for result in self.named(name).values()])

    def probed(self, name: str, targets: np.ndarray) -> float:
        return mean_of(self.extra_scores(name, targets))

    @property
    def findings(self) -> Findings:
        baseline = self.spec.baseline(self.fresh.targets, self.own.targets)[self.spec.metric]
        found = dict(zip(("claimed", "honest", "fresh"), self.scores(), strict=True))
        return found | {"baseline": np.nan if baseline is None else baseline}

    @property
    def sentence(self) -> Message:
        claimed, _honest, fresh = self.scores()
        scores = msg(
            "The mistake “{mistake}” gives {claimed}, and fresh data gives {fresh}.",
            mistake=self.title,
            claimed=self.format(claimed),
            fresh=self.format(fresh),
        )
        cost_little = msg("With this model and this data, the mistake matters little.")
        return joined([scores, self.lesson if self.lead(claimed, fresh) > 0.02 else cost_little])

    @property
    def details(self) -> list[Message]:
        details = [self.story, msg("The honest way gives {honest}.", honest=self.format(self.scores()[1]))]
        if not self.spec.data.fresh(1):
            details.append(msg("A third of your rows is kept apart, and is used as the fresh data."))
        return details


def _five_folds(groups: np.ndarray) -> list[Fold]:
    return [Fold(np.flatnonzero(groups % 5 == fold), len(groups)) for fold in range(5)]


class Peeking(Pitfall):
    title = msg("Pick the best of 100 by test score")
    story = msg(
        "100 models learn from different halves of the same rows. The best one on a small practice test set is "
        "reported with that score. The honest way scores the winner on rows that did not help to choose it."
    )
    lesson = msg("The winner was partly just lucky.")

    @property
    def _size(self) -> int:
        return min(40, len(self.own) // 4)

    @cached_property
    def _halves(self) -> list[np.ndarray]:
        """The stand-in test rows come first, then the untouched ones, then those to learn from."""
        random, pool = np.random.default_rng(0), np.arange(len(self.own) // 2, len(self.own))
        return [random.choice(pool, len(pool) // 2, replace=False) for _ in range(100)]

    def plan(self) -> list[Fit]:
        return self.fits_on(
            "entrant", self.own, [Fold(np.arange(self._size), len(self.own), chosen=h) for h in self._halves]
        )

    @property
    def _winner(self) -> tuple[int, FoldResult] | None:
        scored = [entrant for entrant in self.named("entrant").items() if np.isfinite(entrant[1].held)]
        return max(scored, key=lambda entrant: self.lead(entrant[1].held, 0), default=None)

    def afterwards(self) -> list[Fit]:
        untouched = np.arange(self._size, len(self.own) // 2)
        folds = [Fold(untouched, len(self.own), chosen=self._halves[self._winner[0]])] if self._winner else []
        return self.fits_on(f"winner of {self.spec.key}", self.own, folds, self.fresh)

    def scores(self) -> tuple[float, float, float]:
        name, winner = f"winner of {self.spec.key}", self._winner
        return winner[1].held if winner else np.nan, self.held(name), self.probed(name, self.fresh.targets)


class Selecting(Pitfall):
    title = msg("Select features before the split")
    story = msg(
        "The lab replaces the features of up to 60 rows with 2,000 columns of random numbers. It uses all the rows to"
        " pick the 20 columns that match the target best, and splits the rows only after that. The honest way picks "
        "the columns from the training rows only."
    )
    lesson = msg("The validation rows had helped to pick the features.")

    @cached_property
    def _new(self) -> np.ndarray:
        return np.resize(self.fresh.targets, 1000)

    def plan(self) -> list[Fit]:
        if self.spec.model.input_plan.degree > 1:  # the powers of 20 columns would run into millions
            self.spec = self.spec.having(model=self.spec.model.changed(degree=1))
        targets, random = self.own.targets[:60], np.random.default_rng(0)
        noise, folds = random.normal(size=(len(targets), 2000)), _five_folds(np.arange(len(targets)))

        def picked_by(rows: np.ndarray) -> Rows:
            answers = np.eye(targets.max() + 1)[targets[rows]] if self.classifies else targets[rows, None]
            likeness = (noise[rows] - noise[rows].mean(axis=0)).T @ (answers - answers.mean(axis=0))
            return _numbered(noise[:, np.argsort(-(likeness**2).sum(axis=1) / noise[rows].var(axis=0))[:20]], targets)

        new = _numbered(random.normal(size=(len(self._new), 20)), self._new)
        fits = self.fits_on("early", picked_by(np.arange(len(targets))), folds, new)
        return fits + [
            t for n, fold in enumerate(folds) for t in self.fits_on(f"in {n}", picked_by(fold.train), [fold])
        ]

    def scores(self) -> tuple[float, float, float]:
        return self.held("early"), mean_of([self.held(f"in {n}") for n in range(5)]), self.probed("early", self._new)


def _numbered(values: np.ndarray, targets: np.ndarray) -> Rows:
    return Rows(pd.DataFrame(values, columns=[f"column {n + 1}" for n in range(values.shape[1])]), targets)


class Duplicating(Pitfall):
    title = msg("Leave duplicate rows in")
    story = msg(
        "The lab makes five copies of each of up to 200 rows, and splits them at random. So a validation row has "
        "copies among the training rows. The honest way keeps the copies together."
    )
    lesson = msg("The model was scored on rows that it had already seen.")

    def plan(self) -> list[Fit]:
        originals = np.repeat(np.arange(min(200, len(self.own))), 5)
        rows, scattered = self.own.take(originals), np.random.default_rng(0).permutation(len(originals))
        return self.fits_on("mixed", rows, _five_folds(scattered), self.fresh) + self.fits_on(
            "apart", rows, _five_folds(originals)
        )

    def scores(self) -> tuple[float, float, float]:
        return self.held("mixed"), self.held("apart"), self.probed("mixed", self.fresh.targets)


class Leaking(Pitfall):
    title = msg("Keep a column that holds the answer")
    story = msg(
        "The lab adds a column that is filled in from the target. It is like a medicine that is given only after the "
        "illness is known. For fresh rows the column holds only a guess. The honest way leaves the column out."
    )
    lesson = msg("The model read the answer from a column that new rows do not have.")

    def _with_answers(self, rows: Rows, answers: np.ndarray) -> Rows:
        cells = (
            pd.Categorical(answers.astype(str), np.unique(self.rows.targets).astype(str))
            if self.classifies
            else answers
        )
        return Rows(rows.features.assign(**{"the answer, by another name": cells}), rows.targets)

    def plan(self) -> list[Fit]:
        folds, guesses = _five_folds(np.arange(len(self.own))), np.random.default_rng(0).permutation(self.fresh.targets)
        leaky, new = self._with_answers(self.own, self.own.targets), self._with_answers(self.fresh, guesses)
        return self.fits_on("leaky", leaky, folds, new) + self.fits_on("clean", self.own, folds)

    def scores(self) -> tuple[float, float, float]:
        return self.held("leaky"), self.held("clean"), self.probed("leaky", self.fresh.targets)


class Memorising(Pitfall):
    title = msg("Trust the training score")
    story = msg(
        "The lab shuffles the targets of up to 100 rows, so there is nothing to learn. The mistake is to report the "
        "training score. The honest way reports the validation score."
    )
    lesson = msg("The model memorised targets that mean nothing.")

    @cached_property
    def _new(self) -> np.ndarray:
        return np.random.default_rng(1).permutation(self.fresh.targets)

    def plan(self) -> list[Fit]:
        few = self.own.take(np.arange(min(100, len(self.own))))
        shuffled = Rows(few.features, np.random.default_rng(0).permutation(few.targets))
        return self.fits_on("shuffled", shuffled, _five_folds(np.arange(len(few))), self.fresh)

    def scores(self) -> tuple[float, float, float]:
        training = mean_of([result.training for result in self.named("shuffled").values()])
        return training, self.held("shuffled"), self.probed("shuffled", self._new)


PITFALLS: dict[str, type[Pitfall]] = {
    "peeking": Peeking,
    "selecting": Selecting,
    "duplicates": Duplicating,
    "answer": Leaking,
    "shuffled": Memorising,
}


class Pitfalls(Instrument):
    key, title = "fooling", msg("Fool yourself")
    question = msg("How can a score fool me?")
    findings = ("claimed", "honest", "fresh", "baseline")

    mistake: Literal["peeking", "selecting", "duplicates", "answer", "shuffled"] = setting(
        "peeking",
        msg("Mistake"),
        msg("The lab makes the mistake on a copy of your rows. It does not use your test rows."),
        names={key: mistake.title for key, mistake in PITFALLS.items()},
        place="shown",
    )

    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> Pitfall:
        return PITFALLS[self.mistake](self, spec, projection)
