"""Learners without a browser. They join a class, and speak its three sockets as a browser does."""

import asyncio
import json
import secrets
import tempfile
import time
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


def _opened(frame: bytes) -> tuple[dict[str, Any], bytes]:
    end = 4 + int.from_bytes(frame[:4], "little")
    return json.loads(frame[4:end]), frame[end:]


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
        self.pictures = self.received = 0

    async def _open(self, path: str, **options: Any) -> Any:
        if path not in self._sockets:
            self._sockets[path] = await connect(
                self._address + path,
                additional_headers={"Cookie": self._cookie},
                **{"proxy": None, "max_size": None, "open_timeout": 60, "ping_interval": None} | options,
            )
        return self._sockets[path]

    async def run_page(self, query: str = "", page: str = "", press: str = "") -> None:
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
            self.alerts += element.alert.body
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
                frame, body = _opened(data)
                self.received += len(data)
                if picture := frame.get("picture"):
                    self.pictures += picture["step"] != (self.view.get("picture") or {}).get("step")
                    picture["drawn"] = body[picture["drawn"]["offset"] :]
                if curves := frame.get("curves"):
                    first = curves["rows"]["offset"]
                    self._curves[16 * curves["start"] :] = body[first : first + 4 * curves["rows"]["length"]]
                self.view |= frame | {"status": self.view.get("status", {}) | frame.get("status", {})}
                self._news.set()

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
        return bool(_opened(self.view["picture"]["drawn"])[0]["probe"])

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
