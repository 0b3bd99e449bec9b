"""What the Data page shows and asks about a file."""

import io

import pandas as pd

from tests.pretrained.kit import collection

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
    assert "42 rows. Column names: 1. Used: 39. Left out: 2." in visit.text
    text = visit.set("More about the reading", "rows").text
    assert "1 Above the table <b>Class 4</b>" in text and "10 No value for 'passed' 7 3" in text
    assert "7 n/a (missing)" in visit.set("More about the reading", "cells").text


def test_the_target_and_kinds_outlast_a_change_of_the_reading(visit):
    give(visit, "a.csv", TEXT.encode(), target="hours", kinds=(("room", "nominal"),))
    data = visit.set("More about the reading", "options").set("Missing values", "n/a, 8").workspace.spec.data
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
    visit.set("More about the reading", "options").set("Keep totals and notes", False)
    assert len(visit.workspace.spec.dataset.rows) == 39


def test_a_refusal_is_gone_after_a_visit_to_another_page(visit):
    assert give(visit, "a.csv", b"only\n1\n2\n3\n").app.error and visit.settle().app.error
    assert "still uses Singapore" in visit.text
    assert not visit.open("split").open("data").set("Kind of data", "own").app.error
    assert "inside Singapore" in visit.text


def test_notes_are_folded_and_counted_and_warnings_are_not(visit):
    give(visit, "a.csv", TEXT.encode(), target="passed")
    levels = [notice.level for notice in visit.workspace.spec.dataset.notices]
    [fold] = (each for each in visit.app.expander if "what the lab found" in each.label)
    assert fold.label.startswith(f"{levels.count('info')} note") and len(fold.info) == levels.count("info") > 0
    assert not fold.warning and len(visit.app.warning) == levels.count("warning") > 0


def test_the_files_first_rows_do_not_show_the_test_rows_targets(visit):
    lines = [f"{n * 7 % 31}.5,{1000 + n * 37 % 41} kg\n" for n in range(40)]
    spec = give(visit, "a.csv", ("size,weight\n" + "".join(lines)).encode(), target="weight").workspace.spec
    weights, shown = spec.dataset.rows.targets.astype(int), len(spec.data.layout.corner) - 1
    text = " ".join(each.proto.body for each in visit.app.get("html") if "sheet reading" in each.proto.body)
    assert [str(weight) not in text for weight in weights[:shown]] == [row in spec.parts.test for row in range(shown)]
    assert "sealed" in text
    text = visit.set("More about the reading", "cells").text
    assert "32 cells were changed" in visit.app.selectbox[-1].label + "".join(box.label for box in visit.app.selectbox)
    assert not any(f"{weight} kg" in text for weight in weights[spec.parts.test])


def test_earlier_data_can_be_told_apart(visit):
    for count in (20, 24):
        visit.open("data").workspace.choose_data(collection("sentences", "plain", count))
        visit.workspace.train()
        visit.settle()
    for rows in (30, 35, 40):
        give(visit, "a.csv", "".join(TEXT.splitlines(True)[:rows]).encode(), target="passed")
    labels = [button.label.replace("\\", "") for button in visit.app.button if button.label.startswith("Back to")]
    assert len(labels) == len(set(labels)) == 3
    assert len(visit.press("Your sentences").workspace.spec.data.examples) == 24
