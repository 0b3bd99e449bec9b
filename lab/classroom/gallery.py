"""The learners' current models, drawn on common axes so that they can stand side by side."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool

import numpy as np

from lab.classroom.members import Member
from lab.classroom.stored_work import StoredWork, own_key, read_work
from lab.data.dataset import Dataset
from lab.data.own import Own
from lab.evaluate.projection import Projection
from lab.evaluate.view import projection_of
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.figures.axes import Axes, axes_of
from lab.figures.layers import thinned
from lab.figures.miniatures import miniature
from lab.i18n.text import Message, msg
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.lesson import Step
from lab.notices import Cancelled, UserError
from lab.project.history import HistoryEntry
from lab.project.locks import KIND

_NODES, _WIDTH, _SMALL_WIDTH, _FEW_DOTS = 30_000, 560, 180, 40
Finder = Callable[[Member], tuple[StoredWork, HistoryEntry | None]]


@dataclass(frozen=True, eq=False)
class Tile:
    learner: Member
    spec: Spec
    model: Message
    scores: dict[str, float]  # by part; never the test set's
    picture: str = ""  # a data: URL; empty if the data has no map
    thumbnail: str = ""
    remark: str = ""  # what the picture leaves out
    axes: Axes | None = None  # the same object for all that share them

    @property
    def data(self) -> str:
        """A file's name could tell whose it is."""
        return msg("Own data") if isinstance(self.spec.data, Own) else self.spec.data.title


def own_model(learner: Member) -> tuple[StoredWork, HistoryEntry | None]:
    work = read_work(learner.user, own_key(learner.user))
    return work, work.latest


def model_at_step(key: str, step: Step, learner: Member) -> tuple[StoredWork, HistoryEntry | None]:
    """Their last model that this step could have made, also if they have gone on since. `key` is the project's."""
    work = read_work(learner.user, key)
    entries = filter(None, [work.latest, *reversed(work.project.trained)])
    return work, next((entry for entry in entries if _is_within(step, entry.spec)), None)


def _is_within(step: Step, spec: Spec) -> bool:
    assert step.link
    for part in ("data", "split", "model"):
        given, used = getattr(step.link.spec, part), getattr(spec, part)
        if f"{part}.{KIND}" in step.controls:
            continue
        if type(given) is not type(used):
            return False
        trains_further = part == "model" and not given.refits_at_once
        free = (given.length_setting, "earlier_rates") if trains_further else ()
        fixed = [name for name in given.controls() if f"{part}.{name}" not in step.controls and name not in free]
        if any(getattr(given, name) != getattr(used, name) for name in fixed):
            return False
    return True


def gallery(learners: Sequence[Member], find: Finder, ink: str, executor: Executor, progress: Progress) -> list[Tile]:
    """In random order, so that a tile's place does not tell whose it is. Work that cannot be read is left out."""
    progress.report(dict.fromkeys(learners, 0.0))
    alike: defaultdict[Hashable, dict[Member, Result]] = defaultdict(dict)
    for learner in learners:
        if progress.stop.is_set():
            raise Cancelled
        with suppress(UserError):
            work, entry = find(learner)
            if entry:
                alike[_kind_of(entry.spec)][learner] = work.result(entry, executor)
    drawn = {learner for results in alike.values() for learner in results}
    progress.report({learner: 1.0 for learner in learners if learner not in drawn})

    def tile(learner: Member, result: Result, dataset: Dataset, projection: Projection, axes: Axes) -> Tile | None:
        spec = result.spec
        try:
            result.remote.checkpoint(result.step, progress.stop)  # a replay, which can be cancelled
            scores = {part: result.headline(part) for part in ("training", "validation") if spec.rows(part)}
            surface = result.surface(projection, _NODES) if projection.has_surface else None
        except UserError:
            return None
        finally:
            progress.report({learner: 1.0})
        if not surface:
            return Tile(learner, spec, spec.model_name(result.step), scores)
        rows = spec.rows("training")
        picture = miniature(dataset, projection, rows, surface, _WIDTH, ink)
        thumbnail = miniature(dataset, projection, rows.take(thinned(len(rows), _FEW_DOTS)), surface, _SMALL_WIDTH, ink)
        return Tile(learner, spec, spec.model_name(result.step), scores, picture, thumbnail, projection.remark, axes)

    jobs = []
    for results in alike.values():
        datasets = [result.spec.dataset for result in results.values()]
        projection = _common_projection(datasets)
        common = datasets[0], projection, axes_of(datasets[0], projection)  # the first also sets the colours
        jobs += [(learner, result, *common) for learner, result in results.items()]
    with ThreadPool(executor.width) as threads:
        tiles = list(filter(None, threads.starmap(tile, jobs, chunksize=1)))
    secrets.SystemRandom().shuffle(tiles)
    return tiles


def _kind_of(spec: Spec) -> Hashable:
    """Equal for data that one map can show."""
    dataset = spec.dataset
    columns = tuple(
        (name, str(dtype), tuple(getattr(dtype, "categories", ())))
        for name, dtype in dataset.rows.features.dtypes.items()
    )
    return spec.data.key, dataset.target, dataset.classes, dataset.box, columns


def _common_projection(datasets: Sequence[Dataset]) -> Projection:
    """The first one's axes, wide enough for the rows of all."""
    projection = projection_of(datasets[0])
    points = [np.reshape(projection.box, (2, 2)), *(projection.place(each.known) for each in datasets[1:])]
    corners = np.vstack(points)
    left, bottom, right, top = map(float, (*np.nanmin(corners, axis=0), *np.nanmax(corners, axis=0)))
    return projection.zoomed((left, bottom, right, top))
