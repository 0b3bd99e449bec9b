"""Work that nobody has asked for yet. It has a worker of its own, so it never takes one from a real job."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Timer
from typing import TypeVar

import psutil

from lab.jobs.backend import UnreadableReply, Worker, WorkerLost
from lab.jobs.scheduler import Scheduler
from lab.notices import Cancelled

T = TypeVar("T")
_MOST_SECONDS = 5  # of one job
_POLL_SECONDS = 0.05


def _lower_priority() -> None:
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))


class BackgroundWorker:
    """It starts a job only while the scheduler has none, and the system gives it only the time that is left over."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._turn = scheduler, Lock()
        self._worker: Worker | None = None
        self._ending: Timer | None = None

    def call(self, job: Callable[[], T], stop: Event) -> T:
        """Raises `Cancelled` if the job is not run to its end. A cluster has no worker to spare."""
        while self._scheduler.backend.spares and not stop.is_set():
            if self._turn.acquire(timeout=1):
                try:
                    while not (self._scheduler.is_idle or stop.wait(_POLL_SECONDS)):
                        pass
                    if not stop.is_set():
                        return self._run(job)
                finally:
                    self._turn.release()
        raise Cancelled

    def _run(self, job: Callable[[], T]) -> T:
        backend = self._scheduler.backend
        try:
            if not (worker := self._worker):
                worker = self._worker = backend.start_worker()
                worker.run(_lower_priority)
            self._end_after(_MOST_SECONDS)
            return worker.run(job)
        except (WorkerLost, UnreadableReply):
            self._end()
            raise Cancelled from None
        finally:
            self._end_after(backend.spare_seconds)

    def _end_after(self, seconds: float) -> None:
        if self._ending:
            self._ending.cancel()
        self._ending = Timer(seconds, self._end)
        self._ending.daemon = True
        self._ending.start()

    def _end(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.kill()
