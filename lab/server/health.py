"""Whether the lab can store work and train. Anyone may ask, so the reason for a failure goes only to the log."""

import logging
import os
import sqlite3
from contextlib import closing
from tempfile import TemporaryFile
from threading import Condition, Event, Timer

from cachetools import TTLCache, cached

from lab.data_folder import data_folder, open_database
from lab.notices import Cancelled
from lab.storage.store import store
from lab.workspace.pool import POOL

PATIENCE_SECONDS = 20
_EXECUTOR = POOL.for_user()  # with turns of its own, so that a busy class does not look like a broken lab


@cached(TTLCache(1, ttl=2), condition=Condition())  # many requests cost no more than one
def is_healthy() -> bool:
    try:
        _check_storage()
        _check_workers()
    except Exception as error:
        logging.getLogger(__name__).warning("The health check failed. %r", error)
        return False
    return True


def _check_storage() -> None:
    for path in {store().path, *data_folder().glob("*.sqlite")}:
        # A new connection, as the lab's own would not notice that its file has gone.
        with closing(open_database(path, PATIENCE_SECONDS)) as database:
            try:
                database.execute("SELECT count(*) FROM sqlite_master")
            except sqlite3.Error as error:
                raise OSError(f"{path.name}: {error}") from error
    with TemporaryFile(dir=data_folder(), buffering=0) as probe:  # fails on a full or read-only disk
        probe.write(bytes(4096))
        os.fsync(probe.fileno())


def _check_workers() -> None:
    if _EXECUTOR.is_occupied:  # they are at work, and the scheduler notices if one is lost
        return
    late = Event()
    (timer := Timer(PATIENCE_SECONDS, late.set)).start()
    try:
        _EXECUTOR.call(int, None, late)
    except Cancelled:
        raise TimeoutError("No worker answered.") from None
    finally:
        timer.cancel()
