"""The server's event loop on Windows.

Python's own closes the listening socket for good when one browser drops a connection before it is accepted (CPython
issue 93821). It also prints a traceback, and leaks the socket, when a dropped connection is closed. The selector loop
has neither fault, but stops at 512 sockets.
"""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

assert sys.platform == "win32"

_DROPPED = (64, 10054, 10057)  # ERROR_NETNAME_DELETED, WSAECONNRESET, WSAENOTCONN
_RETRY_SECONDS = 0.01


class _Connection(socket.socket):
    def shutdown(self, how: int) -> None:
        with suppress(OSError):  # the other end has gone already
            super().shutdown(how)


class _Proactor(asyncio.IocpProactor):
    def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
        return asyncio.ensure_future(self._next_connection(listener))

    async def _next_connection(self, listener: socket.socket) -> tuple[socket.socket, Any]:
        while True:
            try:
                accepted, address = await super().accept(listener)
            except OSError:
                if listener.fileno() == -1:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                connection = _Connection(accepted.family, accepted.type, accepted.proto, accepted.detach())
                connection.setblocking(False)
                return connection, address


class _Loop(asyncio.ProactorEventLoop):
    def __init__(self) -> None:
        super().__init__(_Proactor())

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        """A task inside Python's `accept` reports the dropped connection a second time."""
        if getattr(context.get("exception"), "winerror", None) not in _DROPPED:
            super().default_exception_handler(context)


def loop_factory(use_subprocess: bool = False) -> Callable[[], asyncio.AbstractEventLoop]:
    """As uvicorn calls it."""
    return _Loop
