"""Admits only the members of a class, and a teacher only where nobody can listen in."""

from functools import partial

from starlette.requests import HTTPConnection, Request
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lab.classroom.school import open_school
from lab.server.cookie import token_of
from lab.server.isolation import UserIsolation
from lab.server.login import PATHS, Login
from lab.server.pause import held_while_paused, paused_page
from lab.server.plain_pages import wants_a_page
from lab.server.transport import is_private


class AuthMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._isolation, self._school = UserIsolation(app), open_school()
        self._login = Login(self._school)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        signed_in = partial(self._school.member, token_of(connection))
        member = signed_in()
        refused = member is None or (member.teaches and not is_private(connection))
        if scope["type"] == "http" and (refused or scope["path"] in PATHS):
            return await (await self._login.respond(Request(scope, receive), member))(scope, receive, send)
        if refused or member is None:
            return await WebSocketClose(WS_1008_POLICY_VIOLATION)(scope, receive, send)
        if member.teaches or not (room := self._school.room_of(member)):
            return await self._isolation.serve(member.user, signed_in, scope, receive, send)
        if room.paused and wants_a_page(connection):
            return await paused_page()(scope, receive, send)
        async with held_while_paused(room, scope, receive) as receive_when_allowed:
            return await self._isolation.serve(member.user, signed_in, scope, receive_when_allowed, send)
