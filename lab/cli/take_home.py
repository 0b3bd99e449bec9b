"""`take-home`: write lessons as a static site."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from lab.homework.site import INDEX, write_site
from lab.i18n.catalog import languages
from lab.i18n.language import using_language
from lab.i18n.terminal import say
from lab.i18n.text import joined, msg
from lab.jobs.executor import InlineExecutor
from lab.lessons.catalog import load_lessons, read_folder
from lab.lessons.lesson import Lesson
from lab.notices import UserError, listed


def take_home(arguments: Namespace) -> dict[str, Any]:
    if arguments.language not in languages():
        raise UserError(msg("The lab has no such language. Choose from: {choices}.", choices=", ".join(languages())))
    folder, sizes = Path(arguments.folder), {}
    with using_language(arguments.language):
        lessons = _chosen(arguments.source, arguments.only)
        try:
            for made in write_site(lessons, folder, InlineExecutor()):
                sizes[made.name] = len(made.content)
                done = msg("Wrote {file} ({done} of {total}).", file=made.name, done=len(sizes), total=len(lessons))
                say(joined([done, *(notice.text for notice in made.notices)]), file=sys.stderr)
        except OSError as error:
            text = msg("The lab cannot write to {folder}: {reason}.", folder=folder, reason=error.strerror)
            raise UserError(text) from None
    return {"index": str(folder / INDEX), "bytes": sizes}


def _chosen(source: str | None, keys: list[str]) -> list[Lesson]:
    if source:
        found, mistakes = read_folder(Path(source))
        if mistakes:
            raise UserError(joined([notice.text for notice in mistakes], "\n"))
        if not found:
            raise UserError(msg("There is no lesson in {folder!r}.", folder=source))
    lessons = {lesson.key: lesson for lesson in found} if source else load_lessons()[0]
    if unknown := [key for key in keys if key not in lessons]:
        text = msg(
            "There is no lesson called {name}. Choose from: {choices}.",
            name=listed(unknown),
            choices=", ".join(lessons),
        )
        raise UserError(text)
    return [lesson for key, lesson in lessons.items() if key in keys or not keys]
