"""Headers, totals, stray marks and sheets: where the table lies in its file."""

import csv
import io
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from lab.data.catalog import load
from lab.data.differences import as_understood, differences, rows_left_out
from lab.data.own import OwnTable
from lab.notices import UserError
from lab.reading import limits, records
from lab.reading.table import Reading
from lab.reading.tables import read_raw, read_table, sheet_names
from lab.reading.upload import Upload

RANDOM = np.random.default_rng(0)
ROWS = [[["north", "south"][n // 15], int(RANDOM.integers(10, 99)), int(RANDOM.integers(100, 999))] for n in range(30)]
NAMES = ["area", "size", "price"]


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return Upload("a.csv", text.getvalue().encode())


def as_workbook(sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    change(book)
    book.save(file := io.BytesIO())
    return Upload("a.xlsx", file.getvalue())


def read(upload, every_row=False, **asked):
    upload = Upload("a.csv", upload.encode()) if isinstance(upload, str) else upload
    return read_table(upload, Reading(**asked), every_row)


def sums(rows, label=""):
    return [label, sum(row[1] for row in rows), sum(row[2] for row in rows)]


IMPORT_IDS = [f'{{"ImportId":"QID{n}"}}' for n in range(3)]
AROUND_THE_ROWS = {
    "units": [NAMES, ["", "m²", "€"], *ROWS],
    "one unit among descriptions": [NAMES, ["text", "Quadratmeter", ""], *ROWS],
    "units after an empty row": [NAMES, [], ["", "10^3/uL", "1000 t"], *ROWS],
    "a ruled line": [NAMES, ["---"] * 3, *ROWS],
    "qualtrics": [NAMES, ["Wo?", "Wie groß?", "Preis"], IMPORT_IDS, *ROWS],
    "a sum without a label": [NAMES, *ROWS, sums(ROWS)],
    "a sum in Finnish": [NAMES, *ROWS, [], sums(ROWS, "Yhteensä"), ["Source: a shop window"]],
    "one sum": [NAMES, *ROWS, ["", "", sums(ROWS)[2]]],
    "a sum on top": [NAMES, sums(ROWS, "All"), *ROWS],
    "means": [NAMES, *ROWS, sums(ROWS), ["", *(round(total / 30, 2) for total in sums(ROWS)[1:])]],
    "extremes": [NAMES, *ROWS, ["Max", *(max(row[at] for row in ROWS) for at in (1, 2))]],
    "subtotals": [NAMES, *ROWS[:15], sums(ROWS[:15], "n Σ"), *ROWS[15:], sums(ROWS[15:], "s Σ"), sums(ROWS, "Σ")],
    "another table": [NAMES, *ROWS, [], ["code", "meaning", "since"], ["n", "north", 1990], ["s", "south", 1991]],
    "joined exports": [NAMES, ["", "m²", "€"], *ROWS[:9], NAMES, ["", "m²", "€"], *ROWS[9:]],
    "a note at the side": [[*NAMES, "", ""], [*ROWS[0], "", "checked"], *([*row, "", ""] for row in ROWS[1:])],
    "each line in one cell": [[",".join(map(str, row))] for row in (NAMES, *ROWS)],
}


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_workbook({"Sheet": rows})], ids=["csv", "xlsx"])
@pytest.mark.parametrize("case", AROUND_THE_ROWS)
def test_only_the_rows_of_data_are_read(case, save):
    cells = read(save(AROUND_THE_ROWS[case])).cells
    assert list(cells) == NAMES and cells.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    "rows",
    [
        [["north", "not known", "not known"], *ROWS],
        [*ROWS, ["", 50, 500]],
        [*ROWS, ["Max", 50, 500]],
        [["a", 0, 0], ["b", 0, 1], ["a", 0, 0], ["b", 0, 1], ["a", 0, 0], ["", 0, 2]],
    ],
    ids=range(4),
)
def test_an_unusual_row_of_data_stays(rows):
    assert len(read(as_csv([NAMES, *rows])).cells) == len(rows)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ([["Ort", "Wohnung", ""], ["", "Größe", "Preis"]], ["Ort", "Wohnung [Größe]", "Wohnung [Preis]"]),
        ([["Area", "Rent", ""], ["Response", 2023, 2024]], ["Area", "Rent [2023]", "Rent [2024]"]),
        ([["Sales in March", "", ""], NAMES], NAMES),
    ],
)
def test_a_heading_over_several_columns_names_each(header, names):
    cells = read(as_csv([*header, *ROWS])).cells
    assert list(cells) == names and cells.to_numpy().tolist() == ROWS


