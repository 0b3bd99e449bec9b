"""What a process does before its first job, and after its last."""

import ctypes
import gc
import importlib
from contextlib import suppress

_M_ARENA_MAX = -8


def load_libraries(names: tuple[str, ...]) -> None:
    """Import the numeric libraries and hold each to one thread, so that results never depend on load."""
    from threadpoolctl import threadpool_limits

    for name in names:
        importlib.import_module(name)
    threadpool_limits(1)
    gc.freeze()  # or every full collection walks these libraries' objects for a quarter of a second


def use_one_heap() -> None:
    """The GNU C library would give many threads a heap of their own, and those never shrink far."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").mallopt(_M_ARENA_MAX, 1)


def return_memory() -> None:
    """The GNU C library keeps freed memory until it is asked for it."""
    gc.collect()
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
