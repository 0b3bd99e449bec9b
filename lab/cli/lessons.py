"""`check-lessons`: read a folder of lessons, and test their claims."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from lab.i18n.text import joined, msg
from lab.jobs.executor import InlineExecutor
from lab.lessons.catalog import BUNDLED, read_folder
from lab.lessons.lesson import broken_claims
from lab.notices import UserError
from lab.workspace.workspace import Workspace


def check_lessons(arguments: Namespace) -> dict[str, Any]:
    lessons, mistakes = read_folder(Path(arguments.folder or BUNDLED))
    if not lessons and not mistakes:
        raise UserError(msg("There is no .md or .lesson file in {folder!r}.", folder=arguments.folder))
    faults = [notice.text for notice in mistakes]
    for lesson in lessons:
        for seed in range(arguments.seeds):
            workspace = Workspace(InlineExecutor())
            for step in filter(lambda step: step.link, lesson.steps):
                try:
                    faults += [joined([lesson.file, fault], ", ") for fault in broken_claims(workspace, step, seed)]
                except UserError as error:
                    faults.append(
                        msg("{file}, line {line}: {fault}", file=lesson.file, line=step.line, fault=error.text)
                    )
    if faults:
        raise UserError(joined(dict.fromkeys(faults), "\n"))
    claims = sum(len(step.claims) for lesson in lessons for step in lesson.steps)
    return {"lessons": len(lessons), "claims": claims, "seeds": arguments.seeds}
