"""Tables in JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from lab.i18n.text import msg
from lab.notices import Notice, UserError, listed
from lab.reading import limits
from lab.reading.decimals import typed_decimal_in
from lab.reading.grid import Grid, as_lists, columns_from, named_grid
from lab.reading.header import SAMPLE_ROWS, find_header
from lab.reading.table import Reading

_BETWEEN_VALUES = re.compile(r"[\s,]*")
_START = re.compile(
    r'[\s\[]*+\{\s*["}]|\s*(?:\[\s*+){2,}+(?:["\d\]-]|true|false|null|NaN)|\s*\[\s*(?:\]\s*$|\{\s*$)|\s*\["[^\n]*\]\n\['
)
# Lists under these names describe a table, and are not its rows.
_ABOUT_THE_ROWS = {"fields", "columns", "schema", "variables", "headers", "meta", "metadata", "links", "errors"}
Path = tuple[str, ...]  # the keys that lead to a value


@dataclass(frozen=True)
class _Rows:
    records: Iterable[Any]
    names: list[str] | None = None  # if the file gives them apart from the rows
    notices: tuple[Notice, ...] = ()


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def read_json(text: str, asked: Reading, every_row: bool) -> Grid:
    grid = _grid(text, asked.decimal or ".", asked, every_row)
    decimal, notices = (asked.decimal, []) if asked.decimal else typed_decimal_in(grid.columns)
    if decimal == "," and not asked.decimal:
        grid = _grid(text, decimal, asked, every_row)
    return replace(grid, assumed=grid.assumed.changed(decimal=decimal), notices=(*grid.notices, *notices))


def _grid(text: str, decimal: str, asked: Reading, every_row: bool) -> Grid:
    """Numbers stay text, so that a long id keeps its digits. They get the mark of those that were typed in quotes."""
    as_typed = str if decimal == "." else lambda number: number.replace(".", decimal)
    decoder = json.JSONDecoder(parse_float=as_typed, parse_int=str, parse_constant=lambda _: None, strict=False)
    try:
        found = _records(text, decoder)
        rest = iter(found.records)
        first = list(islice(rest, SAMPLE_ROWS))
        if not first:
            raise UserError(msg("This JSON file holds no table. The lab needs a list of records, one for each row."))
        if not all(isinstance(record, list) for record in first):
            return replace(_from_objects(chain(first, rest)), notices=found.notices)
        blocks = (as_lists([_cells(row) for row in rows]) for rows in _blocks(chain(first, rest)))
        if found.names:
            return named_grid(found.names, columns_from(blocks))
        header = find_header([_cells(row) for row in first], asked.header_row, every_row)
        return Grid(columns_from(blocks), header, Reading(header_row=header.row), found.notices)
    except json.JSONDecodeError as error:
        raise UserError(
            msg("This file is damaged or incomplete. It is not correct JSON in line {line:,}.", line=error.lineno)
        ) from None
    except RecursionError:
        raise UserError(
            msg("This JSON file is not a table. It has too many levels of lists or records inside each other.")
        ) from None


def _records(text: str, decoder: json.JSONDecoder) -> _Rows:
    """One at a time where the format allows, since a whole parsed file takes ten times its size."""
    start = _skip(text, 0)
    if re.match(r"\[[^\n]*\]\n\s*\[|\{[^\n]*\},?\n\s*\{", text[start : start + 2_000_000]):
        lines = text.count("\n")
        if lines > limits.LIMITS["rows"]:
            limits.check(rows=len(re.findall(r"^[{\[]", text, re.MULTILINE)))
        return _Rows(_values(text, start, "", decoder))
    if text[start] == "[":
        return _Rows(_values(text, start + 1, "]", decoder))
    documents = list(_values(text, start, "", decoder))
    return _Rows(documents) if len(documents) > 1 else _table_in(documents[0])


def _skip(text: str, place: int) -> int:
    between = _BETWEEN_VALUES.match(text, place)
    return between.end() if between else place


def _values(text: str, place: int, closing: str, decoder: json.JSONDecoder) -> Iterator[Any]:
    while text[(place := _skip(text, place)) : place + 1] != closing:
        value, place = decoder.raw_decode(text, place)
        yield value
    if text[place + 1 :].strip():
        raise json.JSONDecodeError("Extra data", text, place + 1)


def _table_in(document: dict[str, Any]) -> _Rows:
    """The rows, in any of the shapes that pandas and web services write."""
    values = list(document.values())
    names, rows = document.get("columns"), document.get("data", document.get("rows"))
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return _Rows(rows, _cells([name.get("name", "") if isinstance(name, dict) else name for name in names]))
    lists = dict(_lists_in(document, ()))
    tables = [path for path, items in lists.items() if all(isinstance(item, dict | list) for item in items)]
    if tables and not _are_columns(values):
        chosen = max(tables, key=lambda path: (_ABOUT_THE_ROWS.isdisjoint(map(str.lower, path)), len(lists[path])))
        others = [".".join(path) for path in lists if path != chosen]
        text = msg(
            "The lab reads the list {chosen}. The file also has {others}.",
            chosen=listed([".".join(chosen)]),
            others=listed(others),
        )
        return _Rows(lists[chosen], notices=(Notice("json-list", "info", text),) if others else ())
    if len(values) > 1 and all(isinstance(cells, list) for cells in values):
        if len(set(map(len, values))) > 1:
            raise UserError(msg("The columns of this JSON file have different lengths, so they do not make a table."))
        return _Rows(dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    if not values or not all(isinstance(value, dict) for value in values):
        return _Rows([document] if len(values) > 1 else [])
    if len(values) == 1:
        return _table_in(values[0])
    inner = list(dict.fromkeys(chain.from_iterable(values)))
    # Rows are what is numbered, or else what there is more of.
    if (all(map(str.isdecimal, inner)), len(inner)) > (all(map(str.isdecimal, document)), len(document)):
        return _Rows({name: cells.get(key) for name, cells in document.items()} for key in inner)
    return _Rows(values)


def _are_columns(values: list[Any]) -> bool:
    """Lists of one length, some of plain cells. One such list alone may instead hold the names for a list of rows."""
    if not all(isinstance(cells, list) for cells in values) or len(set(map(len, values))) > 1:
        return False
    nested = [cells for cells in values if all(isinstance(cell, dict | list) for cell in cells)]
    plain = len(values) - len(nested)
    return plain > 1 or (plain == 1 and any(len(cell) != len(cells) for cells in nested for cell in cells))


def _lists_in(node: dict[str, Any], path: Path) -> Iterator[tuple[Path, list[Any]]]:
    for name, value in node.items() if len(node) < 30 else ():
        if isinstance(value, dict):
            yield from _lists_in(value, (*path, name))
        elif isinstance(value, list) and value:
            yield (*path, name), value


def _blocks(records: Iterator[Any]) -> Iterator[list[Any]]:
    count = 0
    while block := list(islice(records, 5000)):
        if (count := count + len(block)) > limits.LIMITS["rows"] + SAMPLE_ROWS:
            limits.check(rows=count + sum(1 for _ in records))
        yield block


def _from_objects(records: Iterator[Any]) -> Grid:
    names: dict[Path, None] = {}

    def rows_of(block: list[Any]) -> list[list[str]]:
        if not all(isinstance(record, dict | None) for record in block):
            raise UserError(
                msg(
                    "Some rows of this JSON file are records with names, and others are not. Write all rows in one way."
                )
            )
        flat = [dict(_flattened(record or {}, ())) for record in block]
        names.update(dict.fromkeys(chain.from_iterable(flat)))
        limits.check(columns=len(names))
        return [[record.get(name, "") for name in names] for record in flat]

    columns = columns_from(as_lists(rows_of(block)) for block in _blocks(records))
    return named_grid([".".join(path) for path in names], columns)


def _flattened(record: dict[str, Any], path: Path) -> Iterable[tuple[Path, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, (*path, name))
        else:
            yield (*path, name), _text(value)


def _cells(row: Any) -> list[str]:
    return [_text(value) for value in (row if isinstance(row, list) else [row])]


def _text(value: Any) -> str:
    """A list is written as forms write several answers in one cell."""
    if isinstance(value, list):
        return ";".join(map(_text, value))
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)  # half of an emoji that was cut
