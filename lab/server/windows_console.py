"""Closing the console's window. Windows then ends the process as soon as its handlers return, or after five seconds."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import wintypes

assert sys.platform == "win32"

_handlers = []  # Windows holds only their addresses


def before_console_ends(action: Callable[[], None]) -> None:
    """It runs on a thread of its own, also for Ctrl+C and Ctrl+Break. Python's signal handlers would come too late."""

    @ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)
    def handler(_event: int) -> bool:
        action()
        return False  # the usual handlers follow

    _handlers.append(handler)
    ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
