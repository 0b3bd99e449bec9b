"""What the rest of the lab knows about where work runs."""

from collections.abc import Callable, Hashable
from threading import Event
from typing import Protocol, TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """The caller no longer wants the answer."""


class Runner(Protocol):
    @property
    def width(self) -> int:
        """How many jobs can run at once."""

    def call(self, job: Callable[[], T], near: Hashable, stop: Event) -> T:
        """Run the job and wait for it, or until `stop` is set. Jobs with the same `near` prefer the same worker."""


class Inline:
    """Runs jobs in this process, for the command line."""

    width = 1

    def call(self, job: Callable[[], T], near: Hashable, stop: Event) -> T:
        return job()
