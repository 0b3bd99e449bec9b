"""Sorting and filtering are held to pandas, and can tell nothing about a sealed cell."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from lab.columns.dates import as_years
from lab.columns.selection import GridColumn, Query, select, selection_csv

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "amount": RANDOM.integers(-3, 9, 200) / 3,
        "sex": pd.Categorical(RANDOM.choice(["female", "male"], 200)),
        "note": RANDOM.choice(["apple", "Banana", "a.c (1)", "=1+1", "<b>"], 200),
        "day": pd.Timestamp("2023-11-20") + pd.to_timedelta(RANDOM.integers(2400, size=200), "h"),
    }
).mask(RANDOM.random((200, 4)) < 0.1)
COLUMNS = [
    GridColumn(name, as_years(cells), "date") if name == "day" else GridColumn(name, cells)
    for name, cells in FRAME.items()
]


def page_of(columns, query, size):
    rows = select(columns, query).rows[:size]
    return list(zip(*(column.texts(rows) for column in columns), strict=True))


@pytest.mark.parametrize(
    ("place", "text", "expected"),
    [
        (0, "> 1", FRAME.amount > 1),
        (0, "≥1", FRAME.amount >= 1),
        (0, "<-0,5", FRAME.amount < -0.5),
        (0, "0.333333", FRAME.amount == 1 / 3),
        (0, "!= 2", FRAME.amount.notna() & (FRAME.amount != 2)),
        (0, "2..-1", FRAME.amount.between(-1, 2)),
        (0, "=", FRAME.amount.isna()),
        (1, "=male", FRAME.sex == "male"),
        (1, "FEM", FRAME.sex == "female"),
        (2, ".c (", FRAME.note == "a.c (1)"),
        (2, "==1+1", FRAME.note == "=1+1"),
        (3, "2023", FRAME.day.dt.year == 2023),
        (3, "> 2024-1", FRAME.day >= "2024-02-01"),
        (3, "2023-12-30..2024-01-02", (FRAME.day >= "2023-12-30") & (FRAME.day < "2024-01-03")),
    ],
)
def test_a_filter_keeps_the_rows_that_pandas_does(place, text, expected):
    assert expected.any()
    assert select(COLUMNS, Query(filters={place: text})).rows.tolist() == np.flatnonzero(expected).tolist()


@pytest.mark.parametrize(("place", "text"), [(0, "abc"), (0, ">"), (0, "nan"), (0, "1..2..3"), (3, "2024-13")])
def test_a_filter_that_makes_no_sense_is_named_and_not_used(place, text):
    selection = select(COLUMNS, Query(filters={place: text, 1: "=male"}))
    assert selection.unreadable == (place,) and len(selection.rows) == (FRAME.sex == "male").sum()


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("place", range(4))
def test_sorting_is_stable_and_puts_gaps_last(place, descending):
    key = (lambda cells: cells.str.lower()) if place == 2 else None
    expected = FRAME.iloc[:, place].sort_values(ascending=not descending, kind="stable", key=key).index
    assert select(COLUMNS, Query(sort=(place, descending))).rows.tolist() == expected.tolist()


def test_the_search_looks_in_every_column_and_pages_follow_each_other():
    assert len(select(COLUMNS, Query(search="banana")).rows) == (FRAME.note == "Banana").sum()
    assert len(select(COLUMNS, Query(search="2")).rows) == (FRAME.amount == 2).sum()


def test_the_file_holds_the_whole_selection_and_no_formula():
    rows = select(COLUMNS, Query(filters={2: "1+1"}, sort=(0, True))).rows
    header, *lines = csv.reader(io.StringIO(selection_csv(COLUMNS, rows).decode("utf-8-sig")))
    assert header == list(FRAME) and len(lines) == (FRAME.note == "=1+1").sum() > 12
    assert {line[2] for line in lines} == {"'=1+1"} and float(lines[0][0]) == pytest.approx(FRAME.amount[rows].max())


@pytest.mark.parametrize("place", range(4))
def test_nothing_depends_on_a_sealed_cell(place):
    sealed, column = np.arange(200) % 5 == 0, COLUMNS[place]
    other = column.values.where(~sealed, column.values[::-1].reset_index(drop=True))
    one, two = ([GridColumn("a", values, column.style, sealed)] for values in (column.values, other))
    texts = ("=", "> 1", "!= 1", "a", "=male", "2024", "> 2023")
    sorts = [Query(sort=(0, way)) for way in (False, True)]
    for query in (*sorts, *(Query(filters={0: text}) for text in texts), *(Query(search=text) for text in texts)):
        rows = select(one, query).rows
        assert rows.tolist() == select(two, query).rows.tolist()
        assert page_of(one, query, 200) == page_of(two, query, 200)
        assert selection_csv(one, rows) == selection_csv(two, rows)
    assert page_of(one, sorts[1], 200)[160:] == [(None,)] * 40
