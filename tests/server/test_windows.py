"""What only the server on Windows needs."""

import asyncio
import socket
import struct
import subprocess
import sys

import pytest

from lab.paths import APP_ROOT

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="only Windows runs this code")


def run_with_server(visit):
    """The server greets each connection. Returns what `visit(address)` returns, which runs on a thread."""
    from lab.server.windows_loop import loop_factory

    async def greet(reader, writer):
        writer.write(b"hello")
        await asyncio.gather(reader.read(), return_exceptions=True)
        writer.close()

    async def main():
        async with asyncio.timeout(60), await asyncio.start_server(greet, "127.0.0.1") as server:
            return await asyncio.to_thread(visit, server.sockets[0].getsockname())

    with asyncio.Runner(loop_factory=loop_factory()) as runner:
        return runner.run(main())


def greeting(address):
    with socket.create_connection(address, 20) as link:
        return link.recv(5)


def test_the_server_goes_on_listening_after_a_failed_accept(monkeypatch):
    failures, accept = [OSError(22, "The network name is no longer available", None, 64)], asyncio.IocpProactor.accept

    def fail_once(proactor, listener):
        if not failures:
            return accept(proactor, listener)
        (failed := asyncio.get_running_loop().create_future()).set_exception(failures.pop())
        return failed

    monkeypatch.setattr(asyncio.IocpProactor, "accept", fail_once)
    assert run_with_server(greeting) == b"hello"
    assert not failures


def test_dropped_connections_leave_nothing_in_the_terminal(caplog):
    def drop_many(address):
        for number in range(40):
            with socket.create_connection(address, 20) as link:
                link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("HH", 1, 0))
                link.recv(number % 2)
        return greeting(address)

    assert run_with_server(drop_many) == b"hello"
    assert not caplog.text


def test_the_server_holds_more_sockets_than_select_could():
    def crowd(address):
        links = [socket.create_connection(address, 20) for _ in range(600)]
        greetings = [link.recv(5) for link in links]
        for link in links:
            link.close()
        return greetings

    assert run_with_server(crowd) == [b"hello"] * 600


_IS_ENDED_BY_ITS_CONSOLE = """
import ctypes, os, pathlib, signal, sys, time
from lab.server.windows_console import before_console_ends
signal.signal(signal.SIGINT, signal.SIG_DFL)
ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
before_console_ends(lambda: time.sleep(0.5) or pathlib.Path(sys.argv[1], "saved").touch())
os.kill(0, signal.CTRL_C_EVENT)
time.sleep(30)
pathlib.Path(sys.argv[1], "survived").touch()
"""


def test_the_console_waits_for_the_work_to_be_saved(tmp_path):
    """No program can send the close button's event. Without Python's handler, Ctrl+C ends it the same way."""
    command = [sys.executable, "-c", _IS_ENDED_BY_ITS_CONSOLE, tmp_path]
    ended = subprocess.run(command, cwd=APP_ROOT, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    assert [file.name for file in tmp_path.iterdir()] == ["saved"], ended.stderr
