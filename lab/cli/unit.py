"""`unit`: write the plans, worksheets and keys to a folder."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from lab.i18n.terminal import say
from lab.i18n.text import joined, msg
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons.catalog import load_lessons, read_folder
from lab.lessons.prose import plain_text
from lab.notices import UserError
from lab.unit.periods import load_periods
from lab.unit.sheets import answer_key, plan_sheet, worksheet

Sheets = Iterator[tuple[str, Callable[[], bytes]]]


def write_unit(arguments: Namespace) -> dict[str, Any]:
    folder, written = Path(arguments.folder), []
    for name, make in _own_sheets(arguments.source) if arguments.source else _unit_sheets():
        file = folder / f"{name}.html"
        say(msg("Writing {file}", file=file.name), file=sys.stderr)
        content = make()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        except OSError as error:
            raise UserError(msg("{file} cannot be written: {reason}", file=str(file), reason=error.strerror)) from None
        written.append(file.name)
    return {"folder": str(folder), "files": written}


def _unit_sheets() -> Sheets:
    for period in load_periods(load_lessons()[0]):
        name, parts = f"period-{period.number}", (period.name, period.lessons, period.homework)
        yield f"{name}-plan", partial(plan_sheet, period)
        yield f"{name}-worksheet", partial(worksheet, *parts)
        yield f"{name}-key", partial(answer_key, *parts, InlineExecutor(), Progress())


def _own_sheets(source: str) -> Sheets:
    lessons, mistakes = read_folder(Path(source))
    if mistakes:
        raise UserError(joined([notice.text for notice in mistakes], "\n"))
    if not lessons:
        raise UserError(msg("There is no .md file in {folder!r}.", folder=source))
    for lesson in lessons:
        name, title = Path(lesson.file).stem, plain_text(lesson.title)
        yield f"{name}-worksheet", partial(worksheet, title, [lesson])
        yield f"{name}-key", partial(answer_key, title, [lesson], [], InlineExecutor(), Progress())
