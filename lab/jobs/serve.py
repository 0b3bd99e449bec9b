"""A worker process: `python -m lab.jobs.serve single|fork SERVER_PID MODULE...`.

With `single` it takes jobs on its standard input. With `fork` it loads the libraries once and forks a worker for
each socket that it is sent. Those start in milliseconds and share the libraries' memory.
"""

import os
import pickle
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import IO

import psutil

from lab.jobs.preload import load_libraries
from lab.jobs.serialization import pickled_parts, run_job, send, socket_streams


def run_jobs(jobs: IO[bytes], replies: IO[bytes]) -> None:
    with suppress(EOFError, OSError):  # on Windows, a closed pipe is no ConnectionError
        send(pickled_parts(os.getpid()), replies)
        while True:
            send(run_job(pickle.load(jobs)), replies)


def serve_single(server: psutil.Process, modules: tuple[str, ...]) -> None:
    def exit_with_server() -> None:
        while server.is_running():
            time.sleep(1)
        os._exit(0)

    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the replies
    threading.Thread(target=exit_with_server, daemon=True).start()
    load_libraries(modules)
    run_jobs(sys.stdin.buffer, replies)


def serve_forks(modules: tuple[str, ...]) -> None:
    load_libraries(modules)
    requests = socket.socket(fileno=0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with suppress(ConnectionError):
        while descriptors := socket.recv_fds(requests, 1, 1)[1]:
            with socket.socket(fileno=descriptors[0]) as link:
                if os.fork() == 0:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                    run_jobs(*socket_streams(link))
                    os._exit(0)
    os.killpg(0, signal.SIGKILL)  # the server is gone, however it ended; this group holds only its workers


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends its workers
    # A lower priority than the server's, so that pages stay responsive.
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or min(19, os.nice(0) + 5))
    if sys.argv[1] == "fork":
        serve_forks(tuple(sys.argv[3:]))
    else:
        serve_single(psutil.Process(int(sys.argv[2])), tuple(sys.argv[3:]))
