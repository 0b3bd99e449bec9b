"""Frozen, bounded settings. A field's declaration also gives its control, its help and its validation."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lab.i18n.text import Message, joined, msg, numeral, verbatim
from lab.notices import UserError

Task = Literal["classification", "regression"]
# A dial sits beside the live picture and acts while it moves; "internal" settings have no control.
Place = Literal["dial", "shown", "folded", "internal"]


@dataclass(frozen=True, eq=False)
class Control:
    """How a setting is offered to the learner."""

    label: Message
    help: Message
    low: float | None = None
    high: float | None = None
    stops: Sequence[Any] = ()  # the positions of a slider; any value within the bounds is valid
    names: Mapping[Any, str] | None = None  # the choices, or words for special stops
    choices: Callable[[], Sequence[str]] | None = None  # too many or too costly to list up front
    place: Place = "folded"
    when: Callable[[Any, Task], bool] | None = None  # hides a setting that would have no effect

    def show(self, value: object) -> str:
        if self.names and value in self.names:
            return self.names[value]
        if isinstance(value, tuple) and len(value) > 12:
            return msg("{count:,} in all", count=len(value))
        if isinstance(value, Settings):
            chosen = ((value.controls()[name], each) for name, each in value if each is not None and each is not False)
            return self.show(tuple(msg("{name}: {value}", name=it.label, value=it.show(each)) for it, each in chosen))
        if value is None:
            return msg("automatic")
        if isinstance(value, Message):
            return value
        if isinstance(value, tuple):
            return joined(map(self.show, value), ", ") or msg("none")
        if isinstance(value, bool):
            return msg("on") if value else msg("off")
        return (
            numeral(value, ",g")
            if isinstance(value, float)
            else numeral(value)
            if isinstance(value, int)
            else str(value) or msg("none")
        )

    def stops_with(self, value: Any) -> list[Any]:
        """The slider's positions, with the present value among them."""
        return list(self.stops) if value in self.stops else sorted([*self.stops, value], key=_numbers_first)


def _numbers_first(stop: Any) -> float:
    return float("inf") if isinstance(stop, str) else stop


def setting(default: Any, label: Message, help: Message, **options: Any) -> Any:
    """Declare a field of `Settings`. The options are those of `Control`."""
    control = Control(label, help, **options)
    field = Field(default, ge=control.low, le=control.high)
    field.metadata.append(control)
    return field


def seed_setting(help: Message, place: Place = "folded") -> Any:
    return setting(0, msg("Random number (seed)"), help, low=0, high=2**31 - 1, place=place)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def controls(cls) -> dict[str, Control]:
        return {
            name: note
            for name, field in cls.model_fields.items()
            for note in field.metadata
            if isinstance(note, Control)
        }

    def offered(self, task: Task, *places: Place) -> dict[str, Control]:
        """The controls in those places that have an effect now."""
        return {
            name: control
            for name, control in self.controls().items()
            if control.place in places and (control.when is None or control.when(self, task))
        }

    def changed(self, **values: Any) -> Self:
        """A validated copy. Raises `UserError` naming the value and what is allowed."""
        try:
            return type(self)(**{**dict(self), **values})
        except ValidationError as error:
            raise UserError(self._complaint(error, values)) from None

    def _complaint(self, error: ValidationError, values: dict[str, Any]) -> Message:
        fault = error.errors()[0]
        if fault["type"] == "value_error":
            return verbatim(fault["ctx"]["error"].args[0])
        name = str(fault["loc"][0])
        control = self.controls().get(name)
        if control and control.low is not None:
            ends = {"low": control.show(control.low), "high": control.show(control.high)}
            is_whole = type(self).model_fields[name].annotation is int
            allowed = (
                msg("Use a whole number from {low} to {high}.", **ends)
                if is_whole
                else msg("Use a number from {low} to {high}.", **ends)
            )
        elif control and control.names:
            allowed = msg("Choose from: {choices}.", choices=", ".join(map(str, control.names)))
        else:
            allowed = verbatim(f"{fault['msg']}.")
        return joined([msg("The setting {name} cannot be {value}.", name=name, value=repr(values.get(name))), allowed])


def digest(*parts: Settings) -> str:
    """A cache key that is the same in every process."""
    text = "".join(type(part).__name__ + part.model_dump_json() for part in parts)
    return hashlib.sha256(text.encode()).hexdigest()[:24]
