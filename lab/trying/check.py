"""Scores new examples in the background, and then works out what decided those that fooled the model."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lab.data.collection import Example
from lab.experiment.result import Result
from lab.jobs.progress import Progress
from lab.trying.fooling import Fooling, Vectors
from lab.trying.occlusion import Occlusion
from lab.trying.reasons import Attempt, charged_to
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace

Decided = Occlusion | list[tuple[str, np.ndarray]]
MOST_SHOWN = 6


@dataclass(eq=False)
class Check:
    """It fills in while its task runs. The scores come first."""

    vectors: Vectors
    fooling: Fooling | None = None
    decided: dict[int, Decided] = field(default_factory=dict)  # for the first examples that it got wrong

    def run(self, result: Result, examples: Callable[[], Sequence[Example]], progress: Progress) -> "Check":
        with charged_to(result, progress.stop):
            self.fooling = fooling = Fooling.of(result, examples(), progress.stop, self.vectors)
            self.vectors = {e.digest: self.vectors[e.digest] for e in fooling.examples if e.digest in self.vectors}
            for done, place in enumerate(shown := fooling.fooled[:MOST_SHOWN], 1):
                progress.report({"examples": done / (len(shown) + 1)})
                attempt = Attempt.of(result, fooling.examples[place].content, progress.stop)
                decided = attempt.deciding_parts() if fooling.examples[place].photo else attempt.deciding_words()
                self.decided = self.decided | {place: decided}  # a page may be reading the old one
        return self


def checking(
    workspace: Workspace, result: Result, name: Hashable, examples: Callable[[], Sequence[Example]]
) -> BackgroundTask[Check]:
    """`name` stands for the examples. Their pretrained features are kept from one check to the next."""
    earlier = [task.value.vectors for task in workspace.tasks if isinstance(task.value, Check)]
    check = Check(dict(earlier[-1]) if earlier else {})
    start = partial(BackgroundTask, partial(check.run, result, examples), check)
    return workspace.tasks.get("fooling", (result.key, name), start)
