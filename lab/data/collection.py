"""Photos or sentences that a learner collects one by one."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, model_validator

from lab.columns.values import Conversion
from lab.data.dataset import Column, Dataset, Medium, Rows, Source, class_notices, labels_as_targets, with_copies
from lab.data.own import Own
from lab.data.pictures import Photos
from lab.data.pretrained import Blob, MayBePretrained
from lab.i18n.text import msg
from lab.notices import UserError
from lab.prepare.by_class import ONLY_TRAINING
from lab.prepare.groups import merged_groups
from lab.pretrained.vectors import key_of
from lab.reading.pictures import PHOTO_SIDE, PictureSet, shrunk, small_pixels
from lab.settings import Control, Place, Task, setting

__all__ = ["MOST_CHARACTERS", "MOST_EXAMPLES", "PHOTO_SIDE", "Collection", "Example", "shrunk"]

MOST_EXAMPLES, MOST_CHARACTERS = 10_000, 2000
_TEXT = "text"


class Example(BaseModel):
    """One photo or one sentence, with its class."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    label: str
    group: str = ""  # shared by the examples of one recording; an example without one stands alone
    photo: Blob = b""  # as `shrunk` gives it
    text: str = ""
    turn: int | None = Field(None, ge=ONLY_TRAINING, le=10 * MOST_EXAMPLES)  # decides its part of the split

    @property
    def content(self) -> bytes | str:
        return self.photo or self.text

    @cached_property
    def digest(self) -> str:
        """Of the photo or text alone."""
        return key_of(self.content)

    def fits(self, kind: Medium) -> bool:
        if kind == "photos":
            return bool(self.photo) and not self.text
        return 0 < len(self.text) <= MOST_CHARACTERS and not self.photo

    def __hash__(self) -> int:
        return hash((self.label, self.photo, self.text))

    def changed(self, **values: Any) -> Self:
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | values)


def with_turns(examples: Sequence[Example]) -> tuple[Example, ...]:
    """An example without a turn gets its recording's, or else the first that is free in its class."""
    taken = {(each.label, each.turn) for each in examples}
    of_group = {each.group: each.turn for each in examples if each.group and each.turn is not None}
    counters = defaultdict[str, Iterator[int]](itertools.count)

    def turn_of(example: Example) -> int:
        if example.group in of_group:
            return of_group[example.group]
        turn = next(turn for turn in counters[example.label] if (example.label, turn) not in taken)
        return of_group.setdefault(example.group, turn) if example.group else turn

    return tuple(each.model_copy(update={"turn": turn_of(each)}) if each.turn is None else each for each in examples)


def checksum(examples: Sequence[Example]) -> str:
    return hashlib.sha256(repr([(e.label, e.group, e.turn, e.digest) for e in examples]).encode()).hexdigest()


def _dump_examples(examples: tuple[Example, ...], info: Any) -> object:
    """Cache keys need only a checksum."""
    if info.context is None:
        return checksum(examples)
    return [each.model_dump(context=info.context) for each in examples]


class Collection(MayBePretrained, Own, Photos):
    key, title, question = "collection", msg("Your examples"), msg("Which class does an example belong to?")

    kind: Medium = setting("photos", msg("Kind"), msg("Whether these are photos or sentences."), place="internal")
    examples: Annotated[tuple[Example, ...], PlainSerializer(_dump_examples)] = setting(
        ..., msg("Examples"), msg("Each example with its class."), place="internal"
    )
    class_order: tuple[str, ...] = setting(
        (), msg("Classes"), msg("In the studio's order, so that a new name changes no colour."), place="internal"
    )

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if len(self.examples) > MOST_EXAMPLES:
            raise ValueError(msg("The limit is {most:,} examples. Remove some.", most=MOST_EXAMPLES))
        if not all(each.fits(self.kind) for each in self.examples):
            raise ValueError(
                msg("The examples must be all photos or all sentences, and none may be empty or too long.")
            )
        return self

    def offered(self, task: Task, *places: Place) -> dict[str, Control]:
        return super().offered(task, *places) if self.kind == "photos" else {}

    @property
    def name(self) -> str:
        return msg("Your photos") if self.kind == "photos" else msg("Your sentences")

    @property
    def identity(self) -> object:
        return self.key, self.kind

    def recordings(self) -> np.ndarray:
        """A number for each example, shared by those of one recording."""
        return pd.factorize(pd.Series([each.group or at for at, each in enumerate(self.examples)]))[0]

    def originals(self) -> PictureSet:
        pixels = small_pixels([each.photo for each in self.examples])
        return PictureSet(pixels, [each.label for each in self.examples], order=self.class_order)

    def _keys(self, plain: Dataset) -> list[str]:
        return [each.digest for each in self.examples]

    def _plain_dataset(self) -> Dataset:
        if len({each.label for each in self.examples}) < 2:
            raise UserError(msg("A model needs examples of at least two classes. Add examples to another class."))
        dataset = super()._plain_dataset() if self.kind == "photos" else self._sentences()
        return replace(
            dataset,
            collected=True,
            contents=[each.content for each in self.examples],
            copies=merged_groups(self.recordings(), dataset.copies),
            turns=np.array([each.turn for each in with_turns(self.examples)]),
        )

    def _sentences(self) -> Dataset:
        targets, classes = labels_as_targets([each.label for each in self.examples], self.class_order)
        texts = pd.Series([each.text for each in self.examples], dtype="str")
        every = pd.DataFrame({_TEXT: texts, "class": pd.Categorical.from_codes(targets, classes)})
        reason = msg("You collected these examples.")
        dataset = Dataset(
            Rows(every[[_TEXT]], targets),
            "class",
            classes,
            notices=tuple(class_notices(targets, classes)),
            positive=len(classes) - 1,
            columns=(
                Column(_TEXT, "text", "feature", reason, every[_TEXT], Conversion("text")),
                Column("class", "nominal", "target", reason, every["class"]),
            ),
            every_column=every,
            trusted=(_TEXT,),
        )
        return with_copies(dataset, together=True)

    def rows_for(self, examples: Sequence[Any]) -> pd.DataFrame:
        if (self.kind, self.features) == ("sentences", "plain"):
            return Source.rows_for(self, examples)
        return super().rows_for(examples)
