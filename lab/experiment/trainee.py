"""A model in training, as its owner sees it: every call goes to a worker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from operator import methodcaller
from threading import Event
from typing import Any

from lab.experiment.bench import Bench, Checkpoint, Slice
from lab.experiment.material import Material
from lab.experiment.worker import Job, Missing
from lab.jobs.runner import Runner
from lab.models.model import Model

_ALWAYS_SENT_BYTES = 300_000
_SECONDS_PER_BYTE = 3e-9  # of a checkpoint, on its way through a pipe


@dataclass(frozen=True)
class Trainee:
    runner: Runner
    material: Material
    model: Model
    folds: tuple[int, ...] = (0,)

    def ask(
        self, checkpoint: Checkpoint, stop: Event, method: str | Callable[[Bench], object], *arguments: object
    ) -> Any:
        """Call a method of `Bench`, or a function of one, on the model at that checkpoint."""
        state = checkpoint.state if len(checkpoint.state) <= _ALWAYS_SENT_BYTES else None
        action = methodcaller(method, *arguments) if isinstance(method, str) else method
        job = Job(self.material.key, self.model, self.folds, checkpoint.step, action, state=state)
        near = (self.material.key, self.folds, method == "advance")
        while isinstance(answer := self.runner.call(job, near, stop), Missing):
            job = replace(
                job, state=checkpoint.state, material=self.material if answer.what == "material" else job.material
            )
        return answer

    def slices(
        self,
        start: Checkpoint,
        until: int,
        stop: Event,
        seconds: float,
        record: bool = True,
        most_steps: Callable[[], int] | None = None,
    ) -> Iterator[Slice]:
        """Train from the checkpoint to a step, in slices of about that many seconds. The slicing changes no number."""
        steps = 1
        while start.step < until:
            steps = min(steps, most_steps()) if most_steps else steps
            done: Slice = self.ask(start, stop, "advance", min(until, start.step + steps), record)
            yield done
            if all(done.endings):
                return
            # A large model takes longer slices, so that saving it stays a small share of the time.
            wanted = max(seconds, 45 * (done.saving_seconds + _SECONDS_PER_BYTE * len(done.checkpoint.state)))
            steps = max(1, round(steps * min(8, wanted / max(done.seconds, 1e-6))))
            start = done.checkpoint
