"""Reading a table. The format is told from the bytes, since names mislead."""

from dataclasses import replace
from threading import Condition

import pandas as pd
import pyarrow as pa
from cachetools import LRUCache, cached

from lab.caches import weak_key_cache
from lab.i18n.text import msg
from lab.notices import UserError
from lab.reading.decimals import typed_decimal_in
from lab.reading.declared import is_arff, is_orange, read_arff, read_orange
from lab.reading.delimited import is_prose, read_delimited
from lab.reading.encodings import ENCODINGS
from lab.reading.grid import Grid
from lab.reading.isolation import on_a_worker
from lab.reading.json_tables import is_json, read_json
from lab.reading.kinds import is_workbook, refuse_other_files, zipped_table
from lab.reading.parquet import is_parquet, read_parquet
from lab.reading.statistics import read_statistics, statistics_format
from lab.reading.table import Reading, Table
from lab.reading.tidy import tidy
from lab.reading.upload import Upload, decode, encoding_notices
from lab.reading.workbooks import read_workbook, sheet_rows, worksheet_names

CACHE_MEGABYTES = 600
_NEVER_TEXT = (".xlsx", ".ods", ".parquet", ".sav", ".dta", ".sas7bdat")


def cache_weight(size: int) -> int:
    """In megabytes, from bytes. The cap lets the largest result stay beside a class's small ones."""
    return min(450, 2 + size // 10**6)


def _weight(table: Table) -> int:
    texts = table.cells.select_dtypes("str")
    return cache_weight(8 * (table.cells.size - texts.size) + int(texts.memory_usage().sum()))


@cached(LRUCache(CACHE_MEGABYTES, _weight), condition=Condition())
@on_a_worker
def read_table(upload: Upload, asked: Reading, every_row: bool = False, texts: frozenset[str] = frozenset()) -> Table:
    """`every_row` is for rows to predict: none under the header is left out, not even an empty one."""
    table = tidy(read_grid(upload, asked, every_row), asked, every_row, texts)
    pa.default_memory_pool().release_unused()  # the cells as text, which take more than the table
    return replace(table, sheets=sheet_names(upload))


@on_a_worker
def read_raw(upload: Upload, asked: Reading, every_row: bool = False) -> pd.DataFrame:
    """The file as it came: text, or a workbook's own values. `Table.layout` gives places in it."""
    if is_workbook(upload):
        with upload.read_as("spreadsheet"):
            return pd.DataFrame(sheet_rows(upload, asked.sheet), dtype=object)
    return read_grid(upload, asked, every_row).frame()


@weak_key_cache
@on_a_worker
def sheet_names(upload: Upload) -> tuple[str, ...]:
    """Empty unless it is a workbook. No sheet needs to hold a table."""
    if not is_workbook(upload):
        return ()
    with upload.read_as("spreadsheet"):
        return worksheet_names(upload)


def read_grid(upload: Upload, asked: Reading, every_row: bool = False) -> Grid:
    refuse_other_files(upload)
    if is_workbook(upload):
        with upload.read_as("spreadsheet"):
            return read_workbook(upload, asked, every_row)
    upload, catalog = zipped_table(upload) if upload.is_zip else (upload, None)
    if is_parquet(upload):
        with upload.read_as("parquet"):
            grid = read_parquet(upload)
        decimal, notices = (asked.decimal, []) if asked.decimal else typed_decimal_in(grid.columns)
        return replace(grid, assumed=Reading(decimal=decimal), notices=tuple(notices))
    if statistics_format(upload):
        with upload.read_as("statistics"):
            return read_statistics(upload, catalog)
    if upload.ending in _NEVER_TEXT:
        raise UserError(
            msg(
                "{file} is not the kind of file that its name says. If it is text, rename it to end in .csv.",
                file=upload.name,
            )
        )
    return _read_text(upload, asked, every_row)


def _read_text(upload: Upload, asked: Reading, every_row: bool) -> Grid:
    if asked.encoding not in (None, *ENCODINGS):
        raise UserError(
            msg(
                "The encoding cannot be {encoding!r}. Choose from: {choices}.",
                encoding=asked.encoding,
                choices=", ".join(ENCODINGS),
            )
        )
    text, encoding = decode(upload.data, asked.encoding)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if text[:2000].lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<table")):
        raise UserError(msg("{file} holds a web page or XML, not a table. Save the table as CSV.", file=upload.name))
    if text.startswith("```"):  # a code fence, as pasted from a chat
        text = text.partition("\n")[2].rstrip("`\n") + "\n"
    if is_json(text):
        grid = read_json(text, asked, every_row)
    elif upload.ending in (".json", ".jsonl", ".ndjson"):
        raise UserError(
            msg("{file} is not a JSON table. Such a table starts with a list or a record.", file=upload.name)
        )
    elif is_arff(text):
        grid = read_arff(text)
    elif is_orange(text):
        grid = read_orange(text)
    elif not every_row and not asked.separator and is_prose(text):
        refusal = msg(
            "{file} holds sentences, not a table. To sort texts into classes, make a table with one column for the "
            "text and one for its class. Or make a zip with one folder of .txt files for each class.",
            file=upload.name,
        )
        raise UserError(refusal)
    else:
        grid = read_delimited(text, asked, every_row)
    notices = (*encoding_notices(text, encoding), *grid.notices)
    return replace(grid, assumed=grid.assumed.changed(encoding=encoding), notices=notices)
