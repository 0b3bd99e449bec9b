"""The learner's own files."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, cast

import numpy as np
from pydantic import BeforeValidator, InstanceOf, PlainSerializer
from shapely.affinity import scale

from lab.data.dataset import Box, Dataset, Shelf, Source
from lab.data.pictures import Photos
from lab.data.pretrained import MayBePretrained
from lab.data.regions import Region, swap_notices
from lab.data.tabular import Tabular
from lab.i18n.text import msg, verbatim
from lab.notices import Fix, Notice, UserError, listed
from lab.pretrained.vectors import key_of
from lab.reading.kinds import kind_of
from lab.reading.messages import read_messages
from lab.reading.outlines import Outline, layer_names, read_outline
from lab.reading.pictures import SIDE, PictureSet, read_album, read_photos
from lab.reading.table import Layout, Reading, Table
from lab.reading.tables import read_table
from lab.reading.upload import Upload
from lab.settings import setting

_KEPT_WITH_TOTALS = ("total", "footer", "full-marks")


# With `Blobs` as the context these are stored whole. Without it, a checksum stands for them in cache keys and links.
def _dump_file(upload: Upload, info: Any) -> object:
    if info.context is None:
        return upload.digest
    info.context[upload.digest] = upload.data
    return [upload.name, upload.digest]


def _load_file(value: Any, info: Any) -> object:
    if info.context is None:
        return value
    name, digest = value
    if (name, digest) not in info.context.decoded:
        info.context.decoded[name, digest] = Upload(name, info.context[digest])
    return info.context.decoded[name, digest]


def _dump_pixels(pixels: bytes, info: Any) -> object:
    return zlib.crc32(pixels) if info.context is None else info.context.put(pixels)


def _load_pixels(value: Any, info: Any) -> bytes:
    pixels = value if info.context is None else info.context[value]
    if len(pixels) != SIDE * SIDE * 3:
        raise ValueError(msg("This picture is damaged."))
    return pixels


File = Annotated[InstanceOf[Upload], BeforeValidator(_load_file), PlainSerializer(_dump_file)]
Pixels = Annotated[bytes, BeforeValidator(_load_pixels), PlainSerializer(_dump_pixels)]


class Own(Source):
    category: ClassVar[Shelf] = "own"
    teaches, credit = verbatim(""), msg("Your own data.")


class FromFile(Own):
    file: File = setting(..., msg("File"), msg("The file that the data was read from."), place="internal")

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def identity(self) -> object:
        return self.file.digest


class OwnTable(MayBePretrained, FromFile, Tabular):
    key, title, question = "table", msg("Your table"), msg("Can a model predict the target from the other columns?")

    reading: Reading = setting(Reading(), msg("Reading"), msg("How the file is read."), place="internal")

    def table(self) -> Table:
        return read_table(self.file, self.reading)

    @property
    def layout(self) -> Layout:
        return cast(Layout, self.table().layout)

    def read_with(self, **options: object) -> "OwnTable":
        """Choices about columns stay, as far as those columns do. For another sheet, the options are guessed anew."""
        reading = Reading().changed(**options) if "sheet" in options else self.reading.changed(**options)
        reread = self.changed(reading=reading)
        try:
            names = set(OwnTable(file=self.file, reading=reading, new_columns=self.new_columns).guesses())
        except UserError:  # kept for when the reading is mended
            return reread
        return reread.changed(
            **({} if self.target in names else {"target": "", "task": None}),
            kinds=tuple(each for each in self.kinds if each[0] in names),
            orders=tuple(each for each in self.orders if each[0] in names),
            trusted=tuple(name for name in self.trusted if name in names),
            zeros_are_gaps=tuple(name for name in self.zeros_are_gaps if name in names),
        )

    def _plain_dataset(self) -> Dataset:
        """Rows that were taken for totals or notes come back with one click."""
        dataset = super()._plain_dataset()
        keep = Fix(msg("Keep these rows"), "data", {"reading": self.reading.changed(keep_totals=True).model_dump()})
        notices = (replace(each, fixes=(keep,)) if each.code in _KEPT_WITH_TOTALS else each for each in dataset.notices)
        return replace(dataset, notices=tuple(notices))


class OwnMessages(MayBePretrained, FromFile, Tabular):
    key, title, question = "messages", msg("Your messages"), msg("Which folder does a message belong in?")

    def table(self) -> Table:
        return read_messages(self.file)


class OwnRegion(FromFile, Region):
    key, title, question = "region", msg("Your map"), msg("Is a point inside the outline or outside?")

    layer: str = setting("", msg("Layer"), msg("Which of the file's layers holds the outline."), place="internal")
    swapped: bool = setting(
        False, msg("Latitude comes first"), msg("Turn this on if the file gives the latitude before the longitude.")
    )

    @property
    def outline(self) -> Outline:
        return read_outline(self.file, self.layer, self.swapped)

    @property
    def layers(self) -> tuple[str, ...]:
        return layer_names(self.file)

    @property
    def identity(self) -> object:
        return (self.file.digest, self.layer) if self.layer else self.file.digest

    @property
    def box(self) -> Box:
        """An outline that fills its own box, as a rectangle does, gets a margin. Without one nothing is outside."""
        shape = self.outline.shape
        box = shape.envelope
        return scale(box, 1.4, 1.4).bounds if shape.area > 0.95 * box.area else shape.bounds

    def load(self) -> Dataset:
        dataset, notices = super().load(), [] if self.swapped else swap_notices(self.outline)
        if not self.layer and len(self.layers) > 1:
            first, *others = self.layers
            fixes = tuple(
                Fix(msg("Use {layer}", layer=listed([name])), "data", {"layer": name}) for name in self.layers[:6]
            )
            text = msg(
                "The lab reads the layer {layer}. The file also has {others}. Which one do you want?",
                layer=listed([first]),
                others=listed(others),
            )
            notices.append(Notice("layers", "warning", text, fixes))
        return replace(dataset, notices=(*notices, *dataset.notices))


class OwnAlbum(MayBePretrained, FromFile, Photos):
    key, title, question = "album", msg("Your pictures"), msg("Which folder does a picture belong in?")

    def originals(self) -> PictureSet:
        return read_album(self.file)

    @property
    def _bits(self) -> int | None:
        return self.originals().bits

    def _examples(self, plain: Dataset, report: Callable[[float], None]) -> Sequence[Any]:
        return read_photos(self.file, report)

    def _keys(self, plain: Dataset) -> list[str]:
        """Not from the small JPEG, whose bytes may differ on another computer."""
        return [key_of(self.file.digest + path) for path in plain.paths]


class Shots(Own, Photos):
    """Single pictures, uploaded or taken class by class."""

    key, title, question = "shots", msg("Your pictures"), msg("Which class is in the picture?")

    shots: tuple[tuple[str, Pixels], ...] = setting(
        ..., msg("Pictures"), msg("Each picture with its class."), place="internal"
    )

    def originals(self) -> PictureSet:
        pixels = np.frombuffer(b"".join(shot for _, shot in self.shots), np.uint8).reshape(-1, SIDE, SIDE, 3)
        return PictureSet(pixels, [label for label, _ in self.shots])


OWN_SOURCES = {entry.key: entry for entry in (OwnTable, OwnMessages, OwnRegion, OwnAlbum, Shots)}


def source_for(file: Upload) -> Source:
    """With plain features."""
    kinds = {"table": OwnTable, "texts": OwnMessages, "region": OwnRegion, "pictures": OwnAlbum}
    return kinds[kind_of(file)](file=file)


def with_best_features(source: Source) -> Source:
    """For data that the learner has just brought."""
    return source.with_best_features() if isinstance(source, MayBePretrained) else source
