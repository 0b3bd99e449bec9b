"""What the app adds to Streamlit's server."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.middleware import Middleware
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from lab.classroom.hosting import hosted
from lab.jobs.warm import use_one_heap
from lab.live.class_news import serve_news
from lab.live.guard import Guard
from lab.live.presence import Presence
from lab.live.socket import serve
from lab.paths import ASSETS
from lab.workspace.registry import POOL


class _Scripts(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"  # or an upgrade would meet old scripts
        response.headers["Content-Type"] = "text/javascript"  # some Windows registries call them plain text
        return response


ROUTES = [
    WebSocketRoute("/live/socket", serve),
    WebSocketRoute("/live/class/{topic}", serve_news),
    Mount("/live/scripts", _Scripts(directory=ASSETS / "live")),
    Route("/train", RedirectResponse("./")),  # Streamlit knows the first page only as "/"
]
MIDDLEWARE = [Middleware(Guard), Middleware(Presence)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    use_one_heap()
    POOL.start()
    gc.freeze()
    sys.setswitchinterval(0.001)  # or each frame waits 5 ms at a time for any page that is being drawn
    yield
    if room := hosted():
        room.close()
    POOL.close()
