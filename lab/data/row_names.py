"""What a learner knows each row by: its number in their file, its identifier, or its own file's name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.columns.values import as_text
from lab.data.collection import Collection
from lab.data.dataset import Dataset, Source
from lab.data.tabular import Tabular
from lab.i18n.text import Message, msg
from lab.notices import shortened


@dataclass(frozen=True, eq=False)
class RowNames:
    """Row for row with `Dataset.rows`."""

    numbers: np.ndarray  # from 1; in a table file, as a spreadsheet counts, so the header is a row too
    identifiers: tuple[str, ...]  # the columns that only tell rows apart
    ids: pd.Series | None  # the files' paths, or else the first of those columns

    def of(self, position: int) -> Message:
        number = int(self.numbers[position])
        if self.ids is None or pd.isna(name := as_text(self.ids.iloc[[position]]).iloc[0]):
            return msg("Row {number}", number=number)
        return msg("Row {number} ({name})", number=number, name=shortened(name, 40))


def row_names(source: Source, dataset: Dataset) -> RowNames:
    ids = pd.Series(dataset.paths, dtype="str") if dataset.paths else None
    if isinstance(source, Collection):  # examples are added class by class, so their own order would tell the class
        return RowNames(
            pd.Series([each.digest for each in source.examples]).rank(method="first").to_numpy(int), (), ids
        )
    if not isinstance(source, Tabular):
        return RowNames(np.arange(1, len(dataset.rows) + 1), (), ids)
    table, guesses = source.table(), source.guesses()
    values = next(each.values for each in dataset.columns if each.role == "target")
    labelled = np.flatnonzero(values != "" if values.dtype == "str" else values.notna())
    ignored = (each.name for each in dataset.columns if each.role == "ignored" and each.name in guesses)
    identifiers = tuple(name for name in ignored if guesses[name].left_out == "identifier")
    if ids is None and (names := [name for name in identifiers if guesses[name].kind != "date"]):
        ids = table.cells[names[0]].iloc[labelled].reset_index(drop=True)  # as written, so 007 stays 007
    return RowNames((table.layout.rows[labelled] if table.layout else labelled) + 1, identifiers, ids)
