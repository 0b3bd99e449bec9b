"""A file's cells as they came, before any row is left out or any cell is converted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lab.notices import Notice
from lab.reading import limits
from lab.reading.table import Reading

TextRows = list[list[str]]
Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, each as row and column
_INVISIBLE = " \t\n,;\x1a\u00a0\u200b\u3000\ufeff"


@dataclass(frozen=True)
class Header:
    names: list[str]
    rows: tuple[int, ...] = ()  # those that the names come from; none if the format keeps names apart, or has none
    body: int = 0  # the first row of data
    left_out: dict[str, list[int]] = field(default_factory=dict)  # the other rows above the body, by reason
    ignored: tuple[int, ...] = ()  # columns that a program added for its own use
    notices: tuple[Notice, ...] = ()

    @property
    def row(self) -> int:
        """As the learner counts: from 1, and 0 for none."""
        return self.rows[0] + 1 if self.rows else 0


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[pa.ChunkedArray]  # text, or numbers and dates where the format has types; null for an empty cell
    header: Header
    assumed: Reading = field(default_factory=Reading)
    notices: tuple[Notice, ...] = ()
    merges: Sequence[Merge] = ()
    short_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # those with too few separators
    # What the file itself says about a column, by the column's place:
    kinds: dict[int, str] = field(default_factory=dict)
    orders: dict[int, tuple[str, ...]] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)  # a longer name, such as the question that was asked
    gaps: dict[int, np.ndarray] = field(default_factory=dict)  # which cells hold a code for "no answer"
    target: int | None = None

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def frame(self, rows: np.ndarray | None = None, most_columns: int | None = None) -> pd.DataFrame:
        """Labelled by place, unless the format keeps the names apart from the rows."""
        columns = [column if rows is None else column.take(rows) for column in self.columns[:most_columns]]
        filled = ((column.fill_null("") if is_text(column) else column).to_pandas() for column in columns)
        frame = pd.DataFrame(dict(enumerate(filled)), copy=False)
        if self.header.names and not self.header.rows:
            frame.columns = pd.Index(self.header.names[: len(columns)])
        return frame if rows is None else frame.set_axis(rows)


def is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def blank(column: pa.ChunkedArray) -> np.ndarray:
    if not is_text(column):
        return column.is_null(nan_is_null=True).to_numpy()
    return pc.equal(pc.utf8_trim(column, _INVISIBLE), "").fill_null(True).to_numpy()


def rows_where(
    test: Callable[[int, pa.ChunkedArray], np.ndarray], columns: Iterable[pa.ChunkedArray], rows: np.ndarray
) -> np.ndarray:
    """Those of the rows that pass in every column. Most fail in the first, so the others cost little."""
    for place, column in enumerate(columns):
        if not len(rows):
            break
        rows = rows[test(place, taken(column, rows))]
    return rows


def taken(column: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    """`rows` are in rising order. An unbroken run of them needs no copy."""
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return column.slice(rows[0], len(rows))
    return column.take(rows)


def as_lists(rows: Sequence[Sequence[str | None]]) -> pa.ListArray:
    return pa.array(rows, pa.list_(pa.string()))


def columns_from(blocks: Iterable[pa.ListArray]) -> list[pa.ChunkedArray]:
    """From blocks of rows of any lengths. Empty columns at the right are dropped."""
    pieces: list[tuple[int, int, pa.Array]] = []  # a block's height, its width, and its cells column by column
    height = width = 0
    for block in blocks:
        cells, lengths = block.flatten(), pc.list_value_length(block).to_numpy()
        starts = np.cumsum(lengths, dtype=np.int32) - lengths
        filled = pc.binary_length(cells).fill_null(0).to_numpy() > 0
        used = int((np.arange(len(cells), dtype=np.int32) - np.repeat(starts, lengths))[filled].max(initial=-1)) + 1
        height, width = height + len(block), max(width, used)
        limits.check_grid(height, width)
        across = np.arange(used, dtype=np.int32)[:, None]
        places = np.minimum(starts + across, len(cells) - 1)
        present = (across < lengths) & filled[places]
        pieces.append((len(block), used, cells.take(pa.array(places.ravel(), mask=~present.ravel()))))
    return [
        pa.chunked_array(
            [
                cells.slice(place * rows, rows) if place < used else pa.nulls(rows, pa.string())
                for rows, used, cells in pieces
            ]
        )
        for place in range(width)
    ]


def named_grid(names: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> Grid:
    """Columns that are wholly empty may be missing at the right."""
    empty = pa.chunked_array([pa.nulls(len(columns[0]) if columns else 0, pa.string())])
    return Grid([*map(_plain, columns), *[empty] * (len(names) - len(columns))], Header(list(names)))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text, unless it holds moments, or numbers that a float keeps whole."""
    if is_text(column) or pa.types.is_timestamp(column.type) or pa.types.is_floating(column.type):
        return column
    if pa.types.is_integer(column.type) and (pc.max(column).as_py() or 0) < 10**15:
        return column
    cells = [";".join(map(str, cell)) if isinstance(cell, list) else cell for cell in column.to_pylist()]
    return pa.chunked_array([[None if cell is None else str(cell) for cell in cells]], pa.string())


def filled_width(row: Sequence[str]) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def unnamed_column(number: int) -> str:
    """The same in every language, as links and saved work refer to a column by its name."""
    return f"Column {number}"


def column_letters(place: int) -> str:
    """As a spreadsheet names its columns: A for 0, AA for 26."""
    return (column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def column_number(letters: str) -> int:
    return (26 * (column_number(letters[:-1]) + 1) if len(letters) > 1 else 0) + ord(letters[-1]) - ord("A")
