"""`check-lessons`: read a folder of lessons, and test their claims."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from lab.jobs.runner import Inline
from lab.lessons.lesson import broken_claims
from lab.lessons.shelf import BUNDLED, read_folder
from lab.notices import Refusal
from lab.workspace.workspace import Workspace


def check_lessons(arguments: Namespace) -> dict[str, Any]:
    lessons, mistakes = read_folder(Path(arguments.folder or BUNDLED))
    if not lessons and not mistakes:
        raise Refusal(f"There is no .md file in {arguments.folder!r}.")
    faults = [notice.text for notice in mistakes]
    for lesson in lessons:
        for seed in range(arguments.seeds):
            lab = Workspace(Inline())
            for step in filter(lambda step: step.link, lesson.steps):
                try:
                    faults += [f"{lesson.file}, {fault}" for fault in broken_claims(lab, step, seed)]
                except Refusal as refusal:
                    faults.append(f"{lesson.file}, line {step.line}: {refusal}")
    if faults:
        raise Refusal("\n".join(dict.fromkeys(faults)))
    claims = sum(len(step.claims) for lesson in lessons for step in lesson.steps)
    return {"lessons": len(lessons), "claims": claims, "seeds": arguments.seeds}
