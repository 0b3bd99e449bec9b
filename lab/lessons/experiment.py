"""A step's experiment in a workspace: setting it up, and measuring the model on show."""

from lab.instruments.instrument import Findings
from lab.lessons.claims import CONDITION, all_hold, filled
from lab.lessons.lesson import Step
from lab.lessons.shows import SHOWS
from lab.project.project import Project
from lab.workspace.workspace import Workspace


def set_up(workspace: Workspace, step: Step, number: int) -> None:
    """Nothing is left of what the learner tried, but a run with the step's own settings is used again."""
    link = step.link
    assert link
    workspace.change(lambda project: link.opened_in(project).having(lesson_step=number, only_controls=step.controls))
    if (entry := workspace.project.current) and (entry.kept is not None or workspace.state.looking_back):
        workspace.change(Project.with_kept, None)
        workspace.view(entry.run.final_step)


def start(workspace: Workspace, step: Step) -> None:
    """Also takes up a run that was paused, in this step or an earlier one."""
    if SHOWS[step.show].trains:
        workspace.refit_if_quick()
        if not workspace.state.failure:
            workspace.train_to_the_end()


def measured(workspace: Workspace, step: Step) -> Findings | None:
    """Of what is on show. None while it is at work, and if only the learner can start it."""
    if SHOWS[step.show].trains:
        workspace.refit_if_quick()
        if not workspace.project.current:
            return None
    if step.show == "test" and is_changed(workspace, step):
        return None  # the test set is opened for one model only
    return step.measure(workspace)


def has_other_settings(workspace: Workspace, step: Step) -> bool:
    project, link = workspace.project, step.link
    return bool(link and (project.spec, project.folds, project.instrument) != (link.spec, link.folds, link.instrument))


def is_changed(workspace: Workspace, step: Step) -> bool:
    """Whether the model on show is another than the one that the step's question is about."""
    state = workspace.state
    stopped = state.run if SHOWS[step.show].trains and not (state.training or state.failure) else None
    before_the_end = stopped and not (stopped.finished and state.shown_step == stopped.final_step)
    return bool(before_the_end) or has_other_settings(workspace, step)


def explanation(step: Step, findings: Findings, changed: bool) -> str:
    """Prose without conditions of its own stands or falls with the step's claims."""
    text = step.explanation
    stands = not changed or CONDITION.search(text) or all_hold(step.claims.values(), findings)
    return filled(text, findings).strip() if stands else ""
