"""Trains and draws the models at a slider's neighbouring stops, so that a move finds them in the shared cache."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lab.experiment.remote import RemoteModel
from lab.experiment.training_data import training_data_for
from lab.jobs.progress import Progress
from lab.live import panel
from lab.live.renderer import STILL_NODES, Frame
from lab.live.snapshot import PictureRequest, pickled
from lab.notices import UserError
from lab.project.project import Project
from lab.workspace.state import State
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace, run_to_continue

_OFFSETS = (1, -1, 2, -2)
_LEAST_SECONDS, _MOST_SECONDS = 0.02, 3  # of the model on show. A quicker one is not worth another worker
_MOST_NUMBERS = 200_000  # in the rows, which are sent with every job


def neighbours(project: Project, first_dial: str = "") -> Iterator[Project]:
    """The project after each short move of a slider, the likeliest first."""
    dials = sorted(panel.shown_dials(project), key=lambda dial: dial["name"] != first_dial)
    for offset in _OFFSETS:
        for dial in dials:
            if 0 <= (index := dial["index"] + offset) < len(dial["stops"]):
                with suppress(UserError):  # it is locked, or does not suit the data
                    yield project.with_dial(dial["name"], dial["stops"][index])


class Prefetcher:
    def __init__(self, workspace: Workspace) -> None:
        self.last_dial = ""
        self.task: BackgroundTask[None] | None = None
        self._workspace = workspace
        self._frame: Frame | None = None

    def follow(self, state: State, frame: Frame | None) -> None:
        """`frame` is the latest picture of the run on show. The work goes on only while that stands still."""
        frame = frame if frame and state.finished and not frame.target.moving else None
        if frame is not self._frame:
            self.close()
            self._frame = frame
            if frame and _is_worthwhile(frame):
                self.task = BackgroundTask(partial(self._prepare, state.project, frame))

    def close(self) -> None:
        if self.task:
            self.task.cancel()

    def _prepare(self, project: Project, frame: Frame, progress: Progress) -> None:
        workspace, projection = self._workspace, pickled(frame.target.projection)
        for moved in neighbours(project, self.last_dial):
            if moved.current:  # the history has it
                continue
            spec, earlier = moved.spec, run_to_continue(moved)
            remote = RemoteModel(workspace.executor, training_data_for(spec), spec.model)
            start = min(earlier.step, spec.shared_steps(earlier.spec)) if earlier else 0
            if earlier:
                remote.checkpoints.add(workspace.models.nearest(earlier.spec, start))
            picture = PictureRequest(
                projection, spec.scorer, panel.rescores(spec), frame.target.probe, STILL_NODES, neurons=True
            )
            remote.prefetch(start, picture, progress.stop)


def _is_worthwhile(frame: Frame) -> bool:
    run = frame.target.run
    if not (frame.picture and frame.step == run.step and run.spec.model.refits_at_once):
        return False
    rows, seconds = run.spec.dataset.rows, run.seconds + frame.picture.seconds
    return _LEAST_SECONDS < seconds < _MOST_SECONDS and len(rows) * rows.width <= _MOST_NUMBERS
