"""From a file's cells to a table, whatever format they came in. Every row is either used or named."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lab.i18n.text import joined, msg, nmsg
from lab.notices import Notice, UserError, listed, numbered_apart
from lab.reading import extra_rows, limits, totals
from lab.reading.cells import CellReader, Values, clean
from lab.reading.grid import Grid, blank, rows_where, taken, unnamed_column
from lab.reading.stray_cells import without_stray_cells
from lab.reading.table import SHOWN_COLUMNS, Layout, Reading, Table


def tidy(grid: Grid, asked: Reading, every_row: bool = False, texts: Collection[str] = ()) -> Table:
    """With `every_row`, all rows under the header are kept. Columns named in `texts` are not taken for numbers."""
    names = [*map(clean, grid.header.names), *[""] * (len(grid.columns) - len(grid.header.names))]
    columns = [
        *_with_gaps(_with_merges_filled(grid), grid),
        *[pa.chunked_array([pa.nulls(grid.height, pa.string())])] * len(names),
    ]
    columns = columns[: len(names)]
    rows = np.arange(grid.header.body, grid.height, dtype=np.int32)
    left_out = {reason: np.array(found, np.int32) for reason, found in grid.header.left_out.items()}

    def leave_out(reason: str, found: np.ndarray) -> None:
        nonlocal rows
        if len(found):
            rows = np.setdiff1d(rows, found, assume_unique=True)
            left_out[reason] = np.append(left_out.get(reason, found[:0]), found)

    kept, stray_notices = without_stray_cells(columns, names, rows, grid.assumed.separator)
    if not every_row:
        leave_out("blank", rows_where(lambda _, cells: blank(cells), kept.values(), rows))
        leave_out("repeated-header", extra_rows.repeated_headers(grid, rows))
        leave_out("other-table", extra_rows.other_table(list(kept.values()), rows, left_out.get("blank", rows[:0])))
    finds_totals = not every_row and not asked.keep_totals
    if finds_totals:
        for reason, found in extra_rows.footer(list(kept.values()), rows).items():
            leave_out(reason, found)
    if not len(rows) or not kept:
        raise UserError(msg("The table has no rows of data under its header."))
    as_written = {place for place in kept if names[place] in texts}
    values, reader = _values(kept, rows, grid, asked.missing, as_written)
    if finds_totals and (marks := rows[totals.find_full_marks(values)]).size:
        leave_out("full-marks", marks)
        values, reader = _values(kept, rows, grid, asked.missing, as_written)
    if finds_totals and (sums := totals.find_totals(values, "total" in left_out)):
        leave_out("total", rows[sums])
        values, reader = _values(kept, rows, grid, asked.missing, as_written)  # their labels stood among numbers
    limits.check_table(len(rows), len(kept))
    unique, renamed = _unique([names[place] or unnamed_column(number) for number, place in enumerate(kept, 1)])
    name_at = dict(zip(kept, unique, strict=True))
    kinds = grid.kinds | dict.fromkeys(grid.header.ignored, "ignored")
    left_out = {reason: found for reason, found in left_out.items() if len(found)}
    notices = [*_left_out_notices(left_out), *_short_row_notices(grid, rows), *_none_notices(reader, name_at)]
    return Table(
        pd.DataFrame(dict(zip(unique, values, strict=True)), copy=False),
        grid.assumed.changed(missing=", ".join(sorted(reader.found)), keep_totals=asked.keep_totals),
        (*grid.header.notices, *notices, *stray_notices, *renamed, *grid.notices),
        declared={name_at[place]: kind for place, kind in kinds.items() if place in name_at},
        target=None if grid.target is None else name_at.get(grid.target),
        orders={name_at[place]: order for place, order in grid.orders.items() if place in name_at},
        layout=Layout(grid.height, grid.header.rows, rows, tuple(kept), left_out, _corner(grid)),
    )


def _corner(grid: Grid) -> pd.DataFrame:
    rows = np.arange(max(0, grid.header.body - 4), min(grid.height, grid.header.body + 3))
    corner = grid.frame(rows, SHOWN_COLUMNS)
    names = [f"{name}: {grid.labels[at]}" if at in grid.labels else name for at, name in enumerate(corner)]
    return corner.set_axis(names, axis=1)


def _with_merges_filled(grid: Grid) -> list[pa.ChunkedArray]:
    """A cell that is merged down several rows holds for each of them."""
    sources: dict[int, np.ndarray] = {}
    for (top, left), (bottom, _) in grid.merges:
        if grid.header.body <= top < bottom and left < len(grid.columns):
            if left not in sources:
                sources[left] = np.arange(grid.height)
            sources[left][top : bottom + 1] = top
    return [column.take(sources[at]) if at in sources else column for at, column in enumerate(grid.columns)]


def _with_gaps(columns: list[pa.ChunkedArray], grid: Grid) -> list[pa.ChunkedArray]:
    return [pc.if_else(grid.gaps[at], None, cells) if at in grid.gaps else cells for at, cells in enumerate(columns)]


def _left_out_notices(left_out: dict[str, np.ndarray]) -> Iterator[Notice]:
    count = {reason: len(rows) for reason, rows in left_out.items()}.get
    if rows := count("repeated-header"):
        text = nmsg(
            "{count:,} row is left out, because it repeats the header.",
            "{count:,} rows are left out, because they repeat the header.",
            rows,
        )
        yield Notice("repeated-header", "info", text)
    if rows := count("total"):
        text = nmsg(
            "{count:,} row is left out, because it is a total or an average of other rows.",
            "{count:,} rows are left out, because they are totals or averages of other rows.",
            rows,
        )
        yield Notice("total", "info", text)
    if rows := count("full-marks"):
        text = nmsg(
            "{count:,} row under the header is left out, because it gives the highest possible marks.",
            "{count:,} rows under the header are left out, because they give the highest possible marks.",
            rows,
        )
        yield Notice("full-marks", "info", text)
    if rows := count("other-table"):
        text = nmsg(
            "{count:,} row at the end is left out. It comes after an empty row, and looks like another table.",
            "{count:,} rows at the end are left out. They come after an empty row, and look like another table.",
            rows,
        )
        yield Notice("other-table", "warning", text)
    if rows := count("footer"):
        text = nmsg(
            "{count:,} row at the end is left out, because it is a note.",
            "{count:,} rows at the end are left out, because they are notes.",
            rows,
        )
        yield Notice("footer", "info", text)


def _none_notices(reader: CellReader, names: dict[int, str]) -> Iterator[Notice]:
    if zeros := [names[place] for place in reader.none_is_zero]:
        text = msg(
            "In {columns}, the word 'none' is read as 0. If it means that the value is missing, add it to the missing "
            "values.",
            columns=listed(zeros),
        )
        yield Notice("none", "info", text)
    if gaps := [names[place] for place in reader.none_is_a_gap]:
        text = msg(
            "In {columns}, the word 'none' counts as a missing value. If it means zero, write 0 in your file.",
            columns=listed(gaps),
        )
        yield Notice("none", "info", text)


def _short_row_notices(grid: Grid, rows: np.ndarray) -> list[Notice]:
    """Some programs leave out every row's last empty cells. But any of the cells may be the missing one."""
    short = grid.short_rows[np.isin(grid.short_rows, rows)]
    short = np.setdiff1d(short, rows_where(lambda _, cells: blank(cells), grid.columns, short))
    if not len(short):
        return []
    finding = (
        msg("Row {row:,} has fewer cells than the others.", row=short[0] + 1)
        if len(short) == 1
        else nmsg(
            "Row {row:,} and {count:,} more row have fewer cells than the others.",
            "Row {row:,} and {count:,} more rows have fewer cells than the others.",
            len(short) - 1,
            row=short[0] + 1,
        )
    )
    advice = msg("The last columns count as missing there. Check that each cell is in the right column.")
    return [Notice("short-row", "warning", joined([finding, advice]))]


def _values(
    columns: dict[int, pa.ChunkedArray], rows: np.ndarray, grid: Grid, missing: str | None, as_written: set[int]
) -> tuple[list[Values], CellReader]:
    """Also the reader, which knows what it took for gaps."""
    reader = CellReader(grid.assumed.decimal or ".", missing)
    values = [reader.values(place, taken(column, rows), place in as_written) for place, column in columns.items()]
    if "NA" in reader.found and not as_written:  # the file uses it for gaps, so a stray one among words is a gap too
        for cells in values:
            if cells.dtype == "str" and 0 < (marked := cells == "NA").mean() < 0.05:
                cells[marked] = np.nan
    return values, reader


def _unique(names: list[str]) -> tuple[list[str], list[Notice]]:
    unique = numbered_apart(names)
    repeated = dict.fromkeys(name for name, numbered in zip(names, unique, strict=True) if name != numbered)
    text = msg(
        "More than one column is called {names}. The lab adds a number to the later ones.", names=listed(repeated)
    )
    return unique, [Notice("repeated-header", "info", text)] if repeated else []
