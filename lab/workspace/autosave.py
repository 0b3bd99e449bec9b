"""One thread that writes every changed project to the store. A change only marks its session, so it never waits."""

import logging
import time
from collections.abc import Callable, Sequence
from threading import Event, Lock, RLock, Thread
from typing import Protocol

from lab.notices import notice_for
from lab.storage.store import UserWrite, store

_SECONDS = 0.5  # between two rounds of writing
Pending = tuple[UserWrite, Callable[[], None]]  # what to write, and what to call once it is written


class Saveable(Protocol):
    save_error: str

    def pending(self) -> Pending | None: ...


class Autosave:
    def __init__(self) -> None:
        self.writing = RLock()  # hold it to change the store without a save coming between
        self._marked: set[Saveable] = set()
        self._marking, self._due = Lock(), Event()
        self._thread = Thread(target=self._work, daemon=True)

    def mark(self, session: Saveable) -> None:
        with self._marking:
            self._marked.add(session)
            if not self._thread.ident:
                self._thread.start()
        if not self._due.is_set():
            self._due.set()

    @property
    def has_failed(self) -> bool:
        with self._marking:
            return any(session.save_error for session in self._marked)

    def flush(self) -> None:
        """What cannot be written stays marked, and its session has the reason in `save_error`."""
        with self.writing:
            with self._marking:
                sessions, self._marked = list(self._marked), set()
            try:
                self._write(sessions)
            except Exception:  # a large or faulty one must not hold the others up
                for session in sessions:
                    try:
                        self._write([session])
                    except Exception as error:
                        self._fail(session, error)

    def _write(self, sessions: Sequence[Saveable]) -> None:
        if pending := list(filter(None, [session.pending() for session in sessions])):
            store().write([write for write, _ in pending])
        for _, written in pending:
            written()
        for session in sessions:
            session.save_error = ""

    def _fail(self, session: Saveable, error: Exception) -> None:
        if not session.save_error:
            session.save_error = notice_for(error).text
            logging.getLogger(__name__).warning("Work cannot be saved. %s", session.save_error)
        self.mark(session)

    def _work(self) -> None:
        while self._due.wait():
            self._due.clear()
            self.flush()
            time.sleep(_SECONDS)


AUTOSAVE = Autosave()
