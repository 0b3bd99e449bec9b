"""A workspace at one moment, for readers that must not wait for its lock."""

from dataclasses import dataclass
from functools import cached_property

from lab.experiment.run import Run
from lab.notices import Notice
from lab.project.history import HistoryEntry
from lab.project.project import Project


@dataclass(frozen=True, eq=False)
class State:
    project: Project
    training: bool = False  # of the run on show
    viewed: int | None = None  # the step that the learner has gone back to
    failure: Notice | None = None
    edits: int = 0  # counts the changes of the project, other than steps of training

    @cached_property
    def entry(self) -> HistoryEntry | None:
        return self.project.entry

    @property
    def run(self) -> Run | None:
        return self.entry.run if self.entry else None

    @cached_property
    def stale(self) -> bool:
        return self.entry is not None and self.entry.spec != self.project.spec

    @property
    def finished(self) -> bool:
        """Whether the present settings have been trained to the end."""
        return bool(self.run and self.run.finished and not self.stale)

    @property
    def can_go_further(self) -> bool:
        return bool(self.run and self.finished and not self.run.stop_reason and not self.run.spec.model.refits_at_once)

    @property
    def shown_step(self) -> int:
        if not self.entry:
            return 0
        return self.entry.run.step if self.training else self.entry.step if self.viewed is None else self.viewed

    @property
    def chosen_step(self) -> int | None:
        """None while it trains: the run then counts with all its steps."""
        return None if self.training else self.project.chosen_step()

    @property
    def looking_back(self) -> bool:
        """Whether the live view shows another step than the model's."""
        return bool(self.entry and not self.training and self.shown_step != self.entry.step)

    @property
    def notices(self) -> list[Notice]:
        return [*filter(None, [self.failure]), *(self.run.notices if self.run else ())]
