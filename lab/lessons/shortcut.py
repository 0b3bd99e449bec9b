"""The step that tries to fool a model of boats and cars with new pictures."""

from lab.data.collection import Example
from lab.data.shortcut import Shortcut
from lab.experiment.result import Result
from lab.i18n.text import msg
from lab.instruments.instrument import Findings
from lab.notices import UserError
from lab.reading.pictures import EncodedPictures
from lab.trying.check import Check, checking
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace

FINDINGS = ("swapped",)
_NEW_PICTURES = 100


def swapped_check(workspace: Workspace, result: Result) -> BackgroundTask[Check]:
    if not isinstance(data := result.spec.data, Shortcut):
        raise UserError(msg("This step needs `data: shortcut`."))

    def examples() -> list[Example]:
        new = data.swapped(_NEW_PICTURES)
        pairs = zip(new.labels, EncodedPictures(new.pixels), strict=True)
        return [Example(label=label, photo=photo) for label, photo in pairs]

    return checking(workspace, result, "swapped", examples)


def findings(workspace: Workspace, result: Result) -> Findings | None:
    task = swapped_check(workspace, result)
    fooling = task.value.fooling if task.value and not task.running else None
    return {"swapped": fooling.new.score} if fooling and fooling.new else None
