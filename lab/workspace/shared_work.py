"""Background work that learners ask for together. One does it, and the others follow its progress."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.notices import Cancelled

T = TypeVar("T")
_LOOK_SECONDS = 0.25


@dataclass(eq=False)
class _Attempt:
    executor: Executor
    stop: Event
    parts: dict[Hashable, float]
    ended: Event = field(default_factory=Event)
    values: list[Any] = field(default_factory=list)  # one, if it succeeded

    @property
    def is_abandoned(self) -> bool:
        return not self.values and (self.ended.is_set() or self.stop.is_set() or self.executor.is_away)


_attempts = WeakValueDictionary[Hashable, _Attempt]()
_followed = WeakKeyDictionary[Progress, _Attempt]()  # keeps an attempt for as long as one of its tasks lives
_lock = Lock()


def shared(key: Hashable, executor: Executor, work: Callable[[Progress], T], progress: Progress) -> T:
    """`key` must hold all that the value depends on, and nobody may change the value.

    If the learner who does the work cancels, leaves or fails, another takes over.
    """
    while not progress.stop.is_set():
        executor.wait_while_away(progress.stop)
        mine = _Attempt(executor, progress.stop, progress.parts)
        with _lock:
            attempt = _attempts.get(key)
            if not attempt or attempt.is_abandoned:
                attempt = _attempts[key] = mine
            _followed[progress] = attempt
        if attempt is mine:
            try:
                mine.values.append(work(progress))
            finally:
                mine.ended.set()
        attempt.ended.wait(_LOOK_SECONDS)
        progress.report(attempt.parts.copy())
        if attempt.values:
            return attempt.values[0]
    raise Cancelled
