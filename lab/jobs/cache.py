"""A thread-safe LRU cache, limited in bytes, that computes each missing value once."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Generic, TypeVar

from cachetools import LRUCache

from lab.jobs.turns import TURNS
from lab.notices import Cancelled, OverQuota

T = TypeVar("T")
_ENTRY_BYTES = 2000


class SharedCache(Generic[T]):
    def __init__(self, most_bytes: int, size: Callable[[T], int], fewest: int = 0) -> None:
        """The `fewest` latest values stay however large they are, because none counts for more than its share."""
        cap = most_bytes // fewest if fewest else float("inf")
        self._kept = LRUCache[Hashable, T](most_bytes, lambda value: min(size(value) + _ENTRY_BYTES, cap))
        self._pending: dict[Hashable, Future[T]] = {}
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._kept or key in self._pending

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            return self._kept.get(key)

    def put(self, key: Hashable, value: T) -> None:
        with self._lock, suppress(ValueError):  # raised for a value larger than the whole cache
            self._kept.pop(key, None)
            self._kept[key] = value

    def pop(self, key: Hashable) -> T | None:
        with self._lock:
            return self._kept.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()

    def once(self, key: Hashable, work: Callable[[], T], stop: threading.Event) -> T:
        """Get the value, wait for the thread that is computing it, or compute it. If that thread is cancelled, retry.

        Unlike with `cachetools.cached`, a waiter can be stopped, and shares an error or a value too large to keep.
        """
        while not stop.is_set():
            with self._lock:
                if key in self._kept:
                    return self._kept[key]
                future = self._pending.setdefault(key, mine := Future[T]())
            if future is mine:
                try:
                    self.put(key, value := work())
                except BaseException as error:
                    self._pending.pop(key).set_exception(error)
                    raise
                self._pending.pop(key).set_result(value)
                return value
            with TURNS.passed_on():
                wait([future], 0.25)
            if future.done() and not isinstance(future.exception(), Cancelled | OverQuota):
                return future.result()
        raise Cancelled
