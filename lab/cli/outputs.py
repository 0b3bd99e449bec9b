"""The files that `run` writes: `--export-script` and `--save`."""

from argparse import Namespace
from pathlib import Path

from lab.experiment.cross_validation import CrossValidation
from lab.experiment.result import Result
from lab.export.script import Program, data_names, networks_name
from lab.i18n.text import msg
from lab.notices import UserError
from lab.project.project import Project
from lab.sharing import saved


def check_paths(arguments: Namespace) -> None:
    """Before training, so that a slip wastes no run."""
    written = []
    if arguments.export_script is not None:
        path = checked_path("--export-script", arguments.export_script, "experiment.py")
        written += [path, *map(path.with_name, (*data_names(path.stem), networks_name(path.stem)))]
    if arguments.save is not None:
        path = checked_path("--save", arguments.save, "my-work.holdout")
        written += [path] * (path.suffix.lower() != saved.SUFFIX)  # saving over DATA keeps its work
    for path in written:
        if path.resolve() == Path(arguments.data).resolve():
            raise UserError(
                msg(
                    "Writing {file!r} would overwrite the data in {data!r}. Use another name.",
                    file=path,
                    data=arguments.data,
                )
            )


def checked_path(option: str, given: str, example: str) -> Path:
    if (path := Path(given)).is_dir() or not path.parent.is_dir():
        text = msg(
            "{option} needs a file in a folder that exists, such as {example}, but got {given!r}.",
            option=option,
            example=example,
            given=given,
        )
        raise UserError(text)
    return path


def write_script(path: Path, result: Result, test_open: bool) -> None:
    program = Program(result.spec, result.step, test_open, path.stem)
    write_file(path, program.notebook() if path.suffix.lower() == ".ipynb" else program.script())
    for name, content in program.data_files().items():
        write_file(path.with_name(name), content)


def write_project(path: Path, project: Project, result: Result, folds: CrossValidation | None) -> None:
    """With this run added, unless it only repeats the one that the project shows."""
    project = project.following(result.spec, folds.plan if folds else project.folds, project.locks, project.instrument)
    if not (project.current and project.current.step == result.step):
        project = project.with_new_run(result.run)
        project = project.with_kept(result.step)
    write_file(path, saved.save(project.having(cross_validation=folds or project.cross_validation)))


def write_file(path: Path, content: bytes) -> None:
    """By way of another file, so that a full disk leaves the old one whole."""
    unfinished = path.with_name(f".{path.name}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise UserError(msg("{file!r} could not be written ({reason}).", file=path, reason=error.strerror)) from None
