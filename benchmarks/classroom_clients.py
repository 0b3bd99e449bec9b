"""Learners without a browser. They join a class, and speak its sockets as a browser does."""

import json
import secrets
import sys
import tempfile
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import psutil
from playwright.async_api import Page, Playwright

from benchmarks.tab import Tab
from tests.browser.harness import Server, launch
from tests.classroom.client import Visitor, classroom
from tests.live.frames import frames_in, opened, take

if sys.platform == "win32":
    from asyncio import run as run
else:
    from uvloop import run as run  # the clients share the cores, so they should be light

ENDLESS = "model.epochs=200000"


def network(layers: str, more: str = ENDLESS) -> str:
    return f"v=1&data=moons&model=network&model.layers={layers}&{more}"


@contextmanager
def a_class(*options: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, classroom(folder, options=options) as server:
        yield server


def _joined(server: Server) -> str:
    (visitor := Visitor(server)).join(f"Learner {secrets.token_hex(4)}")
    return visitor.cookie


async def in_chromium(playwright: Playwright, server: Server) -> Page:
    page = await (await launch(playwright)).new_page(viewport={"width": 1366, "height": 768})
    name, value = _joined(server).split("=")
    await page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
    page.set_default_timeout(180_000)
    return page


class Client(Tab):
    """A tab that can also show the live view."""

    def __init__(self, server: Server) -> None:
        super().__init__(server.port, _joined(server))
        self.view: dict[str, Any] = {}
        self._curves = bytearray()
        self._shown: list[float] = []  # when a browser would show each new picture
        self._page_state = ""

    async def watch(self) -> None:
        self.view = {}
        self._start(self._listen(await self._open("/live/socket")))
        await self.until(lambda: "status" in self.view)

    async def _listen(self, socket: Any) -> None:
        async for data in socket:
            await socket.send('{"do":"ack"}')
            self.received += len(data)
            frames, seconds = frames_in(data)
            self._schedule(sum(self._take(*frame) for frame in frames), seconds)
            await self._refresh_page()
            self._news.set()

    async def _refresh_page(self) -> None:
        if (state := self.view["status"]["page"]) != self._page_state and not self.running:
            self._page_state = state
            for view in self._components("view"):
                if view.data["page"] != state:
                    await self._trigger(view, "moved")

    def _take(self, frame: dict[str, Any], body: bytes) -> bool:
        """Whether it has a new picture."""
        before = self.view.get("picture") or {}
        if picture := frame.get("picture"):
            picture["drawn"] = body[picture["drawn"]["offset"] :]
        if curves := frame.get("curves"):
            first = curves["rows"]["offset"]
            self._curves[16 * curves["start"] :] = body[first : first + 4 * curves["rows"]["length"]]
        take(self.view, frame)
        return bool(picture and picture["step"] != before.get("step"))

    def _schedule(self, new: int, seconds: float) -> None:
        """As in the browser, a batch joins the pictures that still wait, and a lone frame skips them."""
        now = time.perf_counter()
        waiting = len(self._shown) - self.pictures
        count = waiting + new if seconds else min(1, waiting + new)
        self._shown[len(self._shown) - waiting :] = [now + seconds * place / count for place in range(count)]

    @property
    def pictures(self) -> int:
        return bisect_right(self._shown, time.perf_counter())

    async def command(self, do: str, **details: object) -> None:
        await self._sockets["/live/socket"].send(json.dumps({"do": do, **details}))

    async def train(self, query: str) -> None:
        await self.run_page(query)
        await self.watch()
        await self.command("train")

    @property
    def curves(self) -> np.ndarray:
        return np.frombuffer(bytes(self._curves), np.float32).reshape(-1, 4)

    @property
    def probed(self) -> bool:
        return bool(opened(self.view["picture"]["drawn"])[0]["probe"])

    @property
    def step(self) -> int:
        return self.view["status"]["step"]

    @property
    def settled(self) -> bool:
        """Trained, stopped and drawn."""
        return not self.view["status"]["pause"] and (self.view.get("picture") or {}).get("step") == self.step > 0


async def timed(work: Any) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


def gigabytes(server: Server) -> float:
    """Of the server and its workers. Memory that they share counts once."""
    total = 0
    for process in server.family:
        with suppress(psutil.NoSuchProcess):
            usage = process.memory_full_info()
            total += getattr(usage, "pss", usage.rss)
    return total / 1e9


def verdict(text: str, met: object) -> None:
    print(f"  {text}: {'met' if met else 'MISSED'}", flush=True)
