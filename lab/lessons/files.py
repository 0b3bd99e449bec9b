"""A lesson as one file: a zip of its Markdown, pictures and own data. docs/lessons.md describes the format."""

import hashlib
import io
import json
import re
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from pydantic import TypeAdapter

from lab.data.challenge import ChallengeRows
from lab.data.dataset import Source
from lab.experiment.spec import AnySource
from lab.i18n.text import msg
from lab.lessons.lesson import Lesson
from lab.lessons.parser import parse
from lab.lessons.writer import to_markdown
from lab.notices import UserError
from lab.reading.limits import check_bytes
from lab.reading.pictures import reencoded
from lab.reading.upload import Upload, decode
from lab.settings import digest
from lab.storable import Blobs

VERSION, SUFFIX = 1, ".lesson"
SUFFIXES = (".md", SUFFIX)
MOST_BYTES, MOST_TEXT_BYTES = 250 * 2**20, 2**20  # the largest upload fits
MOST_STEPS, MOST_PICTURES, MOST_SOURCES = 100, 50, 20
MOST_INDEX_BYTES = 32 * 2**20  # JSON takes many times its size in memory
MOST_LINES = 10_000  # the parser's time grows with their square
PICTURE_SIDE = 1200  # pixels
_FORMAT, _INDEX, _TEXT, _PICTURES, _BLOBS = "holdout-lab-lesson", "lesson.json", "lesson.md", "pictures/", "blobs/"
_PICTURE_NAME = re.compile(r"[\w-][\w.-]{0,99}")


@cache
def _sources_adapter() -> TypeAdapter[tuple[Source, ...]]:
    return TypeAdapter(tuple[AnySource, ...])


def identity(lesson: Lesson) -> str:
    """The same for lessons with the same text, pictures and data, whatever their files are called."""
    pictures = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in lesson.pictures.items())
    parts = [to_markdown(lesson), pictures, sorted(map(digest, lesson.sources))]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def to_bytes(lesson: Lesson) -> bytes:
    sources = json.loads(_sources_adapter().dump_json(lesson.sources, context=(blobs := Blobs())))
    index = {"format": _FORMAT, "version": VERSION, "key": lesson.key, "data": sources}
    members = {_TEXT: to_markdown(lesson).encode(), _INDEX: json.dumps(index).encode()}
    members |= {_PICTURES + name: content for name, content in lesson.pictures.items()}
    members |= {_BLOBS + name: content for name, content in blobs.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():  # a bare ZipInfo has a fixed date, so equal lessons give equal bytes
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def from_bytes(content: bytes) -> Lesson:
    """Only for what `to_bytes` wrote in this lab. A user's file goes through `read_file`."""
    upload = Upload("lesson" + SUFFIX, content, MOST_BYTES)
    lesson, index = _unzipped(upload, MOST_BYTES)
    return replace(lesson, key=index["key"], file=index["key"] + SUFFIX)


def read_file(name: str, content: bytes) -> Lesson:
    """A Markdown file or a whole lesson, from anyone. Its key comes from the file's name."""
    if not content.startswith(b"PK"):
        return _parsed(name, content, ())
    lesson = _unzipped(Upload(name, content, MOST_BYTES), MOST_INDEX_BYTES)[0]
    return replace(lesson, pictures={name: picture_from(Upload(name, data)) for name, data in lesson.pictures.items()})


def picture_from(upload: Upload) -> bytes:
    return reencoded(upload, PICTURE_SIDE)


def check_counts(steps: int = 0, pictures: int = 0, sources: int = 0) -> None:
    if steps > MOST_STEPS:
        raise UserError(msg("A lesson can have {most} steps. Make two lessons of this one.", most=MOST_STEPS))
    if pictures > MOST_PICTURES:
        raise UserError(msg("A lesson can have {most} pictures. Remove some.", most=MOST_PICTURES))
    if sources > MOST_SOURCES:
        raise UserError(msg("A lesson can have {most} data sets of your own. Remove some.", most=MOST_SOURCES))


def _parsed(name: str, content: bytes, sources: tuple[Source, ...]) -> Lesson:
    check_length(content)
    return parsed_text(name, decode(content)[0] if content else "", sources)


def check_length(text: str | bytes) -> None:
    if len(text.encode() if isinstance(text, str) else text) > MOST_TEXT_BYTES:
        raise UserError(msg("This text is too long for a lesson. The limit is 1 MB."))
    if len(text.splitlines()) > MOST_LINES:
        raise UserError(msg("This text is too long for a lesson. The limit is {most:,} lines.", most=MOST_LINES))


def parsed_text(name: str, text: str, sources: tuple[Source, ...]) -> Lesson:
    """Within the limits."""
    check_length(text)
    check_counts(steps=sum(line.startswith("## ") for line in text.splitlines()))
    return parse(name, text, sources)


def _unzipped(upload: Upload, most_index_bytes: int) -> tuple[Lesson, dict[str, Any]]:
    """Members are only ever read into memory, so their paths can reach no file."""
    archive, names = upload.archive(MOST_BYTES)
    with upload.read_as("lesson"):
        # A folder that was unpacked and zipped again has its own name in front.
        folder = next(name.removesuffix(_TEXT) for name in names if PurePosixPath(name).name == _TEXT)
        members = {name.removeprefix(folder): name for name in names if name.startswith(folder)}

        def read(name: str, most_bytes: int = MOST_BYTES) -> bytes:
            """No further than the size that the zip states, which was checked."""
            with archive.open(member := archive.getinfo(members[name])) as file:
                check_bytes(member.file_size, most_bytes)
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("other methods unpack without a limit")
                return file.read(member.file_size)

        bare: dict[str, Any] = {"format": _FORMAT, "version": 1, "data": []}  # of a zip that was made by hand
        index = json.loads(read(_INDEX, most_index_bytes)) if _INDEX in members else bare
        if index["format"] != _FORMAT:
            raise ValueError("another program's file")
        if index["version"] > VERSION:
            text = msg("{file} was saved by a newer Holdout Lab. Upgrade this one to open it.", file=upload.name)
            raise UserError(text)
        pictures = [name.removeprefix(_PICTURES) for name in members if name.startswith(_PICTURES)]
        check_counts(pictures=len(pictures), sources=len(index["data"]))
        blobs = Blobs({name.removeprefix(_BLOBS): read(name) for name in members if name.startswith(_BLOBS)})
        sources = _sources_adapter().validate_python(index["data"], context=blobs)
        if any(isinstance(source, ChallengeRows) for source in sources):
            raise ValueError("a challenge's rows come only from its teacher")
        lesson = _parsed(upload.name, read(_TEXT), sources)
        lesson.pictures = {name: read(_PICTURES + name) for name in pictures if _PICTURE_NAME.fullmatch(name)}
    return lesson, index
