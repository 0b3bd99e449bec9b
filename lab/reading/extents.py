"""How far a sheet's cells reach. The workbook library makes room for every cell up to the farthest, so it is
looked at first."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from xml.etree import ElementTree

from lab.i18n.text import msg
from lab.notices import UserError, listed
from lab.reading import limits
from lab.reading.grid import Merge, column_letters, column_number

_FILLED_CELL = re.compile(rb'<((?:\w+:)?c) [^>]*?\br="([A-Z]{1,3})(\d{1,8})"[^>]*(?<!/)>(?!</)')
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,8})"')
_FAR_ROWS, _FAR_COLUMNS, _MOST_STRAYS = 1000, 100, 20
_MOST_SPARSE_CELLS = 5_000_000
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
Span = tuple[int, int, int, int]  # the first row and the one after the last, and the same for the columns


@dataclass
class Extent:
    """The number of filled cells in each row and in each column, which are counted from 1."""

    rows: Counter[int] = field(default_factory=Counter)
    columns: Counter[int] = field(default_factory=Counter)
    merges: list[Merge] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)  # cells far from all others, taken out
    percentages: list[Span] = field(default_factory=list)  # of an OpenDocument sheet

    def check(self, sheet: str) -> None:
        limits.check_table(len(self.rows) - 1, len(self.columns))
        height, width = max(self.rows, default=0), max(self.columns, default=0)
        if height * width > max(_MOST_SPARSE_CELLS, 20 * self.rows.total()) or height - len(self.rows) > 500_000:
            text = msg(
                "The sheet {sheet} has cells far from its table, as far as row {row:,} and column {column}. "
                "Delete them, or copy the table to a new sheet.",
                sheet=listed([sheet]),
                row=height,
                column=column_letters(width - 1),
            )
            raise UserError(text)


def trim_excel(archive: zipfile.ZipFile) -> tuple[bytes | None, dict[str, Extent]]:
    """The workbook without its stray cells, if it has any, and the extent of each sheet that needed measuring."""
    extents, trimmed = {}, {}
    for name, path in excel_sheets(archive).items():
        if _is_compact(archive, path):
            continue
        extent = _measure(sheet_pieces(archive, path))
        bottom, right = _last_near(extent.rows, _FAR_ROWS), _last_near(extent.columns, _FAR_COLUMNS)
        if (bottom, right) != (max(extent.rows, default=0), max(extent.columns, default=0)):
            strays: list[str] = []
            trimmed[path] = [_trimmed(piece, bottom, right, strays) for piece in sheet_pieces(archive, path)]
            extent = _measure(iter(trimmed[path]))
            extent.strays = strays
        extents[name] = extent
    if not trimmed:
        return None, extents
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for path in archive.namelist():
            copy.writestr(path, b"".join(trimmed[path]) if path in trimmed else archive.read(path))
    return file.getvalue(), extents


def excel_sheets(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's file in the zip."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/{*}sheet")
    named = {s.attrib["name"]: paths.get(link) for s in sheets for key, link in s.items() if key.endswith("}id")}
    return {name: path for name, path in named.items() if path and path in archive.namelist()}


def _is_compact(archive: zipfile.ZipFile, path: str) -> bool:
    """Whether the size that the sheet states is within the limits, and its file is large enough to fill it."""
    with archive.open(path) as file:
        stated = _DIMENSION.search(file.read(4000))
    if not stated:
        return False
    height, width = int(stated[2]), column_number(stated[1].decode()) + 1
    within = height <= limits.LIMITS["rows"] and width <= limits.LIMITS["columns"]
    return within and 20 * height * width <= archive.getinfo(path).file_size


def sheet_pieces(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """A sheet's XML, cut after whole rows."""
    rest = b""
    with archive.open(path) as file:
        while more := file.read(4_000_000):
            whole, end, rest = (rest + more).rpartition(b"row>")
            yield whole + end
    yield rest


def _measure(pieces: Iterator[bytes]) -> Extent:
    extent, letters = Extent(), Counter[bytes]()
    for piece in pieces:
        cells = _FILLED_CELL.findall(piece)
        letters.update(column for _, column, _ in cells)
        extent.rows.update(int(row) for _, _, row in cells)
    extent.columns.update({column_number(column.decode()) + 1: count for column, count in letters.items()})
    return extent


def _last_near(counts: Counter[int], far: int) -> int:
    """The last row or column before a long empty stretch that only a few cells lie beyond."""
    beyond, last = 0, max(counts, default=0)
    most = min(_MOST_STRAYS, counts.total() / 4)
    for after, before in pairwise(sorted(counts, reverse=True)):
        if (beyond := beyond + counts[after]) > most:
            break
        if after - before > far:
            last = before
    return last


def _trimmed(piece: bytes, bottom: int, right: int, strays: list[str]) -> bytes:
    kept, done = [], 0
    for cell in _FILLED_CELL.finditer(piece):
        if int(cell[3]) > bottom or column_number(cell[2].decode()) >= right:
            strays.append((cell[2] + cell[3]).decode())
            closing = b"</" + cell[1] + b">"
            kept.append(piece[done : cell.start()])
            done = piece.index(closing, cell.end()) + len(closing)
    return b"".join([*kept, piece[done:]])


def measure_open_document(archive: zipfile.ZipFile) -> dict[str, Extent]:
    """Also finds merged cells and percentages, which the workbook library does not report for this format."""
    extents: dict[str, Extent] = defaultdict(Extent)
    extent, row = Extent(), 0
    with archive.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                extent, row = extents[element.attrib[f"{_TABLE}name"]], 0
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                row += _measure_row(element, row, extent)
                element.clear()
    return extents


def _measure_row(element: ElementTree.Element, row: int, extent: Extent) -> int:
    """Returns how often the row is repeated."""
    repeats, column, filled = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0, 0
    for cell in element:
        across = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if len(cell):
            limits.check(columns=across)
            extent.columns.update(dict.fromkeys(range(column + 1, column + across + 1), repeats))
            filled += across
            if cell.get(_VALUE_TYPE) == "percentage":
                extent.percentages.append((row, row + repeats, column, column + across))
        if (down := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
            extent.merges.append(((row, column), (row + down - 1, column)))
        column += across
    if filled:
        limits.check(rows=repeats)
        extent.rows.update(dict.fromkeys(range(row + 1, row + repeats + 1), filled))
    return repeats
