"""The changes to a draft that need more than setting a field."""

import hashlib
from contextlib import suppress
from dataclasses import replace

from lab.i18n.text import msg
from lab.instruments.catalog import INSTRUMENTS
from lab.lessons.drafts import draft_of, without_unused
from lab.lessons.files import parsed_text
from lab.lessons.shows import SHOWS
from lab.notices import UserError
from lab.project.draft import Draft, DraftStep
from lab.project.project import Project
from lab.sharing.link import Link, file_id, read_fields

_ALWAYS_WRITTEN = ("data", "file", "file.id", "model")


def with_new_step(draft: Draft, step: DraftStep, after: str) -> Draft:
    place = len(draft.steps) if (found := draft.place_of(after)) is None else found + 1
    return draft.having(steps=(*draft.steps[:place], step, *draft.steps[place:]))


def with_experiment(draft: Draft, step_id: str, project: Project, show: str) -> Draft:
    """The step gets the project's settings, and the draft its data, if no link could carry that."""
    if project.lacks_target(project.spec.data):
        raise UserError(msg("Choose your table's target on the Data page first."))
    spec = project.spec.stopped_at(project.chosen_step())
    # The lab's own choice of a score would follow the model that a learner picks.
    spec = spec.having(scoring=spec.scoring.changed(score=spec.metric))
    link = Link(spec, project.folds, instrument=project.instrument if show in INSTRUMENTS else None)
    settings, place = _fewest_settings(link), draft.place_of(step_id)
    if place is None:
        return draft
    controls = tuple(name for name in draft.steps[place].controls if name in link.control_names)
    draft = draft.with_step(step_id, settings=settings, controls=controls, show=show)
    if "file" in settings:
        others = (each for each in draft.sources if (each.key, file_id(each)) != (spec.data.key, settings["file.id"]))
        draft = draft.having(sources=(*others, spec.data))
    return draft.having(sources=without_unused(draft).sources)


def _fewest_settings(link: Link) -> dict[str, str]:
    """Without those that a lab block means anyway, so that the Markdown stays readable."""
    fields = {name: value for name, value in link.query().items() if name != "v"}
    usual: dict[str, str] = {}
    with suppress(UserError):
        kinds = {name: value for name, value in fields.items() if name in (*_ALWAYS_WRITTEN, "instrument")}
        usual = read_fields(kinds, [link.spec.data]).query()
    # Own data keeps all its settings, as steps on one file share the copy that the draft holds.
    kept = ("data.",) if "file" in fields else ()
    return {
        name: value
        for name, value in fields.items()
        if name in _ALWAYS_WRITTEN or name.startswith(kept) or value != usual.get(name)
    }


def with_show(draft: Draft, step: DraftStep, show: str) -> Draft:
    """An instrument's settings fit no other view."""
    assert show in SHOWS
    settings = {name: value for name, value in step.settings.items() if not name.startswith("instrument")}
    return draft.with_step(step.id, show=show, settings=settings)


def with_picture(draft: Draft, step_id: str, picture: bytes, description: str) -> Draft:
    """It goes at the end of the step's text. `picture` is as `picture_from` gives it."""
    name, words = hashlib.sha256(picture).hexdigest()[:8] + ".webp", "".join(c for c in description if c not in "[]\\`")
    steps = tuple(
        step.having(before=f"{step.before.rstrip()}\n\n![{words}]({name})".lstrip()) if step.id == step_id else step
        for step in draft.steps
    )
    return without_unused(draft.having(steps=steps, pictures=draft.pictures | {name: picture}))


def with_markdown(draft: Draft, text: str) -> Draft:
    lesson = replace(parsed_text("", text, draft.sources), pictures=draft.pictures)
    return draft_of(lesson, draft.origin)
