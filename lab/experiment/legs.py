"""One round trip of training: what is asked, what comes back, and how much to ask for next time."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.experiment.bench import Bench, Slice

_SECONDS_PER_BYTE = 3e-9  # of a checkpoint, on its way through a pipe
_SECONDS_PER_TRIP = 0.001
_GLIMPSE_BYTES = 10_000
_SMOOTHING = 0.25


@dataclass(frozen=True, eq=False)
class Leg:
    done: Slice
    glimpse: Any = None  # the answer to what was asked afterwards
    glimpse_seconds: float = 0
    asked: object = None
    elapsed: float = 0  # from asking to the answer, the wait in the queue included

    @property
    def step(self) -> int:
        return self.done.checkpoint.step

    @property
    def size(self) -> int:
        return len(self.done.checkpoint.state) + self.done.curves.nbytes + _GLIMPSE_BYTES * (self.glimpse is not None)


@dataclass(frozen=True)
class Stride:
    """Train, then look at the result while the worker still has it in hand."""

    until: int
    record: bool
    afterwards: Callable[[Bench], object] | None

    def __call__(self, bench: Bench) -> Leg:
        done, started = bench.advance(self.until, self.record), time.perf_counter()
        return Leg(done, self.afterwards(bench), time.perf_counter() - started) if self.afterwards else Leg(done)


def joined(legs: list[Leg]) -> Leg:
    if len(legs) == 1:
        return legs[0]
    curves, seconds = np.concatenate([leg.done.curves for leg in legs], axis=1), sum(leg.done.seconds for leg in legs)
    done = replace(legs[-1].done, curves=curves, seconds=seconds)
    return replace(legs[-1], done=done, elapsed=sum(leg.elapsed for leg in legs))


class Tempo:
    """How many steps make a slice of about `seconds`.

    With a `deadline`, slices shrink as the queue grows, so that one still comes back within that time. They never
    shrink to where training is less than half the work: from there on they come less often.
    """

    def __init__(self, seconds: float, deadline: float | None = None) -> None:
        self.seconds, self._deadline = seconds, deadline
        self.steps = 1
        self.step_seconds = 0.0
        self._elapsed = self._worked = self._extra = self._owed = 0.0  # the first three are smoothed

    def learn(self, leg: Leg, steps: int) -> None:
        """Also from someone else's slice, because the next may be this learner's to train for them all."""
        done, elapsed = leg.done, max(leg.elapsed, 1e-6)
        extra = _SECONDS_PER_TRIP + leg.glimpse_seconds
        # Single slices say little on a busy computer, but the first few must be believed.
        weight = _SMOOTHING if done.checkpoint.step > 20 * steps and self._worked else 1
        self.step_seconds += weight * (max(done.seconds, 1e-6) / steps - self.step_seconds)
        self._elapsed += weight * (elapsed - self._elapsed)
        self._worked += weight * (done.seconds + extra - self._worked)
        self._extra += weight * (extra - self._extra)
        wanted = self.seconds
        if self._deadline:
            deadline = max(self._deadline, wanted)
            wanted = max(self._extra, min(wanted, deadline * self._worked / self._elapsed - self._extra))
        # A large model takes longer slices, so that saving it stays a small share of the time.
        size, share = len(done.checkpoint.state), self._worked / self._elapsed if self._deadline else 1
        saving = min(done.saving_seconds, 10 * _SECONDS_PER_BYTE * size) + _SECONDS_PER_BYTE * size
        wanted = max(wanted, max(5, 45 * min(1, share)) * saving)
        exact = min(8 * steps, wanted / self.step_seconds) + self._owed
        self.steps = max(1, round(exact))
        self._owed = max(-0.5, exact - self.steps)
