"""Pushes changes in a class to its open pages over a socket, so that no page has to poll."""

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Any

from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from lab.classroom.board import board_of
from lab.classroom.hosting import current_classroom
from lab.classroom.room import Classroom, Member
from lab.i18n.language import negotiated, using_language
from lab.server.cookie import token_of

MOST_SOCKETS = 32  # for one member
_sockets: Counter[Member] = Counter()


def page_version(room: Classroom, member: Member | None) -> str:
    """Changes whenever that member's page needs to run again."""
    if member is None:
        return "signed out"
    sent, challenge = room.sent, room.challenge
    scored = challenge and sum(not each.waiting for each in challenge.submitted_by(member.id))
    return f"{sent and (sent.id, sent.revealed)} {challenge and (challenge.id, challenge.opened)} {scored}"


def _board(room: Classroom, member: Member | None) -> dict[str, Any] | None:
    return board_of(room.challenge) | {"you": member.id} if member and room.challenge else None


# Each topic's lookup, and the seconds between lookups.
_TOPICS = {"stamp": (page_version, 0.5), "board": (_board, 1.0)}


async def serve_class_updates(socket: WebSocket) -> None:
    room, token, topic = current_classroom(), token_of(socket), _TOPICS.get(socket.path_params["topic"])
    if not (room and topic and (member := room.member(token))) or _sockets[member] >= MOST_SOCKETS:
        return await socket.close(WS_1008_POLICY_VIOLATION)
    look_up, seconds = topic
    _sockets[member] += 1
    try:
        await socket.accept()
        closed, last = asyncio.create_task(socket.receive()), None  # the browser sends nothing but its close
        language = negotiated(socket.headers.get("accept-language", ""))
        with suppress(WebSocketDisconnect, RuntimeError), using_language(language):
            while not closed.done():
                if (update := look_up(room, room.member(token))) != last:
                    await socket.send_json(last := update)
                await asyncio.wait([closed], timeout=seconds)
        closed.cancel()
    finally:
        _sockets[member] -= 1
