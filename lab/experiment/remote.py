"""A model that lives on the workers. All training, replay and prediction go through this."""

import hashlib
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from threading import Event
from typing import Any

from lab.experiment.checkpoints import Checkpoint, Checkpoints
from lab.experiment.chunks import Chunk, ChunkRequest, ChunkSizer, Snapshot, SnapshotRequest, joined
from lab.experiment.pipeline import FittedPipeline
from lab.experiment.training_data import TrainingData
from lab.experiment.worker import Job, Missing
from lab.jobs.executor import Executor
from lab.jobs.serialization import pickled_parts
from lab.models.model import ModelConfig
from lab.settings import digest

_CHUNK_SECONDS = 0.3
_ALWAYS_SENT_BYTES = 300_000
Action = Callable[[FittedPipeline], Any]


@dataclass(frozen=True, eq=False)
class RemoteModel:
    """Work that another user has asked for before comes from the executor's cache."""

    executor: Executor
    training_data: TrainingData
    model: ModelConfig
    folds: tuple[int, ...] = (0,)
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    record: bool = True  # whether every step is scored, for the curves

    @cached_property
    def key(self) -> str:
        """The same for all who train alike."""
        return f"{self.training_data.key} {digest(self.model)} {self.folds}"

    def fit(
        self,
        start: int,
        until: int,
        stop: Event,
        sizer: ChunkSizer | None = None,
        snapshots: Callable[[int], Sequence[SnapshotRequest]] = lambda steps: (),
    ) -> Iterator[Chunk]:
        """Train from one step to another, or until training ends by itself. The chunks' sizes change no number."""
        checkpoint, sizer = self.checkpoint(start, stop), sizer or ChunkSizer(_CHUNK_SECONDS)
        rows = self.training_data.rows
        sizer.start(self.model.estimated_seconds(len(rows), rows.width) / self.model.steps)
        while checkpoint.step < until:
            limit = min(until, checkpoint.step + sizer.most_steps)
            steps = int(min(limit - checkpoint.step, sizer.steps))
            request = ChunkRequest(checkpoint.step + steps, self.record, snapshots(steps))
            chunk = self._shared_chunk(checkpoint, request, limit, stop, sizer)
            self.checkpoints.add(chunk.checkpoint)
            yield chunk
            if all(chunk.stop_reasons):
                return
            sizer.update(chunk, chunk.step - checkpoint.step)
            checkpoint = chunk.checkpoint

    def checkpoint(self, step: int, stop: Event, seconds: float = math.inf) -> Checkpoint:
        """Replays from the nearest stored one. After that many seconds of training it settles for an earlier step."""
        reached = self.checkpoints.at_or_before(step)
        for chunk in self.fit(reached.step, step, stop) if reached.step < step else ():
            reached = chunk.checkpoint
            if (seconds := seconds - chunk.seconds) < 0:
                break
        return reached

    def ask(self, step: int, action: Action, stop: Event | None = None) -> Any:
        """Run the action on the model as it stands after that step."""
        stop = stop or Event()
        self.executor.wait_while_away(stop)
        key = self._answer_key(step, action)
        if key not in self.executor.cache:  # replay first, so that nobody else waits for this user's replay
            self.checkpoint(step, stop)

        def compute() -> bytes:  # cached as a pickle, so that no user's page can change another's copy
            return b"".join(pickled_parts(self.run(step, action, stop)))

        return pickle.loads(self.executor.cache.once(key, compute, stop))

    def run(self, step: int, action: Action, stop: Event) -> Any:
        """As `ask`, but nothing is cached."""
        return self._send(self.checkpoint(step, stop), stop, action)

    def has_answer(self, step: int, action: Action) -> bool:
        """Whether `ask` needs no worker of its own."""
        return self._answer_key(step, action) in self.executor.cache

    def prefetch(self, start: int, action: Action, stop: Event) -> None:
        """Fills the cache for a `fit` from that step to the end, and an `ask` there. Nobody ever waits for this."""
        cache, data, checkpoint = self.executor.cache, self.training_data, self.checkpoints.at_or_before(start)
        if self.has_answer(self.model.steps, action):
            return
        work = partial(_train_and_ask, (start, self.model.steps), self.record, action)
        job = Job(data.key, self.model, self.folds, checkpoint.step, work, data, checkpoint.state)
        done = self.executor.call_when_idle(job, stop)
        assert not isinstance(done, Missing)
        chunks, step, answer = done
        for first, chunk in chunks.items():
            if self._chunk_key(first) not in cache:
                cache.put(self._chunk_key(first), chunk)
        cache.put(self._answer_key(step, action), b"".join(pickled_parts(answer)))

    def _answer_key(self, step: int, action: Action) -> tuple[str, int, bytes]:
        return self.key, step, hashlib.sha256(b"".join(pickled_parts(action))).digest()

    def _chunk_key(self, start: int) -> tuple[str, bool, int]:
        return self.key, self.record, start

    def _shared_chunk(
        self, start: Checkpoint, request: ChunkRequest, limit: float, stop: Event, sizer: ChunkSizer
    ) -> Chunk:
        """Whoever trains a chunk first decides where it ends. Later users take the same chunks from the cache."""
        self.executor.wait_while_away(stop)
        cache, key = self.executor.cache, self._chunk_key
        end = next((step for step in range(start.step + 1, request.until) if key(step) in cache), request.until)
        train = partial(self._new_chunk, start, replace(request, until=end), stop, sizer.step_seconds)
        chunks = [cache.once(key(start.step), train, stop)]
        if chunks[0].step > limit:
            return cache.once((*key(start.step), request.until), train, stop)
        seconds = chunks[0].seconds
        while (chunk := cache.get(key(chunks[-1].step))) and chunk.step <= limit:
            if (seconds := seconds + chunk.seconds) > sizer.seconds:
                break
            chunks.append(chunk)
        return joined(chunks)

    def _new_chunk(self, start: Checkpoint, request: ChunkRequest, stop: Event, step_seconds: float) -> Chunk:
        chunk, captured = self._send(start, stop, request, (request.until - start.step) * step_seconds)
        pairs = zip(request.snapshots, captured, strict=False)
        return replace(chunk, snapshots=[Snapshot(step, asked, value) for asked, (step, value) in pairs])

    def _send(self, checkpoint: Checkpoint, stop: Event, action: Action, seconds: float = 0) -> Any:
        """The rows and a large checkpoint are sent only if the worker says that it lacks them."""
        data, is_training = self.training_data, isinstance(action, ChunkRequest)
        state = checkpoint.state if len(checkpoint.state) <= _ALWAYS_SENT_BYTES else None
        job = Job(data.key, self.model, self.folds, checkpoint.step, action, None, state, seconds, not is_training)
        while isinstance(answer := self.executor.call(job, (self.key, is_training), stop), Missing):
            job = replace(
                job, state=checkpoint.state, training_data=data if answer.what == "data" else job.training_data
            )
        return answer


def _train_and_ask(
    ends: Sequence[int], record: bool, action: Action, pipeline: FittedPipeline
) -> tuple[dict[int, Chunk], int, Any]:
    """On a worker. Gives the chunks by their first steps, the step reached, and the action's answer there."""
    estimator, chunks = pipeline.estimator, {}
    for end in ends:
        if (first := estimator.step) < end and not all(estimator.stop_reasons):
            chunks[first] = pipeline.advance(end, record)
    return chunks, estimator.step, action(pipeline)
