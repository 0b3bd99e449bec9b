"""What the studio's class cards ask for, and what they are shown."""

from collections.abc import Sequence
from functools import partial
from threading import Event
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from lab.data.collection import MOST_CHARACTERS, Example, shrunk
from lab.i18n.text import Message, msg, nmsg, pmsg, translated
from lab.notices import UserError
from lab.project.examples import ExampleSet, SetName, example_of, kind_of_set
from lab.project.project import Project
from lab.reading.cells import clean
from lab.reading.isolation import in_parallel, on_a_worker, running_with
from lab.reading.upload import Upload, decode
from lab.workspace.pool import reader_on
from lab.workspace.workspace import Workspace

_MOST_BYTES_IN_ONE_JOB = 2**20  # more means that the browser could not make them small
_NEW_NAME = Annotated[str, Field(max_length=1000), AfterValidator(clean)]


class Command(BaseModel, frozen=True):
    do: Literal["add_class", "rename", "remove_class", "remove", "move", "write"]
    label: str = Field("", max_length=1000)
    to: str = Field("", max_length=1000)
    name: _NEW_NAME = ""
    ids: tuple[str, ...] = ()
    text: str = ""


def is_for_fooling(name: SetName) -> bool:
    """Such a set has the classes of a model, and none of its own to add, rename or remove."""
    return name != kind_of_set(name)


def with_first_classes(project: Project, name: SetName) -> Project:
    """Two empty classes to start from. They are named in the learner's language, and stored with the first change."""
    if project.examples(name).classes or is_for_fooling(name):
        return project
    return project.having(**{name: ExampleSet((_numbered(1), _numbered(2)))})


def _numbered(number: int) -> str:
    return translated(pmsg("of examples", "Class {number}", number=number))


def listing(project: Project, name: SetName) -> dict[str, Any]:
    """Without the photos, which the browser fetches once each."""
    shown = with_first_classes(project, name).examples(name)
    examples = [
        {"id": each.digest, "label": each.label, "group": each.group, "text": each.text} for each in shown.examples
    ]
    return {"version": project.examples(name).version, "classes": shown.classes, "examples": examples}


def obey(workspace: Workspace, name: SetName, command: Command) -> list[Message]:
    """Gives what the learner should be told."""
    if command.do == "write":
        return _add_lines(workspace, name, command.label, command.text)
    workspace.change(lambda project: _changed(with_first_classes(project, name), name, command))
    return []


def _changed(project: Project, name: SetName, command: Command) -> Project:
    classes = project.examples(name).classes
    match command.do:
        case "add_class":
            taken = {each.casefold() for each in classes}
            names = map(_numbered, range(len(classes) + 1, 2 * len(classes) + 2))
            free = next(each for each in names if each.casefold() not in taken)
            return project.with_examples(name, ExampleSet.with_class, free)
        case "rename":
            return project.with_renamed_class(kind_of_set(name), command.label, command.name)
        case "remove_class":
            return project.with_examples(name, ExampleSet.without_class, command.label)
        case "move":
            return project.with_examples(name, ExampleSet.with_moved, command.label, command.ids, command.to)
        case _:
            return project.with_examples(name, ExampleSet.without, command.label, command.ids)


def add_files(
    workspace: Workspace, name: SetName, label: str, files: Sequence[tuple[str, bytes]], batch: str, recorded: bool
) -> list[Message]:
    """Each file is a name and its bytes. All calls with one `batch` are one step to undo, and maybe one recording."""
    are_photos = kind_of_set(name) == "photos"
    with running_with(reader_on(workspace.executor, Event())):
        are_slow = sum(len(data) for _name, data in files) > _MOST_BYTES_IN_ONE_JOB
        jobs = [[file] for file in files] if are_slow else [files]
        read = in_parallel(partial(_read_files, are_photos=are_photos), jobs)
    contents, refusals = (
        [each for own, _refusals in read for each in own],
        [each for _contents, own in read for each in own],
    )
    if not are_photos:
        return [*refusals, *_add_lines(workspace, name, label, "\n".join(map(str, contents)), batch)]
    examples = [example_of(label, photo, batch if recorded else "") for photo in contents]
    return [*refusals, *_add(workspace, name, label, examples, batch)]


@on_a_worker
def _read_files(files: Sequence[tuple[str, bytes]], are_photos: bool) -> tuple[list[bytes | str], list[Message]]:
    contents, refusals = list[bytes | str](), []
    for file_name, data in files:
        try:
            upload = Upload(file_name, data)
            if upload.ending == ".zip":
                text = msg("{file} is a zip. Upload it on the Data page, and then open it here.", file=file_name)
                raise UserError(text)
            contents.append(shrunk(upload) if are_photos else _text_of(upload))
        except UserError as error:
            refusals.append(error.text)
    return contents, refusals


def _text_of(upload: Upload) -> str:
    if upload.ending != ".txt":
        raise UserError(msg("{file} is not a .txt file. You can copy its sentences and paste them.", file=upload.name))
    return decode(upload.data)[0]


def _add_lines(workspace: Workspace, name: SetName, label: str, text: str, batch: str | None = None) -> list[Message]:
    if kind_of_set(name) != "sentences":
        raise UserError(msg("This class holds photos, and no sentences."))
    lines = [line for line in map(clean, text.splitlines()) if line]
    short = [example_of(label, line) for line in lines if len(line) <= MOST_CHARACTERS]
    too_long = nmsg(
        "{count:,} line has more than {most:,} letters, so it was not added.",
        "{count:,} lines have more than {most:,} letters, so they were not added.",
        len(lines) - len(short),
        most=MOST_CHARACTERS,
    )
    return [too_long] * (len(short) < len(lines)) + _add(workspace, name, label, short, batch)


def _add(workspace: Workspace, name: SetName, label: str, examples: list[Example], batch: str | None) -> list[Message]:
    reasons: list[Message] = []

    def update(project: Project) -> Project:
        started = with_first_classes(project, name)
        if not is_for_fooling(name):
            started.examples(name).check_class(label)
        fitting, reasons[:] = started.examples(name).sorted_out(examples)
        return started.with_examples(name, ExampleSet.with_added, fitting) if fitting else project

    workspace.change_in_batch(batch, update)
    return reasons
