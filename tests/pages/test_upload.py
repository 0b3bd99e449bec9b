"""What the Data page shows and asks about a file."""

import io

import pandas as pd

LINES = [f"{n % 9 if n != 4 else 'n/a'},{n % 4},{['yes', 'no', 'no'][n % 3] if n != 7 else ''}\n" for n in range(40)]
TEXT = "<b>Class 4</b>\nhours,room,passed\n" + "".join(LINES)


def give(visit, name, data, **settings):
    visit.open("data").set("Kind of data", "own")
    visit.app.file_uploader[0].set_value((name, data, "application/octet-stream"))
    visit.settle()
    if settings:
        visit.workspace.choose_data(visit.workspace.spec.data.changed(**settings))
    return visit.settle()


def test_every_row_left_out_and_every_changed_cell_is_one_click_away(visit):
    give(visit, "a.csv", TEXT.encode(), target="passed")
    assert "42 rows: 1 for the names, 39 used, 2 left out" in visit.text
    text = visit.set("More about the reading", "Rows left out").text
    assert "1 Above the table <b>Class 4</b>" in text and "10 No value for 'passed' 7 3" in text
    assert "7 n/a (gap)" in visit.set("More about the reading", "Changed cells").text


def test_the_target_and_kinds_outlast_a_change_of_the_reading(visit):
    give(visit, "a.csv", TEXT.encode(), target="hours", kinds=(("room", "nominal"),))
    data = (
        visit.set("More about the reading", "Change how it is read").set("Missing values", "n/a, 8").workspace.spec.data
    )
    assert (data.target, data.kinds, data.reading.missing) == ("hours", (("room", "nominal"),), "n/a, 8")
    assert visit.set("Header row", 0).workspace.spec.data.kinds == ()


def test_another_sheet_can_be_chosen_after_one_is_refused(visit):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, rows in {"Notes": 0, "Old": 30, "New": 40}.items():
            pd.read_csv(io.StringIO(TEXT), skiprows=1).head(rows).to_excel(book, sheet_name=name, index=False)
    give(visit, "a.xlsx", file.getvalue(), target="passed")
    assert "no rows of data" in visit.set("Sheet", "Notes").text
    spec = visit.set("Sheet", "New").workspace.spec
    assert (len(spec.dataset.rows), spec.data.target) == (39, "passed") and not visit.app.error


def test_a_maps_layer_is_asked_for_before_it_is_used(visit):
    objects = '{"a": {"type": "Polygon", "arcs": [[0]]}, "b": {"type": "Polygon", "arcs": [[1]]}}'
    arcs = "[[[10, 50], [12, 50], [12, 52]], [[20, 50], [22, 50], [22, 52]]]"
    give(visit, "m.topojson", f'{{"type": "Topology", "objects": {objects}, "arcs": {arcs}}}'.encode())
    assert visit.workspace.spec.data.key == "singapore"
    visit.set("m.topojson has 2 layers. Which one holds the outline?", "b")
    assert visit.workspace.spec.dataset.box == (20, 50, 22, 52)


def test_rows_taken_for_totals_come_back_with_one_click_and_go_again(visit):
    give(visit, "a.csv", f"{TEXT}Total,60,no\n".encode(), target="passed")
    assert len(visit.workspace.spec.dataset.rows) == 39
    assert len(visit.press("Keep these rows").workspace.spec.dataset.rows) == 40
    visit.set("More about the reading", "Change how it is read").set("Keep totals and notes", False)
    assert len(visit.workspace.spec.dataset.rows) == 39
