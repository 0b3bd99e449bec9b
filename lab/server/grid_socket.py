"""The socket of an assignment's grid. It pushes learners' work to their teacher, and takes her marks."""

import asyncio
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from lab.classroom.assignments import Assignment
from lab.classroom.gradebook import HIGHEST_FULL_MARK, Gradebook
from lab.classroom.grid import GridRows, columns_of
from lab.classroom.room import Classroom
from lab.data_folder import StorageError
from lab.i18n.language import negotiated, using_language
from lab.i18n.text import _, translated
from lab.notices import UserError
from lab.server.cookie import token_of
from lab.server.users import taught_by

_SECONDS_BETWEEN_UPDATES = 0.2  # a whole class's answers then share a message


class Command(BaseModel, frozen=True):
    do: Literal["points", "comment", "most", "give_back", "collect", "return"]
    id: str = ""
    learner: int = 0
    step: int = 1
    revision: int = Field(0, ge=0, lt=2**31)
    points: float | None = None
    comment: str = ""
    most: int = Field(1, ge=1, le=HIGHEST_FULL_MARK)


def obey(room: Classroom, book: Gradebook, command: Command) -> None:
    """A mark for a learner who has been removed is dropped."""
    learners = [each.id for each in room.learners]
    is_known = command.learner in learners and command.step in book.steps
    match command.do:
        case "points" if is_known:
            book.set_points(command.learner, command.step, command.revision, command.points)
        case "comment" if is_known:
            book.set_comment(command.learner, command.step, command.comment)
        case "give_back" if is_known:
            book.give_back(command.learner)
        case "most" if command.step in book.steps:
            book.set_full_mark(command.step, command.most)
        case "collect":
            for learner in filter(lambda each: book.work(each).answered, learners):
                book.hand_in(learner, "collected")
        case "return":
            for learner in learners:
                book.return_marks(learner)


async def serve_grid(socket: WebSocket) -> None:
    if not (found := _own_assignment(socket)):
        await socket.close(WS_1008_POLICY_VIOLATION)
        return
    room, assignment = found
    book = await run_in_threadpool(room.gradebooks.of, assignment)
    await socket.accept()
    language = negotiated(socket.headers.get("accept-language", ""))
    with suppress(WebSocketDisconnect, RuntimeError), using_language(language):
        await _follow(socket, room, book)


def _own_assignment(socket: WebSocket) -> tuple[Classroom, Assignment] | None:
    number, rooms = socket.path_params["assignment"], taught_by(token_of(socket))
    return next(((room, found) for room in rooms if (found := room.assignments.get(number))), None)


async def _follow(socket: WebSocket, room: Classroom, book: Gradebook) -> None:
    rows, sent = GridRows(room, book), dict[str, Any]()
    incoming = asyncio.create_task(socket.receive())
    try:
        while _own_assignment(socket):  # she may be signed out meanwhile
            news: dict[str, Any] = {}
            if incoming.done():
                if (message := incoming.result())["type"] == "websocket.disconnect":
                    return
                news["reply"] = await run_in_threadpool(_reply, room, book, message.get("text") or "")
                incoming = asyncio.create_task(socket.receive())
            whole = columns_of(book) | {"present": [each.id for each in room.learners]}
            news |= {} if whole == sent else (sent := whole)
            if (changed := rows.changed()) or news:
                await socket.send_json(news | {"rows": changed})
            await asyncio.wait([incoming], timeout=_SECONDS_BETWEEN_UPDATES)
        await socket.close(WS_1008_POLICY_VIOLATION)
    finally:
        incoming.cancel()


def _reply(room: Classroom, book: Gradebook, text: str) -> dict[str, Any]:
    """With `retry`, the browser keeps the command and sends it again."""
    try:
        command = Command.model_validate_json(text)
    except ValidationError:
        return {"id": "", "error": _("The lab did not understand this. Reload the page."), "retry": False}
    try:
        obey(room, book, command)
    except UserError as error:
        return {"id": command.id, "error": translated(error.text), "retry": isinstance(error, StorageError)}
    return {"id": command.id, "error": "", "retry": False}
