"""An experiment's rows as the CSV files that its exported code reads."""

import csv
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lab.columns.writing import inert
from lab.data.dataset import Rows
from lab.data.new_columns import left_out_sources
from lab.experiment.spec import Spec

PART = "part"
PART_NAMES = {"training": "train", "validation": "validation", "test": "test"}  # as in the command line's scores


def _inert(text: str) -> str:
    """No spreadsheet runs it as a formula, and no CSV reader ends it early."""
    return inert(text.replace("\0", " "))


def spellings(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """How each name is written in the file and in the code alike. Different names stay different, and none is empty."""
    used, written = {"", *taken}, {}
    for name in names:
        spelling = _inert(name)
        while spelling in used:
            spelling += "_"
        used.add(spelling)
        written[name] = spelling
    return written


class RowFiles:
    """Numbers are written with every digit, because a model may turn on the last one."""

    def __init__(self, spec: Spec) -> None:
        self._spec, dataset = spec, spec.dataset
        features = dataset.rows.features
        self._sources = dataset.text_columns if dataset.pretrained else left_out_sources(dataset)
        self.columns = spellings([*features.columns, *self._sources], [PART])
        self.target = spellings([dataset.target], [PART, *self.columns.values()])[dataset.target]
        self.classes = list(spellings(dataset.classes).values())
        self.levels = {
            name: spellings(dtype.categories) for name, dtype in features.dtypes.items() if dtype == "category"
        }

    def with_parts(self) -> bytes:
        parts = np.full(len(self._spec.dataset.rows), "unused", object)
        for part, positions in self._spec.parts.parts.items():
            parts[positions] = PART_NAMES[part]
        rows, every = self._spec.dataset.rows, self._spec.dataset.every_column
        if self._sources and every is not None:
            rows = Rows(rows.features.join(every[self._sources]), rows.targets)
        return self.written(rows, parts)

    def written(self, rows: Rows, parts: np.ndarray | str) -> bytes:
        columns = {PART: parts, self.target: np.array(self.classes)[rows.targets] if self.classes else rows.targets}
        for name, cells in rows.features.items():
            if name in self.levels:
                cells = cells.cat.rename_categories(self.levels[name])
            columns[self.columns[name]] = cells.map(_inert) if cells.dtype == "str" else cells
        text = pd.DataFrame(columns).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        return text.encode("utf-8-sig")
