"""How fast a live run goes.

A run takes steps at the speed that the learner chose, or at its equal share of the workers if that is slower. It
gets frames at its equal share of what the server can send. A chunk covers one frame, or several while the run is held
to its share, where a round trip for each would cost more than the frame. After a chunk it waits until that is due.
"""

import math
import time
from threading import Event
from typing import Self

from lab.experiment.chunks import Chunk, ChunkSizer
from lab.jobs.executor import Executor

# Frames a second of all runs together. The server goes beyond the first only to give each run the third.
_USUAL_FRAMES, _MOST_FRAMES, _SMOOTH_FRAMES = 345, 1650, 11.5
_MOST_LOAD, _LOAD_SECONDS = 0.8, 0.5  # of the server's one core. More would keep it from answering clicks
_STEPS_A_SECOND = 480  # for each worker. Unpaced, the quickest models would take the time that the slower ones need
_MOST_FRAMES_A_SECOND = 30  # of one run
_FRAMES_IN_A_CHUNK, MOST_FRAMES_IN_A_CHUNK = 6, 32  # of a run that is held back, in a class and in a school
_CHUNKS_A_SECOND = 100  # of all runs together, beyond which chunks grow. Each costs the server as much as 20 frames
_LONGEST_CHUNK_SECONDS = 6  # which is how far a picture can be behind its run
_CHUNK_SECONDS = 0.011  # with its trips, short enough for a new picture at every screen refresh
_UNWATCHED_CHUNK_SECONDS = 0.2
_LONGEST_WAIT = 0.3  # seconds. A chunk that took longer may have been waiting for its turn
_CATCH_UP_SECONDS = 1.0
_active: dict["Pacer", str] = {}


class FrameBudget:
    """The frames a second that the server can afford. It shrinks while the server is busy, with pages too."""

    def __init__(self) -> None:
        self._frames, self._since, self._used = float(_MOST_FRAMES), time.monotonic(), time.process_time()

    @property
    def frames(self) -> float:
        if (seconds := time.monotonic() - self._since) > _LOAD_SECONDS:
            before, self._since, self._used = self._used, self._since + seconds, time.process_time()
            factor = 0.9 if self._used - before > _MOST_LOAD * seconds else 1.05 ** min(seconds / _LOAD_SECONDS, 40)
            self._frames = min(max(factor * self._frames, _USUAL_FRAMES), _MOST_FRAMES)
        return self._frames


_budget = FrameBudget()


def count_runs() -> int:
    return len(_active)


def frame_seconds() -> float:
    runs = count_runs()
    return max(1 / _MOST_FRAMES_A_SECOND, runs / max(_USUAL_FRAMES, min(runs * _SMOOTH_FRAMES, _budget.frames)))


def is_crowded(executor: Executor) -> bool:
    return len(_active) > executor.width or executor.crowded


class Pacer:
    """While it is entered, its run counts among those that share the server. Equal `work` is trained only once."""

    def __init__(self, work: str, workers: int, speed: float, watched: bool = True) -> None:
        self.speed, self.sizer = speed, ChunkSizer(_CHUNK_SECONDS if watched else _UNWATCHED_CHUNK_SECONDS)
        self._work, self._workers, self._watched = work, workers, watched
        self._due, self._woken = time.monotonic(), Event()

    def __enter__(self) -> Self:
        _active[self] = self._work
        self._size_next_chunk()
        return self

    def __exit__(self, *_: object) -> None:
        del _active[self]

    @property
    def steps_a_second(self) -> float:
        different = len(set(_active.copy().values()))
        share = _STEPS_A_SECOND * self._workers / different if different > self._workers else math.inf
        return min(self.speed, share)

    def frames_in(self, steps: int) -> int:
        return max(1, min(steps, round(steps / self.steps_a_second / frame_seconds())))

    def wait(self, chunk: Chunk, steps: int) -> None:
        if not self._watched:
            return
        # A chunk from the shared cache lasts as long as it took to train, or there would be nothing to watch.
        rate, now = self.steps_a_second, time.monotonic()
        lasts = max(steps / rate, min(chunk.seconds, _LONGEST_WAIT))
        self._due = max(self._due + lasts, now - _CATCH_UP_SECONDS * (rate < self.speed))
        if self._woken.wait(self._due - now):
            self._woken.clear()
            self._due = time.monotonic()
        self.sizer.seconds = frame_seconds() if len(_active) > self._workers else _CHUNK_SECONDS
        self._size_next_chunk()

    def wake(self) -> None:
        """Ends the present wait."""
        self._woken.set()

    def _size_next_chunk(self) -> None:
        rate = self.steps_a_second
        if self._watched:
            is_held_back = rate < self.speed or count_runs() * _SMOOTH_FRAMES > _USUAL_FRAMES
            needed = min(count_runs() * _SMOOTH_FRAMES / _CHUNKS_A_SECOND, _LONGEST_CHUNK_SECONDS / frame_seconds())
            frames = min(max(needed, _FRAMES_IN_A_CHUNK), MOST_FRAMES_IN_A_CHUNK) if is_held_back else 1
            self.sizer.most_steps = max(1, round(min(rate * frames * frame_seconds(), 10**6)))
