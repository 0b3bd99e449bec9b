"""From a draft to a lesson and back, and a teacher's drafts, each of which is stored as a project of its own."""

import secrets
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from lab.data.dataset import Source
from lab.file_names import file_name
from lab.i18n.text import _, msg
from lab.lessons.catalog import load_lessons
from lab.lessons.claims import FIGURE
from lab.lessons.files import SUFFIX, check_counts, check_length
from lab.lessons.lesson import Lesson, Option, Step
from lab.lessons.parser import LessonError, parse
from lab.lessons.prose import pictures_in
from lab.lessons.writer import step_markdown, to_markdown
from lab.notices import UserError
from lab.project.draft import Draft, DraftOption, DraftStep
from lab.project.project import Project
from lab.sharing.link import file_id
from lab.storage.store import Listed, store
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.user import DRAFT, UserSession

MOST_DRAFTS = 200


def draft_of(lesson: Lesson, origin: str = "") -> Draft:
    steps = tuple(map(_draft_step, lesson.steps))
    words = {"title": lesson.title, "summary": lesson.summary, "origin": origin}
    return Draft().having(**words, steps=steps, pictures=lesson.pictures, sources=lesson.sources)


def copy_of(listed: Lesson) -> Draft:
    return draft_of(listed, listed.key).having(title=_("{title} (my copy)", title=listed.title))


def _draft_step(step: Step) -> DraftStep:
    options = tuple(DraftOption(text=each.text, reason=each.reason.strip()) for each in step.options)
    return DraftStep(
        **{name: getattr(step, name) for name in ("title", "show", "settings", "column", "group", "question")},
        before=step.before.strip("\n"),
        controls=tuple(sorted(step.controls)),
        claims=tuple(step.claims.values()),
        asks="options" if options else step.asks or "nothing",
        options=options or DraftStep().options,
        right=next((place for place, each in enumerate(step.options) if each.right), None),
        value=step.value,
        tolerance=step.tolerance,
        goals=tuple(step.goals),
        after=step.after.strip("\n"),
    )


def markdown_of(draft: Draft) -> str:
    """Also of a draft with mistakes."""
    steps = [_unparsed(step, number) for number, step in enumerate(draft.steps, 1)]
    return to_markdown(Lesson("", "", title_of(draft), draft.summary, steps))


def title_of(draft: Draft) -> str:
    return draft.title.strip() or _("New lesson")


def _unparsed(step: DraftStep, number: int) -> Step:
    written = Step(step.title.strip() or _("Step {number}", number=number), 0, step.before)
    if step.show:
        written = replace(written, show=step.show, settings=step.settings, column=step.column, group=step.group)
        written.controls, written.claims = frozenset(step.controls), dict(enumerate(step.claims))
    if step.asks == "nothing":
        return written
    written = replace(written, question=step.question, after=step.after)
    if step.asks == "options":
        given = ((place, each) for place, each in enumerate(step.options) if each.text.strip())
        return replace(written, options=[Option(each.text, place == step.right, each.reason) for place, each in given])
    return replace(written, asks=step.asks, value=step.value, tolerance=step.tolerance, goals=list(step.goals))


def step_of(draft: Draft, step: DraftStep) -> Step:
    """Raises `UserError` with what is still missing or wrong."""
    written = _unparsed(step, (draft.place_of(step.id) or 0) + 1)
    if step.asks != "nothing" and not step.question.strip():
        raise UserError(msg("Write the question."))
    if step.asks == "options" and len(written.options) < 2:
        raise UserError(msg("Write two answers or more."))
    if step.asks == "options" and not any(option.right for option in written.options):
        raise UserError(msg("Choose which answer is the right one."))
    if step.asks == "goal" and not step.goals and step.show:
        raise UserError(msg("Add a condition to the goal."))
    if written.question and FIGURE.search(f"{step.before} {step.question}"):
        raise UserError(msg("A result in curly brackets can only stand in the explanation after the answer."))
    parsed, *following = _parsed_steps(step_markdown(written), draft.sources)
    if len(following) != 1 or (parsed.show, bool(parsed.question)) != (written.show, bool(written.question)):
        raise UserError(msg("The text of this step has a line with ``` that the lab cannot read. Remove it."))
    return parsed


def experiment_of(draft: Draft, step: DraftStep) -> Step:
    """The step with its experiment alone, which the editor needs while the question is not finished."""
    return step_of(draft, step.having(title="-", before="", asks="nothing", claims=(), controls=()))


@lru_cache(maxsize=500)
def _parsed_steps(markdown: str, sources: tuple[Source, ...]) -> list[Step]:
    """With an empty step after it, which a block that is not closed would swallow."""
    try:
        return parse("", f"# -\n{markdown}\n## -", sources).steps
    except LessonError as error:
        raise UserError(error.mistake) from None


def lesson_of(draft: Draft) -> Lesson:
    """With only the pictures and data that its steps use."""
    if not draft.steps:
        raise UserError(msg("This lesson has no step yet."))
    check_length(markdown_of(draft))
    steps = []
    for number, step in enumerate(draft.steps, 1):
        try:
            steps.append(step_of(draft, step))
        except UserError as error:
            raise UserError(msg("Step {number} is not ready. {reason}", number=number, reason=error.text)) from None
    used, key = without_unused(draft), draft.origin or file_name("lesson", title_of(draft), "")
    return Lesson(key, key + SUFFIX, title_of(draft), draft.summary.strip(), steps, used.pictures, used.sources)


def without_unused(draft: Draft) -> Draft:
    names = {name for step in draft.steps for text in (step.before, step.after) for name in pictures_in(text)}
    ids = {step.settings.get("file.id") for step in draft.steps if step.show}
    return draft.having(
        pictures={name: content for name, content in draft.pictures.items() if name in names},
        sources=tuple(source for source in draft.sources if file_id(source) in ids),
    )


def with_draft(project: Project, draft: Draft) -> Project:
    check_counts(len(draft.steps), len(draft.pictures), len(draft.sources))
    return project.having(draft=draft, name=title_of(draft))


def listed_drafts(session: UserSession) -> list[Listed]:
    """The latest first, and deleted ones too."""
    AUTOSAVE.flush()
    return store().listing(session.user, DRAFT)


def add_draft(session: UserSession, draft: Draft) -> str:
    """Returns the key of its project."""
    if len(listed_drafts(session)) >= MOST_DRAFTS:
        text = msg("You can have {most} lessons, and deleted ones count too. Delete some forever.", most=MOST_DRAFTS)
        raise UserError(text)
    session.check_room(0)
    (workspace := session.workspace(key := DRAFT + secrets.token_hex(6))).change(with_draft, draft)
    workspace.undo_stack.clear()
    return key


def find_draft(session: UserSession, key: str) -> Draft | None:
    return session.workspace(key).project.draft if key.startswith(DRAFT) and session.exists(key) else None


def lessons_of(session: UserSession) -> dict[str, Lesson]:
    """What a teacher can set: her own lessons that are ready, by their projects' keys, and then the listed ones."""
    own = {}
    for each in listed_drafts(session):
        if not each.deleted and (draft := find_draft(session, each.key)):
            with suppress(UserError):
                own[each.key] = lesson_of(draft)
    return own | load_lessons()[0]
