"""New rows in, and the same rows out with their predictions."""

import csv
import io
from datetime import date, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lab.cli.main import main
from lab.reading.upload import Upload
from lab.sharing import saved
from tests.cli.conftest import split
from tests.kit import fitted

TOWNS = {"01234": 0, "05678": 100, "90210": 200}


def rent(town, area, day, pool):
    return TOWNS[town] + 10 * area + (day - date(2024, 1, 1)).days + 50 * pool


@pytest.fixture
def flats(tmp_path, command):
    """A linear model that has learnt `rent` exactly, from a file with American dates and -999 for a gap."""
    random, rows = np.random.default_rng(0), []
    for _ in range(200):
        town, area = random.choice(list(TOWNS)), int(random.integers(30, 150))
        day, extras = (
            date(2024, 1, 1) + timedelta(int(random.integers(360))),
            random.permutation(["pool", "lift", "gym"]),
        )
        extras, floor = extras[: random.integers(1, 4)], random.choice([1, 2, 3, 4, -999])
        rows.append(
            [town, f"{area} m²", f"{day:%m/%d/%Y}", ";".join(extras), floor, rent(town, area, day, "pool" in extras)]
        )
    pd.DataFrame(rows, columns=["zip", "area", "day", "extras", "floor", "rent"]).to_csv(
        tmp_path / "a.csv", index=False
    )
    command("run", tmp_path / "a.csv", "--model linear --set penalty=none --no-verdict --save", tmp_path / "a.holdout")
    return tmp_path / "a.holdout"


@pytest.fixture
def predict(tmp_path, capsys):
    def call(work, content, *words, delimiter=","):
        (tmp_path / "new").write_bytes(content if isinstance(content, bytes) else content.encode())
        main(split(["predict", work, tmp_path / "new", *words]))
        return list(csv.reader(io.StringIO(capsys.readouterr().out.removeprefix("\ufeff")), delimiter=delimiter))

    return call


def test_rows_come_back_cell_for_cell_and_are_read_by_the_training_files_rules(flats, predict):
    given = [
        ["To let", "", "", "", "", "", "", ""],
        ["Account", "ZIP", "Area", "day", "extras", "floor", "rate", "note"],
        ["12345678901234567", "01234", "50", "12/1/2024", "gym;pool", "-999", "5%", "N/A"],
        [""] * 8,
        ["12345678901234568", "5678", "80 m2", "2/3/2024", "", "2", "3.50%", "- call back"],
        ["Total", "90210", "1076.39104167 sq ft", "2024-05-06", "Pool.", "not known", "$1,200.50", 'a "b", c'],
    ]
    csv.writer(file := io.StringIO()).writerows(given)
    rows = predict(flats, file.getvalue())
    assert [row[:-1] for row in rows] == given and [rows[at][-1] for at in (0, 1, 3)] == ["", "predicted rent", ""]
    expected = [
        ("01234", 50, date(2024, 12, 1), 1),
        ("05678", 80, date(2024, 2, 3), 0),
        ("90210", 100, date(2024, 5, 6), 1),
    ]
    assert [float(rows[at][-1]) for at in (2, 4, 5)] == pytest.approx([rent(*each) for each in expected], abs=0.01)


def test_semicolons_and_decimal_commas_stay_and_formulas_are_text(flats, predict):
    rows = predict(flats, "zip;area;day;extras;floor;note\n01234;50,25;1/1/2024;gym;-1;=1+1\n", delimiter=";")
    assert rows[1][:-1] == ["01234", "50,25", "1/1/2024", "gym", "-1", "'=1+1"]
    assert float(rows[1][-1].replace(",", ".")) == pytest.approx(502.5) and "." not in rows[1][-1]


def test_a_workbook_comes_back_as_one_with_its_formats_and_sheets(flats, predict, tmp_path):
    workbook, header = openpyxl.Workbook(), ["zip", "area", "day", "extras", "floor", "rent"]
    workbook.active.title = "Let"
    for row in [header, *[["01234", 40 + n, date(2024, 1, 1), "gym", 1, 400] for n in range(30)]]:
        workbook.active.append(row)
    sheet = workbook.create_sheet("New")
    for row in [[*header, "note"], ["05678", 60, date(2024, 1, 11), "lift", 0.05, None, "=A1"]]:
        sheet.append(row)
    sheet["E2"].number_format, sheet["G2"].data_type = "0%", "s"
    workbook.save(file := io.BytesIO())
    predict(flats, file.getvalue(), "--out", tmp_path / "out.xlsx")
    out = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert out.sheetnames == ["Let", "New"] and out["Let"].max_column == 6
    assert [(cell.value, cell.data_type) for cell in out["New"][2][:7:6]] == [("05678", "s"), ("=A1", "s")]
    assert out["New"]["E2"].number_format == "0%" and out["New"]["H2"].value == pytest.approx(710)
    assert len(predict(flats, file.getvalue(), "--sheet Let")) == 31


def test_other_formats_come_back_as_csv_or_as_a_new_workbook(flats, predict, tmp_path):
    frame = pd.DataFrame(
        {"zip": ["01234"], "area": [50.5], "day": [pd.Timestamp("2024")], "extras": "=x", "floor": None}
    )
    [header, row] = predict(flats, frame.to_parquet())
    assert header == [*frame, "predicted rent"] and row[:-1] == ["01234", "50.5", "2024-01-01", "'=x", ""]
    predict(flats, frame.to_parquet(), "--out", tmp_path / "out.xlsx")
    out = pd.read_excel(tmp_path / "out.xlsx", engine="openpyxl", dtype={"zip": str}).iloc[0]
    assert out.tolist()[:4] == frame.iloc[0].tolist()[:4] and out["predicted rent"] == pytest.approx(505)


@pytest.mark.parametrize(
    "messages",
    [
        ["?", "Are we meeting for lunch", "Total"],
        ['"Free" tickets, call now', "see you", '"Hello, she said', "WIN cash"],
    ],
)
def test_one_row_comes_out_for_each_message(messages, command, predict, tmp_path):
    command("run spam --model bayes --set words=50 --no-verdict --save", tmp_path / "a.holdout")
    rows = predict(tmp_path / "a.holdout", "\n".join(["text", *messages]))
    assert [row[0] for row in rows[1:]] == messages and all(row[1] in ("ham", "spam") for row in rows[1:])


def test_it_is_the_model_on_show_with_its_kept_step_and_threshold(command, predict, tmp_path):
    command("run moons --set epochs=30 --set threshold=0.4 --no-verdict --save", path := tmp_path / "a.holdout")
    project = saved.load(Upload("a", path.read_bytes())).with_kept(2)
    path.write_bytes(saved.save(project))
    features = project.spec.rows("validation").features
    rows = predict(path, features.to_csv(index=False))[1:]
    chances, classes = np.exp(fitted(project.spec, 2).predict(features)[:, 1]), project.spec.dataset.classes
    assert [float(row[-1]) for row in rows] == pytest.approx(chances, abs=1e-4)
    assert [row[2] for row in rows] == [classes[int(chance > 0.4)] for chance in chances]
    assert ((chances > 0.4) != (chances > 0.5)).any()


def test_refusals(flats, refusal, tmp_path):
    (rows := tmp_path / "rows.csv").write_text("zip,size\n01234,5\n")
    assert "no column called 'area', 'day'" in refusal("predict", flats, rows)
    assert "overwrite" in refusal("predict", flats, rows, "--out", rows)
    assert "no file that Holdout Lab saved" in refusal("predict", rows, rows)
    assert "cannot be read as a file" in refusal("predict", flats, tmp_path / "none.csv")
