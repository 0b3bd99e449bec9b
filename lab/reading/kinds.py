"""What kind of data a file holds, or what it is instead."""

import re
from typing import Literal

from lab.i18n.text import Message, joined, msg
from lab.notices import UserError, listed
from lab.reading.upload import PICTURE_SUFFIXES, TEXT_SUFFIXES, Upload, locked_text

Kind = Literal["table", "region", "texts", "pictures"]
MAP_SUFFIXES = (".shp", ".kml", ".geojson", ".topojson", ".gpkg")
_ZIPPED_TABLES = (".csv", ".tsv", ".tab", ".arff", ".json", ".jsonl", ".parquet", ".sav", ".dta", ".sas7bdat", ".xpt")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MAP_IN_JSON = re.compile(rb'"type"\s*:\s*"(Feature|FeatureCollection|Topology|(Multi)?Polygon|GeometryCollection)"')

_BY_START = {
    rb"%PDF": "pdf",
    rb"\{\\rtf": "document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(hei[cx]|mif1|avif)": "picture",
    rb"\0...ftyp|ID3[\x02-\x04]|RIFF....(WAVE|AVI )|OggS\0": "recording",
    rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf|\xfd7zXZ": "archive",
}
_BY_MEMBER = {
    "word/document.xml": "document",
    "ppt/presentation.xml": "slides",
    "META-INF/container.xml": "e-book",
    "Index/Document.iwa": "iwork",
}
_BY_OPEN_DOCUMENT_TYPE = {b"text": "document", b"presentation": "slides", b"graphics": "drawing"}
_BY_OLD_OFFICE_STREAM = {"EncryptedPackage": "locked", "WordDocument": "document", "PowerPoint Document": "slides"}


def kind_of(upload: Upload) -> Kind:
    refuse_other_files(upload)
    if not upload.is_zip:
        if upload.ending in (".zip", ".kmz"):
            raise UserError(msg("{file} is named like a zip, but it is not one.", file=upload.name))
        return "region" if upload.ending in MAP_SUFFIXES or _is_map_in_json(upload) else "table"
    if is_workbook(upload):
        return "table"
    names = [name.lower() for name in upload.members]
    if any(name.endswith(MAP_SUFFIXES) for name in names):
        return "region"
    pictures, texts, tables = (
        sum(name.endswith(suffixes) for name in names) for suffixes in (PICTURE_SUFFIXES, TEXT_SUFFIXES, _ZIPPED_TABLES)
    )
    in_folders = {name.rpartition("/")[0] for name in names if name.endswith((*PICTURE_SUFFIXES, *TEXT_SUFFIXES))}
    if tables and len(in_folders) < 2 and pictures + texts < 4:  # a table may come with notes and a logo
        return "table"
    if not pictures and not texts:
        raise UserError(
            msg(
                "{file} holds no pictures, no .txt or .eml files, and no map. "
                "If it holds a spreadsheet, unzip it first.",
                file=upload.name,
            )
        )
    return "pictures" if pictures >= texts else "texts"


def is_workbook(upload: Upload) -> bool:
    if not upload.is_zip:
        return upload.data.startswith(_OLD_OFFICE)
    return bool({"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & {name.lower() for name in upload.members})


def zipped_table(upload: Upload) -> tuple[Upload, bytes | None]:
    """The one table in a zip, as forms are downloaded, and the catalog of SAS labels that may lie beside it."""
    archive, names = upload.archive()
    tables = [name for name in names if name.lower().endswith(_ZIPPED_TABLES)]
    if not tables:
        raise UserError(msg("{file} holds no table. Unzip it, and choose the file that you want.", file=upload.name))
    if len(tables) > 1:
        text = msg(
            "{file} holds several tables: {tables}. Unzip it, and choose the file that you want.",
            file=upload.name,
            tables=listed(tables),
        )
        raise UserError(text)
    catalog = next((name for name in names if name.lower().endswith(".sas7bcat")), None)
    with upload.read_as("zip"):
        return Upload(tables[0], archive.read(tables[0])), archive.read(catalog) if catalog else None


def refuse_other_files(upload: Upload) -> None:
    if found := _other_file(upload):
        raise UserError(_refusal(found, upload.name))


def _refusal(kind: str, file: str) -> Message:
    """What the file is, and what to do instead."""
    copy = msg("If it has a table in it, copy the table and use 'Paste a table'. Or choose a CSV or Excel file.")
    return {
        "pdf": joined([msg("{file} is a PDF.", file=file), copy]),
        "document": joined([msg("{file} is a text document.", file=file), copy]),
        "slides": joined([msg("{file} is a slide show.", file=file), copy]),
        "e-book": joined([msg("{file} is an e-book.", file=file), copy]),
        "drawing": joined([msg("{file} is a drawing.", file=file), copy]),
        "picture": msg(
            "{file} is a picture. Add it in the Studio, or choose a zip with one folder of pictures for each class.",
            file=file,
        ),
        "recording": msg("{file} is a sound or a video. Choose a table, a map or pictures.", file=file),
        "archive": msg(
            "{file} is an archive that the lab cannot open. Unpack it, and choose the table. Or pack it as a zip.",
            file=file,
        ),
        "iwork": msg(
            "{file} is a Numbers, Pages or Keynote file. Export its table as CSV or Excel, and choose that file.",
            file=file,
        ),
        "locked": locked_text(file),
        "saved": msg("{file} is saved work. Open it under My work.", file=file),
        "sas-labels": msg(
            "{file} is only the labels of a SAS table. Zip it together with its .sas7bdat file.", file=file
        ),
    }[kind]


def _other_file(upload: Upload) -> str | None:
    """Its kind, if it is one that the lab does not read."""
    data = upload.data
    if upload.ending == ".holdout":
        return "saved"
    if upload.ending == ".sas7bcat":
        return "sas-labels"
    if data.startswith(_OLD_OFFICE):
        streams = {name for name in (*_BY_OLD_OFFICE_STREAM, "Workbook") if f"{name}\0".encode("utf-16-le") in data}
        found = (what for name, what in _BY_OLD_OFFICE_STREAM.items() if name in streams)
        return None if "Workbook" in streams and upload.ending not in (".doc", ".ppt") else next(found, None)
    if not upload.is_zip:
        return next((what for start, what in _BY_START.items() if re.match(start, data[:20], re.DOTALL)), None)
    if named := re.search(rb"mimetypeapplication/vnd.oasis.opendocument.(text|presentation|graphics)", data[:120]):
        return _BY_OPEN_DOCUMENT_TYPE[named[1]]
    return next((what for member, what in _BY_MEMBER.items() if member in upload.members), None)


def _is_map_in_json(upload: Upload) -> bool:
    ends = (upload.data[:100_000] + upload.data[-1000:]).replace(b"\0", b"")
    one_object = ends.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{")
    return one_object and upload.ending not in (".jsonl", ".ndjson") and bool(_MAP_IN_JSON.search(ends))
