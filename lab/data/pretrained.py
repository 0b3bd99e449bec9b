"""Own photos and sentences, as pixels and words or as the features that a pretrained model gives them."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, PlainSerializer

from lab.data.dataset import Dataset, Rows, Source, load
from lab.i18n.text import Message, msg, nmsg
from lab.notices import Fix, Notice, UserError
from lab.pretrained import NotInstalled, status
from lab.pretrained.catalog import PRETRAINED, Medium
from lab.pretrained.vectors import compute, key_of, packed, unpacked
from lab.settings import Control, Place, Task, setting

Features = Literal["plain", "pretrained"]
PLAIN_NAMES: dict[Medium, Message] = {"photos": msg("Pixels"), "sentences": msg("Words")}
MOST_ROWS = 20_000
_PLAIN_SETTINGS = ("side", "colour", "words", "counting")
_MOST_ROWS_BY_DEFAULT = {"photos": 10_000, "sentences": 3000}  # more take over a minute on a laptop
_USE_PLAIN = {
    "photos": Fix(msg("Use pixels"), "data", {"features": "plain"}),
    "sentences": Fix(msg("Use words"), "data", {"features": "plain"}),
}


def _dump_blob(content: bytes, info: Any) -> object:
    return "" if not content else zlib.crc32(content) if info.context is None else info.context.put(content)


def _load_blob(value: Any, info: Any) -> Any:
    return value if info.context is None else info.context[value] if value else b""


Blob = Annotated[bytes, BeforeValidator(_load_blob), PlainSerializer(_dump_blob)]


@cache
def _names(kind: Medium) -> pd.Index:
    return pd.Index([f"feature {number + 1}" for number in range(PRETRAINED[kind].width)])


def feature_rows(kind: Medium, vectors: np.ndarray) -> pd.DataFrame:
    """The encoder knows pretrained features by their being float32."""
    return pd.DataFrame(vectors.astype(np.float32), columns=_names(kind), copy=False)


def new_feature_rows(kind: Medium, examples: Sequence[Any]) -> pd.DataFrame:
    _check_count(len(examples))
    return feature_rows(kind, compute(kind, list(examples)))


def _check_count(rows: int, *fixes: Fix) -> None:
    if rows > MOST_ROWS:
        text = nmsg(
            "This has {count:,} row, and the limit for pretrained features is {most:,}.",
            "This has {count:,} rows, and the limit for pretrained features is {most:,}.",
            rows,
            most=MOST_ROWS,
        )
        raise UserError(text, *fixes)


class MayBePretrained(Source):
    """The vectors are part of the source, so they are stored and saved with it, and no other learner can reach them.

    List this before the source's other bases: their `load` gives the plain features.
    """

    features: Features = setting(
        "plain",
        msg("Features"),
        msg("A pretrained model has already learned from millions of examples. It describes what yours show or mean."),
        names={"plain": msg("Pixels or words"), "pretrained": msg("Pretrained")},
        place="internal",
    )
    vectors: tuple[Blob, ...] = setting(
        (), msg("Pretrained features"), msg("What the pretrained model gave for each example."), place="internal"
    )

    def _plain_dataset(self) -> Dataset:
        return super().load()  # type: ignore[safe-super]

    def _examples(self, plain: Dataset, report: Callable[[float], None]) -> Sequence[Any]:
        """What the pretrained model is given."""
        return plain.examples

    def _keys(self, plain: Dataset) -> list[str]:
        return [key_of(example) for example in plain.examples]

    @property
    def plain(self) -> Self:
        """The same rows as pixels or words."""
        return self if (self.features, self.vectors) == ("plain", ()) else self.changed(features="plain", vectors=())

    def offered(self, task: Task, *places: Place) -> dict[str, Control]:
        controls = super().offered(task, *places)
        if self.features == "pretrained" and load(self.plain).medium:
            return {name: control for name, control in controls.items() if name not in _PLAIN_SETTINGS}
        return controls

    def with_best_features(self) -> Self:
        """Pretrained, if the model is installed now. The choice then stays, whatever is installed later."""
        if not any(status(kind).installed for kind in PRETRAINED):
            return self
        try:
            plain = load(self.plain)
        except UserError:  # the learner is asked to mend it
            return self
        if (kind := plain.medium) and status(kind).installed and len(plain.rows) <= _MOST_ROWS_BY_DEFAULT[kind]:
            return self.changed(features="pretrained")
        return self

    def prepared(self, report: Callable[[float], None] = lambda share: None, earlier: Sequence[Source] = ()) -> Self:
        if self.features == "plain" or not (kind := (plain := load(self.plain)).medium):
            return self
        alike = [
            each for each in (self, *earlier) if isinstance(each, MayBePretrained) and each.identity == self.identity
        ]
        known = {chunk: chunk for each in alike for chunk in each.vectors}  # so that memory holds each once
        chunks = tuple(known.get(each, each) for each in packed(kind, self._vectors(plain, report, list(known))))
        return self if chunks == self.vectors else self.changed(vectors=chunks)

    def _vectors(
        self, plain: Dataset, report: Callable[[float], None] = lambda share: None, chunks: Sequence[bytes] = ()
    ) -> dict[str, np.ndarray]:
        """Only those that no chunk holds are computed."""
        kind, keys, known = cast(Medium, plain.medium), self._keys(plain), dict[str, np.ndarray]()
        _check_count(len(keys), _USE_PLAIN[kind])
        missing = set(keys)
        for chunk in chunks or self.vectors:
            found = unpacked(kind, chunk)
            known |= {key: found[key] for key in missing.intersection(found)}
            missing.difference_update(found)
            if not missing:
                break
        if new := {key: at for at, key in enumerate(keys) if key not in known}:
            if not status(kind).installed:
                raise NotInstalled(kind, _USE_PLAIN[kind])
            examples = self._examples(plain, lambda share: report(share / 2))
            start = 0 if examples is plain.examples else 0.5
            vectors = compute(kind, [examples[at] for at in new.values()], lambda s: report(start + (1 - start) * s))
            known |= dict(zip(new, vectors, strict=True))
        return {key: known[key] for key in keys}

    def load(self) -> Dataset:
        if self is self.plain:
            return self._plain_dataset()
        plain = load(self.plain)
        if self.features == "plain":
            return plain
        if not (kind := plain.medium):
            text = msg("Pretrained features work only when one text column is the only feature, so they are not used.")
            return replace(plain, notices=(*plain.notices, Notice("not-pretrained", "info", text)))
        vectors = self._vectors(plain)
        features = feature_rows(kind, np.array([vectors[key] for key in self._keys(plain)]))
        examples = self._examples(plain, lambda share: None)
        return replace(plain, rows=Rows(features, plain.rows.targets), picture=(), contents=examples, pretrained=kind)

    def rows_for(self, examples: Sequence[Any]) -> pd.DataFrame:
        kind = load(self).pretrained
        return new_feature_rows(kind, examples) if kind else super().rows_for(examples)
