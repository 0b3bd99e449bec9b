"""A workspace and its copy in the store."""

import json
import logging
import time
from collections.abc import Callable

from lab.data_folder import StorageError
from lab.i18n.text import msg
from lab.notices import UserError
from lab.project.project import Project
from lab.storable import Blobs
from lab.storage.codec import Encoded, StoredCheckpoint, decode, encode
from lab.storage.store import ProjectWrite, store
from lab.workspace.pacing import count_runs
from lab.workspace.state import State
from lab.workspace.workspace import Workspace

_CHECKPOINT_SECONDS = 10  # between two that are stored while a run trains
_RUNS_A_SECOND = 30  # in a crowd, runs that have only trained on are saved at this rate, all together
_LARGEST_CHECKPOINT = 100_000_000


class Damaged(UserError):
    def __init__(self) -> None:
        super().__init__(msg("This project is damaged and cannot be opened. Your other projects are not affected."))


def read_project(user: str, key: str) -> tuple[Project, StoredCheckpoint | None] | None:
    if not (row := store().project(user, key)):
        return None
    try:
        return decode(row[0], store().blob), StoredCheckpoint(*json.loads(row[1])) if row[1] else None
    except (StorageError, MemoryError):  # the project may be sound
        raise
    except Exception as error:
        logging.getLogger(__name__).warning("A stored project cannot be read: %r", error)
        raise Damaged from None


class StoredWorkspace:
    def __init__(self, key: str, workspace: Workspace, checkpoint: StoredCheckpoint | None = None) -> None:
        self.key, self.workspace = key, workspace
        self.written: Project | None = workspace.project  # None makes the next save write it, changed or not
        self._encoded, self._checkpoint, self._checkpoint_at = Encoded(), checkpoint, time.monotonic()
        self._written_edits, self._written_at = 0, 0.0

    def load_checkpoint(self) -> None:
        if run := self.workspace.state.run:
            self.workspace.models.add_stored(run.spec, self._checkpoint)

    def pending(self) -> tuple[ProjectWrite, Callable[[], None]] | None:
        """What the store lacks, and what to call once that is written."""
        if self._can_wait(state := self.workspace.state):
            return None
        project, new = state.project, Blobs()
        checkpoint, changed = self._checkpoint_to_store(new), project is not self.written
        if not changed and checkpoint == self._checkpoint:
            return None
        encoded = encode(project, self._encoded, new)

        def written() -> None:
            if checkpoint != self._checkpoint:
                self._checkpoint, self._checkpoint_at = checkpoint, time.monotonic()
            self.written, self._encoded = project, encoded
            self._written_edits, self._written_at = state.edits, time.monotonic()

        write = ProjectWrite(
            key=self.key,
            title=project.title,
            runs=len(project.trained),
            changed=time.time() if changed else None,
            parts=encoded.parts,
            checkpoint=json.dumps(checkpoint) if checkpoint else None,
            digests=encoded.digests | ({checkpoint.digest} if checkpoint else set()),
            blobs=new,
        )
        return write, written

    def _can_wait(self, state: State) -> bool:
        """Steps that were not saved come back by training, with the same numbers."""
        has_only_trained = state.training and self.written is not None and state.edits == self._written_edits
        seconds = count_runs() / _RUNS_A_SECOND
        return has_only_trained and seconds > 0.5 and time.monotonic() - self._written_at < seconds

    def _checkpoint_to_store(self, new: Blobs) -> StoredCheckpoint | None:
        """The one nearest to the model on show."""
        state, stored = self.workspace.state, self._checkpoint
        if not (entry := state.entry):
            return None
        spec = entry.run.spec
        stored = stored if stored and stored.fits(spec) and stored.step <= entry.step else None
        if state.training and time.monotonic() - self._checkpoint_at < _CHECKPOINT_SECONDS:
            return stored
        nearest = self.workspace.models.nearest(spec, entry.step)
        is_better = nearest.step > (stored.step if stored else 0) and len(nearest.state) <= _LARGEST_CHECKPOINT
        return StoredCheckpoint.of(spec, nearest, new) if is_better else stored
