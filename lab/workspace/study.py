"""Cross-validations running in the background: one model's, or every model's on the same folds."""

import time
from collections import deque
from collections.abc import Sequence
from functools import partial
from threading import Event, Thread

from lab.experiment.cross_validation import CrossValidation
from lab.jobs.runner import Runner
from lab.notices import Notice
from lab.workspace.background import attempt


class Study:
    def __init__(self, validations: Sequence[CrossValidation], runner: Runner) -> None:
        self.validations = validations
        self.started = time.monotonic()
        self.failures: dict[CrossValidation, Notice] = {}
        self._runner, self._stop = runner, Event()
        self._waiting = deque((validation, stack) for validation in validations for stack in validation.stacks())
        self._threads = [Thread(target=self._work, daemon=True) for _ in range(runner.width)]
        for thread in self._threads:
            thread.start()

    @property
    def running(self) -> bool:
        return not self.cancelled and any(thread.is_alive() for thread in self._threads)

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        """Finished folds stay."""
        if self.running:
            self._stop.set()

    def wait(self, seconds: float) -> None:
        for thread in self._threads:
            thread.join(seconds / len(self._threads))

    def _work(self) -> None:
        while not self.cancelled:
            try:
                validation, stack = self._waiting.popleft()
            except IndexError:
                return
            if validation not in self.failures:
                work = partial(validation.run, stack, self._runner, self._stop)
                attempt(work, partial(self.failures.__setitem__, validation))
