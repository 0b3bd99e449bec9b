"""Keeps one viewer's picture up with its run.

Pictures come along with the chunks of training where they are cheap, or where no worker is free for them anyway.
Otherwise a thread asks another worker for them.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from threading import Event, Lock, Thread

from lab.evaluate.projection import Projection
from lab.evaluate.scorer import Scorer
from lab.evaluate.surface import FEW_NODES
from lab.experiment.chunks import Snapshot
from lab.experiment.run import Run
from lab.live.snapshot import Picture, PictureRequest, pickled
from lab.notices import Cancelled, notice_for
from lab.workspace import pacing
from lab.workspace.workspace import Workspace

CROWDED_NODES, MOVING_NODES, STILL_NODES = 900, FEW_NODES, 25_000
_QUICK_SECONDS = 0.04  # a picture that takes longer waits in proportion, which leaves most of the time to training
_CHEAP_SECONDS = 0.005
_REPLAY_SECONDS = 0.1  # between two pictures
# The neurons' own pictures are half the bytes, and a hundred wide lines cost the browser more than the rest of a frame.
_NEURON_SECONDS, _CROWDED_NEURON_SECONDS = 0.2, 1.0
_LONGEST_BATCH = 2 * pacing.MOST_FRAMES_IN_A_CHUNK
_SECONDS_FOR_A_CHUNKS_PICTURES = 0.025


@dataclass(frozen=True)
class RenderTarget:
    """What a picture is to show."""

    number: int
    step: int
    projection: Projection
    scorer: Scorer
    rescores: bool  # whether the cards need other scores than the curves hold
    probe: tuple[float, float] | None
    moving: bool
    run: Run = field(compare=False)


@dataclass(frozen=True, eq=False)
class Frame:
    target: RenderTarget
    step: int  # short of the subject's while a replay catches up
    picture: Picture | None


def _stands_for(frame: Frame, target: RenderTarget) -> bool:
    """A forest that grows on from the one on show needs no picture until it has more trees."""
    if frame.step != target.step:
        return False
    spec = target.run.spec
    grows_on = target.moving and spec.model.refits_at_once and spec.shared_steps(frame.target.run.spec) >= frame.step
    return frame.target == target or (grows_on and frame.target.number != target.number)


class FrameRenderer:
    def __init__(
        self, workspace: Workspace, target: Callable[[], RenderTarget | None], wake: Callable[[], None]
    ) -> None:
        self._workspace, self._target, self._wake = workspace, target, wake
        self.latest: Frame | None = None
        self._wanted, self._collected, self._stop = Event(), Event(), Event()
        self._wanted.set()
        self._collected.set()
        self._uncollected, self._requested = 0, 1
        self._with_chunks: int | None = None  # the run whose chunks bring the pictures
        self._cost: tuple[int | None, float] = None, math.inf  # a run, and the seconds of one of its pictures
        self._batch: deque[Frame] = deque(maxlen=_LONGEST_BATCH)
        self._batch_seconds = self._batch_at = self._neurons_at = 0.0
        self._lock = Lock()
        workspace.callbacks.add(self)
        Thread(target=self._work, daemon=True).start()

    def close(self) -> None:
        self._workspace.callbacks.discard(self)
        for event in (self._stop, self._wanted, self._collected):
            event.set()

    def redraw(self) -> None:
        self._with_chunks = None
        self._wanted.set()
        self._wake()

    def collect(self) -> tuple[list[Frame], float]:
        """The new frames of a batch and the seconds that they should last, or else only the latest."""
        with self._lock:
            batch, latest = list(self._batch), self.latest
            self._batch.clear()
        self._uncollected = 0
        if not self._collected.is_set():
            self._collected.set()
        if batch and self._workspace.state.training:
            return batch, self._batch_seconds
        return [latest] if latest else [], 0

    def snapshot_requests(self, most: int) -> list[PictureRequest]:
        target, crowded = self._target(), pacing.is_crowded(self._workspace.executor)
        cost = self._cost_of(target) if target else math.inf
        self._with_chunks = target.number if target and (crowded or cost < _CHEAP_SECONDS) else None
        if not (target and self._with_chunks and self._uncollected < 2):
            return []
        first = self._request(target, True, crowded)
        self._requested = max(1, int(min(most, _SECONDS_FOR_A_CHUNKS_PICTURES / cost)))
        return [first, *[replace(first, neurons=False)] * (self._requested - 1)]

    def changed(self, snapshots: Sequence[Snapshot]) -> None:
        state = self._workspace.state
        if not (state.training and state.project.selected == self._with_chunks):
            return self.redraw()
        if self._uncollected < 2 and (target := self._target()):
            self._take(target, snapshots)
        return self._wake()

    def _take(self, target: RenderTarget, snapshots: Sequence[Snapshot]) -> None:
        # The chunk may have been trained for someone who looks at it differently, or who saw more of it.
        wanted = pickled(target.projection), target.scorer, target.rescores, target.probe
        fitting = [
            each
            for each in snapshots
            if isinstance(asked := each.request, PictureRequest)
            and (asked.projection, asked.scorer, asked.rescores, asked.probe) == wanted
        ]
        if not fitting:
            self._wanted.set()
            return
        since, self._batch_at = time.monotonic() - self._batch_at, time.monotonic()
        fitting = fitting[-max(self._requested, round(1.5 * since / pacing.frame_seconds())) :]
        with self._lock:
            shown = self.latest.step if self.latest and self.latest.target.number == target.number else 0
            if new := [self._frame(target, each.step, each.value) for each in fitting if each.step > shown]:
                longest = max(1, 1.2 * len(new) * pacing.frame_seconds())
                self.latest, self._batch_seconds = new[-1], min(since, longest) if len(fitting) > 1 else 0
                if self._batch_seconds:
                    self._batch.extend(new)
                else:
                    self._batch.clear()
        self._uncollected += 1

    def _cost_of(self, target: RenderTarget) -> float:
        return self._cost[1] if self._cost[0] == target.number else math.inf

    def _request(self, target: RenderTarget, moving: bool, crowded: bool) -> PictureRequest:
        nodes, neurons = STILL_NODES, True
        if moving:
            due = time.monotonic() - self._neurons_at > (_CROWDED_NEURON_SECONDS if crowded else _NEURON_SECONDS)
            self._neurons_at = time.monotonic() if due else self._neurons_at
            nodes, neurons = CROWDED_NODES if crowded else MOVING_NODES, due or not target.moving
        return PictureRequest(pickled(target.projection), target.scorer, target.rescores, target.probe, nodes, neurons)

    def _frame(self, target: RenderTarget, step: int, picture: Picture | None) -> Frame:
        if picture and target.moving:
            # Load only inflates a timing, so let the estimate rise by at most 5% a frame.
            self._cost = target.number, min(picture.seconds, 1.05 * self._cost_of(target))
        return Frame(target, step, picture)

    def _work(self) -> None:
        while self._wanted.wait() and self._collected.wait() and not self._stop.is_set():
            self._wanted.clear()
            target, latest = self._target(), self.latest
            try:
                if target and not (latest and _stands_for(latest, target)):
                    self._render(target)
            except Cancelled:
                pass
            except Exception as error:
                if target:
                    self._workspace.fail(target.run, notice_for(error))
            target = latest = None
            if self._stop.is_set():
                return

    def _render(self, target: RenderTarget) -> None:
        workspace, started = self._workspace, time.perf_counter()
        remote = workspace.models.remote(target.run.spec)
        # While the learner drags, the nearest checkpoint answers at once. Replay follows if they stay.
        step = remote.checkpoints.at_or_before(target.step).step
        if not target.moving and remote.has_answer(target.step, self._request(target, False, False)):
            step = target.step
        elif not step or (self.latest and self.latest.target == target):
            step = remote.checkpoint(target.step, self._stop, _REPLAY_SECONDS).step
        picture = None
        if step or not remote.model.refits_at_once:
            request = self._request(target, target.moving or step < target.step, pacing.is_crowded(remote.executor))
            picture = remote.ask(step, request, self._stop)
        with self._lock:
            newest = self.latest
            if target.moving and newest and newest.step > step and replace(newest.target, step=target.step) == target:
                return  # a chunk has brought a later one meanwhile
            if target.moving and time.monotonic() < self._batch_at + self._batch_seconds:
                workspace.skip_wait()
            self._batch.clear()
            self._collected.clear()
            self.latest = self._frame(target, step, picture)
        self._uncollected += 1
        self._wake()
        if step < target.step:
            self._wanted.set()
        elif target.moving:
            rest_until = time.perf_counter() + min(1, 2 * (time.perf_counter() - started - _QUICK_SECONDS))
            while workspace.state.training and time.perf_counter() < rest_until:
                time.sleep(0.02)
