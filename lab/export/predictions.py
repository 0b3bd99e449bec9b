"""The learner's own file of new rows, cell for cell, with predictions in further columns."""

import codecs
import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lab.columns.writing import FORMULA, inert
from lab.data.pretrained import MOST_ROWS
from lab.evaluate.formatting import number
from lab.experiment.new_rows import NewRows, features_from, read_new_rows
from lab.experiment.spec import Spec
from lab.i18n.text import msg, nmsg
from lab.notices import Notice, UserError, numbered_apart
from lab.reading.isolation import on_a_worker
from lab.reading.tables import read_raw
from lab.reading.upload import Upload

_MOST_BYTES_RESTYLED = 40 * 2**20  # openpyxl needs about fifteen times a workbook's XML in memory
_TEXTS_AT_A_TIME = 96
_SHEET_LIMITS = 1_048_576, 16_384


def read_features(
    spec: Spec, upload: Upload, sheet: str | None, report: Callable[[float], None] = lambda share: None
) -> tuple[NewRows, pd.DataFrame, list[Notice]]:
    """A file's rows, their features and what is to be said about them. It tells `report` what share is done."""
    source, dataset = spec.data, spec.dataset.in_words
    rows = read_new_rows(upload, source, dataset, sheet)
    features, notices = features_from(rows.table, dataset)
    if spec.dataset.pretrained:
        if len(features) > MOST_ROWS:
            text = msg("With pretrained features, a file can have at most {most:,} rows. Split it.", most=MOST_ROWS)
            raise UserError(text)
        texts, blocks = features.iloc[:, 0].tolist(), []
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            blocks.append(source.rows_for(texts[start : start + _TEXTS_AT_A_TIME]))
            report(start / len(texts))
        features = pd.concat(blocks, ignore_index=True)
    report(1)
    return rows, features, notices


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: NewRows
    answers: pd.DataFrame  # the new columns, for each of the rows
    titles: tuple[str, ...]  # their names on the screen. In a file they are English, for other programs.

    @classmethod
    def of(cls, rows: NewRows, spec: Spec, outputs: np.ndarray) -> "Predictions":
        dataset = spec.dataset
        said = np.array(dataset.classes, object)[spec.decision.labels(outputs)] if dataset.classes else outputs
        answers = {f"predicted {dataset.target}": said}
        titles = [msg("predicted {target}", target=dataset.target)]
        if dataset.classes and spec.model.gives_probabilities:
            chances = np.exp(outputs.astype(float)).round(4).T
            answers |= {f"probability of {name}": each for name, each in zip(dataset.classes, chances, strict=True)}
            titles += [msg("probability of {name}", name=name) for name in dataset.classes]
        names = numbered_apart([*rows.table.cells, *answers])[-len(answers) :]
        return cls(rows, pd.DataFrame(answers).set_axis(names, axis=1), tuple(titles))

    @cached_property
    def _raw(self) -> pd.DataFrame:
        return read_raw(self.rows.upload, self.rows.reading, every_row=True)

    @cached_property
    def _filled(self) -> np.ndarray:
        """Which of the rows are not empty. One that holds only '?' is not."""
        table = self.rows.table
        assert table.layout
        filled = table.cells.notna().any(axis=1).to_numpy(copy=True)
        raw = self._raw.iloc[table.layout.rows[~filled]]
        filled[~filled] = [any(_text(cell).strip() for cell in row) for row in raw.to_numpy()]
        return filled

    @cached_property
    def added(self) -> pd.DataFrame:
        """Without the table's empty rows. The index is the place in the table."""
        return self.answers[self._filled]

    @property
    def is_workbook(self) -> bool:
        return self.rows.table.assumed.sheet is not None

    def preview(self, most: int) -> pd.DataFrame:
        """For the screen: the predictions first, then the cells as the file has them, but with numbers as numbers."""
        table, added = self.rows.table, self.added.iloc[:most]
        assert table.layout
        answers = [list(cells) for _name, cells in added.items()]
        if added.dtypes.iloc[0].kind == "f":
            answers = [[number(each) for each in cells] for cells in answers]
        read = [list(cells) for _name, cells in table.cells.loc[added.index].items()]
        if max(table.layout.columns) < self._raw.shape[1]:  # not a sheet with a whole line in each cell
            raw = self._raw.iloc[table.layout.rows[added.index], list(table.layout.columns)]
            read = [list(map(_shown, came, cells)) for (_name, came), cells in zip(raw.items(), read, strict=True)]
        names = pd.Index([*self.titles, *table.cells], dtype=object)  # as objects, messages stay messages
        return pd.DataFrame(zip(*answers, *read, strict=True), columns=names, dtype=object)

    @cached_property
    def _placed(self) -> tuple[list[list[Any]], list[list[Any]]]:
        """The file's columns and the new ones, all of one length and each with its name."""
        layout, raw = self.rows.table.layout, self._raw
        assert layout
        own = [cells.tolist() for _, cells in raw.items()]
        header, rows = layout.header[:1], layout.rows[self.added.index]
        if not header:
            names = [name if isinstance(name, str) else "" for name in raw.columns]
            own, header, rows = [[name, *cells] for name, cells in zip(names, own, strict=True)], (0,), rows + 1
        elif any(notice.code == "row-names" for notice in self.rows.table.notices):  # R's header is one cell short
            for column, name in zip(own, ["", *raw.iloc[header[0]]], strict=False):
                column[header[0]] = name
        new = np.full((self.added.shape[1], len(own[0])), "", object)
        new[:, header[0]], new[:, rows] = self.added.columns, self.added.to_numpy(object).T
        return own, new.tolist()

    def csv_notices(self) -> list[Notice]:
        count = sum(bool(FORMULA.match(_text(cell))) for _, cells in self._raw.items() for cell in cells)
        text = nmsg(
            "A spreadsheet would run {count:,} cell as a formula. The lab puts a ' in front, so that it stays text.",
            "A spreadsheet would run {count:,} cells as formulas. The lab puts a ' in front, so that they stay text.",
            count,
        )
        return [Notice("formula", "info", text)] if count else []

    def as_csv(self) -> bytes:
        """With the file's own semicolons and decimal commas, if it has them."""
        assumed, (own, new) = self.rows.table.assumed, self._placed
        semicolons = assumed.separator == ";"
        decimal = "," if semicolons and assumed.decimal == "," else "."
        new = [[f"{c:.10g}".replace(".", decimal) if isinstance(c, float) else c for c in cells] for cells in new]
        writer = csv.writer(file := io.StringIO(), delimiter=";" if semicolons else ",")
        writer.writerows(zip(*(map(inert, map(_text, cells)) for cells in (*own, *new)), strict=True))
        text, given = file.getvalue(), self.rows.upload.data
        # Excel needs the mark to see that a file is UTF-8. One that did without it goes on without.
        unmarked = text.isascii() or (assumed.encoding == "utf-8" and not given.isascii())
        return text.encode("utf-8" if unmarked and not given.startswith(codecs.BOM_UTF8) else "utf-8-sig")

    def as_workbook(self) -> bytes:
        """An .xlsx file keeps its formats and its other sheets. A formula gives way to its value."""
        upload, (own, new) = self.rows.upload, self._placed
        if len(own[0]) > _SHEET_LIMITS[0] or len(own) + len(new) > _SHEET_LIMITS[1]:
            raise UserError(msg("These rows and their predictions do not fit in one sheet. Use CSV instead."))
        return _workbook(upload, self.rows.table.assumed.sheet, self._keeps_formats(), own, new)

    def _keeps_formats(self) -> bool:
        upload, layout = self.rows.upload, self.rows.table.layout
        if not (upload.is_zip and layout and layout.header):
            return False
        archive, names = upload.archive(2**40)
        return "xl/workbook.xml" in names and sum(e.file_size for e in archive.infolist()) <= _MOST_BYTES_RESTYLED


