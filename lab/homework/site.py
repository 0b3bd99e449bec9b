"""Lessons as a folder of take-home files with an index page, for any static host."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from lab.homework.page import TakeHome, styles, take_home
from lab.i18n.templates import render_html
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.lesson import Lesson
from lab.lessons.pictures import picture_of
from lab.lessons.prose import plain_text

INDEX = "index.html"


def write_site(lessons: Sequence[Lesson], folder: Path, executor: Executor) -> Iterator[TakeHome]:
    """Yields each file once it is written. The index comes last."""
    folder.mkdir(parents=True, exist_ok=True)
    cards = []
    for lesson in lessons:
        made = take_home(lesson, executor, Progress())
        if made.name.lower() == INDEX:
            made = replace(made, name=f"lesson-{made.name}")
        (folder / made.name).write_bytes(made.content)
        cards.append((quote(made.name), plain_text(lesson.title), plain_text(lesson.summary), picture_of(lesson)))
        yield made
    (folder / INDEX).write_text(render_html("homework/index.html", cards=cards, styles=Markup(styles())), "utf-8")
