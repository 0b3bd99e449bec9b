"""Where jobs run."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from threading import Event
from typing import Any, TypeVar

from lab.jobs.cache import SharedCache
from lab.notices import Cancelled

T = TypeVar("T")


class Executor(ABC):
    """The defaults are those of an executor that serves one user only."""

    cache: SharedCache[Any] = SharedCache(0, sys.getsizeof)  # results that its users share

    @property
    def width(self) -> int:
        """How many jobs can run at once."""
        return 1

    @property
    def crowded(self) -> bool:
        """Whether other users alone could keep the workers busy."""
        return False

    @property
    def place(self) -> int | None:
        """This user's place in the queue, once they have waited noticeably."""
        return None

    @property
    def is_away(self) -> bool:
        """Whether the user has no tab open, so that their jobs wait."""
        return False

    @abstractmethod
    def call(self, job: Callable[[], T], near: Hashable, stop: Event) -> T:
        """Run the job and wait for it, or until `stop` is set. Jobs with the same `near` prefer the same worker."""

    def call_when_idle(self, job: Callable[[], T], stop: Event) -> T:
        """For work that may never be needed. It delays no other job, and raises `Cancelled` if it is given up."""
        raise Cancelled

    def wait_while_away(self, stop: Event) -> None:  # noqa: B027
        """Blocks while the user has no tab open. Call it before `cache.once`, where others would wait too."""


class InlineExecutor(Executor):
    """Runs jobs in this process, for the command line."""

    def call(self, job: Callable[[], T], near: Hashable, stop: Event) -> T:
        return job()
