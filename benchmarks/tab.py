"""A browser tab without the browser: it holds Streamlit's page, and asks for the reruns that the page's scripts would.

`python -m benchmarks classroom_clicks 1` compares it with Chromium.
"""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

_STATUS_SECONDS = 2.5  # as in assets/live/connection.js


@dataclass(frozen=True)
class Drawn:
    element: Any
    fragment: str
    run: int

    @property
    def data(self) -> dict[str, Any]:
        component = self.element.bidi_component
        return json.loads(component.json or component.mixed.json)


class Tab:
    def __init__(self, port: int, cookie: str) -> None:
        self._port, self._cookie = port, cookie
        self._sockets: dict[str, Any] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._timers: dict[str, asyncio.Task[None]] = {}
        self._news = asyncio.Event()
        self._drawn: dict[tuple[int, ...], Drawn] = {}
        self._entered: dict[str, WidgetState] = {}
        self._cached: dict[str, Any] = {}
        self._query = self._page = self._page_hash = self._stamp = ""
        self._run, self._fragments, self._watches, self._due = 0, list[str](), list[str](), set[str]()
        self.running = False
        self.errors: list[str] = []
        self.received = 0
        self.counts = Counter[str]()

    @property
    def text(self) -> str:
        elements = [each.element for each in self._drawn.values()]
        return " ".join(each.alert.body + each.html.body + each.markdown.body + each.heading.body for each in elements)

    @property
    def calm(self) -> bool:
        """Drawn, with nothing more to come."""
        return not (self.running or self._timers or self._components("waiting"))

    async def run_page(self, query: str = "", page: str = "train") -> None:
        if not self._sockets:
            self._start(self._read_page(await self._open("/_stcore/stream", subprotocols=["streamlit"])))
            self._start(self._read_stamps(await self._open("/live/class/stamp")))
            self._start(self._ask_status())
        self._query, self._page, self._page_hash = query, page, ""
        await self._rerun()
        await self.until(lambda: not self.running)

    async def press(self, label: str) -> None:
        drawn = next(each for each in self._drawn.values() if each.element.button.label == label)
        await self._rerun(drawn.fragment, WidgetState(id=drawn.element.button.id, trigger_value=True))
        await self.until(lambda: not self.running)

    async def enter(self, label: str, text: str) -> None:
        """Types into a text area, or chooses among radio buttons."""
        widgets = (widget for each in self._drawn.values() for widget in (each.element.radio, each.element.text_area))
        name = next(each.id for each in widgets if each.label == label)
        self._entered[name] = WidgetState(id=name, string_value=text)
        await self._rerun()
        await self.until(lambda: not self.running)

    async def pick(self, label: str, option: str) -> None:
        """Chooses among pills."""
        pills = next(
            each.element.button_group for each in self._drawn.values() if each.element.button_group.label == label
        )
        self._entered[pills.id] = WidgetState(id=pills.id, string_array_value={"data": [option]})
        await self._rerun()
        await self.until(lambda: not self.running)

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(120):
            while not condition():
                self._news.clear()
                await self._news.wait()

    async def leave(self) -> None:
        """Without a goodbye, as when the Wi-Fi drops."""
        for task in (*self._tasks, *self._timers.values()):
            task.cancel()
        for socket in self._sockets.values():
            socket.transport.abort()
        self._sockets, self._tasks, self._timers, self._cached, self._watches = {}, [], {}, {}, []

    async def _open(self, path: str, **options: Any) -> Any:
        self._sockets[path] = await connect(
            f"ws://127.0.0.1:{self._port}{path}",
            additional_headers={"Cookie": self._cookie},
            **{"proxy": None, "max_size": None, "open_timeout": 60, "ping_interval": None} | options,
        )
        return self._sockets[path]

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        async def until_closed() -> None:
            with suppress(ConnectionClosed, ConnectionError, asyncio.IncompleteReadError):
                await work

        self._tasks.append(asyncio.create_task(until_closed()))

    async def _rerun(self, fragment: str = "", *widgets: WidgetState, timed: bool = False) -> None:
        state = {"query_string": self._query, "page_name": self._page, "cached_message_hashes": list(self._cached)}
        state["page_script_hash"] = self._page_hash  # without it, a fragment that reruns the page ends on Home
        widgets = (*self._entered.values(), *widgets)
        state |= {"fragment_id": fragment, "is_auto_rerun": timed, "widget_states": {"widgets": widgets}}
        self.running = True
        self.counts["requests"] += 1
        await self._sockets["/_stcore/stream"].send(BackMsg(rerun_script=state).SerializeToString())

    async def _trigger(self, drawn: Drawn, event: str) -> None:
        name = _make_trigger_id(drawn.element.bidi_component.id, "events")
        value = json.dumps([{"event": event, "value": True}])
        await self._rerun(drawn.fragment, WidgetState(id=name, json_trigger_value=value))

    def _components(self, script: str) -> list[Drawn]:
        named = f"{script}_"
        return [each for each in self._drawn.values() if each.element.bidi_component.component_name.startswith(named)]

    async def _read_page(self, socket: Any) -> None:
        async for data in socket:
            self.received += len(data)
            message = ForwardMsg.FromString(data)
            self.counts.update(counted(message))
            match message.WhichOneof("type"):
                case "new_session":
                    self._run, self._fragments = self._run + 1, list(message.metadata.run.fragment_ids)
                    self.running = True
                    while self._timers and not self._fragments:
                        self._timers.popitem()[1].cancel()
                case "delta" | "ref_hash":
                    self._draw(message)
                case "page_info_changed":
                    self._query = message.page_info_changed.query_string
                case "navigation":
                    self._page_hash = message.navigation.page_script_hash
                case "page_not_found":
                    self.errors.append(f"No page {self._page}")
                case "auto_rerun" if (timer := message.auto_rerun).fragment_id not in self._timers:
                    self._timers[timer.fragment_id] = asyncio.create_task(self._poll(timer.fragment_id, timer.interval))
                case "script_finished" if message.script_finished != message.FINISHED_EARLY_FOR_RERUN:
                    await self._finish()

    def _draw(self, message: Any) -> None:
        delta = self._cached[message.ref_hash] if message.ref_hash else message.delta
        if message.metadata.cacheable:
            self._cached[message.hash] = delta
        element = delta.new_element
        self._drawn[tuple(message.metadata.delta_path)] = Drawn(element, delta.fragment_id, self._run)
        if element.HasField("exception") or element.alert.format == element.alert.ERROR:
            self.errors.append(element.alert.body or "An exception")

    async def _finish(self) -> None:
        self._drawn = {
            place: each
            for place, each in self._drawn.items()
            if each.run == self._run or (self._fragments and each.fragment not in self._fragments)
        }
        self.running = False
        for ticker in self._components("ticker") if "ticker" not in self._timers else ():
            self._timers["ticker"] = asyncio.create_task(self._tick(ticker))
        if (watches := [each.data["watch"] for each in self._components("waiting")]) != self._watches:
            self._watches = watches
            if "/live/waiting" not in self._sockets:
                self._start(self._read_progress(await self._open("/live/waiting")))
            await self._sockets["/live/waiting"].send(json.dumps(watches))
        await self._catch_up()
        self._news.set()

    async def _catch_up(self) -> None:
        for each in self._components("waiting"):
            if each.data["watch"] in self._due and not self.running:
                await self._trigger(each, "due")
        for each in self._components("class_stamp"):
            if self._stamp and self._stamp != each.data["stamp"] and not self.running:
                await self._trigger(each, "news")

    async def _poll(self, fragment: str, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self._rerun(fragment, timed=True)

    async def _tick(self, ticker: Drawn) -> None:
        await asyncio.sleep(ticker.data["seconds"])
        while self.running:
            await asyncio.sleep(0.3)
        await self._trigger(ticker, "tick")

    async def _read_progress(self, socket: Any) -> None:
        async for data in socket:
            self._due |= {watch for watch, status in json.loads(data).items() if status is None}
            await self._catch_up()

    async def _read_stamps(self, socket: Any) -> None:
        async for data in socket:
            self._stamp = json.loads(data)
            await self._catch_up()

    async def _ask_status(self) -> None:
        while True:
            await asyncio.sleep(_STATUS_SECONDS)
            await fetch(self._port, "/live/status", self._cookie)


def counted(message: Any) -> list[str]:
    """What one of Streamlit's messages counts as."""
    if message.HasField("new_session"):
        return ["messages", "fragment runs" if message.metadata.run.fragment_ids else "page runs"]
    return ["messages"]


async def fetch(port: int, path: str, cookie: str = "") -> bytes:
    """Returns the head of the answer."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nCookie: {cookie}\r\n\r\n".encode())
        return await reader.readuntil(b"\r\n\r\n")
    finally:
        writer.close()
