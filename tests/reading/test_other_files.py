import io
import json
import sqlite3
import struct
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import geopandas
import numpy as np
import pytest
import shapely
from PIL import Image
from pyproj import CRS

from lab.data.own import source_for
from lab.notices import UserError
from lab.reading.outlines import read_outline
from lab.reading.pictures import read_picture
from lab.reading.upload import Upload

RING = shapely.box(10, 50, 12, 52).difference(shapely.box(10.5, 50.5, 11.5, 51.5))
UTM = CRS(32632).to_wkt("WKT1_ESRI")


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return Upload("data.zip", file.getvalue())


def picture(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def polygon(*corners):
    return read_outline(Upload("a.geojson", json.dumps({"type": "Polygon", "coordinates": [corners]}).encode()))


@pytest.mark.parametrize(
    ("ending", "crs"), [("geojson", 4326), ("geojson", 3857), ("kml", 4326), ("gpkg", 32632), ("shp", 32632)]
)
def test_every_map_format_and_projection_gives_the_same_outline(tmp_path, ending, crs):
    geopandas.GeoSeries([RING], crs=4326).to_crs(crs).to_file(
        path := tmp_path / f"map.{ending}", driver="KML" if ending == "kml" else None
    )
    deep = {f"a/b/{file.name}": file.read_bytes() for file in tmp_path.iterdir()}
    upload = zipped(deep) if ending == "shp" else Upload(path.name, path.read_bytes())
    assert source_for(upload).outline.shape.symmetric_difference(RING).area < 1e-6


def test_the_date_line_a_crossed_ring_and_metres():
    assert polygon((178, 0), (-178, 0), (-178, 1), (178, 1)).shape.bounds == (178, 0, 182, 1)
    assert polygon((0, 0), (2, 2), (2, 0), (0, 2)).shape.area == 2
    assert polygon((0, 0), (9000, 0), (0, 9000)).notices[0].code == "flat-coordinates"


def test_a_damaged_map_is_refused_with_its_cause():
    with pytest.raises(UserError, match="not a number"):
        polygon((0, 0), (2, 0), (2, float("inf")), (0, 2))
    with pytest.raises(UserError, match="line 2"):
        read_outline(Upload("a.geojson", b'{"type": "Polygon",\n"coordinates": [],}'))


def test_a_photo_is_turned_upright_and_see_through_becomes_white():
    image = Image.new("RGB", (64, 64), "black")
    image.paste("white", (0, 0, 64, 32))
    (exif := Image.Exif())[0x0112] = 6  # turn right
    pixels = read_picture(Upload("a.jpg", picture(image, "JPEG", exif=exif)))
    assert pixels[:, :12].max() < 20 and pixels[:, 20:].min() > 235
    assert read_picture(Upload("a.png", picture(Image.new("RGBA", (9, 9))))).min() == 255


def test_folders_are_classes_and_unreadable_pictures_are_named():
    red, blue = (picture(Image.new("RGB", (9, 9), colour)) for colour in ("red", "blue"))
    files = {"all/red/1.png": red, "all/blue/1.png": blue, "all/blue/2.png": b"junk", "__MACOSX/all/._1.png": b"x"}
    dataset = source_for(zipped(files)).load()
    assert dataset.classes == ("blue", "red") and "all/blue/2.png" in dataset.notices[0].text
    with pytest.raises(UserError, match="only one class"):
        source_for(zipped({"red/1.png": red, "red/2.png": red})).load()


def test_messages_come_from_text_and_mail_files():
    mail = "Subject: Prize\nContent-Type: text/html; charset=utf-8\n\n<p>You <b>won</b> &amp; more</p>"
    rows = source_for(zipped({"ham/1.txt": "see you soon", "spam/1.eml": mail})).load().rows
    assert rows.features.text.tolist() == ["see you soon", "Prize You won & more"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("1.txt", "Prize\r\nat\u00a0the cafe\u0301 \r\n"),
        ("1.eml", "\ufeffSubject: Prize\n\nat the café"),
        ("1.eml", "Subject: Prize\nContent-Type: text/plain; charset=DEFAULT_CHARSET\n\nat the café"),
        ("1.eml", "Subject: Prize\nContent-Type: text/plain; charset=us-ascii\n\nat the café"),
        ("1.eml", "Subject: Prize\nContent-Type: text/html\n\n<style>a<b{}</style><!-- a > b -->at the<br>café"),
    ],
    ids=range(5),
)
def test_a_message_reads_the_same_however_it_was_saved(name, data):
    assert source_for(zipped({f"a/{name}": data, "b/1.txt": "hi"})).table().cells.text[0] == "Prize at the café"


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (("seg_test/cat", "seg_train/cat", "seg_train/dog"), ["cat", "cat", "dog"]),
        (("test_set/Cat", "training_set/cat", "training_set/dog"), ["cat", "cat", "dog"]),
        (("car/a", "train/a", "train/b"), ["car", "train", "train"]),
        (("dev/a", "test/b", "train/a"), ["a", "b", "a"]),
        (("game dev", "web dev"), ["game dev", "web dev"]),
        (("train1/a", "train2/b"), ["a", "b"]),
    ],
)
def test_folders_that_split_the_rows_are_not_classes(names, classes):
    assert source_for(zipped({f"{name}/1.txt": "hi" for name in names})).table().cells["class"].tolist() == classes


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_folders_name_keeps_its_accents(encoding):
    name = "Äpfel".encode(encoding)
    data = zipped({"x" * len(name) + "/1.txt": "hi", "Birnen/1.txt": "ho"}).data.replace(b"x" * len(name), name)
    assert set(source_for(Upload("a.zip", data)).table().cells["class"]) == {"Äpfel", "Birnen"}


