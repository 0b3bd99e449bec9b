import io
import json
import zipfile

import geopandas
import pytest
import shapely
from PIL import Image

from lab.data.own import source_for
from lab.notices import Refusal
from lab.reading.outlines import read_outline
from lab.reading.pictures import read_picture
from lab.reading.upload import Upload

RING = shapely.box(10, 50, 12, 52).difference(shapely.box(10.5, 50.5, 11.5, 51.5))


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
    with pytest.raises(Refusal, match="only one class"):
        source_for(zipped({"red/1.png": red, "red/2.png": red})).load()


def test_messages_come_from_text_and_mail_files():
    mail = "Subject: Prize\nContent-Type: text/html; charset=utf-8\n\n<p>You <b>won</b> &amp; more</p>"
    rows = source_for(zipped({"ham/1.txt": "see you soon", "spam/1.eml": mail})).load().rows
    assert rows.features.text.tolist() == ["see you soon", "Prize You won & more"]
