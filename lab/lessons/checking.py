"""Running a draft's experiments in the background, so that the editor can show which claims are true."""

from collections.abc import Hashable, Sequence
from functools import partial

from lab.instruments.instrument import Findings
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.lesson import Step
from lab.lessons.marking import experiment_key, own_figures
from lab.notices import Notice, UserError
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace

Outcomes = dict[Hashable, Findings | Notice]  # by `experiment_key`


def checking(workspace: Workspace, kind: str, steps: Sequence[Step]) -> BackgroundTask[Outcomes]:
    """One experiment after another. The value fills as they end. It cancels an earlier task of that kind."""
    outcomes: Outcomes = {}
    work = partial(_run, steps, workspace.executor, outcomes)
    return workspace.tasks.get(kind, frozenset(map(experiment_key, steps)), lambda: BackgroundTask(work, outcomes))


def _run(steps: Sequence[Step], executor: Executor, outcomes: Outcomes, progress: Progress) -> Outcomes:
    for done, step in enumerate(steps):
        progress.report({"steps": done / len(steps)})
        try:
            outcomes[experiment_key(step)] = own_figures(step, executor, progress.stop)
        except UserError as error:
            outcomes[experiment_key(step)] = error.notice
    return outcomes
