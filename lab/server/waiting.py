"""Tells a page how far the work that it waits for is, and when to run again. So no page polls.

The browser sends the names of its watches. It is sent the progress of each, and null once that part is due to run.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock
from typing import Annotated, NamedTuple

from cachetools import TTLCache
from pydantic import Field, TypeAdapter, ValidationError
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from lab.server.cookie import token_of

_LOOK_SECONDS, _BAR_SECONDS = 0.05, 0.25
# Between two drawings of an unfinished result: at least, and for each open watch. So a class's drawings cost little.
_REDRAW_SECONDS, _REDRAW_SECONDS_EACH = 0.5, 0.2
_NAMES = TypeAdapter[list[str]](Annotated[list[str], Field(max_length=100)])


class Bar(NamedTuple):
    fraction: float
    text: str


@dataclass(eq=False)
class Watch:
    """Its functions are called on the event loop, so they must only read what is in memory."""

    is_over: Callable[[], object]
    bar: Callable[[], Bar | None] = lambda: None
    version: Callable[[], Hashable] = lambda: None  # of the unfinished result that the page draws
    drawn: Hashable = None
    started: float = field(default_factory=time.monotonic)

    def is_due(self) -> bool:
        has_rested = time.monotonic() - self.started > max(_REDRAW_SECONDS, _REDRAW_SECONDS_EACH * len(_open))
        return bool(self.is_over()) or (has_rested and self.version() != self.drawn)


_offered: TTLCache[tuple[str | None, str], Watch] = TTLCache(10_000, ttl=30)
_lock = Lock()
_open: set[Watch] = set()


def offer(token: str, watch: Watch) -> str:
    """Returns the name by which the browser with that token can ask for it, once."""
    with _lock:
        _offered[token, name := secrets.token_hex(8)] = watch
    return name


class Watches:
    """Those of one socket. One that is unknown, as after a restart, is due at once."""

    def __init__(self, token: str | None) -> None:
        self._token = token
        self._watches: dict[str, Watch | None] = {}
        self._sent: dict[str, Bar | None] = {}
        self._next_bars = 0.0

    def __len__(self) -> int:
        return len(self._watches)

    def follow(self, names: list[str]) -> None:
        with _lock:
            self._keep({name: self._watches.get(name) or _offered.pop((self._token, name), None) for name in names})

    def news(self) -> dict[str, Bar | None]:
        waiting = {name: watch for name, watch in self._watches.items() if watch and not watch.is_due()}
        news: dict[str, Bar | None] = dict.fromkeys(self._watches.keys() - waiting.keys())
        self._keep(dict(waiting))
        if time.monotonic() >= self._next_bars:
            bars = {name: watch.bar() for name, watch in waiting.items()}
            news |= {name: bar for name, bar in bars.items() if bar and bar != self._sent.get(name)}
            self._sent, self._next_bars = bars, time.monotonic() + _BAR_SECONDS
        return news

    def _keep(self, watches: dict[str, Watch | None]) -> None:
        _open.difference_update(self._watches.values())
        _open.update(filter(None, watches.values()))
        self._watches = watches


async def serve_waiting(socket: WebSocket) -> None:
    await socket.accept()
    watches, received = Watches(token_of(socket)), asyncio.ensure_future(socket.receive())
    with suppress(WebSocketDisconnect, RuntimeError, ValidationError):
        try:
            await socket.send_json({})  # which the browser answers with its names
            while True:
                await asyncio.wait([received], timeout=_LOOK_SECONDS if watches else None)
                if received.done():
                    watches.follow(_NAMES.validate_json(received.result().get("text") or ""))
                    received = asyncio.ensure_future(socket.receive())
                if news := watches.news():
                    await socket.send_json(news)
        finally:
            received.cancel()
            watches.follow([])
    with suppress(RuntimeError, WebSocketDisconnect):  # the browser has usually closed it already
        await socket.close(WS_1008_POLICY_VIOLATION)
