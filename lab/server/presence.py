"""Counts what each learner has open and has sent, on Streamlit's routes and on the lab's own."""

import time
from weakref import WeakKeyDictionary

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from lab.i18n.text import _
from lab.server.cookie import token_of
from lab.server.users import user_for
from lab.workspace.sessions import present, session_for
from lab.workspace.user import UserSession

MOST_SOCKETS = 48  # a tab has two, or three in a class
MOST_UPLOADED_BYTES = 4 * 2**30  # in an hour. Streamlit holds an upload in memory before the lab sees it
TOO_MANY_TABS = 4429
_MOST_REASON_BYTES = 123  # that a websocket can be closed with
_uploads: WeakKeyDictionary[UserSession, tuple[int, int]] = WeakKeyDictionary()  # an hour, and the bytes sent in it


class PresenceMiddleware:
    """For sockets and uploads."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (token := token_of(HTTPConnection(scope))):
            return await self._app(scope, receive, send)
        if scope["type"] == "http":
            return await self._upload(session_for(user_for(token)), scope, receive, send)
        with present(user_for(token)) as sockets:
            # The page's own socket is let in for longer, so that the page can show why its view is not.
            if sockets <= MOST_SOCKETS * (1 if scope["path"].endswith(("/live/socket", "/live/try")) else 2):
                return await self._app(scope, receive, send)
        socket = WebSocket(scope, receive, send)
        await socket.accept()  # a browser tells a script nothing about a socket that was refused outright
        reason = _("The lab is open in too many tabs. Close some to see this one.")
        return await socket.close(TOO_MANY_TABS, reason.encode()[:_MOST_REASON_BYTES].decode(errors="ignore"))

    async def _upload(self, session: UserSession, scope: Scope, receive: Receive, send: Send) -> None:
        length, hour = HTTPConnection(scope).headers.get("content-length", ""), int(time.monotonic() // 3600)
        if not length.isdecimal():
            return await PlainTextResponse(_("An upload must state its length."), 411)(scope, receive, send)
        then, sent = _uploads.get(session, (hour, 0))
        if (sent := int(length) + (sent if then == hour else 0)) > MOST_UPLOADED_BYTES:
            text = _(
                "You can upload {gigabytes} GB in an hour. Try again later.", gigabytes=MOST_UPLOADED_BYTES // 2**30
            )
            return await PlainTextResponse(text, 429)(scope, receive, send)
        _uploads[session] = hour, sent
        return await self._app(scope, receive, send)
