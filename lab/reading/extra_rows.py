"""Rows under a header that are no data: the header again, another table, and notes or labelled totals."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lab.reading import totals
from lab.reading.cells import MOST_DISTINCT_SHARE, NUMBER_GAPS, clean
from lab.reading.grid import Grid, is_text, rows_where, taken
from lab.reading.numbers import is_number, read_number

_MOST_FOOTER_ROWS, _COMPARED_ROWS = 10, 200
_TIMES_THE_LARGEST = 2  # a number beyond this is taken for a sum
_NOTE = "note"
_SIGN_OF_A_NOTE = re.compile(r"[:：=©]|^[*#†(\[]|\w{4}[.。]$")
_AMOUNT = re.compile(r"[-+$€£]?(\d[\d.,]*)")


def repeated_headers(grid: Grid, rows: np.ndarray) -> np.ndarray:
    """As in files that were joined end to end."""
    found = [rows[:0]]
    for header in (*grid.header.rows, *grid.header.left_out.get("second-header", ())):

        def same(place: int, cells: pa.ChunkedArray, header: int = header) -> np.ndarray:
            name = (grid.columns[place][header].as_py() or "").strip(" \ufeff")
            return pc.equal(pc.utf8_trim(cells, " \ufeff").fill_null(""), name).to_numpy()

        found.append(rows_where(same, grid.columns, rows))
    return np.unique(np.concatenate(found))


def other_table(columns: list[pa.ChunkedArray], rows: np.ndarray, blanks: np.ndarray) -> np.ndarray:
    """The rows from a header of their own on, which follows an empty row and has words where the table has numbers."""
    starts = [start for start in np.unique(np.searchsorted(rows, blanks)) if 5 <= start < len(rows) - 1]
    for start in starts if len(starts) <= 10 else ():
        above, block = (
            [[clean(str(cell or "")) for cell in taken(column, some).to_pylist()] for column in columns[:30]]
            for some in (rows[max(0, start - 50) : start], rows[start : start + 50])
        )
        numeric = [place for place, cells in enumerate(above) if sum(map(is_number, cells)) > 0.8 * len(cells)]
        heads = {place: cells[0] for place, cells in enumerate(block) if cells[0]}
        if len(heads) < 2 or any(is_number(head) or head in above[place] for place, head in heads.items()):
            continue
        words = {heads[place] for place in numeric if place in heads and heads[place].lower() not in NUMBER_GAPS}
        unlike = any(not any(map(is_number, block[place])) for place in numeric)
        if len(words) > 1 or (words and unlike):
            return rows[start:]
    return rows[:0]


def footer(columns: list[pa.ChunkedArray], rows: np.ndarray) -> dict[str, np.ndarray]:
    """Notes and labelled totals at the end, from the first that stands out from the rows above it.

    A last row is data if rows of its kind also occur higher up: 'average' as a rating, or a lone message.
    """

    def cells_of(some: np.ndarray) -> list[list[str]]:
        cells = zip(*(taken(column, some).to_pylist() for column in columns), strict=True)
        return [["" if cell is None else clean(str(cell)) for cell in row] for row in cells]

    if not len(rows) or not any(map(is_text, columns)) or not _footer_kind(cells_of(rows[-1:])[0]):
        return {}
    cells = cells_of(last := rows[-_COMPARED_ROWS:])
    kinds = [_footer_kind(row) for row in cells]
    end = len(kinds)
    while end > max(1, len(kinds) - _MOST_FOOTER_ROWS) and kinds[end - 1]:
        end -= 1
    first = len(kinds) - len(list(takewhile(lambda kind: kind not in kinds[:end], reversed(kinds[end:]))))
    above = list(zip(*cells[:end], strict=True))

    def stands_out(at: int) -> bool:
        after_an_empty_row = last[at] - last[at - 1] > (last[at - 1] - last[at - 2] if at > 1 else 1)
        if kinds[at] == _NOTE:
            return after_an_empty_row or _is_unlike(cells[at][0], above[0])
        return after_an_empty_row or any(map(_is_out_of_place, cells[at], above))

    start = next(filter(stands_out, range(first, len(kinds))), len(kinds))
    notes = np.array([kind == _NOTE for kind in kinds[start:]], bool)
    return {"footer": last[start:][notes], "total": last[start:][~notes]}


def _footer_kind(cells: list[str]) -> str:
    """What sort of footer it could be; empty for none."""
    first, *others = [cell for cell in cells if cell] or [""]
    if totals.LABEL.fullmatch(first):
        return first.lower()
    return _NOTE if len(cells) > 1 and not others and first == cells[0] and " " in first else ""


def _is_unlike(note: str, column: Sequence[str]) -> bool:
    """Whether it could not be one more name in this column."""
    cells = [cell for cell in column if cell]
    if note in cells:
        return False
    if len(set(cells)) <= len(cells) * MOST_DISTINCT_SHARE or _is_out_of_place(note, column):
        return True
    longer = note.count(" ") > max(cell.count(" ") for cell in cells) + 1
    return longer or bool(_SIGN_OF_A_NOTE.search(note) and not any(map(_SIGN_OF_A_NOTE.search, cells)))


def _is_out_of_place(cell: str, column: Sequence[str]) -> bool:
    """Empty where no row is, a word among amounts or dates, or an amount that looks like their sum or their mean."""
    if not cell:
        return all(column)
    cells = [each for each in column if each and each.lower() not in NUMBER_GAPS]
    amounts = [match[1] for match in map(_AMOUNT.match, cells) if match]
    if not amounts or len(amounts) < len(cells):
        return False
    if not (amount := _AMOUNT.match(cell)):
        return True
    if not amount[1].isdecimal() and all(map(str.isdecimal, amounts)):
        return True
    # Which mark the decimals have is not settled here, so neither may say otherwise.
    ratios = [
        read_number(amount[1], mark) / (np.max([read_number(each, mark) for each in amounts]) or np.nan)
        for mark in ".,"
    ]
    return bool(np.fmin.reduce(ratios) > _TIMES_THE_LARGEST)
