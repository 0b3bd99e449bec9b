"""What the scheduler needs of workers, whether they are on this computer or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any


class WorkerLost(Exception):
    """The worker ended before it replied, so the job may be retried."""


class UnreadableReply(Exception):
    """The reply could not be unpickled. The rest of it is still in the pipe, so the worker must be replaced."""


class Worker(ABC):
    """Runs one job at a time. All but `run` may be called from any thread, and return at once."""

    process_id: int | None = None  # if it is on this computer

    @abstractmethod
    def run(self, job: Callable[[], Any]) -> Any: ...

    @abstractmethod
    def kill(self) -> None: ...

    def set_suspended(self, suspended: bool) -> None:
        """Only called if the backend has spares."""
        raise NotImplementedError

    @property
    def memory(self) -> int:
        """In bytes. Zero if the backend enforces its own limit."""
        return 0


class Backend(ABC):
    width = 1  # how many jobs may run at once
    spares = 0  # how many more workers may be started, to run jobs while others are suspended
    spare_seconds = 10  # how long an idle spare is kept

    @abstractmethod
    def start_worker(self) -> Worker:
        """Block until a new worker has loaded its libraries. Raises `UserError` if none can be started."""

    @abstractmethod
    def close(self) -> None: ...
