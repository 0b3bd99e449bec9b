"""Host and origin checks, the content security policy and the cookie."""

import re
import secrets
from functools import cached_property

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lab.classroom.hosting import HOSTING
from lab.i18n.text import _
from lab.server.cookie import cookie_for, token_of

FROM_NETWORK = "lab.from_network"  # in the scope of whatever came through a listener that the Class page opened
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
# A class may be reached under any name. A foreign site that points its own name here gets no member's cookie.
_ANY_HOST = re.compile(r"([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?", re.IGNORECASE)
# The browser itself then refuses anything from another host, whichever library asks for it.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data: ws://{host} wss://{host}"


class OriginMiddleware:
    """Rejects requests from other sites, and gives each browser the cookie that identifies its workspace.

    Streamlit would look up this machine's public address to judge a foreign origin, so none may reach it.
    In a class, the cookie comes only from joining.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    @cached_property
    def _authenticated_app(self) -> ASGIApp:
        # These need the numeric libraries.
        from lab.server.auth import AuthMiddleware
        from lab.server.demo import DemoMiddleware

        return DemoMiddleware(self._app, HOSTING.demo) if HOSTING.demo else AuthMiddleware(self._app)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        members_only = HOSTING.members_only or FROM_NETWORK in scope
        hosts = _ANY_HOST if members_only else _OWN_HOST
        if not hosts.fullmatch(host) or origin not in (None, f"http://{host}", f"https://{host}"):
            text = (
                _("Holdout Lab only answers its own pages, under its own name.")
                if members_only
                else _("Holdout Lab only answers its own pages, on this computer.")
            )
            rejection = PlainTextResponse(text, 403)
            return await (rejection if scope["type"] == "http" else WebSocketClose(1008))(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY.format(host=host)
                is_page = headers.get("content-type", "").startswith("text/html")
                if is_page and not members_only:  # renewed at each visit, so that it does not run out
                    headers.append("Set-Cookie", cookie_for(connection, token_of(connection) or secrets.token_hex(16)))
            await send(message)

        return await (self._authenticated_app if members_only else self._app)(scope, receive, send_with_headers)
