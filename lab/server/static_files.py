"""The scripts that a page loads: ours, and Streamlit's."""

import asyncio
import gzip
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from lab.paths import ASSETS
from lab.server.streamlit_internals import FIRST_PAGE_MODULES, LATER_MODULES, STREAMLIT_SCRIPTS

_IMPORT = re.compile(r'(?:from|import) ?"\./([\w.-]+\.js)"')
_OUR_SCRIPTS = ASSETS / "live"
_STREAMLIT_ROUTE = "/static/js/"
_COMPRESSED_HEADERS = {
    "Cache-Control": "public, immutable, max-age=31536000",  # each one's name holds a digest of its text
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
}


class Scripts(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        response.headers["Cache-Control"] = "no-cache"  # or browsers would keep old scripts after an upgrade
        response.headers["Content-Type"] = "text/javascript"  # some Windows registries call them plain text
        response.headers["Content-Encoding"] = "gzip" if str(full_path).endswith(".gz") else "identity"
        return response


@cache
def _streamlit_scripts() -> dict[str, Path]:
    return {path.name: path for path in STREAMLIT_SCRIPTS.glob("*.js")}


@cache
def _compressed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), compresslevel=2)


def compress_streamlit_scripts(app: ASGIApp) -> ASGIApp:
    """Streamlit sends them as they are, which takes four seconds at 5 Mbit/s."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("method") == "GET" and _streamlit_scripts().get(scope["path"].removeprefix(_STREAMLIT_ROUTE))
        if not (path and "gzip" in Headers(scope=scope).get("accept-encoding", "")):
            return await app(scope, receive, send)
        body = await asyncio.to_thread(_compressed, path)
        return await Response(body, headers=_COMPRESSED_HEADERS, media_type="text/javascript")(scope, receive, send)

    return middleware


def _with_imports(paths: Iterable[Path]) -> list[Path]:
    found = list(paths)
    for path in found:
        if not path.name.startswith("index."):  # Streamlit's page has loaded that one, and it is large
            names = dict.fromkeys(_IMPORT.findall(path.read_text(encoding="utf-8")))
            found += [path.with_name(name) for name in names if path.with_name(name) not in found]
    return found


def _addresses(streamlits: Iterable[str], ours: Iterable[str]) -> list[str]:
    theirs = _with_imports(path for name, path in _streamlit_scripts().items() if name.split(".")[0] in streamlits)
    own = _with_imports(_OUR_SCRIPTS / f"{name}.js" for name in ours)
    return [*(_STREAMLIT_ROUTE + path.name for path in theirs), *(f"/live/scripts/{path.name}" for path in own)]


def modules_to_preload() -> dict[str, list[str]]:
    """For assets/live/preload.js. A browser would find each one only after it has loaded the one that imports it."""
    return {
        "first": _addresses(FIRST_PAGE_MODULES, ["view"]),
        "later": _addresses(LATER_MODULES, ["plot", "dividers", "threshold", "folds", "flexibility", "waiting"]),
    }
