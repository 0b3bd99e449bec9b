"""In a class, only members get past this, and each only to what is their own."""

import re
from collections import OrderedDict, defaultdict

from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lab.classroom.room import Member, Room
from lab.live.cookie import token_of
from lab.live.door import PATHS, Door

# Streamlit is told to trust this header, and then lets only the same member take up a dropped session.
MEMBER_HEADER = "x-holdout-member"
_FILE_ROUTES = re.compile(r"/(media|_stcore/upload_file)/")
_FILES = (re.compile(rb"/media/[0-9a-f]{32}"), re.compile(rb"/_stcore/upload_file/[0-9a-f-]{36}"))
_MOST_FILES = 200  # remembered for one member
_POLICY_VIOLATION = 1008


def _files_in(data: bytes) -> list[bytes]:
    return [found for pattern in _FILES for found in pattern.findall(data)]


class Gate:
    """Streamlit serves a download, and takes an upload, for anyone who has its address. Here the address must also
    have been sent to that member's page.
    """

    def __init__(self, app: ASGIApp, room: Room) -> None:
        self._app, self._room, self._door = app, room, Door(room)
        self._files: defaultdict[Member, OrderedDict[bytes, None]] = defaultdict(OrderedDict)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token, path = token_of(HTTPConnection(scope)), scope["path"]
        member = self._room.member(token)
        if scope["type"] == "http" and (member is None or path in PATHS):
            return await (await self._door.answer(Request(scope, receive), member))(scope, receive, send)
        if member is None:
            return await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)
        own = [(name, value) for name, value in scope["headers"] if name != MEMBER_HEADER.encode()]
        scope = {**scope, "headers": [*own, (MEMBER_HEADER.encode(), b"%d" % member.id)]}
        if scope["type"] == "http":
            app = self._app if self._may_fetch(member, path) else PlainTextResponse("This is not yours.", 403)
            return await app(scope, receive, send)

        async def receive_while_member() -> Message:
            message = await receive()
            return message if self._room.member(token) else {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        async def send_and_note_files(message: Message) -> None:
            self._note_files(member, message.get("bytes") or b"")
            await send(message)

        return await self._app(scope, receive_while_member, send if path.startswith("/live/") else send_and_note_files)

    def _may_fetch(self, member: Member, path: str) -> bool:
        if _FILE_ROUTES.match(path):
            return any(path.encode().startswith(file) for file in self._files[member])
        return member.teaches or not path.startswith("/_stcore/metrics")

    def _note_files(self, member: Member, data: bytes) -> None:
        for file in _files_in(data):
            files = self._files[member]
            files[file] = files.pop(file, None)
            if len(files) > _MOST_FILES:
                files.popitem(last=False)
