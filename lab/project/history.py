"""A project's runs, and its openings of the test set."""

from dataclasses import dataclass, field

from lab.evaluate.scoring import Scoring
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.storable import Array, Record


@dataclass(frozen=True)
class HistoryEntry:
    """A run, and the learner's choices that make one model of it. The choices may change; a finished run may not."""

    run: Run
    scoring: Scoring = field(default_factory=Scoring)
    kept: int | None = None

    @property
    def spec(self) -> Spec:
        spec = self.run.spec
        return spec if spec.scoring == self.scoring else spec.having(scoring=self.scoring)

    @property
    def step(self) -> int:
        return self.run.final_step if self.kept is None else self.kept


@dataclass(frozen=True, eq=False)
class Opening(Record):
    """One look at the test set."""

    number: int  # 1 for the first on this data
    spec: Spec
    step: int
    outputs: Array  # empty if they must be worked out again

    @property
    def fair(self) -> bool:
        return self.number == 1

    def has_weights_of(self, spec: Spec, step: int) -> bool:
        """Training is deterministic, so any run that trains alike up to this step gives the same model."""
        return step == self.step and spec.shared_steps(self.spec) >= max(1, step)


@dataclass(frozen=True)
class Pin:
    """A run at one step, which is shown beside later runs."""

    number: int
    step: int
