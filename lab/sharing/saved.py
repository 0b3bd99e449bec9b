"""A project as one zip file, of JSON and plain numbers. docs/sharing.md describes the format."""

import io
import json
import zipfile
from functools import cache

from pydantic import TypeAdapter

from lab.data.challenge import ChallengeRows
from lab.experiment.cross_validation import CrossValidation, curve_steps
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.notices import UserError
from lab.project.examples import SET_NAMES, kind_of_set
from lab.project.project import MOST_RUNS, Project
from lab.reading.upload import Upload
from lab.sharing import version_1
from lab.storable import Blobs

VERSION, SUFFIX = 2, ".holdout"
MOST_BYTES = 3 * 2**30  # above a learner's quota, so that whatever is saved can be opened
_FORMAT, _INDEX, _BLOBS = "holdout-lab", "work.json", "blobs/"


@cache
def _adapter() -> TypeAdapter[Project]:
    return TypeAdapter(Project)


def save(project: Project) -> bytes:
    stored = json.loads(_adapter().dump_json(project, context=(blobs := Blobs())))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, json.dumps({"format": _FORMAT, "version": VERSION, "project": stored}))
        for digest, content in blobs.items():
            archive.writestr(_BLOBS + digest, content)
    return file.getvalue()


def is_saved_work(file: Upload) -> bool:
    return file.is_zip and _INDEX in file.archive(MOST_BYTES, any_number=True)[1]


def load(file: Upload) -> Project:
    if not is_saved_work(file):
        raise UserError(
            msg(
                "{file} is no file that Holdout Lab saved. To use it as data, upload it on the Data page.",
                file=file.name,
            )
        )
    archive, names = file.archive(MOST_BYTES, any_number=True)
    with file.read_as("saved"):
        index = json.loads(archive.read(_INDEX))
        _require(index["format"] == _FORMAT)
        if index["version"] > VERSION:
            raise UserError(
                msg("{file} was saved by a newer Holdout Lab. Upgrade this one to open it.", file=file.name)
            )
        try:
            if index["version"] == 1:
                project = version_1.read(index, archive.read)
            else:
                blobs = Blobs({name.removeprefix(_BLOBS): archive.read(name) for name in names})
                project = _adapter().validate_python(index["project"], context=blobs)
            _check(project)
        except UserError as error:
            raise UserError(msg("{file} cannot be opened. {reason}", file=file.name, reason=error.text)) from None
    return project


def _check(project: Project) -> None:
    """That the parts fit each other, so that no page fails on them later."""
    folds = list(filter(None, [project.cross_validation, *project.comparison]))
    sources = [*project.sources, *(each.spec.data for each in folds), *(each.spec.data for each in project.openings)]
    sources += [project.search.spec.data] if project.search else []
    _require(not any(isinstance(source, ChallengeRows) for source in sources))  # those come only from the teacher
    _require(all(project.examples(name).is_sound(kind_of_set(name)) for name in SET_NAMES))
    project.spec.check()
    if search := project.search:
        search.spec.check()
        _require(len({each.shape for trial in search.trials for each in (trial.outer, trial.inner)}) <= 1)
        _require(all(trial.outer.ndim == 1 and trial.outer.size for trial in search.trials))
    numbers = [entry.run.number for entry in project.history]
    _require(len(set(numbers)) == len(numbers) <= MOST_RUNS and project.selected in (None, *numbers))
    _require(all(0 < number <= project.runs_started for number in numbers) and project.only_controls is None)
    for entry in project.history:
        entry.spec.check()
        run, steps = (
            entry.run,
            (entry.kept, entry.run.early_best, entry.run.stop_reason.step if entry.run.stop_reason else None),
        )
        _require(run.curves.shape[1:] == (4,) and 0 <= run.step <= run.spec.model.steps and run.seconds >= 0)
        _require(all(0 <= step <= run.step for step in steps if step is not None))
    for opening in project.openings:
        opening.spec.check()
        _require(opening.outputs.shape in ((0,), _output_shape(opening.spec, len(opening.spec.parts.test))))
    for validation in folds:
        _check_folds(validation)


def _check_folds(validation: CrossValidation) -> None:
    validation.spec.check()
    folds, outputs = validation.folds, len(validation.spec.dataset.classes) or 1
    for fold, result in validation.results.items():
        _require(fold >= 0 and result.outputs.shape == _output_shape(validation.spec, len(folds[fold].held_out)))
        _require(result.curves.shape in ((0,), (len(curve_steps(result.last_step)), 4)))
        _require(result.surface_values is None or result.surface_values.shape[2:] == (outputs,))


def _output_shape(spec: Spec, rows: int) -> tuple[int, ...]:
    return (rows, len(spec.dataset.classes)) if spec.dataset.classes else (rows,)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the saved work contradicts itself")
