"""Changing the open draft, and the boxes that are tied to its text."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lab.lessons.drafts import with_draft
from lab.project.draft import Draft, DraftStep
from lab.project.project import Project
from pages.shared.state import bound, change, current_project, project_name

MOST_LINE_CHARACTERS, MOST_PROSE_CHARACTERS = 500, 10_000


def open_draft() -> Draft:
    draft = current_project().draft
    assert draft
    return draft


def edit(update: Callable[..., Draft], *arguments: object, **options: object) -> None:
    def edited(project: Project) -> Project:
        assert project.draft
        return with_draft(project, update(project.draft, *arguments, **options))

    change(edited)


def edit_step(step: DraftStep, **fields: object) -> None:
    edit(Draft.with_step, step.id, **fields)


def latest(step: DraftStep) -> DraftStep:
    """For a callback: another one in the same rerun may have changed the step."""
    return next((each for each in open_draft().steps if each.id == step.id), step)


def go_to_step(number: int) -> None:
    st.query_params.from_dict({"draft": project_name(), "step": str(number)})


def tied(step: DraftStep, field: str, given_as: str = "value") -> dict[str, Any]:
    return bound(
        f"draft {field} {step.id}", getattr(step, field), lambda new: edit_step(step, **{field: new}), given_as
    )


def line_box(label: str, key: str, value: str, apply: Callable[[str], None], **options: Any) -> None:
    most = max(MOST_LINE_CHARACTERS, len(value))
    st.text_input(label, max_chars=most, live=True, **bound(f"draft {key}", value, apply), **options)


def step_line(label: str, step: DraftStep, field: str, **options: Any) -> None:
    line_box(
        label, f"{field} {step.id}", getattr(step, field), lambda text: edit_step(step, **{field: text}), **options
    )


def step_prose(label: str, step: DraftStep, field: str, **options: Any) -> None:
    """Its key starts with "typed", so assets/live/notes.js saves it while it is typed."""
    text = getattr(step, field)
    binding = bound(f"typed {field} {step.id}", text, lambda new: edit_step(step, **{field: new}))
    st.text_area(label, height="content", max_chars=max(MOST_PROSE_CHARACTERS, len(text)), **binding, **options)