def test_a_forms_own_columns_are_no_features():
    monkey = [["Respondent ID", "Collector ID", "Pets?", "", "Ok"], ["", "", "Dog", "Cat", "Antwort"]]
    monkey += [[900 + n, 5 + n % 2, "Dog" * (n % 2), "Cat" * (n % 3 > 0), "jn"[n % 2]] for n in range(20)]
    table = read(as_csv(monkey))
    assert list(table.cells)[2:] == ["Pets? [Dog]", "Pets? [Cat]", "Ok"] and len(table.cells) == 20
    assert list(table.declared) == ["Respondent ID", "Collector ID"]
    forms = [["ID", "Startzeit", "Fertigstellungszeit", "E-Mail", "Name", "Alter\u00a0", "Ok"]]
    forms += [[n, f"1/2/24 9:{n:02}:00", f"1/2/24 10:{n:02}:00", "anonymous", "", 12 + n % 4, "ja"] for n in range(20)]
    table = read(as_csv(forms))
    assert [name for name in table.cells if name not in table.declared] == ["Alter", "Ok"]


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("corner", [[], [""]])
def test_rs_row_names_shift_no_column(separator, corner):
    rows = [corner + NAMES, *([str(3 * n + n % 2), *row] for n, row in enumerate(ROWS))]
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    table = read(text.getvalue())
    assert table.cells[NAMES].to_numpy().tolist() == ROWS and table.declared == {"Column 1": "ignored"}


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    "odd",
    [{3: '"come here now', 20: 'it is size 5"'}, {3: '"Free" tickets for you', 9: 'a 6" screen'}, {7: '"', 8: '"'}],
)
def test_a_stray_quotation_mark_swallows_no_row(separator, odd):
    texts = [odd.get(n, f"see you at {n}") for n in range(30)]
    lines = [f"{['ham', 'spam'][n % 2]}{separator}{text}\n" for n, text in enumerate(texts)]
    table = read(f"label{separator}text\n{''.join(lines)}")
    assert table.cells.text.tolist() == texts and table.notices[-1].code == "stray-quote"


def test_a_text_that_ran_over_is_joined_and_a_short_row_is_named():
    lines = "label,text,,\n" + "ham,see you at five,,\n" * 20
    assert read(lines + "spam,call me, now, please\n").cells.text.iloc[-1] == "call me, now, please"
    with pytest.raises(UserError, match="Row 22 has more cells"):
        read("name,text\n" + "Ann Lee,see you at five\n" * 20 + "Lee, Bo,see you at six\n")
    assert "Row 3 has fewer" in read(as_csv([NAMES, ROWS[0], ["north", 700], *ROWS])).notices[0].text


def test_codes_keep_their_digits():
    cells = read("zip,account,n\n01067,12345678901234567,1\n20095,12345678901234568,2\n").cells
    assert cells.to_numpy().tolist() == [["01067", "12345678901234567", 1], ["20095", "12345678901234568", 2]]


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [["" if n % 15 else row[0], *row[1:]] for n, row in enumerate(ROWS)]
    excel = as_workbook({"S": [NAMES, *rows]}, lambda book: [book["S"].merge_cells(at) for at in ("A2:A16", "A17:A31")])
    document, sheet = OpenDocumentSpreadsheet(), Table(name="S")
    for n, row in enumerate([NAMES, *rows]):
        sheet.addElement(line := TableRow())
        for place, value in enumerate(row):
            down = 15 if n and not place else 1
            line.addElement(
                cell := TableCell(numberrowsspanned=down, valuetype="string") if value else CoveredTableCell()
            )
            if value:
                cell.addElement(P(text=str(value)))
    document.spreadsheet.addElement(sheet)
    document.save(file := io.BytesIO())
    for upload in (excel, Upload("a.ods", file.getvalue())):
        assert read(upload).cells.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(("state", "length"), [("hidden", 900), ("visible", 22)])
def test_the_data_is_found_behind_a_list(state, length):
    sheets = {"Lists": [["a", "b", "c"], *[[1, 2, 3]] * length], "Empty": [], "Data": [NAMES, *ROWS * 4]}
    upload = as_workbook(sheets, lambda book: setattr(book["Lists"], "sheet_state", state))
    assert read(upload).assumed.sheet == "Data" and len(read(upload, sheet="Lists").cells) == length
    with pytest.raises(UserError, match="'Empty' is empty"):
        read(upload, sheet="Empty")
    assert sheet_names(upload) == tuple(sheets)


