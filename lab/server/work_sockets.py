"""The sockets of the class picture, and of a teacher who is looking at a learner's work."""

import asyncio
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from lab.classroom.samples import Overlay
from lab.i18n.language import negotiated, using_language
from lab.i18n.text import translated
from lab.server.cookie import token_of
from lab.server.users import member_for, room_of, taught_by

_TEACHER_SECONDS, _LEARNER_SECONDS = 0.5, 2  # a hundred learners share one Wi-Fi


async def serve_looking(socket: WebSocket) -> None:
    """It carries nothing. While it is open, the learner is told."""
    learner = socket.path_params["learner"]
    rooms = [room for room in taught_by(token_of(socket)) if any(each.id == learner for each in room.learners)]
    if not rooms:
        await socket.close(WS_1008_POLICY_VIOLATION)
        return
    await socket.accept()
    with rooms[0].looks.looking_at(learner):
        await socket.receive()  # the browser sends nothing but its close
    await run_in_threadpool(rooms[0].looks.note, learner)


async def serve_picture(socket: WebSocket) -> None:
    """Sends each round of the member's class whenever it has a new line."""
    token = token_of(socket)
    if not room_of(member_for(token)):
        await socket.close(WS_1008_POLICY_VIOLATION)
        return
    await socket.accept()
    closed, sent = asyncio.create_task(socket.receive()), dict[int, Overlay]()
    language = negotiated(socket.headers.get("accept-language", ""))
    with suppress(WebSocketDisconnect, RuntimeError), using_language(language):
        while not closed.done() and (member := member_for(token)) and (room := room_of(member)):
            for each in await run_in_threadpool(lambda: room.samples.on_show):
                if sent.get(each.id) is not (overlay := each.overlay):
                    sent[each.id] = overlay
                    words = {"finding": translated(each.finding), "tally": translated(each.tally)}
                    await socket.send_json({each.id: {"pictures": overlay.pictures, **words}})
            await asyncio.wait([closed], timeout=_TEACHER_SECONDS if member.teaches else _LEARNER_SECONDS)
    closed.cancel()
