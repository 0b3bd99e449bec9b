"""A whole experiment as the query of an address. docs/sharing.md describes the format."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

from lab.columns.values import as_kind
from lab.data.catalog import SOURCES
from lab.data.collection import Collection
from lab.data.dataset import Source
from lab.data.own import OWN_SOURCES, FromFile, Own
from lab.data.pretrained import MayBePretrained
from lab.data.tabular import Tabular
from lab.evaluate.scoring import Scoring
from lab.experiment.spec import PARTS, Spec
from lab.i18n.text import Message, joined, msg, translated
from lab.instruments.catalog import INSTRUMENTS
from lab.instruments.instrument import Instrument
from lab.models.catalog import MODELS
from lab.notices import UserError, listed, shortened
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan
from lab.project.locks import KIND, Locks
from lab.project.project import Project
from lab.settings import digest
from lab.sharing.fields import compact, fields_of, read_settings

T = TypeVar("T")
VERSION = 2
MOST_CHARACTERS = 16_000
_LONGEST_REASON = 500  # characters; it may quote the link
_PARTS = ("data", "split", "model", "scoring", "folds", "instrument")
_OWN_NAMES = (*_PARTS, "file", "hide", "lock", "v")


class NeedsFile(UserError):
    """The link is sound, but its data is not here."""


@dataclass(frozen=True)
class Link:
    spec: Spec
    folds: FoldPlan = field(default_factory=FoldPlan)
    locks: Locks = field(default_factory=Locks)
    instrument: Instrument | None = None

    @classmethod
    def of(cls, project: Project) -> "Link":
        return cls(project.spec, project.folds, project.locks, project.instrument)

    @classmethod
    def to_share(cls, project: Project) -> "Link":
        """With the locks chosen for others, unless the project is itself locked."""
        spec, locks = project.spec, project.locks or project.locks_to_share
        if locks.is_locked("scoring", "score"):  # the lab's own choice would follow the model
            spec = spec.having(scoring=spec.scoring.changed(score=spec.metric))
        return cls(spec, project.folds, locks, project.instrument)

    def opened_in(self, project: Project) -> Project:
        return project.following(self.spec, self.folds, self.locks, self.instrument)

    @property
    def control_names(self) -> set[str]:
        """All that can be hidden or locked."""
        parts = {part: getattr(self.spec, part) for part in PARTS} | {"folds": self.folds}
        return {*parts, *(f"{part}.{name}" for part, each in parts.items() for name in (KIND, *each.controls()))}

    def query(self) -> dict[str, str]:
        spec, locks = self.spec, self.locks.among(self.control_names)
        query = _data_fields(spec.data)
        if len(urlencode(query)) > MOST_CHARACTERS - 4000:  # a large drawing
            query = {"data": spec.data.key, "file": spec.data.name, "file.id": digest(spec.data)[:12]}
        query |= {"split": spec.split.ratio} | fields_of("split", spec.split)
        del query["split.validation"], query["split.test"]  # the ratio has them
        query |= {"model": spec.model.key} | fields_of("model", spec.model)
        query |= fields_of("scoring", spec.scoring) | fields_of("folds", self.folds)
        if self.instrument:
            query |= {"instrument": self.instrument.key} | fields_of("instrument", self.instrument)
        limits = {"hide": locks.hidden, "lock": locks.locked}
        # The version comes last, so that a link that was cut short lacks it.
        return query | {key: ",".join(sorted(names)) for key, names in limits.items() if names} | {"v": str(VERSION)}

    @property
    def needs_file(self) -> bool:
        return "file" in self.query()


def as_text(query: Mapping[str, str]) -> str:
    return urlencode(query, safe=",/")


def holds_experiment(query: Mapping[str, str]) -> bool:
    """Other names belong to a page, or were added by a mail or chat program."""
    return any(key.partition(".")[0] in _OWN_NAMES for key in query)


def read_link(query: Mapping[str, str], available: Iterable[Source] = ()) -> Link:
    """`available` is the data that the learner has here, which the link may name but cannot carry."""
    if len(as_text(query)) > MOST_CHARACTERS:
        raise UserError(
            msg("This link is too long: the limit is {most:,} characters. Ask for a saved file.", most=MOST_CHARACTERS)
        )
    if not (version := re.match(r"[0-9]+", query.get("v", ""))):  # a sentence's punctuation may follow it
        raise UserError(
            msg("This link seems to be cut short: it should end in v={version}. Copy all of it again.", version=VERSION)
        )
    if version[0] not in ("1", "2"):
        raise UserError(
            msg("This link needs a newer Holdout Lab. Its version is {version}.", version=listed([version[0]]))
        )
    try:
        return read_fields(query, available)
    except NeedsFile:
        raise
    except UserError as error:
        reason = (
            error.text if len(error.text) <= _LONGEST_REASON else shortened(translated(error.text), _LONGEST_REASON)
        )
        raise UserError(msg("This link cannot be opened. {reason}", reason=reason)) from None


def read_fields(query: Mapping[str, str], available: Iterable[Source] = ()) -> Link:
    """Both versions, and lessons, are read alike."""
    model = read_settings("model", _entry(MODELS, query.get("model", "network"), _no_model)(), query)
    shares = SplitPlan().with_ratio(query.get("split", "64/16/20"))
    ratio = {"split.validation": str(shares.validation), "split.test": str(shares.test)}
    split, instrument = read_settings("split", shares, ratio | dict(query)), None
    if "instrument" in query:
        instrument = read_settings("instrument", _entry(INSTRUMENTS, query["instrument"], _no_instrument)(), query)
    folds, scoring = read_settings("folds", FoldPlan(), query), read_settings("scoring", Scoring(), query)
    locks = Locks(*(frozenset(filter(None, query.get(key, "").split(","))) for key in ("hide", "lock")))
    link = Link(Spec(_read_data(query, available), split, model, scoring), folds, locks, instrument)
    if unknown := sorted((locks.hidden | locks.locked) - link.control_names):
        raise UserError(msg("There is no control called {name} to hide or lock.", name=listed(unknown)))
    return link


def _entry(catalog: Mapping[str, T], key: str, unknown: Callable[[Message], Message]) -> T:
    if key not in catalog:
        raise UserError(joined([unknown(listed([key])), msg("Choose from: {choices}.", choices=", ".join(catalog))]))
    return catalog[key]


def _no_model(name: Message) -> Message:
    return msg("There is no model called {name}.", name=name)


def _no_instrument(name: Message) -> Message:
    return msg("There is no instrument called {name}.", name=name)


def _no_data(name: Message) -> Message:
    return msg("There is no data set called {name}.", name=name)


def file_id(source: Source) -> str:
    return (source.file.digest if isinstance(source, FromFile) else digest(_bare(source)))[:12]


def _bare(source: Source) -> Source:
    """The learner's data before any choice was made about it."""
    if not isinstance(source, Own):
        return source
    bare = read_settings("data", source, {})
    return bare.plain if isinstance(bare, MayBePretrained) else bare


