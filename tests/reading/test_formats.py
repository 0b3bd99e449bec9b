"""Formats beyond CSV and Excel, and files that hold no data."""

import io
import json
import struct
import zipfile
import zlib
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import shapely
from PIL import Image

from lab.data.own import source_for
from lab.lessons.catalog import BUNDLED, read_folder
from lab.notices import UserError
from lab.reading.pictures import read_picture
from lab.reading.upload import Upload

FRAME = pd.DataFrame({"town": ["Köln", "Oslo", None, "Lima"], "size": [1.5, None, 3, 4], "sold": ["y", "n", "y", "n"]})
RECORDS = FRAME.to_json(orient="records")


def zipped(files, name="a.zip"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for member, data in files.items():
            archive.writestr(member, data)
    return Upload(name, file.getvalue())


JSON_FORMS = {
    **{orient: FRAME.to_json(orient=orient, indent=1) for orient in ("records", "columns", "index", "split")},
    "table": FRAME.to_json(orient="table", index=False),
    "lines": FRAME.to_json(orient="records", lines=True),
    "lists": json.dumps(FRAME.to_dict("list")),
    "rows": json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]),
    "a service's answer": f'{{"ok": true, "result": {{"links": [{{"to": 1}}], "records": {RECORDS}}}}}',
    "fenced": f"```json\n{RECORDS}\n```\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", JSON_FORMS)
def test_every_shape_of_json_gives_the_same_table(form, encoding):
    pd.testing.assert_frame_equal(source_for(Upload("a.json", JSON_FORMS[form].encode(encoding))).table().cells, FRAME)


def test_nested_records_become_columns_and_damage_is_placed():
    text = '{"id": 12345678901234567, "home": {"rooms": 2}, "pets": ["cat", "dog"]}\n{"id": 2, "ok": true}\n'
    cells = source_for(Upload("a.jsonl", text.encode())).table().cells
    assert cells.iloc[0, :3].to_dict() == {"id": "12345678901234567", "home.rooms": 2, "pets": "cat;dog"}
    assert cells.ok[1] == "true"
    for damaged in (text + '{"id": 3', '[{"a": 1},\n{"a": 2},\n'):
        with pytest.raises(UserError, match="line 3"):
            source_for(Upload("a.json", damaged.encode())).table()


def test_parquets_other_types_are_read_as_they_would_be_written():
    frame = pd.DataFrame({"id": [10**17 + 1, 10**17 + 2], "ok": [True, False], "pets": [["cat", "dog"], ["cat"]]})
    cells = source_for(Upload("a.parquet", frame.to_parquet())).table().cells
    assert cells.iloc[0].tolist() == ["100000000000000001", "True", "cat;dog"]


def test_a_form_that_was_downloaded_as_a_zip_is_read():
    table = source_for(zipped({"Form.csv": FRAME.to_csv(index=False), "README.txt": "hello"})).table()
    pd.testing.assert_frame_equal(table.cells, FRAME)
    with pytest.raises(UserError, match="several tables"):
        source_for(zipped({"a.csv": "x,y\n1,2", "b.csv": "x,y\n1,2"})).table()


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_a_statistics_file_is_read_with_its_labels(tmp_path, ending):
    codes = pd.DataFrame({"mood": [3, 1, 2, 1], "trust": [1, 4, 5, 99], "age": [20.5, 30, None, 50]})
    labels = {"mood": {1: "trüb", 2: "so so", 3: "bright"}, "trust": {1: "none", 99: "refused"}}
    more = {"variable_measure": {"mood": "ordinal"}} if ending == "sav" else {}
    write, path = getattr(pyreadstat, f"write_{ending}"), tmp_path / f"a.{ending}"
    write(codes, path, variable_value_labels=labels, column_labels={"mood": "How are you?"}, **more)
    table = source_for(Upload(path.name, path.read_bytes())).table()
    expected = codes.assign(mood=["bright", "trüb", "so so", "trüb"], trust=[1, 4, 5, None])
    pd.testing.assert_frame_equal(table.cells, expected)
    assert list(table.layout.corner) == ["mood: How are you?", "trust", "age"]
    assert table.orders == ({"mood": ("trüb", "so so", "bright")} if more else {})
    with pytest.raises(UserError, match="incomplete"):
        source_for(Upload(path.name, path.read_bytes()[:200])).table()


def test_a_sas_transport_file_is_read(tmp_path):
    pyreadstat.write_xport(FRAME.fillna({"town": ""}), path := tmp_path / "a.xpt")
    pd.testing.assert_frame_equal(source_for(Upload(path.name, path.read_bytes())).table().cells, FRAME)


LETTER = (
    "Dear parents,\n\nThe trip is on Monday, and we leave at nine.\nBring lunch, a coat, and water.\nWe are back at 4."
)
OTHER_FILES = {
    "a slide show": zipped({"ppt/presentation.xml": "", "ppt/a.png": "", "docProps/b.jpeg": ""}, "a.pptx"),
    "a text document": zipped({"word/document.xml": ""}, "a.docx"),
    "text document": zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": ""}, "a.odt"),
    "document": Upload("a.txt", rb"{\rtf1 Hello, class.}"),
    "password": Upload("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le")),
    "sentences": Upload("a.txt", LETTER.encode()),
    "a picture": Upload("a.heic", Path(__file__).with_name("upright.heic").read_bytes()),
}


@pytest.mark.parametrize("what", OTHER_FILES)
def test_a_file_without_data_is_called_what_it_is(what):
    with pytest.raises(UserError, match=what):
        source_for(OTHER_FILES[what]).load()


