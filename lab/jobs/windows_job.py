"""Windows' job objects, which end a process when its owner ends. A suspended worker cannot notice that by itself."""

import ctypes
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_SET_QUOTA, _TERMINATE = 0x100, 0x1
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("others", ctypes.c_int64 * 15))


class JobObject:
    """The process is killed when this is closed, which Windows does however its owner ends.

    Each process needs its own, because a virtual environment's python.exe has put it in another one already.
    """

    def __init__(self, process_id: int) -> None:
        self._handle = job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)))
        process = wintypes.HANDLE(_checked(_kernel.OpenProcess(_SET_QUOTA | _TERMINATE, False, process_id)))
        try:
            _checked(_kernel.AssignProcessToJobObject(job, process))
        finally:
            _kernel.CloseHandle(process)

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
