"""Where the table that the lab understood differs from the file: the rows left out, and the cells changed."""

from dataclasses import dataclass
from threading import Condition

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from lab.columns.dates import DAYS_IN_A_YEAR
from lab.columns.values import as_text
from lab.data.catalog import load
from lab.data.dataset import Column, Dataset
from lab.data.own import OwnTable
from lab.i18n.text import msg
from lab.notices import listed
from lab.reading.cells import plain_numbers
from lab.reading.grid import blank, is_text, taken
from lab.reading.isolation import on_a_worker
from lab.reading.table import LEFT_OUT, SHOWN_COLUMNS, Layout
from lab.reading.tables import CACHE_MEGABYTES, cache_weight, read_grid


@dataclass(frozen=True, eq=False)
class Differences:
    left_out: pd.DataFrame  # the first cells of those rows as they came, by the file's row
    changed: dict[str, pd.Series]  # for each column with changes: those cells as they came, by the table's row
    file_bytes: int  # the cache's key keeps the file in memory too


def rows_left_out(layout: Layout, dataset: Dataset) -> pd.Series:
    """The reason, by the file's row. With the header and the rows that are used, these are all of the file's rows."""
    target = next(column.values for column in dataset.columns if column.role == "target")
    unlabelled = (target == "" if target.dtype == "str" else target.isna()).to_numpy()
    reasons = {LEFT_OUT[code]: rows for code, rows in layout.left_out.items()}
    reasons[msg("No value for {column}", column=listed([dataset.target]))] = layout.rows[unlabelled]
    codes = np.repeat(np.arange(len(reasons)), [len(rows) for rows in reasons.values()])
    names = pd.Index(list(reasons), dtype=object)  # as text, they could no longer be translated
    return pd.Series(pd.Categorical.from_codes(codes, names), np.concatenate([*reasons.values()])).sort_index()


def _weight(found: Differences) -> int:
    cells = sum(each.memory_usage() for each in found.changed.values()) + found.left_out.memory_usage().sum()
    return cache_weight(found.file_bytes + int(cells))


@cached(LRUCache(CACHE_MEGABYTES, _weight), condition=Condition())
@on_a_worker
def differences(source: OwnTable) -> Differences:
    """This reads the file again, as a table does not keep the cells that it came from."""
    table, dataset, grid = source.table(), load(source), read_grid(source.file, source.reading)
    layout, columns, changed = source.layout, {column.name: column for column in dataset.columns}, {}
    for name, place in zip(table.cells, layout.columns, strict=True):
        if place < len(grid.columns):
            came = taken(grid.columns[place], layout.rows)
            if len(rows := np.flatnonzero(differs(came, columns[name], table.assumed.decimal or "."))):
                changed[name] = as_text(came.take(rows).to_pandas()).fillna("").set_axis(rows)
    left_out = grid.frame(rows_left_out(layout, dataset).index.to_numpy(), SHOWN_COLUMNS)
    return Differences(left_out, changed, len(source.file.data))


def as_understood(column: Column, rows: np.ndarray) -> pd.Series:
    """As text, with a date as year, month and day, and an empty text for a gap."""
    values = column.values.iloc[rows]
    if column.kind != "date":
        return as_text(values).fillna("")
    seconds = ((values - 1970) * DAYS_IN_A_YEAR * 86_400).round().to_numpy()
    written = pd.Series(np.datetime_as_string(seconds.astype("datetime64[s]")), values.index, dtype="str")
    return written.str.replace("T", " ").str.removesuffix(" 00:00:00").where(values.notna(), "")


def differs(came: pa.ChunkedArray, column: Column, decimal: str, rows: np.ndarray | None = None) -> np.ndarray:
    """Whether each cell says something else now. Spaces and the spelling of a plain number do not count."""
    rows = np.arange(len(came)) if rows is None else rows
    if column.kind == "quantitative" and (pa.types.is_floating(came.type) or pa.types.is_integer(came.type)):
        return _other_numbers(came.to_numpy(), blank(came), column.values.to_numpy()[rows])
    text = came if is_text(came) else pa.chunked_array([pa.array(as_text(came.to_pandas()), pa.string())])
    text = pc.utf8_trim_whitespace(text)
    if column.kind == "quantitative":
        return _other_numbers(plain_numbers(text, decimal), blank(text), column.values.to_numpy()[rows])
    understood = pa.chunked_array([pa.array(as_understood(column, rows), pa.string())])
    spaced = pc.replace_substring_regex(text.fill_null(""), r"[\s\p{Z}]+", " ")
    same_text = pc.equal(pc.replace_substring_regex(spaced, " 00:00:00$", ""), understood).to_numpy()
    return ~(same_text | (plain_numbers(text, decimal) == plain_numbers(understood, ".")))


def _other_numbers(came: np.ndarray, empty: np.ndarray, values: np.ndarray) -> np.ndarray:
    return ~((came == values) | (empty & np.isnan(values)))
