"""Each request and socket is answered in the language that its browser chose with the switch, or else is set to."""

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from lab.i18n.catalog import languages
from lab.i18n.language import negotiated, tag_of, using_language

COOKIE = "holdout_lab_language"  # assets/live/language.js sets it


class LanguageMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        language = negotiated(connection.headers.get("accept-language", ""), connection.cookies.get(COOKIE, ""))
        # Streamlit's threads, and other event loops, see only the headers.
        MutableHeaders(scope=scope)["accept-language"] = tag_of(language)
        with using_language(language):
            return await self._app(scope, receive, send)


def page_headers(connection: HTTPConnection) -> dict[str, str]:
    """For a page in one reader's language. Safari drops a script's cookie after a week, so the server sets it again."""
    headers = {"Cache-Control": "private, no-cache", "Vary": "Accept-Language, Cookie"}
    if (chosen := connection.cookies.get(COOKIE)) in languages():
        headers["Set-Cookie"] = f"{COOKIE}={chosen}; Path=/; Max-Age=31536000; SameSite=Lax"
    return headers
