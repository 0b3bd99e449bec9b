"""The sealed test set, and the count of its openings."""

from dataclasses import dataclass

import numpy as np

from lab.evaluate.metrics import Decision
from lab.experiment.spec import Spec
from lab.workspace.run import Run


@dataclass(frozen=True, eq=False)
class Opening:
    number: int  # 1 for the first opening on this data
    run: int
    step: int
    spec: Spec
    decision: Decision  # fixed at the opening: tuning a threshold on the test rows would spend them too
    outputs: np.ndarray

    @property
    def fair(self) -> bool:
        return self.number == 1


class Seal:
    """Openings are counted for each data set. A new split or other features do not make its rows unseen again."""

    def __init__(self) -> None:
        self.openings: list[Opening] = []

    def count(self, spec: Spec) -> int:
        return sum(opening.spec.data.identity == spec.data.identity for opening in self.openings)

    def opening(self, run: Run, step: int) -> Opening | None:
        return next((each for each in self.openings if (each.run, each.step) == (run.number, step)), None)

    def open(self, run: Run, step: int, decision: Decision) -> Opening:
        """Looking again at the same model's score is no new opening."""
        outputs = run.outputs(step, "test")
        if not (opening := self.opening(run, step)):
            opening = Opening(self.count(run.spec) + 1, run.number, step, run.spec, decision, outputs)
            self.openings.append(opening)
        return opening

    def take_in(self, saved: list[Opening]) -> None:
        """Those that are here already do not count twice."""
        known = {(each.spec, each.step, each.number) for each in self.openings}
        self.openings += [each for each in saved if (each.spec, each.step, each.number) not in known]
