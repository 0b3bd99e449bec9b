"""Cells to the right of the last named column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lab.i18n.text import msg, nmsg
from lab.notices import Notice, UserError, listed
from lab.reading.grid import blank, filled_width, taken


def without_stray_cells(
    columns: list[pa.ChunkedArray], names: list[str], rows: np.ndarray, separator: str | None
) -> tuple[dict[int, pa.ChunkedArray], list[Notice]]:
    """The table's columns, by place. An unnamed one counts if it has cells: in most rows, if it is at the right."""
    filled = {place: ~blank(taken(columns[place], rows)) for place, name in enumerate(names) if not name}
    kept = {place: column for place, column in enumerate(columns) if names[place] or filled[place].any()}
    width = filled_width(names)
    beyond = [place for place in kept if place >= width]
    if not width or not beyond:
        return kept, []
    long = np.logical_or.reduce([filled[place] for place in beyond])
    used = ~blank(taken(columns[next(iter(kept))], rows)) | long
    if long.sum() >= used.sum() / 2:
        return kept, []
    named = {place: column for place, column in kept.items() if place < width}
    first = rows[long][0]
    if separator is None or width not in beyond:  # in a workbook, or past an empty column, nothing has slipped
        cells = [cell for place in beyond for cell in taken(columns[place], rows[filled[place]]).to_pylist()]
        text = nmsg(
            "{count:,} cell beside the table is left out, in row {row:,}: {cells}.",
            "{count:,} cells beside the table are left out, starting in row {row:,}: {cells}.",
            len(cells),
            row=first + 1,
            cells=listed(cells),
        )
        return named, [Notice("stray-cell", "warning", text)]
    # Only the last column may hold words with spaces between, or an earlier one could be what ran over.
    *earlier, last = (_spaces(taken(column, rows[~long][:200])) for column in columns[:width])
    if len(separator) > 1 or last < 1.5 or any(earlier):
        text = msg(
            "Row {row:,} has more cells than the header has names. If a cell contains the separator, put that cell "
            "in quotation marks. If the extra cells are a column, give it a name.",
            row=first + 1,
        )
        raise UserError(text)
    whole = pc.binary_join_element_wise(*columns[width - 1 :], separator, null_handling="replace")
    spilled = np.isin(np.arange(len(whole)), rows[long])
    named[width - 1] = pc.if_else(spilled, pc.utf8_rtrim(whole, separator), columns[width - 1])
    text = nmsg(
        "In {count:,} row, the text of {column} was split over several cells. The lab joined it again. "
        "Check in your file that the other cells of row {row:,} are in the right columns.",
        "In {count:,} rows, the text of {column} was split over several cells. The lab joined it again. "
        "Check in your file that the other cells are in the right columns, starting with row {row:,}.",
        long.sum(),
        column=listed([names[width - 1]]),
        row=first + 1,
    )
    return named, [Notice("spill", "warning", text)]


def _spaces(cells: pa.ChunkedArray) -> float:
    """The mean number of them before a letter, which leaves out the one in a date with its time."""
    return pc.mean(pc.count_substring_regex(cells, r"\S \pL")).as_py() or 0
