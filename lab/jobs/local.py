"""Worker processes on this computer.

loky and pebble cannot suspend a running job, or send a job to the worker that already holds its model.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import psutil

from lab.i18n.text import msg
from lab.jobs.backend import Backend, UnreadableReply, Worker, WorkerLost
from lab.jobs.serialization import pickled_parts, result_of, send, socket_streams
from lab.notices import UserError

CAN_FORK = sys.platform == "linux"  # the system libraries of macOS do not survive a fork
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ENVIRONMENT = _ONE_THREAD | {"ARROW_DEFAULT_MEMORY_POOL": "system"}  # Arrow's own pool holds on to memory
_DISCONNECTED = (EOFError, OSError, pickle.UnpicklingError)


def default_worker_count() -> int:
    """One core is left to the server, but there are always two workers, so that one can draw while another trains."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count(logical=False)
    return max(2, min((cores or 1) - 1, psutil.virtual_memory().total // 2**31, 16))


def _close(*streams: IO[bytes]) -> None:
    for stream in streams:
        with suppress(OSError):
            stream.close()


class _Process(Worker):
    def __init__(self, replies: IO[bytes], jobs: IO[bytes]) -> None:
        self._jobs, self._replies = jobs, replies
        # Not in `kill` or at exit, when another thread may still be reading.
        weakref.finalize(self, _close, jobs, replies).atexit = False
        self.process_id = pickle.load(replies)
        self._process = psutil.Process(self.process_id)
        if sys.platform == "win32":
            from lab.jobs.windows_job import JobObject

            with suppress(OSError):  # some sandboxes forbid it, and a worker that is not suspended ends by itself
                weakref.finalize(self, JobObject(self._process.pid).close)

    def run(self, job: Callable[[], Any]) -> Any:
        chunks = pickled_parts(job)
        try:
            send(chunks, self._jobs)
            reply = pickle.load(self._replies)
        except Exception as error:
            _close(self._jobs)
            if isinstance(error, _DISCONNECTED):
                raise WorkerLost from None
            raise UnreadableReply(f"A worker's reply could not be read: {error!r}") from error
        return result_of(reply)

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()

    def set_suspended(self, suspended: bool) -> None:
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # Windows denies it while the process is ending
            (self._process.suspend if suspended else self._process.resume)()

    @property
    def memory(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return self._process.memory_info().rss
        return 0


class Processes(Backend):
    def __init__(self, width: int, modules: tuple[str, ...]) -> None:
        """`modules` are imported by each worker before it takes a job."""
        self.width, self.spares, self._modules = width, width + 2, modules
        if not CAN_FORK:  # a new worker loads the libraries for several seconds, while the click that needs it waits
            self.spare_seconds = 300
        self._lock = threading.Lock()
        self._children: list[subprocess.Popen[bytes]] = []
        self._fork_server: socket.socket | None = None

    def start_worker(self) -> Worker:
        for _ in range(3):
            with suppress(*_DISCONNECTED, psutil.NoSuchProcess):
                return self._fork() if CAN_FORK else self._spawn()
        raise UserError(msg("The lab cannot start the programs that do its training. The terminal has the details."))

    def close(self) -> None:
        with self._lock:
            for child in self._children:
                if CAN_FORK and child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL)
                child.kill()
                child.wait()
            if self._fork_server:
                self._fork_server.close()

    def _spawn(self) -> Worker:
        with self._lock:
            child = self._popen("single", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout
        return _Process(child.stdout, child.stdin)

    def _fork(self) -> Worker:
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, self._lock:
                if self._fork_server is None or self._children[-1].poll() is not None:
                    self._fork_server, requests = socket.socketpair()
                    with requests:
                        self._popen("fork", stdin=requests)
                socket.send_fds(self._fork_server, [b"!"], [theirs.fileno()])
            return _Process(*socket_streams(ours))

    def _popen(self, mode: str, **streams: Any) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "lab.jobs.serve", mode, str(os.getpid()), *self._modules]
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        group: dict[str, Any]
        if sys.platform == "win32":  # in a group of its own, it does not get the server's Ctrl+C
            group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        else:  # in a group of its own, even a suspended worker is ended by the system when the server dies
            group = {"process_group": 0}
        child = subprocess.Popen(command, env=os.environ | _ENVIRONMENT | path, **streams, **group)
        self._children = [*(other for other in self._children if other.poll() is None), child]
        return child
