"""Each request and socket is answered in its browser's language."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from lab.i18n.language import negotiated, using_language


class LanguageMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        with using_language(negotiated(Headers(scope=scope).get("accept-language", ""))):
            return await self._app(scope, receive, send)
