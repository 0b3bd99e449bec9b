"""The rows of a class challenge, packed as an Arrow file."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from lab.columns.values import Conversion
from lab.data.catalog import load
from lab.data.dataset import Column, Dataset, Rows, Source, with_copies
from lab.data.generated import Pattern
from lab.data.own import File
from lab.data.pictures import Fruit, Pictures
from lab.data.pretrained import new_feature_rows
from lab.i18n.text import from_json, msg, to_json
from lab.prepare.inputs import is_nominal
from lab.prepare.words import BagOfWords
from lab.reading.pictures import PictureSet
from lab.reading.upload import Upload
from lab.settings import setting

_TARGETS, _UNITS, _PHOTOS = "\0targets", "\0units", "\0photos"  # no column can be called these


class ChallengeRows(Source):
    """The training and validation rows. It has no seed, no rule and no outline to make other rows from."""

    key, title, category = "challenge", msg("Class challenge"), Pattern.category
    question = msg("Which model will do best on rows that nobody has seen?")
    teaches = msg("These are the class's training and validation rows. The teacher holds the test rows.")
    credit = msg("From your teacher.")

    pack: File = setting(..., msg("Rows"), msg("The rows that everyone in the class gets."), place="internal")

    @property
    def name(self) -> str:
        return msg("Challenge: {title}", title=self.pack.name)

    @property
    def identity(self) -> object:
        return self.pack.digest

    def load(self) -> Dataset:
        return unpacked(self.pack.data)

    def rows_for(self, examples: Sequence[Any]) -> pd.DataFrame:
        kind = load(self).pretrained
        return new_feature_rows(kind, examples) if kind else super().rows_for(examples)


class ChallengePictures(ChallengeRows, Pictures):
    def album(self) -> PictureSet:
        dataset = self.load()
        pixels = dataset.rows.features.to_numpy().reshape(-1, *dataset.picture)
        return PictureSet(pixels, [dataset.classes[label] for label in dataset.rows.targets])

    def view(self, upload: Upload) -> np.ndarray:
        side, _, channels = load(self).picture
        return Fruit().changed(side=side, colour=channels == 3).view(upload)


CHALLENGE_SOURCES = {"challenge": ChallengeRows, "challenge-pictures": ChallengePictures}


def source_of(title: str, open_rows: bytes) -> ChallengeRows:
    return (ChallengePictures if unpacked(open_rows).picture else ChallengeRows)(pack=Upload(title, open_rows))


def packed(dataset: Dataset, positions: np.ndarray, units: np.ndarray | None = None) -> bytes:
    """`units` are numbered anew, as the gaps between them would tell of the rows that are not packed."""
    columns = [column for column in dataset.columns if column.role != "ignored"]
    every = dataset.rows.features if dataset.every_column is None else dataset.every_column[[c.name for c in columns]]
    cells = every.iloc[positions].reset_index(drop=True)
    if dataset.pretrained == "sentences":
        cells = cells.join(dataset.rows.features.iloc[positions].reset_index(drop=True))
    if dataset.pretrained == "photos":
        cells = cells.assign(**{_PHOTOS: [dataset.examples[row] for row in positions]})
    # A category's very name could come from a test row.
    cells = cells.assign(**{str(n): c.cat.remove_unused_categories() for n, c in cells.items() if is_nominal(c.dtype)})
    if units is not None:
        cells[_UNITS] = np.unique(units[positions], return_inverse=True)[1]
    card = {
        "features": list(dataset.rows.features),
        "columns": [(column.name, column.kind, column.role, to_json(column.reason)) for column in columns],
        "conversions": {each.name: _stored(each) for each in columns if each.conversion},
        "pretrained": dataset.pretrained,
        "collected": dataset.collected,
        "bag": vars(dataset.bag),
        **{name: getattr(dataset, name) for name in ("target", "classes", "box", "aspect", "positive", "picture")},
    }
    import pyarrow as pa

    table = pa.Table.from_pandas(cells.assign(**{_TARGETS: dataset.rows.targets[positions]}), preserve_index=False)
    table = table.replace_schema_metadata({"card": json.dumps(card)})
    with pa.ipc.new_file(file := pa.BufferOutputStream(), table.schema) as writer:
        writer.write(table)
    return file.getvalue().to_pybytes()


def _stored(column: Column) -> object:
    """So that learners' new rows are read as the teacher's file was. Its categories could come from test rows."""
    conversion = column.conversion and (
        column.conversion if column.kind == "ordinal" else replace(column.conversion, levels=())
    )
    return TypeAdapter(Conversion | None).dump_python(conversion, mode="json")


def unpacked(pack: bytes) -> Dataset:
    import pyarrow as pa

    table = pa.ipc.open_file(pack).read_all()
    card, cells = json.loads(table.schema.metadata[b"card"]), table.to_pandas()
    targets = cells.pop(_TARGETS).to_numpy(copy=True)
    units = cells.pop(_UNITS).to_numpy(copy=True) if _UNITS in cells else None
    kind, texts = card.get("pretrained"), [name for name, _, role, _ in card["columns"] if role == "feature"]
    contents = cells.pop(_PHOTOS) if kind == "photos" else cells[texts[0]] if kind else None
    conversions = TypeAdapter(dict[str, Conversion]).validate_python(card.get("conversions", {}))
    dataset = Dataset(
        Rows(cells[card["features"]], targets),
        card["target"],
        tuple(card["classes"]),
        box=card["box"] and tuple(card["box"]),
        aspect=card["aspect"],
        positive=card["positive"],
        picture=tuple(card["picture"]),
        given_units=units,
        pretrained=kind,
        collected=card.get("collected", False),
        contents=None if contents is None else contents.tolist(),
        columns=tuple(
            Column(name, kind, role, from_json(reason), cells[name], conversions.get(name))
            for name, kind, role, reason in card["columns"]
        ),
        every_column=cells[[name for name, *_ in card["columns"]]] if card["columns"] else None,
        bag=BagOfWords(**card["bag"]),
        trusted=tuple(card["features"]),  # the teacher has settled which columns give the target away
    )
    return with_copies(dataset, together=True) if dataset.columns or dataset.medium else dataset
