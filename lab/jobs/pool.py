"""A first-come, first-served queue over worker processes.

Each caller waits for its job before it sends the next, so callers take turns.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any, TypeVar

import loky

from lab.jobs.runner import Cancelled
from lab.jobs.warm import start_worker
from lab.notices import Refusal

T = TypeVar("T")
# A new worker takes seconds to start, so a cancelled job gets this long to finish before its worker is ended.
GRACE_SECONDS = 1.5
_TRIES = 3
_POLL_SECONDS = 0.02
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ENVIRONMENT = _ONE_THREAD | {"ARROW_DEFAULT_MEMORY_POOL": "system"}  # Arrow's own pool holds on to memory


class _Slot:
    """One process in an executor of its own, because one dead worker breaks a whole loky executor."""

    def __init__(self, modules: tuple[str, ...]) -> None:
        self.executor = loky.ProcessPoolExecutor(
            1, initializer=start_worker, initargs=(os.getpid(), modules), env=_ENVIRONMENT
        )
        self.started: Future[int] = self.executor.submit(os.getpid)
        self.near: Hashable = None


class Pool:
    def __init__(self, width: int, modules: tuple[str, ...] = ()) -> None:
        """`modules` are imported by each worker before it takes a job."""
        self.width, self._modules = width, modules
        self._changed = threading.Condition()
        self._slots: list[_Slot] = []
        self._idle: list[_Slot] = []
        self._queue: deque[object] = deque()
        self._closed = False

    def start(self) -> None:
        """Bring the pool up to its width. Workers join the queue once they are warm."""
        with self._changed:
            while len(self._slots) < self.width and not self._closed:
                slot = _Slot(self._modules)
                self._slots.append(slot)
                slot.started.add_done_callback(lambda _, slot=slot: self._release(slot))  # type: ignore[misc]

    @property
    def worker_ids(self) -> list[int]:
        """The process ids of the warm workers."""
        started = [slot.started for slot in self._slots]
        return [future.result() for future in started if future.done() and not future.exception()]

    def call(self, job: Callable[[], T], near: Hashable, stop: threading.Event) -> T:
        """Jobs are pure, so one whose worker dies is simply run again."""
        for _ in range(_TRIES + self.width):  # idle workers may have died unnoticed
            slot = self._acquire(near, stop)
            try:
                return self._run(slot, job, stop)
            except BrokenExecutor:
                self._replace(slot)
        raise Refusal("This job stopped its worker again and again, probably for lack of memory. Try a smaller one.")

    def close(self) -> None:
        with self._changed:
            self._closed, slots, self._slots = True, self._slots, []
        for slot in slots:
            slot.executor.shutdown(kill_workers=True)

    def _acquire(self, near: Hashable, stop: threading.Event) -> _Slot:
        self.start()
        with self._changed:
            self._queue.append(ticket := object())
            try:
                while not (stop.is_set() or self._closed):
                    if self._idle and self._queue[0] is ticket:
                        slot = next((slot for slot in self._idle if slot.near == near), self._idle[0])
                        self._idle.remove(slot)
                        slot.near = near
                        return slot
                    self._changed.wait(_POLL_SECONDS)
                raise Cancelled
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()

    def _run(self, slot: _Slot, job: Callable[[], T], stop: threading.Event) -> T:
        future: Future[T] = slot.executor.submit(job)
        while not wait([future], _POLL_SECONDS).done:
            if stop.is_set() or self._closed:
                threading.Thread(target=self._reclaim, args=(slot, future), daemon=True).start()
                raise Cancelled
        if self._closed:
            raise Cancelled
        if not isinstance(future.exception(), BrokenExecutor):
            self._release(slot)
        return future.result()

    def _reclaim(self, slot: _Slot, future: Future[Any]) -> None:
        if wait([future], GRACE_SECONDS).done:
            self._release(slot)
        else:
            self._replace(slot)

    def _release(self, slot: _Slot) -> None:
        with self._changed:
            self._idle.append(slot)
            self._changed.notify_all()

    def _replace(self, slot: _Slot) -> None:
        slot.executor.shutdown(wait=False, kill_workers=True)
        with self._changed:
            self._slots = [other for other in self._slots if other is not slot]
        self.start()
