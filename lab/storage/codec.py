"""A project as JSON. Each run, file and array is a blob of its own, so a change rewrites only what it touched."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pydantic import TypeAdapter

from lab import models
from lab.experiment.checkpoints import Checkpoint
from lab.experiment.spec import Spec
from lab.optional_torch import HAS_TORCH
from lab.project.project import Project
from lab.storable import Blobs

_LISTS = ("history", "openings", "comparison", "earlier_data")


class _Part(NamedTuple):
    value: object  # held, so that its id stays its own
    stored: str  # its JSON or, for an item of a list, the digest of that
    uses: frozenset[str]


@dataclass(frozen=True)
class Encoded:
    parts: str = "{}"
    digests: frozenset[str] = frozenset()
    by_id: dict[tuple[str, int], _Part] = field(default_factory=dict)


@cache
def _adapters() -> dict[str, TypeAdapter[Any]]:
    types: dict[str, Any] = {each.name: each.type for each in fields(Project)}
    return {name: TypeAdapter(get_args(kind)[0] if name in _LISTS else kind) for name, kind in types.items()}


def encode(project: Project, last: Encoded, new: Blobs) -> Encoded:
    """Values that are the very objects of the last encoding are not encoded again. The others' blobs go into `new`."""
    by_id = {}

    def part(name: str, value: object) -> str:
        if not (found := last.by_id.get((name, id(value)))):
            blobs = Blobs()
            text = _adapters()[name].dump_json(value, context=blobs)
            stored = blobs.put(text) if name in _LISTS else text.decode()
            found = _Part(value, stored, frozenset(blobs))
            new.update(blobs)
        by_id[name, id(value)] = found
        return found.stored

    values = ((name, getattr(project, name)) for name in _adapters())
    parts = {
        name: [part(name, each) for each in value] if name in _LISTS else part(name, value) for name, value in values
    }
    return Encoded(json.dumps(parts), frozenset().union(*(each.uses for each in by_id.values())), by_id)


class _StoredBlobs(Blobs):
    def __init__(self, read: Callable[[str], bytes]) -> None:
        super().__init__()
        self._read = read

    def __missing__(self, digest: str) -> bytes:
        return self.setdefault(digest, self._read(digest))


def decode(parts: str, read: Callable[[str], bytes]) -> Project:
    blobs = _StoredBlobs(read)

    def value(name: str, text: str | bytes) -> Any:
        return _adapters()[name].validate_python(json.loads(text), context=blobs)

    values: dict[str, Any] = {
        name: tuple(value(name, blobs[each]) for each in part) if name in _LISTS else value(name, part)
        for name, part in json.loads(parts).items()
    }
    return Project(**values)


@cache
def _code_version() -> str:
    """A checkpoint is a pickle, which only the same estimators and libraries are sure to read."""
    sources = [path.read_bytes() for path in sorted(Path(models.__file__).parent.rglob("*.py"))]
    names = ["numpy", "scipy", "scikit-learn", *(["torch"] if HAS_TORCH else [])]
    libraries = [version(name).encode() for name in names]
    return hashlib.sha256(b"".join([*sources, *libraries])).hexdigest()[:16]


class StoredCheckpoint(NamedTuple):
    """Its bytes come from the lab's own workers, and never from or into a user's file."""

    spec: str
    step: int
    code: str
    digest: str

    @classmethod
    def of(cls, spec: Spec, checkpoint: Checkpoint, new: Blobs) -> "StoredCheckpoint":
        return cls(spec.key, checkpoint.step, _code_version(), new.put(checkpoint.state))

    def fits(self, spec: Spec) -> bool:
        return (self.spec, self.code) == (spec.key, _code_version())
