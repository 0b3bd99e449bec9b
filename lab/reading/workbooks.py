"""Excel and OpenDocument workbooks."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from lab.i18n.text import msg, nmsg
from lab.notices import Notice, UserError, listed
from lab.reading import limits
from lab.reading.decimals import settled_by, typed_decimal_in
from lab.reading.delimited import read_delimited, splits_evenly
from lab.reading.extents import Extent, measure_open_document, trim_excel
from lab.reading.grid import Grid, as_lists, columns_from
from lab.reading.header import SAMPLE_ROWS, find_header
from lab.reading.number_formats import as_shown, excel_formats, percent_formats
from lab.reading.table import Reading
from lab.reading.upload import Upload


def _open(data: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _worksheets(workbook: Any) -> dict[str, bool]:
    """The names of the sheets that have cells, and whether each is visible."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = (sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def worksheet_names(upload: Upload) -> tuple[str, ...]:
    if upload.is_zip and "content.xml" in upload.members:  # opening this format would load every cell
        return tuple(measure_open_document(upload.archive(limits.MOST_WORKBOOK_BYTES)[0]))
    return tuple(_worksheets(_open(upload.data)))


def sheet_rows(upload: Upload, name: str | None) -> list[list[Any]]:
    return list(_rows(_sheet(upload, name)[0]))


def read_workbook(upload: Upload, asked: Reading, every_row: bool) -> Grid:
    sheet, extent, notices = _sheet(upload, asked.sheet)
    first = list(islice(_rows(sheet), SAMPLE_ROWS))
    sample = [[_text(cell, ".") for cell in row] for row in first]
    if sheet.width == 1 and splits_evenly([row[-1] for row in sample if row[-1]]):  # CSV that was opened wrongly
        grid = read_delimited("".join(f"{row[-1]}\n" for row in _rows(sheet)), asked, every_row)
        return replace(grid, assumed=grid.assumed.changed(sheet=sheet.name), notices=(*notices, *grid.notices))
    header = find_header(sample, asked.header_row, every_row)
    limits.check_grid(sheet.height, sheet.width)
    typed = (cell for row in first[header.body :] for cell in row if isinstance(cell, str))
    formats, settled = _formats(upload, sheet, extent), asked.decimal or settled_by(typed)
    decimal = settled or "."
    columns = _columns(sheet, formats, decimal)
    if not settled:
        decimal, doubts = typed_decimal_in(column[header.body :] for column in columns)
        notices += doubts
        if decimal == ",":
            columns = _columns(sheet, formats, decimal)
    assumed = Reading(sheet=sheet.name, header_row=header.row, decimal=decimal)
    return Grid(columns, header, assumed, tuple(notices), extent.merges)


def _formats(upload: Upload, sheet: Any, extent: Extent) -> np.ndarray | None:
    shape = sheet.end[0] + 1, sheet.end[1] + 1
    if upload.is_zip and "xl/workbook.xml" in upload.members:
        return excel_formats(upload.archive(limits.MOST_WORKBOOK_BYTES)[0], sheet.name, shape)
    return percent_formats(extent.percentages, shape)


def _columns(sheet: Any, formats: np.ndarray | None, decimal: str) -> list[pa.ChunkedArray]:
    rows = ([_text(cell, decimal) for cell in row] for row in as_shown(_rows(sheet), formats, decimal))
    blocks = iter(lambda: list(islice(rows, 1 + 200_000 // sheet.width)), [])
    return columns_from(map(as_lists, blocks))


def _sheet(upload: Upload, name: str | None) -> tuple[Any, Extent, list[Notice]]:
    """The sheet, its extent with its merged cells, and what there is to say about it."""
    trimmed, extents = None, {}
    members = upload.members if upload.is_zip else []
    if open_document := "content.xml" in members:
        extents = measure_open_document(upload.archive(limits.MOST_WORKBOOK_BYTES)[0])
        for each, extent in extents.items():  # the library loads all of this format's sheets at once
            extent.check(each)
    elif "xl/workbook.xml" in members:
        trimmed, extents = trim_excel(upload.archive(limits.MOST_WORKBOOK_BYTES)[0])
    workbook = _open(trimmed or upload.data)
    visible = _worksheets(workbook)
    if name not in (None, *visible):
        raise UserError(
            msg("There is no sheet called {sheet!r}. The file has {sheets}.", sheet=name, sheets=listed(visible, 10))
        )
    sheets, shapes = {}, {}
    for each in [name] if name else [each for each in visible if visible[each]] or visible:
        extent = extents.get(each, Extent())
        try:
            extent.check(each)
        except UserError:  # it cannot be loaded, which matters only if it is the one to read
            shapes[each] = len(extent.rows), len(extent.columns)
        else:
            sheets[each] = workbook.get_sheet_by_name(each, load_merged_cells=not open_document)
            shapes[each] = sheets[each].height, sheets[each].width
    chosen = _likeliest(shapes)
    extent, notices = extents.get(chosen, Extent()), []
    extent.check(chosen)
    sheet = sheets[chosen]
    if not sheet.height:
        raise UserError(msg("The sheet {sheet} is empty.", sheet=listed([sheet.name])))
    if others := [each for each, (height, _) in shapes.items() if each != chosen and height]:
        text = msg(
            "The lab reads the sheet {sheet}. The file also has {others}.",
            sheet=listed([sheet.name]),
            others=listed(others),
        )
        notices.append(Notice("sheet", "info", text))
    if extent.strays:
        text = nmsg(
            "{count:,} cell is left out, because it is far from the table: {cells}.",
            "{count:,} cells are left out, because they are far from the table: {cells}.",
            len(extent.strays),
            cells=listed(extent.strays),
        )
        notices.append(Notice("stray-cell", "warning", text))
    return sheet, extent if open_document else replace(extent, merges=sheet.merged_cell_ranges), notices


def _likeliest(shapes: dict[str, tuple[int, int]]) -> str:
    """Notes, title pages and lists to look things up in are smaller than the data. Among equals, the first."""
    ranks = {name: min(height, 20) * min(width, 3) for name, (height, width) in shapes.items()}
    best = max(ranks.values())
    sizes = {name: width * math.sqrt(height) for name, (height, width) in shapes.items() if ranks[name] == best}
    largest = max(sizes.values())
    return next(name for name, size in sizes.items() if size >= largest / 1.4)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """From cell A1. The library starts at the first row, but at the first column that is used."""
    margin = [""] * sheet.start[1]
    return (list(chain(margin, row[-sheet.width :])) for row in sheet.iter_rows())


def _text(cell: object, decimal: str) -> str:
    """True numbers are written as the sheet's typed ones are, so that a column may hold both."""
    return repr(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else str(cell)
