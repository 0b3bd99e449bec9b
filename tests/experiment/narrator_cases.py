"""Seeded runs, and a check of each thing that the narrator can say.

The checks use fresh rows, which the narrator never sees, and scikit-learn's scores.
"""

from dataclasses import dataclass
from itertools import groupby, product

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from lab.experiment.narrator import narrate
from lab.experiment.run import Run
from lab.models.losses import TRAIN_LOSS, TRAIN_SCORE
from tests.kit import experiment, pipeline_for

_DATA = (
    ("moons", {}),
    ("moons", {"label_noise": 0.2}),
    ("singapore", {"points": 750, "label_noise": 0.15}),
    ("spiral", {}),
    ("xor", {"label_noise": 0.5}),
    ("sine", {"points": 200, "noise": 0.5}),
    ("hills", {"noise": 0.3}),
)
_MODELS = (
    ("network", {"layers": (8,), "epochs": 400, "batch": "all", "learning_rate": 0.01}),
    ("network", {"layers": (48, 48), "epochs": 1200, "batch": "all", "learning_rate": 0.01}),
    ("network", {"epochs": 150}),
    ("network", {"layers": (16, 16), "epochs": 100, "learning_rate": 1}),
    ("tree", {"depth": 20}),
    ("forest", {"trees": 40}),
    ("boosting", {"rounds": 80, "depth": 5, "learning_rate": 0.3}),
    ("neighbours", {"k": 1}),
    ("linear", {}),
)
OTHER_DATA = (
    ("circles", {"noise": 0.25}),
    ("blobs", {"noise": 0.3, "points": 1000}),
    ("xor", {"label_noise": 0.1, "points": 250}),
    ("singapore", {"points": 2000}),
    ("line", {"points": 150, "noise": 0.4}),
    ("hills", {"noise": 0.6, "points": 300}),
)
OTHER_MODELS = (
    ("network", {"layers": (32, 32, 32), "epochs": 700, "batch": "all", "learning_rate": 0.005}),
    ("network", {"layers": (24,), "epochs": 120, "activation": "tanh", "learning_rate": 0.03, "batch": 64}),
    ("network", {"layers": (32, 16), "epochs": 80, "optimiser": "sgd", "learning_rate": 2}),
    ("network", {"layers": (32, 32), "epochs": 100, "dropout": 0.3, "learning_rate": 0.003}),
    ("linear", {"stepwise": True, "degree": 4}),
    ("tree", {"depth": 12, "smallest_leaf": 2}),
    ("forest", {"trees": 30, "depth": 6}),
    ("boosting", {"rounds": 100}),
    ("svm", {"gamma": 30, "c": 30}),
)


def cases(first_seed=0, data=_DATA, models=_MODELS):
    for seed, ((source, drawn), (model, settings)) in enumerate(product(data, models), first_seed):
        yield experiment(source, model, data_settings={**drawn, "seed": seed}, seed=seed, **settings)


@dataclass
class Watched:
    """A run, and how its model did on fresh rows at some of its steps."""

    run: Run
    steps: np.ndarray
    losses: np.ndarray
    scores: np.ndarray
    sureness: np.ndarray  # of its wrong answers
    guessing: float  # the baseline's score

    @property
    def story(self):
        return story_of(self.run)

    @property
    def is_sound(self):
        """It has several steps, beats guessing, and never falls 1.5 points below its best score on fresh rows."""
        if len(self.steps) < 2:
            return False
        return (
            self.scores[-1] > self.guessing + 0.1 and (np.maximum.accumulate(self.scores) - self.scores).max() < 0.015
        )

    def claims(self):
        """Each checked step, with what the narrator says there and whether that is true."""
        for place, step in enumerate(self.steps):
            kind = narrate(self.run, step).kind
            yield step, kind, bool(self._holds(kind, place))

    def _holds(self, kind, place):
        step, curves = self.steps[place], self.run.curves
        losses, scores = self.losses[: place + 1], self.scores[: place + 1]
        half = min(place - 1, self.steps.searchsorted(step / 2, "right") - 1)
        training, gap = curves[step, TRAIN_SCORE], curves[step, TRAIN_SCORE] - scores[-1]
        recent = curves[step // 2 : step + 1, TRAIN_LOSS]
        match kind:
            case "begun" | "fitted" | "unchecked" | "few-rows":  # these make no claim about the scores
                return True
            case "learning" | "averaging":
                return half < 0 or losses[-1] < losses[half] or scores[-1] > scores[half]
            case "slow":
                return scores[-1] < self.guessing + 0.1 and recent[-1] < np.nan_to_num(recent[0], nan=np.inf)
            case "stuck" | "fitted-guessing":
                return scores[-1] < self.guessing + 0.1
            case "overshot":
                harmed = scores[-1] < max(self.guessing + 0.1, scores.max() - 0.03)
                return harmed and np.diff(curves[: step + 1, TRAIN_LOSS]).max() > 0
            case "level":
                return scores[-1] - scores[self.steps.searchsorted(0.7 * step)] < 0.03
            case "steady":
                return abs(scores[-1] - scores[self.steps.searchsorted(0.7 * step)]) < 0.03
            case "parted":
                return losses[-1] > curves[step, TRAIN_LOSS]
            case "fitted-gap" | "steady-gap":
                return gap > 0.01
            case "fitted-close":
                return abs(gap) < 0.06
            case "too-sure":
                best = losses.argmin()
                surer = self.sureness[place] > self.sureness[best]
                return surer and losses[-1] > losses[best] and scores[-1] > scores[best] - 0.05
            case "memorising":
                best = scores.argmax()
                return scores[-1] < scores[best] - 0.01 and training > curves[self.steps[best], TRAIN_SCORE]
            case "only-memorising":
                return scores[-1] < self.guessing + 0.05 and gap > 0.1
            case "too-large":
                recent = curves[: step + 1, TRAIN_LOSS] if step < 12 else recent
                return np.nanmax(recent - np.fmin.accumulate(recent)) > 0.05 * np.nanmin(recent)
        raise AssertionError(f"{kind} has no check")


def story_of(run):
    """The kinds in order, each with its first step."""
    steps = range(1, run.step + 1)
    return [(kind, next(each)) for kind, each in groupby(steps, lambda step: narrate(run, step).kind)]


def watched(spec, rows=4000):
    pipeline, run, fresh = pipeline_for(spec), Run(1, spec), spec.data.fresh(rows)
    targets, found = fresh.targets, []
    for step in np.unique(np.geomspace(1, spec.model.steps, 32).round().astype(int)).tolist():
        run = run.extended(pipeline.advance(step, True))
        if run.diverged:
            break
        outputs = pipeline.predict(fresh.features)
        if spec.dataset.classes:
            labels = outputs.argmax(axis=1)
            loss, score = -outputs[np.arange(rows), targets].mean(), accuracy_score(targets, labels)
            sureness = np.exp(outputs.max(axis=1))[labels != targets].sum() / max(1, np.sum(labels != targets))
        else:
            loss, score, sureness = np.mean((outputs - targets) ** 2), r2_score(targets, outputs), np.nan
        found.append((run.step, loss, score, sureness))
        if run.finished:
            break
    steps, *measured = np.reshape(found, (-1, 4)).T
    guessing = np.bincount(targets).max() / rows if spec.dataset.classes else 0
    return Watched(run, steps.astype(int), *measured, guessing)
