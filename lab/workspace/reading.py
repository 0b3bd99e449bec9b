"""Taking in a learner's own data in the background, as a large file takes seconds."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from lab.data.catalog import load
from lab.data.dataset import Source
from lab.data.tabular import Tabular
from lab.jobs.preload import return_memory
from lab.jobs.progress import Progress
from lab.reading.isolation import running_with
from lab.workspace.pool import SECONDS_OF_A_LARGE_FILE, reader_on
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace

TASK = "data"


@dataclass
class Outcome:
    source: Source | None = None  # also if it is then refused
    in_use: bool = False


def start_reading(
    workspace: Workspace, make: Callable[[], Source], is_wanted: Callable[[Source], bool] = lambda source: True
) -> BackgroundTask[Outcome]:
    """It becomes the project's data if it can be used and is wanted. Cancelled or refused, it changes nothing."""
    outcome, started = Outcome(), time.monotonic()

    def work(progress: Progress) -> Outcome:
        with running_with(reader_on(workspace.executor, progress.stop)):
            outcome.source = source = make()
            if is_wanted(source):
                progress.report({TASK: 0.1})
                if isinstance(source, Tabular):
                    source.table()
                    progress.report({TASK: 0.3})
                start = progress.fraction
                outcome.source = source = source.prepared(
                    lambda share: progress.report({TASK: start + (0.7 - start) * share}), workspace.project.sources
                )
                load(source)
                progress.report({TASK: 0.75})
                workspace.choose_data(source, progress.stop)
                outcome.in_use = True
        if time.monotonic() - started > SECONDS_OF_A_LARGE_FILE:
            return_memory()
        return outcome

    workspace.tasks.forget(workspace.tasks.find(TASK))
    return workspace.tasks.get(TASK, None, partial(BackgroundTask, work, outcome))
