"""Running readers outside the web process, so that no file can take its memory or hold up other learners."""

import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial, wraps
from importlib import import_module
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Runner = Callable[[Callable[[], Any]], Any]

_for_all: Runner | None = None  # the command line and the workers have none, and read by themselves
_for_this_thread: ContextVar[Runner | None] = ContextVar("runner", default=None)


def set_runner(runner: Runner | None) -> None:
    global _for_all
    _for_all = runner


@contextmanager
def running_with(runner: Runner) -> Iterator[None]:
    """For reading that one learner waits for, and may cancel."""
    token = _for_this_thread.set(runner)
    try:
        yield
    finally:
        _for_this_thread.reset(token)


def on_a_worker(function: F) -> F:
    """For a module's own function, whose arguments and result can be pickled. Put any cache outside this."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        if not (runner := _for_this_thread.get() or _for_all):
            return function(*arguments, **options)
        return runner(partial(_call_plainly, function.__module__, function.__name__, arguments, options))

    return cast(F, call)


def in_parallel(
    function: Callable[[Any], T], batches: Sequence[Any], report: Callable[[float], None] = lambda share: None
) -> list[T]:
    """The result for each batch, from a function that is marked `on_a_worker`. It reports the share that is done."""
    has_workers = _for_this_thread.get() or _for_all
    threads, results = ThreadPoolExecutor(min(4, os.cpu_count() or 1) if has_workers else 1), []
    try:
        for future in [threads.submit(copy_context().run, function, batch) for batch in batches]:
            results.append(future.result())
            report(len(results) / len(batches))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return results


def _call_plainly(module: str, name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return inspect.unwrap(getattr(import_module(module), name))(*arguments, **options)
