"""Which phase a run is in, judged from its curves alone. docs/narrator.md gives the rules.

The curves are read at fixed steps, and a reading sees no later step. So the phase at a step never changes as the run
goes on, and 100,000 steps take under 1,000 readings.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, repeat
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from lab.models.losses import HELD_SCORE, TRAIN_LOSS

Phase = Literal[
    "starting", "begun", "learning", "slow", "stuck", "level", "parted", "too-sure", "memorising", "only-memorising",
    "too-large", "overshot", "averaging", "steady", "steady-gap",
]  # fmt: skip
_OVERFITTING: tuple[Phase, ...] = ("too-sure", "memorising", "only-memorising")
_OVERSHOOTING: tuple[Phase, ...] = ("too-large", "overshot")
_MOST_SAMPLES = 31
# Every step at first, then every 16th, then 0.5% apart, up to beyond the longest run.
_READING_STEPS = tuple(accumulate(repeat(0, 1100), lambda step, _: step + 1 + min(step // 16, max(15, step // 200))))


class Scores(NamedTuple):
    training_loss: float
    held_loss: float
    training_score: float
    held_score: float


@dataclass(frozen=True)
class Context:
    """What the curves are measured against."""

    baseline: Scores
    held_rows: int
    classifies: bool
    noisy: bool  # its curves need smoothing
    has_rate: bool
    averages: bool  # more steps make it steadier, and no more flexible
    weighted: bool  # with class weights, training aims at another loss than the one in the curves

    def luck(self, score: float) -> float:
        """Roughly the standard error of a validation score."""
        rows = max(1, self.held_rows)
        if self.classifies:
            share = (score * rows + 1) / (rows + 2)
            return math.sqrt(share * (1 - share) / rows)
        return (1 - score) * math.sqrt(2 / rows)

    def has_gap(self, scores: Scores) -> bool:
        return scores.training_score - scores.held_score > max(0.03, 2 * self.luck(scores.held_score))


class Phases:
    """Reads one experiment's curves as far as it is asked to, and each part of them only once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._phases: list[Phase] = ["starting"]  # one for each reading, as are the next two
        self._readings = [Scores(1, 1, *context.baseline[2:])]  # losses are shares of the baseline's
        self._rows = [b""]
        self._lowest = self._best = self._readings[0]  # by validation loss, and by validation score
        self._lowest_step, self._least_training_loss, self._jumped = 0, math.inf, False
        self._candidate: tuple[Phase, int] = "starting", 0  # and the reading that first suggested it
        self._onsets: dict[Phase, tuple[int, int]] = {}  # the readings that first suggested and confirmed each

    def fits(self, curves: np.ndarray, step: int) -> bool:
        """False for other curves than those read so far, such as a run's from another computer."""
        last = min(bisect_right(_READING_STEPS, step), len(self._rows)) - 1
        return not last or self._rows[last] == curves[_READING_STEPS[last]].tobytes()

    def at(self, curves: np.ndarray, step: int) -> tuple[Phase, dict[Phase, int]]:
        """The phase, and the step at which each phase so far first began."""
        last = bisect_right(_READING_STEPS, step) - 1
        while len(self._phases) <= last:
            self._read(curves)
        began = {phase: _READING_STEPS[first] for phase, (first, sure) in self._onsets.items() if sure <= last}
        return self._phases[last], began

    def _read(self, curves: np.ndarray) -> None:
        place, baseline = len(self._phases), self._context.baseline
        step = _READING_STEPS[place]
        if place == 1 and math.isfinite(curves[0, TRAIN_LOSS]):  # a network has scores before it is trained
            self._lowest = self._best = self._readings[0] = self._smoothed(curves, 0)
        self._readings.append(now := self._smoothed(curves, step))
        self._rows.append(curves[step].tobytes())
        if now.held_loss < self._lowest.held_loss:
            self._lowest, self._lowest_step = now, step
        self._best = max(self._best, now, key=lambda each: each.held_score)
        self._least_training_loss = min(self._least_training_loss, now.training_loss)
        rises = np.diff(curves[_READING_STEPS[place - 1] : step + 1, TRAIN_LOSS])
        self._jumped |= bool(rises.max() > 0.25 * baseline.training_loss) or self._phases[-1] == "too-large"
        self._confirm(self._averaging(curves, step) if self._context.averages else self._suggested(curves, step), place)

    def _smoothed(self, curves: np.ndarray, step: int) -> Scores:
        width, baseline = 1 + min(step // 6, max(100, step // 20)) * self._context.noisy, self._context.baseline
        recent = curves[step - width + 1 : step + 1][:: -math.ceil(width / _MOST_SAMPLES)]
        training_loss, held_loss, *scores = map(median, recent.T.tolist())
        return Scores(training_loss / baseline.training_loss, held_loss / baseline.held_loss, *scores)

    def _confirm(self, suggested: Phase, place: int) -> None:
        """A new phase must last for a while before it is told, so that the sentence does not flicker."""
        if suggested != self._candidate[0]:
            self._candidate = suggested, place
        phase, first = self._phases[-1], self._candidate[1]
        step, lasted = _READING_STEPS[place], _READING_STEPS[place] - _READING_STEPS[first]
        needed = max(5, step // 5) if self._context.noisy else step // 8 + (suggested == "level")
        if suggested in _OVERSHOOTING or phase in _OVERSHOOTING:  # the learner may just have moved the rate
            needed = min(2 + step // 8, 48)
        elif phase == "learning" and suggested in ("level", "parted"):  # a late "learning" contradicts the chart
            needed = min(needed, max(5, step // 10))
        at_once = phase in ("starting", "begun") or (phase, suggested) == ("slow", "learning")
        if suggested != phase and (at_once or lasted >= needed):
            phase = suggested
            self._onsets.setdefault(phase, (first, place))
        self._phases.append(phase)

    def _bar(self, *phases: Phase) -> float:
        """A phase needs less evidence to go on than to start."""
        return 0.5 if self._phases[-1] in phases else 1

    def _averaging(self, curves: np.ndarray, step: int) -> Phase:
        if (phase := self._phases[-1]) in ("steady", "steady-gap"):
            return phase
        scores = curves[max(1, step // 2) : step + 1, HELD_SCORE]
        if step < 8 or scores[-1] - scores[0] > 0.01:
            return "averaging"
        return "steady-gap" if self._context.has_gap(self._readings[-1]) else "steady"

    def _suggested(self, curves: np.ndarray, step: int) -> Phase:
        context, now = self._context, self._readings[-1]
        earlier = self._readings[bisect_right(_READING_STEPS, 0.7 * step) - 1]
        if context.has_rate and not context.weighted and (phase := self._overshooting(curves, step, earlier)):
            return phase
        if self._only_guesses(now):
            return "slow" if earlier.training_loss - now.training_loss > 0.002 * self._bar("slow") else "stuck"
        luck = math.sqrt(now.held_loss / max(1, context.held_rows))
        apart = now.held_loss - now.training_loss > self._bar("parted", *_OVERFITTING) * max(0.06, 2.5 * luck)
        if apart and (phase := self._overfitting(now, earlier)):
            return phase
        if self._improves(now, earlier, step, apart):
            return "learning"
        if self._phases[-1] in ("starting", "begun") and step <= (5 if context.noisy else 1):
            return "begun"
        return "parted" if apart else "level"

    def _overshooting(self, curves: np.ndarray, step: int, earlier: Scores) -> Phase | None:
        now = self._readings[-1]
        fell_back = now.training_loss > max(0.5, self._least_training_loss + 0.15 * self._bar("overshot"))
        harmed = self._jumped and (fell_back or self._only_guesses(now))
        if harmed and self._phases[-1] == "overshot":
            return "overshot"
        if _usual_rise(curves, step) > 0.04 * self._bar("too-large") * self._context.baseline.training_loss:
            return "too-large"
        if not harmed:
            return None
        unsettled = step < 12 or abs(earlier.training_loss - now.training_loss) > 0.03
        return "too-large" if unsettled else "overshot"

    def _only_guesses(self, now: Scores) -> bool:
        bar, context = 0.03 / self._bar("slow", "stuck", "overshot"), self._context
        lead = now.training_score - context.baseline.training_score
        return not context.weighted and now.training_loss > 1 - bar and lead < 0.02 + bar

    def _improves(self, now: Scores, earlier: Scores, step: int, apart: bool) -> bool:
        """A validation loss that has turned upwards is never called learning, as the chart would say otherwise."""
        if step > 1.15 * self._lowest_step + 1 and (apart or not self._jumped):
            return False
        least_fall = self._bar("learning") ** 2 * max(0.01, 0.06 * earlier.held_loss)
        return earlier.held_loss - now.held_loss > least_fall or (not apart and self._scores_more(now, earlier))

    def _scores_more(self, now: Scores, earlier: Scores) -> bool:
        return now.held_score >= self._best.held_score and now.held_score - earlier.held_score > 0.02

    def _overfitting(self, now: Scores, earlier: Scores) -> Phase | None:
        context, lowest, best = self._context, self._lowest, self._best
        rise = now.held_loss - lowest.held_loss
        if now.training_loss >= lowest.training_loss and self._phases[-1] not in _OVERFITTING:
            return None
        if not rise > self._bar(*_OVERFITTING) * max(0.04, 0.2 * lowest.held_loss):
            return None
        lead = now.held_score - context.baseline.held_score
        if lowest.held_loss > 0.97 and not context.weighted and lead < 0.05 / self._bar("only-memorising"):
            return "only-memorising" if context.has_gap(now) else None
        least_fall = self._bar("memorising") * max(0.03, 1.3 * context.luck(best.held_score))
        if best.held_score - now.held_score > least_fall and now.training_score > best.training_score:
            return "memorising"
        clear = self._phases[-1] in _OVERFITTING or context.has_gap(now)
        return "too-sure" if context.classifies and clear and not self._scores_more(now, earlier) else None


def _usual_rise(curves: np.ndarray, step: int) -> float:
    """The training loss has lately risen by this much in one step of four. A lone spike does not count."""
    losses = curves[max(1, step - min(max(8, step // 2), 100)) : step + 1, TRAIN_LOSS]
    changes = np.sort(losses[1:] - losses[:-1])
    return float(changes[3 * len(changes) // 4]) if len(changes) >= 4 else 0
