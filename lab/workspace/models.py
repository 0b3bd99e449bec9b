"""The checkpoints and recent answers behind a project's results. All of it can be dropped: replay brings it back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from threading import RLock

from lab.experiment.checkpoints import Checkpoint, Checkpoints
from lab.experiment.remote import RemoteModel
from lab.experiment.result import Result, answer_cache
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.jobs.executor import Executor
from lab.notices import UserError
from lab.project.history import HistoryEntry
from lab.project.project import Project
from lab.storage.codec import StoredCheckpoint
from lab.storage.store import store

RUNS_WITH_A_MODEL = 20
_RUNS_WITH_ALL_CHECKPOINTS = 3


class ModelCache:
    def __init__(self, executor: Executor) -> None:
        self._executor, self._lock, self._answers = executor, RLock(), answer_cache()
        self._checkpoints: dict[Spec, Checkpoints] = {}

    def remote(self, spec: Spec) -> RemoteModel:
        return RemoteModel(self._executor, training_data_for(spec), spec.model, checkpoints=self.checkpoints(spec))

    def result(self, entry: HistoryEntry) -> Result:
        remote = self.remote(entry.run.spec)
        remote.checkpoints.pinned = entry.step
        return Result(entry.spec, entry.step, entry.run, remote, self._answers)

    def result_in(self, project: Project, entry: HistoryEntry) -> Result:
        """With its test outputs, if that project has opened the test set for it."""
        opening = project.opening(entry.spec, entry.step)
        return replace(self.result(entry), test_outputs=opening.outputs if opening and opening.outputs.size else None)

    def add_stored(self, spec: Spec, stored: StoredCheckpoint | None) -> None:
        """Without it, the model comes back by replay."""
        if stored and stored.fits(spec):
            with suppress(LookupError, UserError):
                self.checkpoints(spec).add(Checkpoint(stored.step, store().blob(stored.digest)))

    def checkpoints(self, spec: Spec) -> Checkpoints:
        """A new spec starts with the checkpoints of the steps that it shares with others."""
        with self._lock:
            if spec not in self._checkpoints:
                new = Checkpoints()
                for other, theirs in self._checkpoints.items():
                    new.copy_from(theirs, spec.shared_steps(other))
                self._checkpoints[spec] = new
            return self._checkpoints[spec]

    def copy_from(self, other: "ModelCache", spec: Spec) -> None:
        self.checkpoints(spec).copy_from(other.checkpoints(spec), spec.model.steps)

    def keep_only(self, specs: Sequence[Spec]) -> None:
        """`specs` has the most important first. The later ones keep just their model's checkpoint."""
        with self._lock:
            self.checkpoints(specs[0])
            wanted = [spec for spec in dict.fromkeys(specs) if spec in self._checkpoints][:RUNS_WITH_A_MODEL]
            self._checkpoints = {spec: self._checkpoints[spec] for spec in wanted}
            for spec in wanted[_RUNS_WITH_ALL_CHECKPOINTS:]:
                self._checkpoints[spec].thin(most_bytes=0)

    def nearest(self, spec: Spec, step: int) -> Checkpoint:
        checkpoints = self._checkpoints.get(spec)
        return checkpoints.at_or_before(step) if checkpoints else Checkpoint()

    def clear(self) -> None:
        self._answers.clear()
        self._checkpoints = {}
