"""The live view's websocket. A frame goes out only after the last was drawn, so a slow or hidden tab costs nothing."""

import asyncio
from contextlib import suppress

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from lab.live.commands import COMMANDS
from lab.live.viewer import Viewer
from lab.notices import UserError
from lab.server.cookie import token_of
from lab.server.users import active_workspace

_QUEUE_SECONDS = 1
_LONGEST_COMMAND = 4000
_POLICY_VIOLATION = 1008


async def serve(socket: WebSocket) -> None:
    token = token_of(socket)
    if token is None:
        await socket.close(_POLICY_VIOLATION)
        return
    await socket.accept()
    try:
        workspace = await run_in_threadpool(active_workspace, token, socket.query_params.get("project", ""))
    except UserError:  # the page says why
        await socket.close(_POLICY_VIOLATION)
        return
    loop, changed, drawn = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()

    def wake() -> None:
        if not changed.is_set() and not loop.is_closed():
            loop.call_soon_threadsafe(changed.set)

    async def send_frames() -> None:
        while True:
            await changed.wait()
            changed.clear()
            if frame := await run_in_threadpool(viewer.next_frame) if viewer.needs_new_scene else viewer.next_frame():
                drawn.clear()
                await socket.send_bytes(frame)
                await drawn.wait()

    async def handle() -> None:
        while (text := (await socket.receive()).get("text")) and len(text) <= _LONGEST_COMMAND:
            command = COMMANDS.validate_json(text)
            if command.do == "ack":
                drawn.set()
            else:
                await run_in_threadpool(viewer.handle, command)  # it may wait for the learner's page; others must not

    async def show_queue() -> None:
        place = None
        while True:
            await asyncio.sleep(_QUEUE_SECONDS)
            before, place = place, workspace.executor.place if viewer.awaits_worker else None
            if before or place:
                changed.set()

    viewer = Viewer(workspace, wake)
    changed.set()
    tasks = [asyncio.create_task(work()) for work in (send_frames, handle, show_queue)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(WebSocketDisconnect, ValidationError):
            done.pop().result()
    finally:
        viewer.close()
        for task in tasks:
            task.cancel()
    with suppress(RuntimeError, WebSocketDisconnect):  # the browser has usually closed it already
        await socket.close(_POLICY_VIOLATION)