class Summary(NamedTuple):
    rows: int
    preview: pd.DataFrame
    notices: list[Notice]


@on_a_worker
def summary_of(predictions: Predictions, rows_shown: int) -> Summary:
    notices = [] if predictions.is_workbook else predictions.csv_notices()
    return Summary(len(predictions.added), predictions.preview(rows_shown), notices)


@on_a_worker
def file_of(predictions: Predictions, as_workbook: bool) -> bytes:
    return predictions.as_workbook() if as_workbook else predictions.as_csv()


def _workbook(
    upload: Upload, name: str | None, keeps_formats: bool, own: list[list[Any]], new: list[list[Any]]
) -> bytes:
    import openpyxl

    if keeps_formats:
        with upload.read_as("spreadsheet"):
            workbook = openpyxl.load_workbook(io.BytesIO(upload.data), data_only=True, keep_links=False)
        sheet = workbook[name]
        start = max([len(own), *(merged.max_col for merged in sheet.merged_cells.ranges)]) + 1
        for column, cells in enumerate(new, start):
            for row, value in enumerate(cells, 1):
                if value != "":
                    _filled_with(sheet.cell(row, column), value)
    else:
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", name or "Predictions")[:31])
        for values in zip(*own, *new, strict=True):
            sheet.append([_filled_with(openpyxl.cell.WriteOnlyCell(sheet), value) for value in values])
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def _shown(came: Any, read: Any) -> Any:
    """Digits alone stay as they came, such as the code 007."""
    text = _text(came)
    return read if isinstance(read, float) and not np.isnan(read) and not text.isdigit() else text


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if pd.isna(cell):
        return ""
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _filled_with(cell: Any, value: Any) -> Any:
    """Text stays text, even if it starts with '='."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, KNOWN_TYPES

    if isinstance(value, str) or not isinstance(value, KNOWN_TYPES) or getattr(value, "tzinfo", None):
        if text := ILLEGAL_CHARACTERS_RE.sub(" ", str(value) if np.ndim(value) else _text(value)):
            cell.value, cell.data_type = text, "s"
    elif not pd.isna(value):
        cell.value = value
    return cell
