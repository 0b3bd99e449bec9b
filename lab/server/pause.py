"""While a class is paused, what its learners send waits. It is delivered in order afterwards, so nothing is lost."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.responses import Response
from starlette.status import WS_1009_MESSAGE_TOO_BIG
from starlette.types import Message, Receive, Scope

from lab.classroom.room import Classroom
from lab.server.plain_pages import plain_page
from lab.server.prefix import site_path

MOST_HELD, MOST_HELD_BYTES = 1000, 16 * 2**20  # on one socket
_CHECK_SECONDS = 0.2


def paused_page() -> Response:
    """For a page that is loaded during the pause. It loads the real one afterwards."""
    return plain_page("paused", script=site_path("/live/scripts/class.js"))


@asynccontextmanager
async def held_while_paused(room: Classroom, scope: Scope, receive: Receive) -> AsyncIterator[Receive]:
    if scope["type"] == "http":
        while scope["method"] == "PUT" and room.holds_input:
            await asyncio.sleep(_CHECK_SECONDS)
        yield receive
        return
    inbox = _Inbox(room, receive)
    try:
        yield inbox.receive
    finally:
        inbox.close()


class _Inbox:
    """It goes on reading the socket, or the server would miss the answers to its pings and hang up."""

    def __init__(self, room: Classroom, receive: Receive) -> None:
        self._room, self._receive = room, receive
        self._held: deque[Message] = deque()
        self._next: asyncio.Future[Message] | None = None

    def close(self) -> None:
        if self._next:
            self._next.cancel()

    async def receive(self) -> Message:
        while not self._held or self._room.holds_input:
            if not (message := await self._read()):
                continue
            if message["type"] != "websocket.receive":
                return message
            self._held.append(message)
            if self._room.holds_input and self._is_full():
                return {"type": "websocket.disconnect", "code": WS_1009_MESSAGE_TOO_BIG}
        return self._held.popleft()

    async def _read(self) -> Message | None:
        """While messages are held, it gives up after a moment, so that the end of the pause is noticed."""
        if not (self._held or self._next):
            return await self._receive()
        self._next = self._next or asyncio.ensure_future(self._receive())
        await asyncio.wait([self._next], timeout=_CHECK_SECONDS)
        if not self._next.done():
            return None
        message, self._next = self._next.result(), None
        return message

    def _is_full(self) -> bool:
        size = sum(len(each.get("bytes") or each.get("text") or "") for each in self._held)
        return len(self._held) > MOST_HELD or size > MOST_HELD_BYTES