@pytest.mark.parametrize("place", ["A1048576", "XFD2", "XFD1048576"])
def test_a_stray_cell_far_from_the_table_is_named(place):
    table = read(as_workbook({"S": [NAMES, *ROWS]}, lambda book: book["S"].__setitem__(place, "x")))
    assert table.cells.to_numpy().tolist() == ROWS and place in table.notices[0].text


def test_rows_to_predict_are_all_kept_with_their_places():
    rows = [["Flats"], [], ["", *NAMES], ["", "", "m²", "€"], ["", *ROWS[0]], [], ["", *ROWS[1]], ["", "Total", 1, 2]]
    for upload in (as_csv(rows), as_workbook({"S": [row and ["", *row] for row in rows]})):
        layout, raw = read(upload, every_row=True).layout, read_raw(upload, Reading(), every_row=True)
        assert layout.header == (2,) and layout.rows.tolist() == [3, 4, 5, 6, 7]
        assert raw.iloc[2, list(layout.columns)].tolist() == NAMES and raw.iloc[7, layout.columns[0]] == "Total"


@pytest.mark.parametrize("line", ["1,2\n", '1,"a\nb"\n', "1,2\n\n", '{"a": 1, "b": 2}\n'])
def test_a_refusal_gives_the_true_count_before_the_rows_are_cut(monkeypatch, line):
    monkeypatch.setitem(limits.LIMITS, "rows", 1000)
    monkeypatch.delattr(records.Records, "blocks")
    with pytest.raises(UserError, match=r"4,321 rows\. The limit is 1,000"):
        read("x,y\n" * (line[0] == "1") + line * 4321)


def test_changed_cells_are_found_whoever_changed_them():
    rows = [[*row, f"2024-01-{n + 1:02}"] for n, row in enumerate(ROWS)]
    rows[2][0], rows[4][1], rows[5][1], rows[6][1], rows[8][3] = "NORTH", "n/a", "$45", " 45.0", "9 Jan 2024"
    source = OwnTable(file=as_csv([[*NAMES, "day"], *rows]), target="price")
    changed, columns = differences(source).changed, {column.name: column for column in load(source).columns}
    came = {name: cells.to_dict() for name, cells in changed.items()}
    assert came == {"area": {2: "NORTH"}, "size": {4: "n/a", 5: "$45"}, "day": {8: "9 Jan 2024"}}
    now = [as_understood(columns[name], cells.index.to_numpy()).tolist() for name, cells in changed.items()]
    assert now == [["north"], ["", "45"], ["2024-01-09"]]


EXTRA_ROWS = [[], ["", "", ""], NAMES, ["A note for you"], ["Total", 5, 5], ["", "m²", "€"], sums(ROWS), ["x", 3, ""]]
EXTRA_ROWS += [['say "hi", then\nleave', 1, 2], ["x", "?", "n/a"]]


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from(EXTRA_ROWS)), max_size=6),
    st.sampled_from([",", ";", "\t", "xlsx"]),
)
def test_rows_in_equal_rows_used_plus_rows_named(extras, form):
    rows = [NAMES, *ROWS]
    for place, row in extras:
        rows.insert(place, row)
    while not any(rows[-1]):
        rows.pop()
    source = OwnTable(file=as_workbook({"S": rows}) if form == "xlsx" else as_csv(rows, form))
    source = source.changed(target=source.table().cells.columns[-1], task="regression")
    layout, dataset = pickle.loads(pickle.dumps(source.table())).layout, load(source)
    named = rows_left_out(layout, dataset).index.tolist()
    used = [row for row in layout.rows if row not in named]
    assert sorted([*layout.header, *used, *named]) == list(range(len(rows)))
    assert dataset.rows.targets.tolist() == [rows[row][2] for row in used]
    firsts = [str(rows[row][0]) if rows[row] else "" for row in named]
    assert differences(source).left_out.iloc[:, 0].tolist() == firsts


@settings(max_examples=100, deadline=None)
@given(st.lists(st.text('ab ,;\t"\n', max_size=8), min_size=3, max_size=12), st.sampled_from(",;\t"))
def test_cells_come_back_as_pythons_own_writer_wrote_them(texts, separator):
    rows = [["text", "n"], *([text, str(n)] for n, text in enumerate(texts))]
    raw = read_raw(as_csv(rows, separator), Reading(separator=separator, header_row=1), every_row=True)
    pd.testing.assert_frame_equal(raw, pd.DataFrame(rows, dtype="str"), check_column_type=False)
