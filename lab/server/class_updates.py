"""Pushes changes in a class to its open pages over a socket, so that no page has to poll."""

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Any

from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from lab.classroom.board import board_of
from lab.classroom.hosting import HOSTING
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.i18n.language import negotiated, using_language
from lab.server.cookie import token_of
from lab.server.users import member_for, room_of

MOST_SOCKETS = 32  # for one member
_sockets: Counter[Member] = Counter()


def page_version(room: Classroom | None, member: Member | None) -> str:
    """Changes whenever that member's page needs to run again."""
    if member is None:
        return "signed out"
    if room is None:
        return "no class"
    if room.paused and not member.teaches:
        return "paused"
    sent, challenge = room.sendings.last, room.challenge
    news = (
        room.id,
        sent and (sent.id, sent.revealed),
        challenge and (challenge.id, challenge.opened),
        challenge and sum(not each.waiting for each in challenge.submitted_by(member.id)),
        room.assignments.all,
        room.looks.news_for(member.id),
        room.samples.shows_truth,
        room.gradebooks.news_for(member),
        member.teaches and (*HOSTING.addresses, room.paused, len(room.roster.codes)),
    )
    return str(hash(news))


def _board(room: Classroom | None, member: Member | None) -> dict[str, Any] | None:
    return board_of(room.challenge) | {"you": member.id} if member and room and room.challenge else None


# Each topic's lookup, and the seconds between lookups.
_TOPICS = {"stamp": (page_version, 0.5), "board": (_board, 1.0)}


async def serve_class_updates(socket: WebSocket) -> None:
    token, topic = token_of(socket), _TOPICS.get(socket.path_params["topic"])
    if not (topic and (member := member_for(token))) or _sockets[member] >= MOST_SOCKETS:
        return await socket.close(WS_1008_POLICY_VIOLATION)
    look_up, seconds = topic
    _sockets[member] += 1
    try:
        await socket.accept()
        closed, last = asyncio.create_task(socket.receive()), None  # the browser sends nothing but its close
        language = negotiated(socket.headers.get("accept-language", ""))
        with suppress(WebSocketDisconnect, RuntimeError), using_language(language):
            while not closed.done():
                still = member_for(token)
                if (update := look_up(room_of(still), still)) != last:
                    await socket.send_json(last := update)
                await asyncio.wait([closed], timeout=seconds)
        closed.cancel()
    finally:
        _sockets[member] -= 1
