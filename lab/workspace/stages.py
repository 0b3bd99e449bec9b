"""Which stages of the work are done, and where the learner was last."""

from lab.project.project import Project
from lab.project.visits import Visits
from lab.workspace.user import UserSession


def _subjects(project: Project) -> dict[str, str]:
    """What each stage's pages show now. A tick goes when that changes."""
    if project.lacks_target(project.spec.data):
        return {}
    data, entry = project.spec.data.key, project.current
    model = {"check": entry.run.spec.key, "use": entry.run.spec.key} if entry and entry.run.step else {}
    return {"data": data, "split": data, **model}


def stages_done(session: UserSession) -> set[str]:
    """A trained model has its data and its split, whether or not their pages were opened."""
    subjects, seen = _subjects(session.workspace(session.active).project), session.answers.project.visits.seen
    looked_at = {stage for stage, subject in subjects.items() if seen.get(stage) == subject}
    return looked_at | ({"data", "split", "train"} if "check" in subjects else set())


def note_visit(session: UserSession, page: str, query: dict[str, str], stage: str | None) -> None:
    """It is kept beside the lessons' answers, so that looking at a project does not change it."""
    before, subjects = session.answers.project.visits, _subjects(session.workspace(session.active).project)
    seen = before.seen | {name: subject for name, subject in subjects.items() if name == stage}
    if (visits := Visits(page=page, query=query, seen=seen)) != before:
        session.answers.change(Project.having, visits=visits)
