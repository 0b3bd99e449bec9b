"""Executors on worker processes: one for each user, and the pool that they share."""

import sys
from collections.abc import Callable, Hashable
from threading import Event
from typing import TypeVar

from lab.jobs.backend import Backend
from lab.jobs.background import BackgroundWorker
from lab.jobs.cache import SharedCache
from lab.jobs.executor import Executor
from lab.jobs.local import CAN_FORK, Processes
from lab.jobs.scheduler import Account, Scheduler
from lab.notices import Cancelled

T = TypeVar("T")


class UserExecutor(Executor):
    """All its jobs are charged to one user, whichever thread sends them."""

    cache = SharedCache(144_000_000, sys.getsizeof)

    def __init__(self, scheduler: Scheduler, background: BackgroundWorker) -> None:
        self._scheduler, self._background, self._account = scheduler, background, Account()
        self._present, self._retired = Event(), False
        self._present.set()
        self.check_job: Callable[[], None] = lambda: None  # it may refuse the next job with a `UserError`

    @property
    def seconds_spent(self) -> float:
        return self._account.spent

    @property
    def width(self) -> int:
        return self._scheduler.backend.width

    def call(self, job: Callable[[], T], near: Hashable, stop: Event) -> T:
        self.check_job()
        return self._scheduler.call(self._account, job, near, stop)

    def call_when_idle(self, job: Callable[[], T], stop: Event) -> T:
        self.check_job()
        return self._background.call(job, stop)

    @property
    def crowded(self) -> bool:
        return self._scheduler.count_other_users(self._account) >= self.width

    @property
    def is_occupied(self) -> bool:
        return self._scheduler.is_occupied

    @property
    def place(self) -> int | None:
        return self._scheduler.place(self._account)

    @property
    def is_away(self) -> bool:
        return not self._present.is_set()

    def set_away(self, away: bool) -> None:
        (self._present.clear if away else self._present.set)()

    def wait_while_away(self, stop: Event) -> None:
        while not (self._present.wait(5) or stop.is_set()):
            pass
        if self._retired:
            raise Cancelled

    def retire(self) -> None:
        self._retired = True
        self._present.set()


class Pool(UserExecutor):
    """Owns the workers. As an executor, it runs the server's own jobs."""

    def __init__(self, width: int, modules: tuple[str, ...] = ()) -> None:
        scheduler = Scheduler(Processes(width, modules))
        super().__init__(scheduler, BackgroundWorker(scheduler))
        self.modules = modules

    def set_backend(self, backend: Backend) -> None:
        """Replace the local workers with another backend. Call it before the first job."""
        self._scheduler.backend = backend

    def for_user(self) -> UserExecutor:
        return UserExecutor(self._scheduler, self._background)

    def start(self) -> None:
        """Start the workers ahead of the first job."""
        self._scheduler.start()

    def restart_idle_workers(self) -> None:
        """Free the memory of idle workers by restarting them, but only where forking makes that cheap."""
        if CAN_FORK and isinstance(self._scheduler.backend, Processes):
            self._scheduler.restart_idle_workers()

    def close(self) -> None:
        self._scheduler.close()

    @property
    def worker_ids(self) -> list[int]:
        """The process ids of the started workers on this computer."""
        return [worker.process_id for worker in self._scheduler.workers if worker.process_id]