def _data_fields(source: Source) -> dict[str, str]:
    if source.key not in SOURCES and not isinstance(source, Own):
        return {"data": source.key}
    fields = fields_of("data", source)
    if isinstance(source, Tabular) and source.orders:  # as places in the alphabet, since the levels are data
        levels = {name: _levels(source, name) for name, _ in source.orders}
        fields["data.orders"] = compact(
            [(n, [levels[n].index(v) for v in order if v in levels[n]]) for n, order in source.orders]
        )
    file = {"file": source.name, "file.id": file_id(source)} if isinstance(source, Own) else {}
    return {"data": source.key} | file | fields


def _levels(source: Tabular, name: str) -> list[str]:
    return sorted(as_kind(source.table().cells[source.column(name)], "nominal")[0].cat.categories)


def _read_data(query: Mapping[str, str], available: Iterable[Source]) -> Source:
    key, fields = query.get("data", "singapore"), dict(query)
    alike = [source for source in available if source.key == key]
    if "file" in query or key in (*OWN_SOURCES, Collection.key):
        source = next((each for each in alike if file_id(each) == query.get("file.id")), None)
        if source is None:
            raise NeedsFile(
                msg(
                    "This link needs the data {name}, which a link cannot carry. Upload that same file on the Data "
                    "page, or open a saved file on the Share page.",
                    name=listed([query.get("file", key)]),
                )
            )
    elif alike and key not in SOURCES:
        return alike[0]
    else:
        source = _entry(SOURCES, key, _no_data)()
    places = fields.pop("data.orders", None) if isinstance(source, Tabular) else None
    if "file" not in query or isinstance(source, Own):  # a large drawing is named with all its settings
        source = read_settings("data", source, fields)
    return (_with_orders(source, places) if places and isinstance(source, Tabular) else source).prepared()


def _with_orders(source: Tabular, places: str) -> Tabular:
    try:
        orders = [
            (name, [levels[p] for p in order])
            for name, order in json.loads(places)
            for levels in [_levels(source, name)]
        ]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise UserError(msg("The order given for a column is damaged.")) from None
    return source.changed(orders=orders)
