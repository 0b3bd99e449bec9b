"""All that the lab says about a file comes from the catalog. "
"In the pseudo-language, only the file's words are plain."""

import io
import json
import re
import zipfile
from threading import Event

import numpy as np
import openpyxl
import pytest
from PIL import Image

from lab.data.own import source_for
from lab.experiment.checks import starting_split
from lab.experiment.split_dataset import split_dataset
from lab.i18n.catalog import PSEUDO
from lab.i18n.language import using_language
from lab.i18n.text import from_json, to_json, translated
from lab.jobs.executor import InlineExecutor
from lab.notices import UserError
from lab.prepare.split import SplitPlan
from lab.reading import limits
from lab.reading.encodings import ENCODINGS
from lab.reading.table import LEFT_OUT, Reading
from lab.reading.tables import read_table
from lab.reading.upload import Upload
from lab.screening.names import FILE_NAME
from lab.screening.units import units_of
from lab.screening.wording import column_label, finding_notices, wording
from tests.kit import experiment

ROWS = 60
SIZES = [f"{size:.2f}" for size in np.random.default_rng(0).uniform(20, 90, ROWS)]
HUES = list(np.random.default_rng(1).choice(["teal", "plum"], ROWS))
NAMES = "size,weight,hue\n"
BODY = "".join(f"{size},{SIZES[row - 7]},{HUES[row]}\n" for row, size in enumerate(SIZES))
TABLE = NAMES + BODY
RECORDS = [{"size": size, "hue": hue} for size, hue in zip(SIZES, HUES, strict=True)]
SQUARE = [[[0, 0], [9000, 0], [9000, 9000], [0, 9000], [0, 0]]]
SHEET = [line.split(",") for line in TABLE.splitlines()]


def with_column(name, *cells, last=()):
    """The cells are repeated down the table, which ends with those in `last`."""
    cells = [*(cells * ROWS)[: ROWS - len(last)], *last]
    return f"{name},{NAMES}" + "".join(f'"{cell}",{row}\n' for cell, row in zip(cells, BODY.splitlines(), strict=True))


def png(shade):
    Image.new("L", (9, 9), shade).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def upload_of(name, content):
    """A dict is the sheets of a workbook, or the files of a zip."""
    if not isinstance(content, dict):
        return Upload(name, content.encode() if isinstance(content, str) else content)
    file = io.BytesIO()
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in content.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(file)
    else:
        with zipfile.ZipFile(file, "w") as archive:
            for path, data in content.items():
                archive.writestr(path, data)
    return Upload(name, file.getvalue())


def texts_of(notices):
    return [text for notice in notices for text in (notice.text, *(fix.label for fix in notice.fixes))]


def assert_translated(texts, own=""):
    """Also after they were stored. 'Column 3' is a column's name, and the same in every language."""
    own_words = set(re.findall("[a-z]+", f"{own} column".lower()))
    assert any(texts)
    with using_language(PSEUDO):
        for text in texts:
            shown = translated(from_json(json.loads(json.dumps(to_json(text)))))
            assert set(re.findall("[a-z]+", shown.lower())) <= own_words, shown


