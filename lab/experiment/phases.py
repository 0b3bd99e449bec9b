"""Which phase a run is in, judged from its curves alone. docs/narrator.md gives the rules.

The curves are read at steps that lie about 6% apart, and each reading sees only earlier steps. So the phase at a step
never changes as the run goes on, and 100,000 steps take under 200 readings.
"""

import math
from dataclasses import dataclass, replace
from itertools import accumulate, repeat
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from lab.models.losses import TRAIN_LOSS

Phase = Literal["starting", "learning", "slow", "stuck", "level", "parted", "too-sure", "memorising", "too-large"]
READING_STEPS = tuple(accumulate(repeat(0, 220), lambda step, _: step + 1 + step // 16))  # from 0 to over a million
_MOST_SAMPLES = 32


class Reading(NamedTuple):
    """The curves near one step. Losses are shares of the baseline's loss, so 1 is guessing and 0 is perfect."""

    step: int
    training_loss: float
    held_loss: float
    training_score: float
    held_score: float
    jumps: float  # the training loss's usual rise or fall back from step to step, leaving out its trend


@dataclass(frozen=True)
class Yardstick:
    """What the curves are measured against."""

    classifies: bool
    training_rows: int
    held_rows: int
    training_loss: float  # the baseline's
    held_loss: float
    training_score: float
    held_score: float
    noisy: bool  # its curves need smoothing, and its steps can overshoot
    can_memorise: bool  # more steps make it more flexible
    shifts_probabilities: bool  # as class weights do, on purpose

    def luck(self, score: float) -> float:
        """Roughly the standard error of a validation score."""
        rows = max(1, self.held_rows)
        if self.classifies:
            share = (score * rows + 1) / (rows + 2)
            return math.sqrt(share * (1 - share) / rows)
        return (1 - score) * math.sqrt(2 / rows)

    def has_gap(self, training_score: float, held_score: float) -> bool:
        return training_score - held_score > max(0.03, 2 * self.luck(held_score))


@dataclass(frozen=True)
class History:
    """All that is known after one reading."""

    readings: tuple[Reading, ...] = ()
    phase: Phase = "starting"
    since: int = 0  # the step at which the phase was first seen
    seen: tuple[Phase, ...] = ()  # what each reading suggested by itself
    began: tuple[tuple[Phase, int], ...] = ()  # each phase's first start

    def extended(self, curves: np.ndarray, yardstick: Yardstick) -> "History":
        """After the next reading. A new phase must show in several readings running, so that none flickers."""
        step = READING_STEPS[len(self.readings) + 1]
        readings = (*self.readings, _read(curves, step, yardstick))
        seen = (*self.seen, phase := _suggested(readings, self.phase, yardstick))
        needed = 1 if step == 1 or not yardstick.noisy else 2 if step < 12 else 4
        if phase == self.phase or seen[-needed:] != (phase,) * needed:
            return replace(self, readings=readings, seen=seen)
        since = readings[-needed].step
        began = self.began if phase in dict(self.began) else (*self.began, (phase, since))
        return History(readings, phase, since, seen, began)


def _read(curves: np.ndarray, step: int, yardstick: Yardstick) -> Reading:
    width = 1 + step // 6 if yardstick.noisy else 1
    columns = curves[step : step - width : -math.ceil(width / _MOST_SAMPLES)].T.tolist()
    training_loss, held_loss, training_score, held_score = map(median, columns)
    changes = np.diff(curves[max(0, step - min(max(6, step // 3), 200)) : step + 1, TRAIN_LOSS].astype(float))
    jumps = float(changes.clip(0).mean()) if yardstick.noisy else 0
    scale = yardstick.training_loss
    return Reading(
        step, training_loss / scale, held_loss / yardstick.held_loss, training_score, held_score, jumps / scale
    )


def _suggested(readings: tuple[Reading, ...], phase: Phase, yardstick: Yardstick) -> Phase:
    """The present phase needs less evidence to go on than a new one needs to start."""
    now = readings[-1]
    earlier = next((each for each in reversed(readings) if each.step <= 0.7 * now.step), None)

    def bar(*phases: Phase) -> float:
        return 0.6 if phase in phases else 1

    if earlier is None:
        return "learning"
    if now.jumps > 0.03 * bar("too-large"):
        return "too-large"
    if now.training_loss > 0.97 and now.training_score < yardstick.training_score + 0.03:
        if earlier.training_loss - now.training_loss > 0.002 * bar("slow", "learning") and phase != "too-large":
            return "slow" if now.step >= 10 else "learning"
        return "too-large" if phase == "too-large" else "stuck"
    rows = max(1, yardstick.held_rows)
    apart = now.held_loss - now.training_loss > bar("parted", "too-sure", "memorising") * max(
        0.08, 2.5 * math.sqrt(max(now.held_loss, 0) / rows)
    )
    if yardstick.can_memorise and apart:
        best = max(readings, key=lambda each: each.held_score)
        lowest = min(readings, key=lambda each: each.held_loss)
        rise = now.held_loss - lowest.held_loss
        worse = rise > bar("too-sure", "memorising") * max(0.04, 0.2 * lowest.held_loss)
        worse = worse and now.training_loss < lowest.training_loss
        fall = best.held_score - now.held_score
        if worse and fall > bar("memorising") * max(0.03, 1.5 * yardstick.luck(best.held_score)):
            return "memorising"
        if worse and yardstick.classifies:
            return "too-sure"
    loss, before = (each.held_loss if yardstick.held_rows else each.training_loss for each in (now, earlier))
    if before - loss > (0.4 if phase == "learning" else 1) * max(0.005, 0.05 * before):
        return "learning"
    return "parted" if apart else "level"
