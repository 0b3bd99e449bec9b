"""Settings as readable text, and back."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from lab.i18n.text import msg
from lab.notices import UserError, listed
from lab.settings import Settings

S = TypeVar("S", bound=Settings)
_UPLOADED = ("file", "shots", "kind", "examples", "class_order", "vectors")
# Version 1 left defaults out, and lessons and typed links still do. These are what they mean, whatever today's are.
_DEFAULTS_1 = json.loads(Path(__file__).with_name("defaults_1.json").read_text(encoding="utf-8"))


def fields_of(part: str, settings: Settings) -> dict[str, str]:
    """Every setting but the empty ones, as 'part.name'. Never anything that was uploaded."""
    fields, controls = {}, settings.controls()
    for name, value in settings.model_dump(mode="json", exclude_none=True, exclude=set(_UPLOADED)).items():
        if isinstance(value, bool):
            fields[name] = "on" if value else "off"
        elif isinstance(value, list) and controls[name].place != "internal":
            fields[name] = ",".join(map(str, value)) or "none"
        elif value not in ("", [], {}):
            fields[name] = value if isinstance(value, str) else compact(value).removesuffix(".0")
    return {f"{part}.{name}": text for name, text in fields.items()}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def read_settings(part: str, settings: S, query: Mapping[str, str]) -> S:
    """Settings of that kind, from the fields called 'part.name'."""
    fields = {key.removeprefix(f"{part}."): text for key, text in query.items() if key.startswith(f"{part}.")}
    known = [name for name in settings.controls() if name not in _UPLOADED]
    if unknown := [name for name in fields if name not in known]:
        raise UserError(
            msg(
                "There is no setting called {name} here. Choose from: {choices}.",
                name=listed(unknown),
                choices=", ".join(known),
            )
        )
    defaults = _DEFAULTS_1.get(f"{part} {getattr(settings, 'key', '')}".strip(), {})
    return settings.changed(**defaults | {name: _value(settings, name, text) for name, text in fields.items()})


def _value(settings: Settings, name: str, text: str) -> Any:
    if type(settings).model_fields[name].annotation is str or not text.startswith(("[", "{")):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise UserError(msg("The list given for {name} is damaged or cut short.", name=name)) from None