AWKWARD = [
    ("title", "a.csv", "Zoo\n\n" + TABLE),
    ("no-header", "a.csv", BODY),
    ("joined-header", "a.csv", "body,,hue\nsize,weight,\n" + BODY),
    ("second-header", "a.csv", NAMES + "cm,kg,\n" + BODY),
    ("second-header", "a.csv", NAMES + "Big?,Heavy?,Hue?\ncm,kg,\n" + BODY),
    ("row-names", "a.csv", NAMES + "".join(f"r{n},{row}\n" for n, row in enumerate(BODY.splitlines()))),
    ("repeated-header", "a.csv", TABLE + TABLE),
    ("repeated-header", "a.csv", with_column("size", 1, 5, 3)),
    ("total", "a.csv", TABLE + "Total,9999,\n"),
    (
        "full-marks",
        "a.csv",
        "who," + NAMES + "Points possible,100,100,\n" + BODY.replace("\n", "\nAda,").join(["Bo,", "30,30,teal\n"]),
    ),
    ("other-table", "a.csv", TABLE + "\ncage,keeper,wing\neast,Ada,old\nwest,Bo,old\n"),
    ("footer", "a.csv", TABLE + "\nSource: zoo records\n"),
    ("short-row", "a.csv", TABLE + "31,42\n" + BODY),
    ("short-row", "a.csv", TABLE + "31,42\n32,43\n" + BODY),
    ("stray-cell", "a.csv", TABLE + "31,42,teal,,oops\n"),
    (
        "spill",
        "a.csv",
        "hue,size,note\n" + "teal,1,quite calm today\nplum,2,ate all hay\n" * 9 + "teal,3,calm, ate hay\n",
    ),
    ("stray-quote", "a.csv", TABLE + '31,42,"teal\n' + BODY),
    ("none", "a.csv", with_column("cubs", 1, 2, "none")),
    ("none", "a.csv", with_column("depth", 11.5, 12.5, "none")),
    ("decimal-mark", "a.csv", "size;hue\n" + "".join(f"1,{100 + n};{hue}\n" for n, hue in enumerate(HUES))),
    ("encoding", "a.csv", with_column("keeper", "Zoë Müller", "José").encode("cp1252")),
    ("replaced-characters", "a.csv", with_column("keeper", "Zo\ufffd", "Ada")),
    ("unreadable", "a.csv", with_column("depth", *SIZES[::-1], last=["deep"])),
    ("unreadable", "a.csv", with_column("depth", *(f"{size} cm" for size in SIZES[::-1]), last=["deep"])),
    ("unreadable", "a.csv", with_column("fed", *(f"{day}/3/2024" for day in range(1, 29)), last=["soon"])),
    ("no-answer", "a.csv", with_column("depth", *SIZES[::-1], last=["not sure"])),
    ("mixed-units", "a.csv", with_column("fee", "$12", "€15", "$17", "$19")),
    ("placeholder", "a.csv", with_column("depth", *SIZES[::-1], last=[-999] * 4)),
    ("identifier", "a.csv", with_column("id", *range(ROWS))),
    ("identifier", "a.csv", with_column("timestamp", *(f"2024-03-01 10:{n:02}" for n in range(ROWS)))),
    ("constant", "a.csv", with_column("zoo", "east")),
    ("empty", "a.csv", with_column("zoo", "")),
    ("leak", "a.csv", with_column("cage", *(hue + "s" for hue in HUES))),
    (
        "leak",
        "a.csv",
        with_column("fee", *(size if hue == "teal" else "" for size, hue in zip(SIZES, HUES, strict=True))),
    ),
    ("json-list", "a.json", json.dumps({"beasts": RECORDS, "cages": [{"wing": "east"}]})),
    ("sheet", "a.xlsx", {"Beasts": SHEET, "Memo": [["hay"]]}),
    ("stray-cell", "a.xlsx", {"Beasts": [*SHEET, *[[]] * 3000, ["oops"]]}),
    ("flat-coordinates", "a.geojson", json.dumps({"type": "Polygon", "coordinates": SQUARE})),
    ("unreadable", "a.zip", {f"{hue}/{n}.png": png(4 * n) if n else b"junk" for n, hue in enumerate(HUES)}),
    ("no-class", "a.zip", {"loose.txt": "hay"} | {f"{hue}/{n}.txt": f"{hue} cub {n}" for n, hue in enumerate(HUES)}),
]
KINDS = [
    ("nominal", with_column("fed", "x", "")),
    ("nominal", with_column("postcode", 1067, 2045, 3110)),
    ("nominal", with_column("cage", "007", "012", "031")),
    ("nominal", with_column("form", "7K", "7M", "8K")),
    ("ordinal", with_column("season", "2010-11", "2011-12", "2012-13")),
    ("ordinal", with_column("bites", "never", "often", "always", "prefer not to say")),
    ("date", with_column("date", 20240301, 20240415, 20231130)),
    ("date", with_column("fed", "1/2/2024", "3/4/2024", "5/6/2023")),
    ("quantitative", with_column("sleep", "7h 30m", "8h", "6h 15m")),
    ("quantitative", with_column("wakes", "7:30 am", "8:15 am", "6:45 am")),
    ("quantitative", with_column("marks", "7/10", "8/10", "3/10")),
    ("list", with_column("eats", "hay;figs", "figs;nuts", "nuts;hay", "hay", "figs;hay;nuts")),
    ("text", with_column("comment", *(f"cub {n} ate hay" for n in range(ROWS)))),
]
BROKEN = [
    ("a.csv", ""),
    ("a.csv", ",,\n,,\n"),
    ("a.csv", NAMES),
    ("a.csv", TABLE + "31,4"),
    ("a.csv", TABLE + '31,42,"te'),
    ("a.csv", TABLE + "31,42,teal,oops\n"),
    ("a.csv", "size\n" + "\n".join(SIZES)),
    ("a.csv", with_column("target", "teal")[: -len(BODY)].replace("plum", "teal")),
    ("a.csv", ",".join(f"c{n}" for n in range(limits.LIMITS["columns"] + 1)) + "\n1,2\n"),
    ("a.csv", "<html><p>Zoo</p></html>"),
    ("a.csv", bytes(range(256)) * 9),
    (
        "a.txt",
        "Otters swim, dive and play all day long.\nOwls sleep until dusk comes again here.\nBats hang about, mostly "
        "upside down, high up.\n",
    ),
    ("a.txt", TABLE.replace(",", " ") + "31 42\n"),
    ("a.arff", "@relation zoo\n@attribute size numeric\n"),
    ("a.arff", "@relation zoo\n@attribute size numeric\n@attribute hue {teal}\n@data\n1\n"),
    ("a.json", TABLE),
    ("a.json", "[]"),
    ("a.json", json.dumps(RECORDS)[:-9]),
    ("a.json", json.dumps([*RECORDS, 1])),
    ("a.json", json.dumps({"size": [1, 2], "hue": ["teal"]})),
    ("a.json", "[" * 100_000 + "1"),
    ("a.xlsx", TABLE),
    ("a.xlsx", b"PK\x03\x04junk"),
    ("a.xlsx", {"Beasts": []}),
    ("a.xls", b"\xd0\xcf\x11\xe0junk"),
    ("a.xls", b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le")),
    ("a.parquet", b"PAR1\x15junk"),
    ("a.sav", b"$FL2@junk"),
    ("a.sas7bcat", b"junk"),
    ("a.holdout", b"junk"),
    ("a.pdf", b"%PDF-1.7"),
    ("a.rtf", b"{\\rtf1"),
    ("a.png", png(0)),
    ("a.ogg", b"OggS\0"),
    ("a.gz", b"\x1f\x8b\x08"),
    ("a.pptx", {"ppt/presentation.xml": ""}),
    ("a.epub", {"META-INF/container.xml": ""}),
    ("a.numbers", {"Index/Document.iwa": ""}),
    ("a.odg", {"mimetype": "application/vnd.oasis.opendocument.graphics"}),
    ("a.zip", TABLE),
    ("a.zip", {"memo.md": "hay"}),
    ("a.zip", {"east.csv": TABLE, "west.csv": TABLE}),
    ("a.zip", {"teal/1.txt": "hay", "teal/2.txt": "figs"}),
    ("a.zip", {"teal/1.png": "hay", "plum/2.png": "figs"}),
    ("a.zip", {"zoo.shp": "junk"}),
    ("a.shp", b"junk"),
    ("a.geojson", '{"type": "Polygon", "coordinates": [[['),
    ("a.geojson", json.dumps({"type": "Point", "coordinates": [1, 2]})),
    ("a.geojson", json.dumps({"type": "Polygon", "coordinates": [[[0, 0], [1, None], [1, 1]]]})),
    ("a.kml", "<kml><Polygon>"),
]


def read(name, content):
    source = source_for(upload_of(name, content))
    return split_dataset(source, starting_split(source, SplitPlan(), InlineExecutor(), Event())).dataset


@pytest.mark.parametrize(("code", "name", "content"), AWKWARD, ids=[case[0] for case in AWKWARD])
def test_notices_and_fixes_about_an_awkward_file(code, name, content):
    dataset = read(name, content)
    assert code in {notice.code for notice in dataset.notices}
    own = content.decode("cp1252") + " windows iso" if isinstance(content, bytes) else str(content)
    cell_addresses = "A" if name.endswith(".xlsx") else ""
    assert_translated([*texts_of(dataset.notices), *(c.reason for c in dataset.columns)], f"{own} {cell_addresses}")


@pytest.mark.parametrize(("kind", "content"), KINDS, ids=[content.partition(",")[0] for _, content in KINDS])
def test_the_reason_for_a_columns_kind(kind, content):
    dataset, hours = read("a.csv", content), "h"  # a unit's symbol is the same in every language
    assert dataset.columns[0].kind == kind
    assert_translated(
        [*texts_of(dataset.notices), *(column.reason for column in dataset.columns)], f"{content} {hours}"
    )


@pytest.mark.parametrize(("name", "content"), BROKEN, ids=[case[0] for case in BROKEN])
def test_the_refusal_of_a_broken_file(name, content):
    with pytest.raises(UserError) as refusal:
        read(name, content)
    assert_translated(texts_of([refusal.value.notice]), f"{name} {'' if isinstance(content, bytes) else content}")


@pytest.mark.parametrize("asked", [{"separator": "#"}, {"encoding": "#"}, {"header_row": 99}, {"sheet": "#"}], ids=str)
def test_the_refusal_of_a_wrong_way_to_read(asked):
    upload = upload_of("a.xlsx", {"Beasts": SHEET}) if "sheet" in asked else upload_of("a.csv", TABLE)
    with pytest.raises(UserError) as refusal:
        read_table(upload, Reading(**asked))
    assert_translated([refusal.value.text], f"Beasts {[*ENCODINGS]}")


def test_the_labels_for_reading():
    controls = Reading.controls().values()
    texts = [text for each in controls for text in (each.label, each.help, *(each.names or {}).values())]
    assert_translated([*texts, *LEFT_OUT.values(), column_label(FILE_NAME)], ["Unicode", "UTF"])


@pytest.mark.parametrize("by", ["group", "time"])
@pytest.mark.parametrize(
    "way",
    [
        {"column": "cage"},
        {"column": "patient", "pieces": "0:1"},
        {"basis": "order"},
        {"basis": "near-copies"},
        {"basis": "given"},
    ],
    ids=str,
)
def test_the_words_for_a_split(by, way):
    dataset, plan = experiment().dataset, SplitPlan(by=by, found=by, **way)
    notices = [*finding_notices(dataset, plan), *finding_notices(dataset, plan.changed(by="random"))]
    with pytest.raises(UserError) as refusal:
        units_of(dataset, SplitPlan(by=by, column="cage"))
    assert len(notices) == 2
    assert_translated([*wording(dataset, plan)[1:], *texts_of(notices), refusal.value.text], "cage patient")
