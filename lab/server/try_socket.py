"""The socket on which a learner tries a model. It answers one question at a time, and keeps none of them."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event
from weakref import WeakKeyDictionary

from anyio import CapacityLimiter, to_thread
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from lab.jobs.executor import Executor
from lab.notices import UserError
from lab.server.cookie import token_of
from lab.server.users import active_workspace
from lab.trying.questions import LONGEST_QUESTION, Question, reply_to
from lab.workspace.workspace import Workspace

MOST_A_SECOND = 20  # answers for one learner, in all their tabs together
MOST_A_SECOND_PER_WORKER = 20  # for all learners together, which leaves the workers time to train
_MOST_BYTES_A_SECOND = 4 * 2**20
_ACTIVE_SECONDS = 3  # after their last question, a learner still counts as trying


@dataclass
class _Turns:
    """One learner's questions take turns."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # Its own thread, as a class that waits for workers must not use up those of the pages and the live view.
    thread: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
    next_at: float = 0.0


_turns: WeakKeyDictionary[Executor, _Turns] = WeakKeyDictionary()  # each learner has one executor


def seconds_between(learners: int, workers: int, size: int) -> float:
    """From one question of that many bytes to the same learner's next, while that many learners are trying."""
    return max(1 / MOST_A_SECOND, learners / (MOST_A_SECOND_PER_WORKER * workers), size / _MOST_BYTES_A_SECOND)


async def _reply(workspace: Workspace, text: str, stop: Event) -> dict[str, str]:
    turns = _turns.setdefault(workspace.executor, _Turns())
    async with turns.lock:
        await asyncio.sleep(turns.next_at - time.monotonic())
        now = time.monotonic()
        learners = sum(each is turns or each.next_at > now - _ACTIVE_SECONDS for each in _turns.values())
        turns.next_at = now + seconds_between(learners, workspace.executor.width, len(text))
        return await to_thread.run_sync(
            lambda: reply_to(workspace, Question.model_validate_json(text), stop), limiter=turns.thread
        )


async def serve_trying(socket: WebSocket) -> None:
    if (token := token_of(socket)) is None:
        await socket.close(WS_1008_POLICY_VIOLATION)
        return
    await socket.accept()
    stop, project = Event(), socket.query_params.get("project", "")
    waiting: asyncio.Queue[str] = asyncio.Queue(1)

    async def receive() -> None:
        """It goes on listening, so that closing the socket stops the work. The latest question wins."""
        while (text := (await socket.receive()).get("text")) and len(text) <= LONGEST_QUESTION:
            if waiting.full():
                waiting.get_nowait()
            waiting.put_nowait(text)

    async def answer() -> None:
        workspace = await run_in_threadpool(active_workspace, token, project)
        await socket.send_json({"ready": True})
        while True:
            await socket.send_json(await _reply(workspace, await waiting.get(), stop))

    tasks = [asyncio.create_task(work()) for work in (receive, answer)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(WebSocketDisconnect, ValidationError, UserError):  # the page says why it has no workspace
            done.pop().result()
    finally:
        stop.set()
        for task in tasks:
            task.cancel()
    with suppress(RuntimeError, WebSocketDisconnect):  # the browser has usually closed it already
        await socket.close(WS_1008_POLICY_VIOLATION)
