"""Pages take turns in the web process, first come first served.

Only one thread can run Python at a time. Sixty pages at once would all end last, and starve the event loop.
"""

import heapq
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from threading import Event, Lock, local

_SECONDS = 0.1  # after which the next in line starts too, so that no page can hold the others up


class Turns:
    def __init__(self) -> None:
        self._lock, self._tickets, self._thread = Lock(), count(), local()
        self._queue: list[tuple[int, Event]] = []
        self._holder: int | None = None
        self._ends = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._thread.ticket = ticket = next(self._tickets)
        try:
            self._acquire(ticket)
            yield
        finally:
            self._thread.ticket = None
            self._release(ticket)

    @contextmanager
    def passed_on(self) -> Iterator[None]:
        """Around a wait for another thread or process. A page that had the turn keeps its place in line."""
        ticket = getattr(self._thread, "ticket", None)
        had_turn = ticket is not None and self._release(ticket)
        try:
            yield
        finally:
            if had_turn and ticket is not None:
                self._acquire(ticket)

    def _acquire(self, ticket: int) -> None:
        woken = Event()
        with self._lock:
            heapq.heappush(self._queue, (ticket, woken))
        while True:
            with self._lock:
                woken.clear()
                is_next, left = self._queue[0][0] == ticket, self._ends - time.monotonic()
                if is_next and left <= 0:
                    heapq.heappop(self._queue)
                    self._holder, self._ends = ticket, time.monotonic() + _SECONDS
                    return self._wake_next()
            woken.wait(left if is_next else None)

    def _release(self, ticket: int) -> bool:
        with self._lock:
            if had_turn := self._holder == ticket:
                self._holder, self._ends = None, 0.0
                self._wake_next()
            return had_turn

    def _wake_next(self) -> None:
        if self._queue:
            self._queue[0][1].set()


TURNS = Turns()
