"""The first thing every request meets."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lab.workspace.registry import COOKIE

_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_TOKEN = re.compile(r"[0-9a-f]{32}")
# The browser itself then refuses anything from another host, whichever library asks for it.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data: ws://{host}"


def token_of(connection: HTTPConnection) -> str | None:
    token = connection.cookies.get(COOKIE, "")
    return token if _TOKEN.fullmatch(token) else None


class Guard:
    """Turns away other sites' pages, and gives each browser the cookie that names its workspace.

    Streamlit would look up this machine's public address to judge a foreign origin, so none may reach it.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if not _OWN_HOST.fullmatch(host) or origin not in (None, f"http://{host}", f"https://{host}"):
            refusal = PlainTextResponse("Holdout Lab only answers its own pages, on this computer.", 403)
            return await (refusal if scope["type"] == "http" else WebSocketClose(1008))(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY.format(host=host)
                if headers.get("content-type", "").startswith("text/html") and not token_of(connection):
                    cookie = f"{COOKIE}={secrets.token_hex(16)}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Lax"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        return await self._app(scope, receive, send_with_headers)
