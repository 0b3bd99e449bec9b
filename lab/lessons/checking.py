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
    def report(done: int, share: float) -> None:
        progress.report({"steps": (done + share) / len(steps)})

    for done, step in enumerate(steps):
        report(done, 0)
        try:
            outcomes[experiment_key(step)] = own_figures(step, executor, progress.stop, partial(report, done))
        except UserError as error:
            outcomes[experiment_key(step)] = error.notice
    return outcomes
