"""Tables of SPSS, Stata and SAS. Their codes are replaced by the labels that the file gives them."""

import io
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd
import pyarrow as pa

from lab.i18n.text import msg
from lab.library_warnings import silenced_warnings
from lab.notices import Notice, listed
from lab.reading import limits
from lab.reading.cells import clean
from lab.reading.grid import Grid, named_grid
from lab.reading.numbers import is_number
from lab.reading.upload import Upload

_FORMATS = {
    "sav": rb"\$FL[23]@",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_NO_ANSWER = re.compile(r"-\d+|[89]|9+[6-9]|77+|88+")


def statistics_format(upload: Upload) -> str | None:
    return next((name for name, start in _FORMATS.items() if re.match(start, upload.data[:40])), None)


def read_statistics(upload: Upload, catalog: bytes | None) -> Grid:
    """SAS keeps its labels in a `catalog` of their own."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{statistics_format(upload)}")
    is_spss = statistics_format(upload) == "sav"
    with silenced_warnings():
        about = read(io.BytesIO(upload.data), metadataonly=True)[1]
        limits.check_table(about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(upload.data), dates_as_pandas_datetime=True)
        # SPSS can declare codes as missing. They are gaps in the table, and stay in the file's own cells.
        saved = frame
        if is_spss and read(io.BytesIO(upload.data), metadataonly=True, user_missing=True)[1].missing_ranges:
            saved = read(io.BytesIO(upload.data), dates_as_pandas_datetime=True, user_missing=True)[0]
        label_sets = pyreadstat.read_sas7bcat(io.BytesIO(catalog))[1].value_labels if catalog else about.value_labels
    columns, kinds, orders, gaps, with_gaps = [], {}, {}, {}, []
    for place, (name, answers) in enumerate(frame.items()):
        labels, cells = label_sets.get(about.variable_to_label.get(name), {}), saved[name]
        used = set(answers.dropna().unique()) - {""} if labels else set()
        missing = answers.isna() & cells.notna()
        if used and used <= labels.keys():
            cells, kinds[place] = _labelled(cells, labels), "nominal"
            if about.variable_measure.get(name) == "ordinal" and (levels := _steps(labels, used)):
                orders[place] = levels
        elif used and cells.dtype.kind in "fi":
            plain, codes = used - labels.keys(), _no_answer_codes(labels, used)
            if len(used) - len(plain) - len(codes) > max(3, len(plain)):  # categories, with a few labels forgotten
                cells, kinds[place] = _labelled(cells, labels), "nominal"
            elif codes:
                missing |= cells.isin(codes)
                with_gaps.append(name)
        if missing.any():
            gaps[place] = missing.to_numpy()
        columns.append(pa.chunked_array([pa.array(cells, from_pandas=True)]))
    text = msg(
        "In {columns}, the file labels some numbers as codes and not as amounts. They count as missing values.",
        columns=listed(with_gaps),
    )
    return replace(
        named_grid(list(frame), columns),
        kinds=kinds,
        orders=orders,
        gaps=gaps,
        labels={place: label for place, label in enumerate(about.column_labels) if label},
        notices=(Notice("placeholder", "info", text),) if with_gaps else (),
    )


def _written(code: Any) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"


def _labelled(cells: pd.Series, labels: dict[Any, str]) -> pd.Series:
    return cells.map({code: _written(code) for code in cells.dropna().unique()} | labels)


def _steps(labels: dict[Any, str], used: set[Any]) -> tuple[str, ...]:
    """The labels of a scale from low to high, without those whose code, such as 9 or -1, lies apart from it."""
    codes = sorted(labels)
    sure = [code for code in codes if not _NO_ANSWER.fullmatch(_written(code))]
    if len(sure) > 1 and not isinstance(sure[0], str):
        stride, low, high = max(after - before for before, after in pairwise(sure)), sure[0], sure[-1]
        for code in codes:
            if high < code <= high + stride:
                high = code
        if all(-code in labels for code in sure):  # as from -2 to 2
            low = -high
        used = {code for code in used if low <= code <= high}
    levels = tuple(dict.fromkeys(clean(labels[code]) for code in sorted(used)))
    return () if any(map(is_number, levels)) else levels


def _no_answer_codes(labels: dict[Any, str], used: set[Any]) -> list[Any]:
    """Among amounts, which may also have labels for their ends."""
    plain = used - labels.keys()
    return [
        code
        for code in used - plain
        if not min(plain) - 1 <= code <= max(plain) + 1 or code < 0 <= min(plain)
        if _NO_ANSWER.fullmatch(_written(code))
    ]
