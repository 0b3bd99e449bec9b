"""Training on the studio's examples, and bringing other data into the studio."""

import io
import time
from collections.abc import Sequence
from functools import partial
from typing import cast

import pandas as pd
from PIL import Image

from lab.data.catalog import load
from lab.data.collection import MOST_CHARACTERS, Collection, Example, shrunk
from lab.data.dataset import Medium, Source
from lab.data.own import OwnAlbum, OwnMessages, Shots
from lab.data.pretrained import Features
from lab.experiment.result import Result, fit
from lab.i18n.text import Message, nmsg
from lab.jobs.progress import Progress
from lab.models.classical.linear import Linear
from lab.notices import Cancelled, short_names
from lab.pretrained import status
from lab.project.examples import LONGEST_NAME, ExampleSet, example_of
from lab.project.locks import KIND
from lab.project.project import Project
from lab.reading.cells import clean
from lab.reading.isolation import on_a_worker, running_with
from lab.reading.pictures import SIDE, read_photos
from lab.reading.upload import Upload
from lab.workspace import reading
from lab.workspace.pool import reader_on
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace

# Of the same kind as the reading of a file, so that the later of the two wins, and Undo cancels it.
TRAINING, OPENING, OTHER_FEATURES = (reading.TASK, "studio"), "open in studio", "other features"
ZIPS: dict[type[Source], Medium] = {OwnAlbum: "photos", Shots: "photos", OwnMessages: "sentences"}
_SECONDS_FOR_A_QUICK_MODEL = 2


def is_collection_of(data: Source, kind: Medium) -> bool:
    return isinstance(data, Collection) and data.kind == kind


def collection_of(project: Project, kind: Medium, features: Features | None = None) -> Collection:
    """The examples as they are now, with the settings that they last had. The first ones get pretrained features."""
    collected = project.examples(kind)
    examples, order = collected.examples, tuple(name for name in collected.classes if name in collected.group_counts)
    last = next((each for each in project.sources if isinstance(each, Collection) and each.kind == kind), None)
    kept = {each.digest for each in last.examples} if last and last.vectors else set()  # as a saved file brings them
    is_possible = status(kind).installed or kept.issuperset(each.digest for each in examples)
    features = (features or (last.features if last else "pretrained")) if is_possible else "plain"
    if last:
        return last.plain.changed(examples=examples, class_order=order, features=features)
    return Collection(kind=kind, examples=examples, class_order=order, features=features)


def start_training(workspace: Workspace, data: Collection) -> BackgroundTask[None]:
    """They become the project's data. After other data, the model is the linear one, which is quick and suits them."""
    before = workspace.project
    keeps_model = isinstance(before.spec.data, Collection) or before.is_locked("model", KIND)

    def work(progress: Progress) -> None:
        with running_with(reader_on(workspace.executor, progress.stop)):
            ready = data.prepared(lambda share: progress.report({"features": 0.85 * share}), _known(workspace))
            load(ready)
            if workspace.spec.data is not before.spec.data:  # the learner has chosen other data meanwhile
                raise Cancelled
            workspace.choose_data(ready, progress.stop, None if keeps_model else Linear.key)
        progress.report({"features": 0.9})
        workspace.refit_if_quick()
        workspace.train_to_the_end()
        end = time.monotonic() + _SECONDS_FOR_A_QUICK_MODEL
        while workspace.state.training and time.monotonic() < end and not progress.stop.wait(0.02):
            pass

    workspace.tasks.forget(workspace.tasks.find(*TRAINING))
    return workspace.tasks.get(*TRAINING, partial(BackgroundTask, work))


def with_other_features(workspace: Workspace, result: Result) -> BackgroundTask[Result]:
    """The same kind of model on the same split, trained beside the project."""
    spec = result.refit_spec
    data = cast(Collection, spec.data)

    def work(progress: Progress) -> Result:
        other = data.plain if data.features == "pretrained" else data.changed(features="pretrained")
        with running_with(reader_on(workspace.executor, progress.stop)):
            other = other.prepared(lambda share: progress.report({"features": share}), _known(workspace))
            other_spec = Project(spec).with_data(other, spec.split).spec
        found = fit(other_spec, workspace.executor, progress, record=False)
        found.outputs(other_spec.scored_part)  # so that the page need not wait for a worker
        return found

    return workspace.tasks.get(OTHER_FEATURES, spec.key, partial(BackgroundTask, work))


def _known(workspace: Workspace) -> list[Source]:
    """The data whose pretrained features need not be computed again."""
    beside = [task.value.spec.data for task in workspace.tasks if isinstance(task.value, Result)]
    return [*beside[::-1], *workspace.project.sources]


def start_opening(workspace: Workspace, source: Source | None) -> BackgroundTask[list[Message]]:
    """Adds a zip's examples to the studio's. Without a source, the pictures that an older version was collecting."""
    kind = ZIPS[type(source)] if source else "photos"

    def work(progress: Progress) -> list[Message]:
        with running_with(reader_on(workspace.executor, progress.stop)):
            examples, reasons = (
                _examples_of(source, progress) if source else (_small(workspace.project.new_pictures), [])
            )
        if progress.stop.is_set():
            raise Cancelled

        def update(project: Project) -> Project:
            present = project.examples(kind)
            present = present if present.examples else ExampleSet()  # without the empty classes to start from
            reasons.extend(present.sorted_out(examples)[1])
            added = present.with_added(examples)
            project = project.having(studio_kind=kind, **{kind: added})
            are_all_in = {(e.label, e.digest) for e in examples} <= {(e.label, e.digest) for e in added.examples}
            return project if source or not are_all_in else project.having(new_pictures=())

        workspace.change(update)
        return reasons

    workspace.tasks.forget_all(OPENING)
    return workspace.tasks.get(OPENING, None, partial(BackgroundTask, work))


def _examples_of(source: Source, progress: Progress) -> tuple[list[Example], list[Message]]:
    contents: Sequence[bytes | str]
    reasons = list[Message]()
    if isinstance(source, OwnAlbum):
        labels = source.originals().labels
        contents = read_photos(source.file, lambda share: progress.report({OPENING: share}))
    elif isinstance(source, Shots):
        return _small(source.shots), reasons
    else:
        dataset = load(OwnMessages(file=cast(OwnMessages, source).file))
        labels = [dataset.classes[target] for target in dataset.rows.targets]
        texts = [clean(text) for text in dataset.examples]
        contents = [text[:MOST_CHARACTERS] for text in texts]
        if cut := sum(len(text) > MOST_CHARACTERS for text in texts):
            reasons.append(
                nmsg(
                    "{count:,} message was cut after {most:,} letters.",
                    "{count:,} messages were cut after {most:,} letters.",
                    cut,
                    most=MOST_CHARACTERS,
                )
            )
    names = short_names(dict.fromkeys(labels), LONGEST_NAME)
    # Each class in turn, so that the limit in all does not leave the last classes out.
    turns = pd.Series(labels).groupby(labels).cumcount().argsort(kind="stable")
    return [example_of(names[labels[place]], contents[place]) for place in turns if contents[place]], reasons


def _small(pictures: Sequence[tuple[str, bytes]]) -> list[Example]:
    def png(pixels: bytes) -> bytes:
        Image.frombytes("RGB", (SIDE, SIDE), pixels).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    photos = _shrunk_all([png(pixels) for _label, pixels in pictures])
    return [example_of(label, photo) for (label, _pixels), photo in zip(pictures, photos, strict=True)]


@on_a_worker
def _shrunk_all(pictures: Sequence[bytes]) -> list[bytes]:
    return [shrunk(Upload("picture", picture)) for picture in pictures]
