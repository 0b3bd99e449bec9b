"""What a worker process does before its first job."""

import gc
import importlib
import os
import signal
import threading
import time

import psutil


def load_libraries(names: tuple[str, ...]) -> None:
    """Import the numeric libraries and hold each to one thread, so that results never depend on load."""
    from threadpoolctl import threadpool_limits

    for name in names:
        importlib.import_module(name)
    threadpool_limits(1)
    gc.freeze()  # or every full collection walks these libraries' objects for a quarter of a second


def start_worker(server_id: int, modules: tuple[str, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the server ends its workers
    threading.Thread(target=_leave_with, args=(psutil.Process(server_id),), daemon=True).start()
    load_libraries(modules)


def _leave_with(server: psutil.Process) -> None:
    """A killed server cannot end its workers."""
    while server.is_running():
        time.sleep(1)
    os._exit(0)
