import base64
import io
import json
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from lab.data.collection import Collection, Example, shrunk
from lab.data.own import source_for
from lab.lessons import files
from lab.lessons.catalog import read_folder
from lab.lessons.drafts import lesson_of
from lab.lessons.editing import with_experiment
from lab.lessons.parser import parse
from lab.lessons.prose import inline_html, plain_text, prose_html
from lab.notices import UserError
from lab.project.draft import Draft, DraftStep
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing.link import file_id

TABLE = source_for(
    Upload("bees.csv", b"size,kind\n" + b"".join(b"%d,%c\n" % (n % 9, b"ab"[n % 9 > 4]) for n in range(40)))
)
TEXT = f"""# Bees
## Look
```lab
data: table
file: bees.csv
file.id: {file_id(TABLE)}
data.target: kind
model: tree
```
![A bee](bee.png)
"""


def png(colour="red"):
    Image.new("RGB", (2400, 60), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture
def lesson():
    return replace(parse("bees.md", TEXT, [TABLE]), pictures={"bee.png": files.picture_from(Upload("b", png()))})


def test_one_file_carries_a_lesson_with_its_pictures_and_data(lesson, tmp_path):
    again = files.from_bytes(files.to_bytes(lesson))
    assert (again.key, again.pictures, files.identity(again)) == ("bees", lesson.pictures, files.identity(lesson))
    (tmp_path / "02 wasps.lesson").write_bytes(files.to_bytes(lesson))
    (read,), mistakes = read_folder(tmp_path)
    assert (read.key, mistakes, read.steps[0].link) == ("wasps", [], lesson.steps[0].link)
    assert len(read.steps[0].link.spec.dataset.rows) == 40
    assert 'src="data:image/webp' in prose_html(read.steps[0].before, read.pictures)


def test_a_small_file_cannot_unpack_to_a_huge_index():
    content = zipped({"lesson.md": "# T\n## S\n", "lesson.json": " " * 40 * 2**20 + "{}"})
    with pytest.raises(UserError, match="too large"):
        files.read_file("a.lesson", content)


def test_a_lesson_carries_the_teachers_photos():
    colours = [(8 * n, 0, 0) if n % 2 else (0, 0, 8 * n) for n in range(30)]
    examples = [
        Example(label="ab"[n % 2], photo=shrunk(Upload("a.png", png(colour)))) for n, colour in enumerate(colours)
    ]
    project, step = Project().with_data(Collection(kind="photos", examples=examples)), DraftStep()
    made = lesson_of(with_experiment(Draft(steps=(step,)), step.id, project, "train"))
    data = files.read_file("photos.lesson", files.to_bytes(made)).steps[0].link.spec.data
    assert [(each.label, each.photo) for each in data.examples] == [(each.label, each.photo) for each in examples]
    assert len(Project().with_data(data).spec.dataset.rows) == 30


def test_a_picture_that_is_written_into_the_markdown_still_shows():
    address = "data:image/png;base64," + base64.b64encode(png()).decode()
    assert f'<img src="{address}" alt="A bee">' in prose_html(f"![A bee]({address})")


def test_the_identity_follows_the_content_and_not_the_name(lesson):
    others = [replace(lesson, title="Wasps"), replace(lesson, pictures={"bee.png": b"x"}), replace(lesson, sources=())]
    assert len({files.identity(each) for each in (lesson, replace(lesson, key="k", file="k.md"), *others)}) == 4


def test_a_picture_keeps_only_its_pixels_and_odd_paths_are_left_out():
    members = {"lesson.md": "# T\n## S\n", "pictures/a.png": png() + b"<script>", "pictures/x/../../b.png": png()}
    lesson = files.read_file("a.lesson", zipped({f"folder/{name}": each for name, each in members.items()}))
    (name, content), *others = lesson.pictures.items()
    image = Image.open(io.BytesIO(content))
    assert (name, others, image.format, image.size, b"script" in content) == ("a.png", [], "WEBP", (1200, 30), False)


SMALL = {"lesson.md": "# T\n## S\n"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: zipped(SMALL)[:-30], "damaged or incomplete"),
        (lambda: zipped({"work.json": "{}"}), "not a lesson"),
        (lambda: zipped(SMALL, zipfile.ZIP_BZIP2), "not a lesson"),
        (lambda: zipped(SMALL | {"lesson.json": "[]"}), "not a lesson"),
        (lambda: zipped(SMALL | {"lesson.json": json.dumps({"format": "holdout-lab-lesson", "version": 9})}), "newer"),
        (lambda: zipped(SMALL | {"pictures/a.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'}), "not a picture"),
        (lambda: zipped(SMALL | {f"pictures/{n}.png": "x" for n in range(51)}), "can have 50 pictures"),
        (lambda: zipped(SMALL | {"blobs/a": bytes(3 * 2**20)}), "too large"),
        (lambda: b"# T\n" + b"## S\n" * 101, "can have 100 steps"),
        (lambda: b"# T\r" + b"## S\r" * 101, "can have 100 steps"),
        (lambda: b"# T\n## S\n" + b"word\n" * 20_000, "too long"),
        (lambda: b"# T\n## S\n" + b"word " * 300_000, "too long"),
        (TEXT.encode, "needs own data that is not in the lesson"),
    ],
)
def test_a_bad_file_gets_a_message(content, message, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 2 * 2**20)
    with pytest.raises(UserError, match=message):
        files.read_file("a.lesson", content())


@pytest.mark.parametrize(
    "text",
    [
        "<script>x()</script><img src=x onerror=x()>",
        "![a](http://127.0.0.1:9/a.png) ![a](//127.0.0.1:9/a.png) ![a](data:image/svg+xml;base64,AAAA) ![a](a.svg)",
        "[a](javascript:x()) [a](JaVa&#115;cript:x()) [a](data:image/png;base64,AAAA) [a](/logout) <javascript:x()>",
        "[a][b]\n\n[b]: file:///a",
    ],
)
def test_prose_neither_runs_nor_fetches(text):
    for html in prose_html(text, {"b.png": b"x"}), inline_html(text):
        assert not any(mark in html for mark in ("<script", "<img", "href="))


def test_prose_keeps_its_marks_and_web_links():
    assert inline_html('**a** [b](https://example.org/"x)').startswith('<strong>a</strong> <a href="https://example.')
    assert plain_text("**a** < `b` ![c](d)") == "a < b c"
