"""Labelled rows, and the `Source` that loads them."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from lab.caches import weak_value_cache
from lab.columns.copies import copy_groups
from lab.columns.guess import MOST_CLASSES
from lab.columns.values import Conversion, Kind
from lab.i18n.names import names_by_data
from lab.i18n.text import Message, data_name, joined, msg, nmsg
from lab.notices import Fix, Notice, UserError, all_of, listed
from lab.prepare.words import BagOfWords
from lab.pretrained.catalog import Medium
from lab.reading.pictures import EncodedPictures
from lab.settings import Settings, Task

Box = tuple[float, float, float, float]  # left, bottom, right, top
Shelf = Literal["shapes", "curves", "tables", "text", "pictures", "own"]
SHELVES: dict[Shelf, Message] = {
    "shapes": msg("Maps and shapes"),
    "curves": msg("Curves"),
    "tables": msg("Tables"),
    "text": msg("Text"),
    "pictures": msg("Pictures"),
    "own": msg("Your own"),
}
_MOST_CELLS_COPIED = 4_000_000


@dataclass(frozen=True, eq=False)
class Rows:
    """Features and their targets: class numbers for classification, amounts for regression."""

    features: pd.DataFrame
    targets: np.ndarray

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def width(self) -> int:
        return self.features.shape[1]

    def take(self, positions: np.ndarray) -> "Rows":
        if len(positions) * self.width > _MOST_CELLS_COPIED:
            return _ChosenRows(self, positions)
        return Rows(self.features.iloc[positions], self.targets[positions])


class _ChosenRows(Rows):
    """Many rows of a large table. Their features are copied whenever they are asked for, and never kept."""

    _whole: Rows
    _positions: np.ndarray

    def __init__(self, whole: Rows, positions: np.ndarray) -> None:
        vars(self).update(_whole=whole, _positions=positions, targets=whole.targets[positions])

    @property
    def features(self) -> pd.DataFrame:
        return self._whole.features.iloc[self._positions]

    @property
    def width(self) -> int:
        return self._whole.width

    def take(self, positions: np.ndarray) -> Rows:
        return self._whole.take(self._positions[positions])

    def __reduce__(self) -> tuple[object, ...]:
        return Rows, (self.features, self.targets)  # a worker gets these rows, and no others


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a table, whether or not it is used."""

    name: str
    kind: Kind
    role: Literal["feature", "target", "ignored"]
    reason: Message
    values: pd.Series  # of every row read, those without a target included
    conversion: Conversion | None = None  # how its cells became those values
    left_out: bool = False  # no feature whatever the target, such as an identifier
    order_is_open: bool = False  # ordinal, but nothing has told its order yet
    guessed_target: bool = False  # the target, but neither the learner nor the file has said so

    @property
    def made_from(self) -> str:
        """The column of lists that this is one answer of, if any."""
        return self.conversion.source if self.conversion else ""

    @property
    def missing(self) -> int:
        return int(np.sum(self.values.array == "" if self.kind == "text" else self.values.array.isna()))


@dataclass(frozen=True, eq=False)
class Dataset:
    rows: Rows
    target: str
    classes: tuple[str, ...] = ()  # empty for regression
    box: Box | None = None  # the part of the plane to draw, where the data has a natural one
    aspect: float | None = None  # drawn length of one unit up over one unit across, where shapes must stay true
    outline: list[np.ndarray] = field(default_factory=list)  # the true rule, as lines of (points, 2)
    notices: tuple[Notice, ...] = ()
    positive: int = 1  # the class that precision and recall speak of, unless the learner picks another
    copies: np.ndarray | None = None  # rows with the same number are copies, and stay together
    shuffle_keys: np.ndarray | None = None  # if given, a key for each row that alone decides its place in the shuffle
    open_rows: np.ndarray | None = None  # those outside the test set, once the rows are split
    picture: tuple[int, ...] = ()  # height, width and channels, if each row is a picture
    given_units: np.ndarray | None = None  # in a challenge: each row's group, or its place in time
    originals: np.ndarray | None = None  # photos at the size that they were read at
    paths: tuple[str, ...] = ()  # if each row is a file in a zip
    contents: Sequence[Any] | None = None  # each row's photo or text, where the features do not show it well
    pretrained: Medium | None = None  # what the features were made of, if a pretrained model made them
    collected: bool = False  # one by one: `copies` then holds the recordings, and each class is split by itself
    turns: np.ndarray | None = None  # of collected rows: they decide each one's part of the split
    # For tables:
    columns: tuple[Column, ...] = ()
    every_column: pd.DataFrame | None = None  # row for row with `rows`
    trusted: tuple[str, ...] = ()  # columns that stay even if they give the target away
    bag: BagOfWords = field(default_factory=BagOfWords)

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def known(self) -> Rows:
        return self.rows if self.open_rows is None else self.rows.take(self.open_rows)

    @property
    def texts(self) -> list[str]:
        """The features that a model sees as bags of words."""
        return [] if self.pretrained else self.text_columns

    @property
    def text_columns(self) -> list[str]:
        return [column.name for column in self.columns if (column.kind, column.role) == ("text", "feature")]

    @property
    def medium(self) -> Medium | None:
        """What each row is, if it is one photo or one text."""
        if self.picture:
            return "photos"
        return self.pretrained or ("sentences" if self.rows.width == 1 and self.texts else None)

    @property
    def in_words(self) -> "Dataset":
        """With the texts themselves in place of their pretrained features. Any other data stays as it is."""
        if self.pretrained != "sentences" or self.every_column is None:
            return self
        rows = Rows(self.every_column[self.text_columns], self.rows.targets)
        return replace(self, rows=rows, pretrained=None, contents=None)

    @cached_property
    def examples(self) -> Sequence[Any]:
        """Row for row: the bytes of a JPEG or PNG, or a text. Empty without a `medium`."""
        if self.contents is not None:
            return self.contents
        if self.originals is not None:
            return EncodedPictures(self.originals)
        if self.picture:
            return EncodedPictures(self.rows.features.to_numpy().reshape(-1, *self.picture))
        return self.rows.features.iloc[:, 0].tolist() if self.medium else ()

    @cached_property
    def class_counts(self) -> np.ndarray:
        """Outside the test set."""
        targets = self.rows.targets if self.open_rows is None else self.rows.targets[self.open_rows]
        return np.bincount(targets, minlength=len(self.classes)) if self.classes else np.zeros(0, int)

    @property
    def rare_class(self) -> int | None:
        """The rarest one that has enough rows to be scored, if it has under 30% of an equal share."""
        counts = self.class_counts
        rare = np.flatnonzero((counts >= 5) & (counts * len(counts) < 0.3 * counts.sum()))
        return int(rare[counts[rare].argmin()]) if len(rare) else None