def test_every_file_that_is_left_out_is_named():
    table = source_for(zipped({"a/1.txt": "hi", "b/1.txt": "ho", "b/2.txt": bytes(range(256)), "3.txt": "x"})).table()
    assert len(table.cells) == 2 and "b/2.txt" in table.notices[0].text and "3.txt" in table.notices[1].text
    dot = picture(Image.new("RGB", (1, 1)))
    album = source_for(zipped({"a/1.png": dot, "b/1.jfif": dot, "b/2.HEIC": b"ftypheic"})).originals()
    assert album.labels == ["a", "b"] and "b/2.HEIC" in album.notices[0].text


def test_a_picture_of_measurements_spans_black_to_white():
    Image.fromarray(np.array([[0.1, 0.3], [0.3, 0.1]], np.float32)).save(file := io.BytesIO(), "TIFF")
    assert read_picture(Upload("scan.tif", file.getvalue()), side=2)[..., 0].tolist() == [[0, 255], [255, 0]]


def saved(folder, ending, crs=32632):
    geopandas.GeoSeries([RING], crs=4326).to_crs(crs).to_file(path := folder / f"map.{ending}")
    return path


def geopackage(folder, script, crs=32632):
    with closing(sqlite3.connect(path := saved(folder, "gpkg", crs))) as database:
        for (trigger,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {trigger}")  # they call GDAL's functions
        database.executescript(script)
    return Upload(path.name, path.read_bytes())


def map_in(folder, ending, projection):
    """The ring in UTM zone 32, with any text for its projection."""
    if ending == "gpkg":
        return geopackage(folder, f"UPDATE gpkg_spatial_ref_sys SET organization = 'NONE', definition = '{projection}'")
    path = saved(folder, ending)
    if ending == "shp":
        path.with_suffix(".prj").write_text(projection, encoding="utf-8")
        return zipped({file.name: file.read_bytes() for file in folder.glob("map.*")})
    document = json.loads(path.read_text(encoding="utf-8")) | {"crs": {"properties": {"name": projection}}}
    return Upload(path.name, json.dumps(document).encode())


@pytest.fixture
def host():
    """A server that notes what it is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            server.asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("kind", ["gpkg", "zip", "kml"])
def test_a_map_cannot_point_to_another_file_or_an_address(tmp_path, host, kind, remote):
    source = f"{host.url}/map.geojson" if remote else saved(tmp_path, "geojson")
    layer = f"<OGRVRTLayer name='map'><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>"
    pointer = f"SQLite format 3 <OGRVRTDataSource>{layer}</OGRVRTDataSource>".encode()
    entity = f"<!DOCTYPE kml [<!ENTITY other SYSTEM '{source}'>]><kml>&other;</kml>".encode()
    uploads = {"gpkg": Upload("a.gpkg", pointer), "zip": zipped({"a.gpkg": pointer}), "kml": Upload("a.kml", entity)}
    with pytest.raises(UserError):
        read_outline(uploads[kind])
    assert host.asked == []


@pytest.mark.parametrize("ending", ["geojson", "gpkg", "shp"])
@pytest.mark.parametrize(
    "projection",
    [
        "+init=PATH:1",
        "+proj=utm +zone=32 +ellps=WGS84 +nadgrids=@PATH",
        f'{UTM[:-1]},EXTENSION["PROJ4","+proj=utm +zone=32 +ellps=WGS84 +nadgrids=@PATH"]]',
        UTM.replace("298.257223563]", '298.257223563],EXTEN\nSION["PR\nOJ4_GRIDS","@PATH"]'),
        UTM.replace("Transverse_Mercator", "PROJ tinshift file=PATH"),
        f'BOUNDCRS[SOURCECRS[{UTM}],TARGETCRS[{CRS(4326).to_wkt()}],ABRIDGEDTRANSFORMATION["a",METHOD["NTv2"],'
        'PARAMETERFILE["Latitude and longitude difference file","@PATH"]]]',
    ],
    ids=range(6),
)
def test_a_projection_cannot_point_to_a_file(tmp_path, ending, projection):
    (other := tmp_path / "other").write_text("<1> +proj=utm +zone=32 +datum=WGS84 <>")
    with pytest.raises(UserError, match="projection"):
        read_outline(map_in(tmp_path, ending, projection.replace("PATH", str(other))))


@pytest.mark.parametrize("ending", ["geojson", "gpkg", "shp"])
@pytest.mark.parametrize(
    "projection", [UTM, f'{UTM[:-1]},EXTENSION["PROJ4","+a=1"],AUTHORITY["EPSG","32632"]]'], ids=range(2)
)
def test_a_projection_is_read_from_its_numbers_or_its_code(tmp_path, ending, projection):
    assert read_outline(map_in(tmp_path, ending, projection)).shape.symmetric_difference(RING).area < 1e-6


def test_a_geopackages_queries_are_not_run(tmp_path):
    with pytest.raises(UserError, match="stored query"):
        read_outline(geopackage(tmp_path, "ALTER TABLE map RENAME TO a; CREATE VIEW map AS SELECT * FROM a"))


def test_a_geopackage_may_hold_arcs_and_be_saved_with_a_write_ahead_log(tmp_path):
    circle = struct.pack("<2s2Bi BII BII6d", b"GP", 0, 1, 4326, 1, 10, 1, 1, 8, 3, 0, 0, 2, 0, 0, 0)
    script = f"PRAGMA journal_mode = WAL; UPDATE map SET geom = x'{circle.hex()}'; INSERT INTO map (geom) VALUES (NULL)"
    assert read_outline(geopackage(tmp_path, script, 4326)).shape.area == pytest.approx(np.pi, rel=0.01)
