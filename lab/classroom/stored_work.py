"""A learner's work as the teacher reads it.

It comes from the store, and never from the learner's session. So reading it cannot change it, or wake their training.
"""

from dataclasses import dataclass

from lab.experiment.result import Result
from lab.jobs.executor import Executor
from lab.project.history import HistoryEntry
from lab.project.notebook import Notebook
from lab.project.project import Project
from lab.storage.codec import StoredCheckpoint
from lab.storage.store import Listed, store
from lab.workspace.models import ModelCache
from lab.workspace.stored import read_project
from lab.workspace.user import ANSWERS, LESSON


@dataclass(frozen=True, eq=False)
class StoredWork:
    project: Project
    checkpoint: StoredCheckpoint | None = None

    @property
    def latest(self) -> HistoryEntry | None:
        """The run on show, or else the last one that was trained."""
        entry, trained = self.project.entry, self.project.trained
        return entry if entry and entry.run.step else trained[-1] if trained else None

    def result(self, entry: HistoryEntry, executor: Executor) -> Result:
        """On the reader's share of the workers."""
        models = ModelCache(executor)
        models.add_stored(entry.run.spec, self.checkpoint)
        return models.result_in(self.project, entry)


def projects_of(user: str) -> list[Listed]:
    """Their own, and those of lessons and challenges. The latest first."""
    return [each for each in store().listing(user, "") if each.key != ANSWERS and not each.deleted]


def sheet_key(assignment: int) -> str:
    """Stands for that assignment where a notebook has a lesson's key."""
    return f".assignment-{assignment}"


def assignment_key(assignment: int) -> str:
    """Of the project in which a learner runs that assignment's experiments."""
    return LESSON + sheet_key(assignment)


def own_key(user: str) -> str:
    """Of the project that they have open."""
    opened = store().last_opened(user)
    return opened[0] if opened else ""


def read_work(user: str, key: str) -> StoredWork:
    """An empty project if they have none under that key."""
    return StoredWork(*(read_project(user, key) or (Project(), None)))


def read_answers(user: str) -> Notebook:
    return read_work(user, ANSWERS).project.notebook