def labels_as_targets(labels: Sequence[str], order: Sequence[str] = ()) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each label's class number, and the classes: first those in `order`, and then the rest, sorted."""
    present = set(labels)
    names = [name for name in dict.fromkeys((*order, *sorted(present))) if name in present]
    if not 2 <= len(names) <= MOST_CLASSES:
        text = msg(
            "The examples need 2 to {most} classes, and these have {found}: {names}.",
            most=MOST_CLASSES,
            found=len(names),
            names=listed(names),
        )
        raise UserError(text)
    return pd.Index(names).get_indexer(pd.Index(labels)), tuple(names)


def class_notices(targets: np.ndarray, classes: tuple[str, ...]) -> list[Notice]:
    rare = {name: count for label, name in enumerate(classes) if (count := np.sum(targets == label)) < 5}
    counts = all_of(
        nmsg("{name} has {count} row", "{name} has {count} rows", count, name=listed([name]))
        for name, count in list(rare.items())[:5]
    )
    text = msg(
        "Some classes have very few rows, so their scores mean little: {counts}. Add rows or merge classes.",
        counts=counts,
    )
    return [Notice("rare-class", "warning", text)] if rare else []


def with_copies(dataset: Dataset, together: bool) -> Dataset:
    groups = copy_groups(dataset.rows.features, dataset.rows.targets)
    if groups is None:
        return dataset
    count = len(groups) - groups.max() - 1
    found = nmsg(
        "{count:,} row of {total:,} is a copy of another.",
        "{count:,} rows of {total:,} are copies of another.",
        count,
        total=len(groups),
    )
    if together:
        done = msg("Copies stay in the same part of the split, so the model is never checked on a row it has seen.")
        notice = Notice("duplicates", "info", joined([found, done]))
    else:
        fix = Fix(msg("Keep copies together"), "data", {"copies_together": True})
        risk = msg("The model may be checked on rows that it has already seen.")
        notice = Notice("duplicates", "warning", joined([found, risk]), (fix,))
    return replace(dataset, copies=groups if together else None, notices=(*dataset.notices, notice))


class Source(Settings):
    """A catalog entry: the settings of a data set, its card and how to load it."""

    key: ClassVar[str]
    title: ClassVar[Message]
    question: ClassVar[Message]
    teaches: ClassVar[Message]
    credit: ClassVar[Message] = msg("Generated by the lab.")
    has_dependent_rows: ClassVar[bool] = False  # built-in data is then checked as an upload is
    category: ClassVar[Shelf]  # where the gallery lists it

    @abstractmethod
    def load(self) -> Dataset: ...

    @property
    def name(self) -> str:
        return self.title

    @property
    def identity(self) -> object:
        """Equal for settings that give mostly the same rows."""
        return self.key, getattr(self, "seed", None)

    def fresh(self, count: int) -> Rows | None:
        """New rows from the true rule, with the same noise. None where the rule is unknown."""
        return None

    def prepared(self, report: Callable[[float], None] = lambda share: None, earlier: Sequence["Source"] = ()) -> Self:
        """With its pretrained features computed, unless an `earlier` source has them. It reports the share done."""
        return self

    def rows_for(self, examples: Sequence[Any]) -> pd.DataFrame:
        """The features of new photos (the bytes of picture files) or texts, for data that has a `medium`."""
        return pd.DataFrame({load(self).texts[0]: pd.Series(examples, dtype="str")})


@weak_value_cache(recent=8)
def load(source: Source) -> Dataset:
    return _with_names_to_translate(source.load(), source.key) if source.key in names_by_data() else source.load()


def _with_names_to_translate(dataset: Dataset, key: str) -> Dataset:
    """A message equals its English text, so nothing that is stored or computed changes."""
    named = partial(data_name, key)
    features = dataset.rows.features
    if not dataset.picture:
        features = features.set_axis(pd.Index(map(named, features), dtype=object), axis=1)
    return replace(
        dataset,
        rows=Rows(features, dataset.rows.targets),
        target=named(dataset.target),
        classes=tuple(map(named, dataset.classes)),
        columns=tuple(replace(column, name=named(column.name)) for column in dataset.columns),
    )
