"""Keeps signed-in users apart inside Streamlit, which would give a file or a session to anyone with its address."""

from collections.abc import Callable

from cachetools import LRUCache
from starlette.responses import PlainTextResponse
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lab.i18n.text import _
from lab.server.streamlit_internals import METRICS_ROUTE, UNUSED_ROUTES, FileAccess
from lab.workspace.user import OWNER

# Streamlit is told to trust this header, and then lets only the same user resume a dropped session.
MEMBER_HEADER = "x-holdout-member"
_MOST_USERS = 10_000


class UserIsolation:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._files = LRUCache[str, FileAccess](_MOST_USERS)

    async def serve(
        self, user: str, signed_in: Callable[[], object], scope: Scope, receive: Receive, send: Send
    ) -> None:
        """A socket is closed at its first message after `signed_in` has become false."""
        headers = [(name, value) for name, value in scope["headers"] if name != MEMBER_HEADER.encode()]
        scope = {**scope, "headers": [*headers, (MEMBER_HEADER.encode(), user.encode())]}
        files, path = self._files.setdefault(user, FileAccess()), scope["path"]
        if scope["type"] == "http":
            closed = UNUSED_ROUTES if user == OWNER else (*UNUSED_ROUTES, METRICS_ROUTE)
            allowed = files.allows_path(path) and not path.startswith(closed)
            respond = self._app if allowed else PlainTextResponse(_("This is not yours."), 403)
            return await respond(scope, receive, send)
        is_streamlit = not path.startswith("/live/")

        async def receive_while_allowed() -> Message:
            message = await receive()
            if signed_in() and (not is_streamlit or files.allows_message(message.get("bytes") or b"")):
                return message
            return {"type": "websocket.disconnect", "code": WS_1008_POLICY_VIOLATION}

        async def send_and_record(message: Message) -> None:
            files.record_offers(message.get("bytes") or b"")
            await send(message)

        return await self._app(scope, receive_while_allowed, send_and_record if is_streamlit else send)
