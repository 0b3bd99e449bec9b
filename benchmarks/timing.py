"""Timing contenders fairly."""

import time
from collections.abc import Callable

Times = tuple[float, float]  # the lab's seconds, then the plain ones


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def in_turns(
    contenders: dict[str, Callable[[], object]], turns: int, clock: Callable[[], float] = time.perf_counter
) -> dict[str, list[float]]:
    """A machine's speed drifts, so the contenders alternate."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(turns):
        for name, work in contenders.items():
            times[name].append(seconds(work, clock))
    return times


def against(name: str, ratio: float, target: float | None = None) -> None:
    verdict = "" if target is None else f" (target {target:g}x: {'met' if ratio >= target else 'MISSED'})"
    print(f"  {ratio:.2f}x {name}{verdict}", flush=True)
