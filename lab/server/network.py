"""Opening a running lab to the local network, and closing it again.

It is a second listener for the same app. Whatever comes through it must sign in, from its first request on, and the
listener on loopback goes on as before.
"""

import asyncio
import os
import socket
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, nullcontext
from threading import Lock

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from lab.classroom.addresses import own_addresses
from lab.classroom.hosting import HOSTING
from lab.i18n.text import msg
from lab.notices import UserError
from lab.server.origin import FROM_NETWORK

ADDRESS_VARIABLE = "HOLDOUT_LAB_CLASS_ADDRESS"
LONGEST_SLEEP_SECONDS = 30 * 60  # after a longer one, the computer may be on another network


def addresses_to_open() -> list[str]:
    """Each is bound by itself, so a network that the computer joins later is not served."""
    return [chosen] if (chosen := os.environ.get(ADDRESS_VARIABLE)) else own_addresses(virtual=False)


class _Listener(uvicorn.Server):
    _last_tick = float("inf")

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Ctrl+C is for the first listener, which stops the whole lab."""
        return nullcontext()

    async def on_tick(self, counter: int) -> bool:
        slept, self._last_tick = time.time() - self._last_tick, time.time()
        return slept > LONGEST_SLEEP_SECONDS or await super().on_tick(counter)


class Network:
    def __init__(self) -> None:
        self._lock = Lock()
        self._bound: list[str] = []
        self._running: tuple[_Listener, Future[None]] | None = None

    @asynccontextmanager
    async def available(self, app: ASGIApp) -> AsyncIterator[None]:
        """While the app runs."""
        self._app, self._loop = app, asyncio.get_running_loop()
        try:
            yield
        finally:
            await asyncio.to_thread(self.close)

    @property
    def has_moved(self) -> bool:
        """Whether the computer has lost every address on which the lab was opened."""
        return bool(self._bound) and not set(self._bound) & set(addresses_to_open())

    def open(self, port: int) -> None:
        """Not from the event loop."""
        self.close()
        with self._lock:
            if self._bound:  # another tab was faster
                return
            if not (addresses := addresses_to_open()):
                raise UserError(msg("This computer is on no network. Connect it to the Wi-Fi, then try again."))
            sockets = _bound_sockets(addresses, port)
            config = uvicorn.Config(
                self._from_network,
                interface="asgi3",
                lifespan="off",
                proxy_headers=False,
                log_config=None,
                timeout_graceful_shutdown=1,
                ws_per_message_deflate=False,
            )
            self._bound, HOSTING.addresses = addresses, [f"http://{each}:{port}" for each in addresses]
            listener = _Listener(config)
            self._running = listener, asyncio.run_coroutine_threadsafe(self._serve(listener, sockets), self._loop)

    def close(self) -> None:
        """Not from the event loop. Once it returns, no connection from the network is left."""
        with self._lock:
            if self._running:
                (listener, stopped), self._running = self._running, None
                listener.should_exit = True
                stopped.result()

    async def _serve(self, listener: _Listener, sockets: list[socket.socket]) -> None:
        try:
            await listener.serve(sockets)
        finally:
            self._bound, HOSTING.addresses = [], []
            for each in sockets:
                each.close()

    async def _from_network(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app({**scope, FROM_NETWORK: True}, receive, send)


def _bound_sockets(addresses: list[str], port: int) -> list[socket.socket]:
    with ExitStack() as opened:
        try:
            sockets = [opened.enter_context(socket.create_server((each, port))) for each in addresses]
        except OSError as error:
            text = msg(
                "The lab cannot use port {port} on this network: {reason}. Start it again with another --port.",
                port=port,
                reason=error.strerror,
            )
            raise UserError(text) from None
        opened.pop_all()
        return sockets


NETWORK = Network()
