"""A lesson that a teacher is writing. Unlike a lesson, it may be half done, so that every keystroke can be saved."""

import secrets
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from lab.data.pretrained import Blob
from lab.experiment.spec import AnySource

Asks = Literal["nothing", "options", "number", "written", "goal"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def having(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


class DraftOption(_Part):
    text: str = ""
    reason: str = ""


class DraftStep(_Part):
    """It keeps what was typed for one kind of question when the teacher tries another."""

    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    title: str = ""
    before: str = ""
    show: str = ""  # empty without an experiment
    settings: dict[str, str] = {}  # as in a link
    column: str = ""
    group: str = ""
    controls: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    asks: Asks = "nothing"
    question: str = ""
    options: tuple[DraftOption, ...] = (DraftOption(), DraftOption())
    right: int | None = None  # the place of the right option
    value: str = ""
    tolerance: float = 0
    goals: tuple[str, ...] = ()
    after: str = ""


class Draft(_Part):
    title: str = ""
    summary: str = ""
    origin: str = ""  # the key of the listed lesson that it was copied from
    steps: tuple[DraftStep, ...] = ()
    pictures: dict[str, Blob] = {}
    sources: tuple[AnySource, ...] = ()

    def place_of(self, step_id: str) -> int | None:
        return next((place for place, step in enumerate(self.steps) if step.id == step_id), None)

    def with_step(self, step_id: str, **fields: Any) -> Self:
        """Steps are named by their id, as another tab may have moved or removed one."""
        return self.having(steps=tuple(step.having(**fields) if step.id == step_id else step for step in self.steps))

    def without_step(self, step_id: str) -> Self:
        return self.having(steps=tuple(step for step in self.steps if step.id != step_id))

    def with_moved(self, step_id: str, by: int) -> Self:
        steps = list(self.steps)
        if (place := self.place_of(step_id)) is not None:
            steps.insert(max(0, place + by), steps.pop(place))
        return self.having(steps=tuple(steps))
