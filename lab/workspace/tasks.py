"""Work in the background."""

import time
from collections.abc import Callable, Hashable, Iterator
from threading import RLock, Thread
from typing import Any, Generic, TypeVar

from lab.jobs.progress import Progress
from lab.jobs.turns import TURNS
from lab.notices import Cancelled, Notice, notice_for

T = TypeVar("T")
_KEPT_OF_A_KIND = 8


class BackgroundTask(Generic[T]):
    def __init__(self, work: Callable[[Progress], T], value: T | None = None) -> None:
        """`value` stands in until the work returns."""
        self.value, self.progress, self.started = value, Progress(), time.monotonic()
        self.failure: Notice | None = None
        self._thread = Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return not self.cancelled and self._thread.is_alive()

    @property
    def cancelled(self) -> bool:
        return self.progress.stop.is_set()

    def cancel(self) -> None:
        if self.running:
            self.progress.stop.set()

    def wait(self, seconds: float | None = None) -> None:
        if self._thread.is_alive() and (seconds is None or seconds > 0):
            with TURNS.passed_on():
                self._thread.join(seconds)

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.value = work(self.progress)
        except Cancelled:
            pass
        except Exception as error:
            self.failure = notice_for(error)


class Tasks:
    """Recent tasks, so that coming back to one costs nothing. Only the latest of each kind goes on running."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._by_kind: dict[str, dict[Hashable, BackgroundTask[Any]]] = {}

    def __iter__(self) -> Iterator[BackgroundTask[Any]]:
        with self._lock:
            return iter([task for tasks in self._by_kind.values() for task in tasks.values()])

    def find(self, kind: str, key: Hashable = None) -> BackgroundTask[Any] | None:
        return self._by_kind.get(kind, {}).get(key)

    def get(self, kind: str, key: Hashable, start: Callable[[], BackgroundTask[T]]) -> BackgroundTask[T]:
        """Starts it unless it is there. `start` must not change a project: the two locks would wait for each other."""
        with self._lock:
            if not (task := self.find(kind, key)):
                task = start()
                self.cancel(kind)
                self._by_kind[kind] = dict([*self._by_kind.get(kind, {}).items()][1 - _KEPT_OF_A_KIND :]) | {key: task}
            return task

    def cancel(self, *kinds: str) -> None:
        """Forgets those of these kinds that are still running."""
        with self._lock:
            for task in [task for kind in kinds for task in self._by_kind.get(kind, {}).values() if task.running]:
                self.forget(task)

    def forget_all(self, kind: str) -> None:
        with self._lock:
            for task in self._by_kind.pop(kind, {}).values():
                task.cancel()

    def forget(self, task: BackgroundTask[Any] | None) -> None:
        with self._lock:
            if task:
                task.cancel()
            for kind, tasks in self._by_kind.items():
                self._by_kind[kind] = {key: each for key, each in tasks.items() if each is not task}
