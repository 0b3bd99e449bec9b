"""In a class, admits only members, and each only to their own files."""

from collections import defaultdict

from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lab.classroom.members import Member
from lab.classroom.school import open_school
from lab.i18n.text import _
from lab.server.cookie import token_of
from lab.server.login import PATHS, Login
from lab.server.streamlit_internals import METRICS_ROUTE, FileAccess

# Streamlit is told to trust this header, and then lets only the same member resume a dropped session.
MEMBER_HEADER = "x-holdout-member"


class AuthMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._school = app, open_school()
        self._login = Login(self._school)
        self._files: defaultdict[Member, FileAccess] = defaultdict(FileAccess)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token, path = token_of(HTTPConnection(scope)), scope["path"]
        member = self._school.member(token)
        if scope["type"] == "http" and (member is None or path in PATHS):
            return await (await self._login.respond(Request(scope, receive), member))(scope, receive, send)
        if member is None:
            return await WebSocketClose(WS_1008_POLICY_VIOLATION)(scope, receive, send)
        headers = [(name, value) for name, value in scope["headers"] if name != MEMBER_HEADER.encode()]
        scope = {**scope, "headers": [*headers, (MEMBER_HEADER.encode(), member.user.encode())]}
        files = self._files[member]
        if scope["type"] == "http":
            allowed = files.allows_path(path) and (member.teaches or not path.startswith(METRICS_ROUTE))
            return await (self._app if allowed else PlainTextResponse(_("This is not yours."), 403))(
                scope, receive, send
            )
        is_streamlit = not path.startswith("/live/")

        async def receive_while_allowed() -> Message:
            message = await receive()
            if self._school.member(token) and (not is_streamlit or files.allows_message(message.get("bytes") or b"")):
                return message
            return {"type": "websocket.disconnect", "code": WS_1008_POLICY_VIOLATION}

        async def send_and_record(message: Message) -> None:
            files.record_offers(message.get("bytes") or b"")
            await send(message)

        return await self._app(scope, receive_while_allowed, send_and_record if is_streamlit else send)
