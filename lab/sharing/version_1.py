"""Reading a saved file of version 1. The caller checks the result, and reports any other error as damage."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from lab.data.dataset import Source
from lab.data.own import OWN_SOURCES, FromFile, OwnAlbum, OwnTable, Shots
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.models.model import StopReason
from lab.notices import Notice, UserError
from lab.project.history import HistoryEntry, Opening
from lab.project.notebook import Notebook
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing.link import Link, NeedsFile, read_fields

_READ_ANEW = Notice(
    "earlier-release",
    "info",
    msg("An earlier Holdout Lab saved these curves, and it read some files wrongly. Train again to renew them."),
)


def read(work: dict[str, Any], member: Callable[[str], bytes]) -> Project:
    """Version 1 kept a threshold only with an opening of the test set. It becomes that run's."""
    sources = [_source(each, member(each["path"])) for each in work["data"]]
    try:
        link = _link(work["experiment"], sources)
        runs, opened = ([_link(each["experiment"], sources).spec for each in work[n]] for n in ("runs", "openings"))
    except NeedsFile as error:
        raise ValueError("the data does not match its digest") from error
    history, openings = [], []
    for number, (saved, spec) in enumerate(zip(work["runs"], runs, strict=True), 1):
        curves = np.frombuffer(member(saved["curves"]), "<f4").reshape(-1, 4)
        stop_reason, early_best, kept = TypeAdapter(tuple[StopReason | None, int | None, int | None]).validate_python(
            [saved[name] for name in ("ending", "early_best", "kept")]
        )
        notices = (_READ_ANEW,) if isinstance(spec.data, OwnTable | OwnAlbum) else ()
        history.append(
            HistoryEntry(
                Run(number, spec.for_training, curves, float(saved["seconds"]), stop_reason, early_best, notices),
                spec.scoring,
                kept,
            )
        )
    for saved, spec in zip(work["openings"], opened, strict=True):
        classes, positive = len(spec.dataset.classes), saved["positive"]
        scoring = spec.scoring.changed(
            positive=None if positive == spec.dataset.positive or not classes else positive,
            threshold=saved["threshold"],
        )
        outputs = np.frombuffer(member(saved["outputs"]), "<f8")
        if isinstance(spec.data, OwnTable | OwnAlbum) and not _has_same_test_rows(spec, outputs):
            outputs, scoring = np.empty(0), scoring if _fits(spec.having(scoring=scoring)) else spec.scoring
        elif classes:
            outputs = outputs.reshape(-1, classes)
        openings.append(Opening(int(saved["number"]), spec.having(scoring=scoring), int(saved["step"]), outputs))
        if saved["run"] is not None and history[saved["run"]].step == saved["step"]:
            history[saved["run"]] = replace(history[saved["run"]], scoring=scoring)
    selected = None if work["in_hand"] is None else history[work["in_hand"]]
    return Project(
        selected.spec if selected and selected.run.spec == link.spec.for_training else link.spec,
        link.folds,
        locks=link.locks,
        history=tuple(history),
        selected=selected.run.number if selected else None,
        runs_started=len(history),
        openings=tuple(openings),
        notebook=Notebook.model_validate(work["notebook"]),
    )


def _link(query: dict[str, str], sources: list[Source]) -> Link:
    """Some tables are read better than version 1 read them. Choices about columns that are gone are dropped."""
    try:
        link = read_fields(query, sources)
    except NeedsFile:
        raise
    except UserError:
        link = read_fields({name: text for name, text in query.items() if name != "data.orders"}, sources)
    if not isinstance(data := link.spec.data, OwnTable) or _fits(link.spec):
        return link
    spec = link.spec.having(data=data.read_with())
    plain = spec.having(split=spec.split.for_other_data())
    bare = plain.having(data=OwnTable(file=data.file))
    return replace(link, spec=next(filter(_fits, (spec, plain, bare)), spec))


def _has_same_test_rows(spec: Spec, outputs: np.ndarray) -> bool:
    """If that is in doubt, the model is asked again. A guessed target has not moved if it is the last column."""
    columns, classes = spec.dataset.columns, len(spec.dataset.classes)
    return outputs.size == len(spec.parts.test) * (classes or 1) and not any(c.guessed_target for c in columns[:-1])


def _fits(spec: Spec) -> bool:
    try:
        spec.check()
    except UserError:
        return False
    return True


def _source(saved: dict[str, Any], content: bytes) -> Source:
    if issubclass(entry := OWN_SOURCES[saved["kind"]], FromFile):
        return entry.model_validate({"file": Upload(saved["name"], content)})
    pictures = np.frombuffer(content, np.uint8).reshape(len(saved["labels"]), -1)
    return Shots(shots=tuple(zip(saved["labels"], map(bytes, pictures), strict=True)))
