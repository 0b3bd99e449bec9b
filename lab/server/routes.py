"""What the app adds to Streamlit's server.

It listens at once. The numeric libraries load while the browser loads the page, and only sockets and uploads wait.
"""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from types import ModuleType

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from lab.i18n.language import current_language, tag_of
from lab.i18n.scripts import script_values
from lab.i18n.terminal import say
from lab.i18n.text import msg
from lab.jobs.preload import importing, use_one_heap
from lab.paths import ASSETS, PAGES, PLOTLY
from lab.server.instance import claim_folder, has_claimed_folder, owner_path
from lab.server.language import LanguageMiddleware, page_headers
from lab.server.network import NETWORK
from lab.server.origin import OriginMiddleware
from lab.server.prefix import PrefixMiddleware, site_path
from lab.server.static_files import Scripts, compress_streamlit_scripts, modules_to_preload
from lab.server.streamlit_internals import INDEX_PAGE, keep_new_downloads
from lab.views.styles import style_sheets

_FIRST_SCRIPTS = (
    "prefix.js",
    "preload.js",
    "gettext.js",
    "browser.js",
    "navigation.js",
    "connection.js",
    "notes.js",
    "projector.js",
    "language.js",
    "streamlit_words.js",
)


@cache
def _service() -> Future[ModuleType]:
    def load() -> ModuleType:
        with importing():
            from lab.server import service

            service.start()
        return service

    return ThreadPoolExecutor(1).submit(load)


async def _loaded() -> ModuleType:
    return await asyncio.shield(asyncio.wrap_future(_service()))


def _presence_once_loaded(app: ASGIApp) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket" and scope.get("method") != "PUT":
            return await app(scope, receive, send)
        service = await _loaded()
        return await service.PresenceMiddleware(app)(scope, receive, send)

    return middleware


def _health_for_anyone(app: ASGIApp) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != "/health":
            return await app(scope, receive, send)
        # Not on Starlette's threads: requests that wait for a broken lab must not use them up.
        is_healthy = await asyncio.to_thread((await _loaded()).is_healthy)
        text, status = ("ok", 200) if is_healthy else ("unhealthy", 503)
        return await PlainTextResponse(text, status, {"Cache-Control": "no-store"})(scope, receive, send)

    return middleware


async def _open_as_owner(request: Request) -> Response:
    return await (await _loaded()).open_as_owner(request)


async def _save_status(request: Request) -> Response:
    """Tabs poll this. It answers once the lab can serve them."""
    return (await _loaded()).save_status(request)


async def _examples(request: Request) -> Response:
    return await (await _loaded()).serve_examples(request)


async def _live_view(socket: WebSocket) -> None:
    await _service().result().serve(socket)


async def _trying(socket: WebSocket) -> None:
    await _service().result().serve_trying(socket)


async def _looking(socket: WebSocket) -> None:
    await _service().result().serve_looking(socket)


async def _picture(socket: WebSocket) -> None:
    await _service().result().serve_picture(socket)


async def _class_updates(socket: WebSocket) -> None:
    await _service().result().serve_class_updates(socket)


async def _grid(socket: WebSocket) -> None:
    await _service().result().serve_grid(socket)


async def _waiting(socket: WebSocket) -> None:
    await _service().result().serve_waiting(socket)


@cache
def _page_text(language: str) -> str:
    """Streamlit's page, with our styles and scripts. Streamlit's own script is a module, so it runs after them."""
    script = "".join((ASSETS / "live" / name).read_text(encoding="utf-8") for name in _FIRST_SCRIPTS)
    page = INDEX_PAGE.read_text(encoding="utf-8").replace('lang="en"', f'lang="{tag_of(language)}"')
    values = f"{script_values(language)}window.labPrefix = {json.dumps(site_path(''))};"
    values += f"window.labModules = {json.dumps(modules_to_preload())};"
    return page.replace("</body>", f"<style>{style_sheets()}</style><script>{values}{script}</script></body>")


async def _page(request: Request) -> Response:
    return HTMLResponse(_page_text(current_language()), headers=page_headers(request))


ROUTES = [
    WebSocketRoute("/live/socket", _live_view),
    WebSocketRoute("/live/try", _trying),
    WebSocketRoute("/live/class/{topic}", _class_updates),
    WebSocketRoute("/live/grid/{assignment:int}", _grid),
    WebSocketRoute("/live/looking/{learner:int}", _looking),
    WebSocketRoute("/live/picture", _picture),
    WebSocketRoute("/live/waiting", _waiting),
    Mount("/live/scripts", Scripts(directory=ASSETS / "live")),
    Mount("/live/plotly", Scripts(directory=PLOTLY.parent)),
    Route("/open", _open_as_owner),
    Route("/live/examples/{name}", _examples, methods=["GET", "PUT"]),
    Route("/live/examples/{name}/{digest}", _examples),
    Route("/live/status", _save_status),
    *(Route(f"/{address}", _page) for address in PAGES),
]
MIDDLEWARE = [
    Middleware(PrefixMiddleware),
    Middleware(_health_for_anyone),
    Middleware(LanguageMiddleware),
    Middleware(OriginMiddleware),
    Middleware(compress_streamlit_scripts),
    Middleware(_presence_once_loaded),
]


@asynccontextmanager
async def lifespan(app: ASGIApp) -> AsyncIterator[None]:
    if not has_claimed_folder():  # it was started by `streamlit run`, and not by the launcher
        if not claim_folder():
            running = msg("Holdout Lab is running already on this data folder. Use `python start.py` to open it.")
            say(running, file=sys.stderr)
            sys.exit(1)
        say(
            msg("To open your own work in any browser, add this to the address: {path}", path=owner_path()), indent="  "
        )
    use_one_heap()
    keep_new_downloads()
    sys.setswitchinterval(0.001)  # by default, a frame waits 5 ms for the GIL whenever a page is running
    _service()
    async with NETWORK.available(app):
        yield
    _service().result().stop()
