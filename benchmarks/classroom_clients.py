"""Learners without a browser. They join a class, and speak its three sockets as a browser does."""

import asyncio
import json
import secrets
import tempfile
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import psutil
from playwright.async_api import Page, Playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.browser.harness import Server, launch
from tests.classroom.client import Visitor, classroom
from tests.live.frames import frames_in, opened, take

ENDLESS = "model.epochs=200000"


def network(layers: str, more: str = ENDLESS) -> str:
    return f"v=1&data=moons&model=network&model.layers={layers}&{more}"


@contextmanager
def a_class() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, classroom(folder) as server:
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


class Client:
    def __init__(self, server: Server) -> None:
        self._address, self._cookie = f"ws://127.0.0.1:{server.port}", _joined(server)
        self._sockets: dict[str, Any] = {}
        self._news = asyncio.Event()
        self._listening: asyncio.Task[None] | None = None
        self.view: dict[str, Any] = {}
        self._curves = bytearray()
        self.widgets: dict[str, Any] = {}
        self.alerts = ""
        self.errors: list[str] = []
        self.received = 0
        self._shown: list[float] = []  # when a browser would show each new picture

    async def _open(self, path: str, **options: Any) -> Any:
        if path not in self._sockets:
            self._sockets[path] = await connect(
                self._address + path,
                additional_headers={"Cookie": self._cookie},
                **{"proxy": None, "max_size": None, "open_timeout": 60, "ping_interval": None} | options,
            )
        return self._sockets[path]

    async def run_page(self, query: str = "", page: str = "train", press: str = "") -> None:
        """Waits until the page is drawn, and notes the errors on it."""
        socket, request = await self._open("/_stcore/stream", subprotocols=["streamlit"]), BackMsg()
        await self._open("/live/class/stamp")
        request.rerun_script.query_string, request.rerun_script.page_name = query, page
        if press:
            request.rerun_script.widget_states.widgets.add(id=self.widgets[press].id, trigger_value=True)
        await socket.send(request.SerializeToString())
        self.widgets, self.alerts = {}, ""
        async for data in socket:
            self.received += len(data)
            message = ForwardMsg.FromString(data)
            element = message.delta.new_element
            self.alerts += element.alert.body + element.html.body
            if element.HasField("button"):
                self.widgets[element.button.label] = element.button
            if element.HasField("exception") or element.alert.format == element.alert.ERROR:
                self.errors.append(element.alert.body or "An exception")
            if message.HasField("page_not_found"):
                self.errors.append(f"No page {page}")
            if message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN:
                return

    async def watch(self) -> None:
        self.view = {}
        self._listening = asyncio.create_task(self._listen(await self._open("/live/socket")))
        await self.until(lambda: "status" in self.view)

    async def _listen(self, socket: Any) -> None:
        with suppress(ConnectionClosed):
            async for data in socket:
                await socket.send('{"do":"ack"}')
                self.received += len(data)
                frames, seconds = frames_in(data)
                self._schedule(sum(self._take(*frame) for frame in frames), seconds)
                self._news.set()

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

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(120):
            while not condition():
                self._news.clear()
                await self._news.wait()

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

    async def leave(self) -> None:
        """Without a goodbye, as when the Wi-Fi drops."""
        for socket in self._sockets.values():
            socket.transport.abort()
        self._sockets = {}
        if self._listening:
            await self._listening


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
