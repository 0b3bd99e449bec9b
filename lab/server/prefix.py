"""Serving under a path, such as https://school.example/lab.

Routes and redirects are written as if the lab were at the root. Only an address in a page needs `site_path`.
"""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lab.i18n.text import msg
from lab.notices import UserError

_PUBLIC_URL = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w-][\w.-]*)*/?", re.ASCII)
_prefix = ""


def serve_at(public_url: str) -> str:
    """Returns it without a closing slash."""
    global _prefix
    if not _PUBLIC_URL.fullmatch(public_url):
        raise UserError(
            msg(
                "The public address {address!r} is not like https://lab.example.org or https://example.org/lab.",
                address=public_url,
            )
        )
    _prefix = urlsplit(public_url).path.rstrip("/")
    return public_url.rstrip("/")


def site_path(path: str) -> str:
    """What the browser must ask for, to reach the route `path`."""
    return _prefix + path


class PrefixMiddleware:
    """Takes the prefix off each request, and puts it on redirects and cookies."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not _prefix:
            return await self._app(scope, receive, send)
        scope = {**scope, "headers": list(scope["headers"])}
        _drop_shadowed_cookies(MutableHeaders(scope=scope))

        async def send_with_prefix(message: Message) -> None:
            if message["type"] == "http.response.start":
                host = Headers(scope=scope).get("host", "")
                message["headers"] = [(name, _prefixed(name, value, host)) for name, value in message["headers"]]
            await send(message)

        if scope["type"] == "http" and scope["path"] == _prefix:  # relative addresses need the closing slash
            home = RedirectResponse(f"/?{scope['query_string'].decode('latin-1')}".removesuffix("?"))
            return await home(scope, receive, send_with_prefix)
        if scope["path"].startswith(_prefix + "/"):
            scope["path"] = scope["path"].removeprefix(_prefix)
            scope["raw_path"] = scope["raw_path"].removeprefix(_prefix.encode())
        return await self._app(scope, receive, send_with_prefix)


def _drop_shadowed_cookies(headers: MutableHeaders) -> None:
    """A lab at the host's root sets cookies of the same names. Browsers send ours first, but the last one is read."""
    firsts: dict[str, str] = {}
    for cookie in ";".join(headers.getlist("cookie")).split(";"):
        firsts.setdefault(cookie.partition("=")[0].strip(), cookie.strip())
    headers["cookie"] = "; ".join(firsts.values())


def _prefixed(name: bytes, value: bytes, host: str) -> bytes:
    if name.lower() == b"location":  # Starlette's own redirects name the host
        return re.sub(rb"^(https?://%b)?/(?!/)" % re.escape(host.encode("latin-1")), site_path("/").encode(), value)
    if name.lower() == b"set-cookie":
        return value.replace(b"; Path=/", b"; Path=" + site_path("/").encode())
    return value
