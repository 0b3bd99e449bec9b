"""The pages that a browser gets in place of the lab: forms to sign in with, and refusals."""

import re
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from lab.i18n.templates import render_html
from lab.server.cookie import cookie_for

_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")
_LONGEST_FORM = 20_000  # it may carry a link to an experiment
_NO_STORE = {"Cache-Control": "no-store"}


def wants_a_page(connection: HTTPConnection) -> bool:
    return "text/html" in connection.headers.get("accept", "")


def plain_page(name: str, status: int = 200, error: str = "", **values: object) -> Response:
    return HTMLResponse(render_html(f"class/{name}.html", error=error, **values), status, _NO_STORE)


def sign_in(connection: HTTPConnection, token: str, then: str) -> Response:
    return RedirectResponse(then, 303, {"Set-Cookie": cookie_for(connection, token)} | _NO_STORE)


async def read_form(request: Request) -> dict[str, str]:
    """Read with a limit, because anyone on the network can send this."""
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _LONGEST_FORM:
                return {}
    except ClientDisconnect:
        return {}
    return dict(parse_qsl(body.decode(errors="replace")))


def asked_path(request: Request) -> str:
    """Where to go after signing in."""
    return f"{request.scope['path']}?{request.url.query}".rstrip("?")


def local_path(path: str) -> str:
    """Home in place of an address on another site."""
    return path if _LOCAL_PATH.fullmatch(path) else "/"
