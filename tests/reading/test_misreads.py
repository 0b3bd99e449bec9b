"""Files that are easy to misread without a word: each is read rightly, or a notice says what was assumed."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from pyarrow import parquet

from lab.data.catalog import load
from lab.data.differences import differences
from lab.data.own import OwnTable
from lab.notices import UserError
from lab.reading import tables
from lab.reading.table import Reading
from lab.reading.tables import read_raw
from lab.reading.upload import Upload
from tests.reading.test_layouts import NAMES, ROWS, as_csv, as_workbook, read, sums

SAVERS = pytest.mark.parametrize("save", [as_csv, lambda rows: as_workbook({"S": rows})], ids=["csv", "xlsx"])
RANDOM = np.random.default_rng(1)
MARKS = ["class", "name", "maths", "art"]
CLASSES = [[[group, f"{group}-{n}", *RANDOM.integers(30, 95, 2).tolist()] for n in range(20)] for group in "ABC"]
PUPILS = [row for group in CLASSES for row in group]


def said(table):
    return {notice.code: notice.text for notice in table.notices}


def as_json(document):
    return read(Upload("a.json", json.dumps(document).encode()))


def as_parquet(columns, **options):
    parquet.write_table(pa.table(columns), file := io.BytesIO(), **options)
    return Upload("a.parquet", file.getvalue())


def test_a_guessed_encoding_and_replaced_characters_are_named():
    sound = ("name,city\n" + "José,Zürich\nAnn,Köln\n" * 50).encode()
    assert not said(read(Upload("a.csv", sound)))
    assert "'José'" in said(read(Upload("a.csv", sound.decode().encode("cp1252"))))["encoding"]
    damaged = Upload("a.csv", sound + b"B\xe9a,Rome\n")
    assert read(damaged).cells.name[0] in said(read(damaged))["encoding"]
    mended = read(damaged, encoding="utf-8")
    assert mended.cells.name[0] == "José" and list(said(mended)) == ["replaced-characters"]
    assert "1 character " in mended.notices[0].text and "B\ufffda" in mended.notices[0].text


def test_a_first_row_with_gaps_is_no_part_of_the_header():
    rows = [["Ann", "f", "", ""], *([f"P{n}", "fm"[n % 2], *row[1:]] for n, row in enumerate(ROWS))]
    table = read(as_csv([["id", "", "height", "weight"], *rows]))
    assert list(table.cells) == ["id", "Column 2", "height", "weight"] and len(table.cells) == len(rows)
    joined = read(as_csv([["Ort", "Wohnung", ""], ["", "Größe", "Preis"], *ROWS]))
    assert "Rows 1 to 2" in said(joined)["joined-header"]


@SAVERS
@pytest.mark.parametrize("in_class", [True, False])
@pytest.mark.parametrize(
    ("label", "digits"), [("Average", 0), ("Class average", 1), ("Moyenne de la classe", 2), ("Keskiarvo", 2)]
)
def test_each_groups_average_is_left_out(save, in_class, label, digits):
    rows = [MARKS]
    for group in CLASSES:
        means = np.mean([row[2:] for row in group], axis=0).round(digits).tolist()
        rows += [*group, [group[0][0] if in_class else "", label, *means]]
    assert read(save(rows)).cells.to_numpy().tolist() == PUPILS


@pytest.mark.parametrize(("label", "left_out"), [("  Points Possible", 1), ("Out of", 1), ("Barème", 1), ("Max", 0)])
def test_the_highest_possible_marks_are_no_pupil(label, left_out):
    table = read(as_csv([MARKS[1:], [label, 100, 100], *(row[1:] for row in PUPILS)]))
    assert len(table.cells) == len(PUPILS) + 1 - left_out


@SAVERS
@pytest.mark.parametrize(
    ("last", "stays"),
    [
        ([["Total", 55, 410]], True),
        ([["Average", 35, 91]], True),
        ([["Jo Bloggs", "", ""]], True),
        ([["Total", 5500, 410]], False),
        ([["Total", "", 410]], False),
        ([["Average", 35.5, 91]], False),
        ([[], ["Total", 55, 410]], False),
        ([["Source: school", "", ""]], False),
        ([["Counted by the whole class", "", ""]], False),
    ],
    ids=str,
)
def test_a_last_row_goes_only_if_it_adds_up_or_stands_out(save, last, stays):
    rows = [[f"Firm {n}", *row[1:]] for n, row in enumerate(ROWS)]
    assert len(read(save([NAMES, *rows, *last])).cells) == len(rows) + stays


def test_a_best_player_who_scored_as_much_as_the_rest_is_no_total():
    rows = [[f"P{n}", n % 2, int(n % 3 == 0), "BR"[n // 6]] for n in range(12)]
    assert len(read(as_csv([["name", "goals", "assists", "team"], *rows, ["P12", 6, 4, "B"]])).cells) == 13


def test_one_click_keeps_the_rows_taken_for_totals():
    source = OwnTable(file=as_csv([NAMES, *ROWS, sums(ROWS, "Total")]), target="price")
    [fix] = next(notice for notice in load(source).notices if notice.code == "total").fixes
    assert len(load(source).rows) == len(ROWS) == len(load(source.changed(**fix.changes)).rows) - 1


def test_percentages_and_padded_codes_are_read_as_a_sheet_shows_them():
    def format_cells(book):
        for row in book["S"].iter_rows(min_row=2, min_col=2):
            for cell, pattern in zip(row, ["0%", "00000", '0"%"'], strict=True):
                cell.number_format = pattern

    rows = [["", "share", "zip", "sign"], ["", 0.9, 1067, 7], ["", "85%", 10115, 8], ["", 0.575, 7067, 9]]
    upload = as_workbook({"S": rows}, format_cells)
    assert read(upload).cells.to_numpy().tolist() == [[90, "01067", 7], [85, "10115", 8], [57.5, "07067", 9]]
    assert read_raw(upload, Reading()).iloc[1, 1] == 0.9


def test_percentages_of_an_open_document_are_read_as_shown():
    document, sheet = OpenDocumentSpreadsheet(), Table(name="S")
    for value in ["share", 0.9, 0.07]:
        cell = TableCell(valuetype="string") if value == "share" else TableCell(valuetype="percentage", value=value)
        cell.addElement(P(text=str(value)))
        sheet.addElement(row := TableRow())
        row.addElement(cell)
    document.spreadsheet.addElement(sheet)
    document.save(file := io.BytesIO())
    assert read(Upload("a.ods", file.getvalue())).cells.share.tolist() == [90, 7]


def test_spss_codes_for_no_answer_are_gaps_and_stay_in_the_files_own_cells(tmp_path):
    codes = {"often": [1, 2, 3, 9], "age": [20, 30, 40, 999], "pay": [5, 6, 7, -1], "mood": [1, 2, 1, 9]}
    labels = {"often": {1: "Never", 2: "At times", 3: "Always", 9: "Don't know"}, "age": {999: "Refused"}}
    labels["mood"] = {1: "low", 2: "high", 9: "No answer"}
    pyreadstat.write_sav(
        pd.DataFrame(codes),
        path := tmp_path / "a.sav",
        variable_value_labels=labels,
        variable_measure={"often": "ordinal"},
        missing_ranges={"pay": [-1], "mood": [9]},
    )
    source = OwnTable(file=Upload("a.sav", path.read_bytes()), target="pay")
    assert all(column.values.isna().tolist() == [False, False, False, True] for column in load(source).columns)
    assert read_raw(source.file, Reading()).iloc[3].tolist() == ["Don't know", 999, -1, "No answer"]


@pytest.mark.parametrize(
    ("codes", "steps"), [([-2, -1, 0, 1, 2, 9], 5), (range(1, 10), 9), ([1, 3, 5, 7, 9], 5), ([-1, 1, 2, 3, 98], 3)]
)
def test_a_scale_keeps_all_its_own_steps(tmp_path, codes, steps):
    labels = {"q": {code: f"step {code}" for code in codes}}
    frame, path = pd.DataFrame({"q": codes}), tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, variable_measure={"q": "ordinal"})
    assert len(read(Upload("a.sav", path.read_bytes())).orders["q"]) == steps


def test_long_codes_without_a_label_stay_apart(tmp_path):
    frame, path = pd.DataFrame({"q": [1234567, 1234568, 1, 2, 3, 4]}), tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels={"q": dict(enumerate("abcd", 1))})
    assert read(Upload("a.sav", path.read_bytes())).cells.q.tolist() == ["1234567", "1234568", *"abcd"]


@pytest.mark.parametrize(
    ("document", "columns"),
    [
        ({"columns": ["1", "2"], "data": [[5, 6], [7, 8]]}, {"1": [5, 7], "2": [6, 8]}),
        ({"x": [1, 2], "tags": [["a"], ["a", "b"]], "y": [3, 4]}, {"x": [1, 2], "tags": ["a", "a;b"], "y": [3, 4]}),
        ({"results": [{"a": 1}, {"a": 2}], "fields": [{"n": "a"}] * 3}, {"a": [1, 2]}),
        ([{"a.b": 1, "a": {"b": 2}}], {"a.b": [1], "a.b (2)": [2]}),
        ([{"a": "1,5", "b": 1.125}, {"a": "2,25", "b": 2.5}], {"a": [1.5, 2.25], "b": [1.125, 2.5]}),
    ],
    ids=range(5),
)
def test_json_loses_no_name_or_value(document, columns):
    assert as_json(document).cells.to_dict("list") == columns


def test_what_is_assumed_about_json_is_said():
    assert "'pets'" in said(as_json({"people": [{"a": 1}, {"a": 2}], "pets": [{"b": 1}]}))["json-list"]
    assert "1,234" in said(as_json([{"a": "1,234", "b": 1.5}]))["decimal-mark"]


def test_the_decimal_mark_is_settled_from_all_rows():
    whole = [NAMES, *ROWS * 5]
    doubtful = [["north", "98.125", 5]] * 300
    assert "98.125" in said(read(as_csv([*whole, *doubtful], ";")))["decimal-mark"]
    table = read(as_csv([*whole, *doubtful, ["north", "2.5", 5]], ";"))
    assert table.cells["size"].iloc[-2:].tolist() == [98.125, 2.5] and not table.notices
    sheet = read(as_workbook({"S": [*whole, ["north", "2,5", 1.125]]}))
    assert sheet.cells.iloc[-1].tolist() == ["north", 2.5, 1.125]
    assert read(as_parquet({"a": pa.array(["1,5", "2,25"], pa.large_string())})).cells.a.tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    ("cells", "missing", "first", "notice"),
    [
        (["none", 1, 2], None, 0, "read as 0"),
        (["none", 0, 2], "n/a", 0, "read as 0"),
        (["None", 0, 2], None, np.nan, "missing value"),
        (["None", 1.5, 2], None, np.nan, "missing value"),
        (["none", 1, 2], "none", np.nan, ""),
    ],
)
def test_none_among_numbers_is_zero_or_a_named_gap(cells, missing, first, notice):
    table = read(as_csv([["pets", "n"], *([cell, 4] for cell in cells)]), missing=missing)
    np.testing.assert_equal(table.cells.pets.tolist(), [first, *cells[1:]])
    assert notice in said(table).get("none", "") and bool(notice) == bool(table.notices)


def test_an_orange_table_may_have_a_title():
    table = read(as_csv([["My flats"], [], NAMES, ["d", "c", "c"], ["class", "", ""], *ROWS], "\t"))
    assert table.cells.to_numpy().tolist() == ROWS and table.target == "area" and "title" in said(table)


def test_many_short_rows_are_named_too():
    assert "5 more rows have fewer" in said(read(as_csv([NAMES, *ROWS, *[["north", 700]] * 6])))["short-row"]


@pytest.mark.parametrize("store_schema", [True, False])
def test_parquets_shared_texts_count_for_each_row(store_schema):
    def repeated(rows):
        cells = pa.DictionaryArray.from_arrays(np.arange(rows, dtype=np.int32) % 2, ["a" * 2**14, "b" * 2**14])
        return as_parquet({"text": cells}, store_schema=store_schema, row_group_size=7000)

    with pytest.raises(UserError, match="500 MB when unpacked"):
        read(repeated(32_000))
    table = read(repeated(1000))
    assert table.cells.text.str[0].tolist() == ["a", "b"] * 500 and tables._weight(table) > 16


def test_an_arff_value_may_have_many_spaces():
    header = "@relation r\n@attribute a string\n@attribute b string\n@attribute c string\n@data\n"
    assert read(f"{header} 'a, b' , x{' ' * 200_000}y ,'it\\'s'\n").cells.iloc[0].tolist() == ["a, b", "x y", "it's"]


def test_a_sparse_sheet_is_refused_only_if_it_is_to_be_read():
    def scatter(book):
        for n in range(1, 40):
            book["Notes"].cell(n * 20_000, 1, "x")

    upload = as_workbook({"Notes": [], "Data": [NAMES, *ROWS]}, scatter)
    assert read(upload).cells.to_numpy().tolist() == ROWS
    with pytest.raises(UserError, match="cells far from its table"):
        read(upload, sheet="Notes")


@pytest.mark.parametrize(("name", "cell"), [("PAR1", "x"), ("[[a]]", "x"), ("text", "see\n@relation is a word")])
def test_a_csv_file_may_look_like_another_format(name, cell):
    table = read(as_csv([[name, "n"], [cell, 1], ["y", 2]]))
    assert list(table.cells) == [name, "n"] and table.cells.n.tolist() == [1, 2]


def test_a_space_before_one_quoted_cell_changes_no_other_row():
    raw = read_raw(Upload("a.csv", b'a,n\n1, lead\n3, "q"\n'), Reading())
    assert raw[1].tolist() == ["n", " lead", "q"]


def test_two_learners_comparisons_are_both_kept():
    first, second = (OwnTable(file=as_csv([NAMES, *ROWS[start:]]), target="price") for start in (0, 1))
    found = differences(first)
    assert differences(second) is not found and differences(first) is found


def test_a_choice_about_zeros_goes_with_its_column():
    source = OwnTable(file=as_csv([NAMES, *ROWS]), zeros_are_gaps=("size",))
    assert source.read_with(decimal=",").zeros_are_gaps == ("size",)
    assert source.read_with(header_row=0).zeros_are_gaps == ()
