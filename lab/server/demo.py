"""The door of a public demo. A visit starts with a button, so that crawlers take no places."""

from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lab.classroom.demo import Demo
from lab.i18n.text import _, translated
from lab.notices import UserError
from lab.server.cookie import token_of
from lab.server.isolation import UserIsolation
from lab.server.plain_pages import asked_path, local_path, plain_page, read_form, sign_in, wants_a_page
from lab.server.prefix import site_path


class DemoMiddleware:
    def __init__(self, app: ASGIApp, demo: Demo) -> None:
        self._isolation, self._demo = UserIsolation(app), demo

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        signed_in = partial(self._demo.visitor, token_of(connection))
        if not (visitor := signed_in()):
            if scope["type"] == "http":
                return await (await self._door(Request(scope, receive)))(scope, receive, send)
            return await WebSocketClose(WS_1008_POLICY_VIOLATION)(scope, receive, send)
        if scope.get("method") == "PUT":  # one that states no length is refused further in
            try:
                self._demo.count_upload(visitor, int(connection.headers.get("content-length", 0)))
            except UserError as error:
                return await PlainTextResponse(translated(error.text), 413)(scope, receive, send)
        if scope["path"] == "/join":  # the button was pressed twice
            return await RedirectResponse("/", 303)(scope, receive, send)
        return await self._isolation.serve(visitor.session.user, signed_in, scope, receive, send)

    async def _door(self, request: Request) -> Response:
        page = partial(plain_page, "demo", action=site_path("/join"), limits=self._demo.limits)
        if request.method == "POST" and request.scope["path"] == "/join":
            then = local_path((await read_form(request)).get("then", ""))
            try:
                token = await run_in_threadpool(self._demo.admit, request.client.host if request.client else "")
            except UserError as error:
                return page(503, error.text, then=then)
            return sign_in(request, token, then)
        if wants_a_page(request):
            return page(then=asked_path(request))
        return PlainTextResponse(_("Start the demo first."), 403)
