"""A thread that keeps one viewer's picture up with its run."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lab.evaluate.field import FEW_NODES
from lab.evaluate.plane import Plane
from lab.live.picture import picture
from lab.workspace.background import attempt
from lab.workspace.run import Run

MOVING_NODES, STILL_NODES = FEW_NODES, 25_000
_QUICK_SECONDS = 0.04  # a picture that takes longer waits in proportion, which leaves most of the time to training


@dataclass(frozen=True)
class Subject:
    run: Run
    step: int
    plane: Plane
    probe: tuple[float, float] | None
    moving: bool


@dataclass(frozen=True, eq=False)
class Painting:
    subject: Subject
    step: int  # short of the subject's while a replay catches up
    picture: dict[str, Any] | None


class Painter:
    def __init__(self, subject: Callable[[], Subject | None], painted: Callable[[], None]) -> None:
        self._subject, self._painted = subject, painted
        self.latest: Painting | None = None
        self.wanted, self.collected = threading.Event(), threading.Event()
        self._stop = threading.Event()
        self.wanted.set()
        self.collected.set()
        threading.Thread(target=self._work, daemon=True).start()

    def close(self) -> None:
        for event in (self._stop, self.wanted, self.collected):
            event.set()

    def _work(self) -> None:
        while self.wanted.wait() and self.collected.wait() and not self._stop.is_set():
            self.wanted.clear()
            subject, latest = self._subject(), self.latest
            if subject and not (latest and (latest.subject, latest.step) == (subject, subject.step)):
                attempt(partial(self._paint, subject), subject.run.report)
            if self._stop.is_set():
                return

    def _paint(self, subject: Subject) -> None:
        run, started = subject.run, time.perf_counter()
        looked_elsewhere = self.latest is None or self.latest.subject != subject
        # While the learner drags, the nearest checkpoint answers at once. Replay follows if they stay.
        nearest = run.checkpoints.at_or_before(subject.step)
        checkpoint = nearest if looked_elsewhere and nearest.step else run.approach(subject.step, self._stop)
        drawn = None
        if checkpoint.step or not run.spec.model.refits_at_once:
            probe = None if subject.probe is None else subject.plane.at_shares(np.array(subject.probe))
            nodes = MOVING_NODES if subject.moving or checkpoint.step < subject.step else STILL_NODES
            sight = run.trainee.ask(checkpoint, self._stop, "look", subject.plane, nodes, probe)
            drawn = picture(run.spec, subject.plane, sight, probe)
        self.collected.clear()
        self.latest = Painting(subject, checkpoint.step, drawn)
        self._painted()
        if checkpoint.step < subject.step:
            self.wanted.set()
        elif subject.moving:
            rest_until = time.perf_counter() + min(1, 2 * (time.perf_counter() - started - _QUICK_SECONDS))
            while run.running and time.perf_counter() < rest_until:
                time.sleep(0.005)