def png(values, width=None, height=None):
    """16 bits deep. Pillow cannot write that in colour."""

    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    head = struct.pack(">2I5B", width or values.shape[1], height or len(values), 16, 2 * (values.ndim == 3), 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def tiff(values, compression=1):
    data = values.astype("<u2").tobytes()
    data = zlib.compress(data) if compression == 8 else data
    colour = values.ndim == 3
    tags = {256: values.shape[1], 257: len(values), 258: 16, 259: compression, 262: 1 + colour, 273: 8}
    tags |= {277: 1 + 2 * colour, 278: len(values), 279: len(data)}
    entries = b"".join(struct.pack("<HHIHH", tag, 3, 1, value, 0) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize("save", [png, tiff, lambda values: tiff(values, 8)], ids=["png", "tiff", "packed tiff"])
@pytest.mark.parametrize("shape", [(32, 32), (32, 32, 3)])
@pytest.mark.parametrize("bits", [8, 12, 16])
def test_a_deep_picture_looks_like_its_eight_bit_copy(save, shape, bits):
    values = np.random.default_rng(0).integers(256, size=shape)
    pixels = read_picture(Upload("a", save(values << (bits - 8))))
    assert (pixels == values.reshape(32, 32, -1)).all()


def test_deep_pictures_share_one_scale():
    dim, bright = (png(np.full((8, 8), value)) for value in (800, 4000))
    source = source_for(zipped({"bright/1.png": bright, "dim/1.png": dim}))
    assert source.originals().pixels.max(axis=(1, 2, 3)).tolist() == [250, 50]
    assert source.view(Upload("new.png", dim)).max() == 50


def test_a_phones_photo_is_read_and_a_huge_one_meets_the_limit():
    photo, huge = OTHER_FILES["a picture"].data, png(np.zeros((1, 1)), 20_000, 10_000)
    grey = read_picture(Upload("a.heic", photo)).mean(axis=2)
    assert np.ptp(grey.mean(axis=0)) > 3 * np.ptp(grey.mean(axis=1))  # it shows something upright
    with pytest.raises(UserError, match="120 million pixels"):
        read_picture(Upload("a.png", huge))
    Image.new("RGB", (9, 9)).save(small := io.BytesIO(), "PNG")
    album = source_for(zipped({"a/1.HEIC": photo, "b/1.png": small.getvalue(), "b/2.png": huge})).originals()
    assert album.labels == ["a", "b"] and "120 million pixels" in album.notices[0].text


WEST, EAST = shapely.Polygon([(10, 50), (12, 50), (12, 52)]), shapely.Polygon([(12, 50), (14, 50), (12, 52)])


def topology():
    """The two triangles share an arc, which one of them runs backwards."""
    arcs = [[[4, 0], [0, 4]], [[4, 4], [-4, -4], [4, 0]], [[4, 0], [4, 0], [-4, 4]]]
    east = {"type": "GeometryCollection", "geometries": [{"type": "MultiPolygon", "arcs": [[[2, -1]]]}]}
    objects = {"towns": {"type": "Point"}, "west": {"type": "Polygon", "arcs": [[0, 1]]}, "east": east}
    transform = {"scale": [0.5, 0.5], "translate": [10, 50]}
    return json.dumps({"arcs": arcs, "objects": objects, "transform": transform, "type": "Topology"}).encode()


@pytest.mark.parametrize("form", ["topojson", "shp", "gpkg"])
def test_each_layer_of_areas_is_offered(tmp_path, form):
    for name, shape in {"a towns": shapely.Point(0, 0), "b west": WEST, "c east": EAST}.items():
        series = geopandas.GeoSeries([shape], crs=4326)
        series.to_file(tmp_path / f"{name}.shp") if form == "shp" else series.to_file(tmp_path / "a.gpkg", layer=name)
    files = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    source = source_for(Upload("a.json", topology()) if form == "topojson" else zipped(files))
    assert [
        source.changed(layer=name).outline.shape.equals(s) for name, s in zip(source.layers, (WEST, EAST), strict=True)
    ] == [True, True]
    assert source.load().notices[0].code == "layers" and not source.changed(layer=source.layers[1]).load().notices


def region(shape):
    return source_for(Upload("a.geojson", shapely.to_geojson(shape).encode()))


def test_a_rectangle_has_an_outside():
    assert region(shapely.box(10, 50, 12, 52)).load().rows.targets.mean() == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    ("longitude", "latitude", "land"), [(135, -25, "Australia"), (-4, 40, None), (-55, -10, "Brazil")]
)
def test_swapped_coordinates_are_suggested(longitude, latitude, land):
    shape = shapely.Point(longitude, latitude).buffer(1)
    assert not region(shape).load().notices
    if land:
        swapped = region(shapely.transform(shape, np.fliplr))
        notice = swapped.load().notices[0]
        mended = swapped.changed(**notice.fixes[0].changes)
        assert land in notice.text and mended.outline.shape.equals(shape) and not mended.load().notices


def test_a_lesson_saved_by_windows_reads_the_same(tmp_path):
    text = (BUNDLED / "01-examples.md").read_text("utf-8").replace(" the ", " the café’s ", 9)
    lessons = []
    for encoding in ("utf-8", "cp1252"):
        (tmp_path / "own.md").write_bytes(text.encode(encoding))
        lessons.append(repr(read_folder(tmp_path)))
    assert lessons[0] == lessons[1] and "café’s" in lessons[0]
