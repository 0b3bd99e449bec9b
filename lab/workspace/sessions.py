"""The sessions that are in memory.

A learner is present while a tab of theirs is connected. Soon after they leave, their training stops. Later their
session leaves memory, and is read from the store when they come back.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock, Thread

from lab.experiment.checkpoints import Checkpoints
from lab.jobs.preload import return_memory
from lab.storage.store import store
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.pool import POOL
from lab.workspace.user import OWN, UserSession

AWAY_SECONDS, IN_MEMORY_SECONDS = 15, 30 * 60
_sessions: dict[str, UserSession] = {}
_erased: set[str] = set()  # a page of theirs may still be running
_lock = Lock()  # the event loop takes it, so nothing slow may happen under it


def session_for(user: str) -> UserSession:
    with _lock:
        if user not in _sessions:
            if not _checker.ident:
                _checker.start()
            _sessions[user] = UserSession(user, POOL.for_user())
            _sessions[user].closed = user in _erased or not user
        _sessions[user].seen = time.monotonic()
        return _sessions[user]


@contextmanager
def present(user: str) -> Iterator[int]:
    """For as long as a socket is open, on the event loop. Gives the number of that learner's sockets."""
    (session := session_for(user)).sockets += 1
    try:
        yield session.sockets
    finally:
        session.seen, session.idle_seconds = time.monotonic(), AWAY_SECONDS
        session.sockets -= 1


def connected_users() -> set[str]:
    return {user for user, session in list(_sessions.items()) if session.sockets}


def erase_user(user: str) -> None:
    with AUTOSAVE.writing:
        store().erase_user(user)
        with _lock:
            _erased.add(user)
            session = _sessions.pop(user, None)
        if session:
            session.close()


def hand_over(user: str, to: str) -> None:
    """The projects under one user's My work, and their answers, become another's."""
    with AUTOSAVE.writing:
        AUTOSAVE.flush()
        if store().last_opened(user) and not session_for(user).save_error:
            store().hand_over(user, to, OWN)
            session_for(to).take_answers(session_for(user).answers.project.notebook)
            AUTOSAVE.flush()
            erase_user(user)


def check_sessions(now: float) -> None:
    Checkpoints.share_memory()
    someone_left = False
    for user, session in list(_sessions.items()):
        away = not session.sockets and now - session.seen > session.idle_seconds
        someone_left |= away and not session.away
        session.set_away(away)
        if not away:
            AUTOSAVE.mark(session)  # a replay may have brought a checkpoint, which changes no project
        elif now - session.seen > IN_MEMORY_SECONDS:
            _unload(user, session, now)
    if someone_left and all(session.away for session in list(_sessions.values())):
        POOL.cache.clear()
        POOL.restart_idle_workers()
        return_memory()


def _unload(user: str, session: UserSession, now: float) -> None:
    AUTOSAVE.flush()
    with _lock:
        if session.save_error or now - session.seen <= IN_MEMORY_SECONDS:  # they may have just come back
            return
        _sessions.pop(user, None)
    session.close()


def _keep_checking() -> None:
    while True:
        time.sleep(2)
        try:
            check_sessions(time.monotonic())
        except Exception:
            logging.getLogger(__name__).exception("Checking the sessions failed")


_checker = Thread(target=_keep_checking, daemon=True)
