"""An open project. Pages and the live view both change it through `Workspace.change`."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter, is_
from threading import Event, RLock
from typing import Concatenate, ParamSpec, Protocol

import numpy as np

from lab.data.dataset import Source
from lab.data.own import Own
from lab.evaluate.projection import Projection
from lab.evaluate.view import projection_of
from lab.experiment.checks import split_after_change
from lab.experiment.chunks import Snapshot, SnapshotRequest
from lab.experiment.result import Result
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import split_dataset
from lab.i18n.text import msg
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.notices import Cancelled, Notice, UserError, notice_for
from lab.project.project import Project, Speed
from lab.workspace.models import RUNS_WITH_A_MODEL, ModelCache
from lab.workspace.pacing import Pacer
from lab.workspace.state import State
from lab.workspace.tasks import BackgroundTask, Tasks
from lab.workspace.undo import UndoStack

P = ParamSpec("P")
STEPS_A_SECOND: dict[Speed, float] = {"slow": 3, "medium": 30, "full": math.inf}
_FILE_HOLDERS = attrgetter("spec.data", "earlier_data", "photos", "fooling_photos", "draft")
_SECONDS_TO_WATCH = 4  # a quick model grow


class Callback(Protocol):
    def snapshot_requests(self, most: int) -> Sequence[SnapshotRequest]:
        """What the next chunk of training should bring along."""

    def changed(self, snapshots: Sequence[Snapshot]) -> None:
        """Called after every change, on the thread that made it."""


@dataclass(frozen=True)
class _Training:
    target: int
    pacer: Pacer
    task: BackgroundTask[None]


class Workspace:
    """Apart from `project`, it holds nothing that a learner would miss."""

    def __init__(
        self,
        executor: Executor,
        project: Project | None = None,
        on_change: Callable[[], None] = lambda: None,
        check_room: Callable[[int], None] = lambda more_bytes: None,
    ) -> None:
        self._on_change, self._check_room, self.undo_stack = on_change, check_room, UndoStack()
        self._is_choice = True  # false while an undo, or training, changes the project
        self._drag: object = None  # stands for the drag that is making the present change
        self._open_drag = object()
        self.state = State(project or Project())  # replaced at the end of each transaction
        self.executor, self.models, self.tasks = executor, ModelCache(executor), Tasks()
        self.callbacks: set[Callback] = set()
        self._lock, self._depth, self._now = RLock(), 0, self.state
        self._training: _Training | None = None
        self._interrupted: _Training | None = None  # by the learner's absence
        self._dragged_run: int | None = None  # made while a dial or the pen was still moving
        self._was_reset = False
        self._in_use: tuple[object, ...] = ()

    @property
    def project(self) -> Project:
        return self.state.project

    @property
    def spec(self) -> Spec:
        return self.project.spec

    @property
    def result(self) -> Result | None:
        """The model on show, which may belong to earlier settings. None until training has stopped."""
        state = self.state
        if not (entry := state.entry) or not entry.run.step or state.training or state.failure:
            return None
        return self.models.result_in(state.project, entry)

    def projection(self, spec: Spec) -> Projection:
        projection = projection_of(spec.dataset, self.project.view)
        self._in_use = spec.split_data, projection  # a reference keeps them cached, however many others are at work
        return projection

    def keep_data_cached(self) -> None:
        """For a page that shows the data without a projection."""
        self._in_use = (self.spec.split_data,)

    def change(self, update: Callable[Concatenate[Project, P], Project], *args: P.args, **kwargs: P.kwargs) -> None:
        """The one way to change the project. `update` is given the latest one, so no other change is lost."""
        with self._transaction():
            before = self._now
            project = update(before.project, *args, **kwargs)
            same_files = all(map(is_, _FILE_HOLDERS(project), _FILE_HOLDERS(before.project)))
            more_bytes = 0 if same_files else project.file_bytes - before.project.file_bytes
            if more_bytes > 0 or project.runs_started > before.project.runs_started:
                self._check_room(more_bytes)
            self._set(project=project, edits=before.edits + (update is not Project.with_run))
            old, new = before.run, self._now.run
            self._was_reset &= new is None and before.project.spec is self._now.project.spec
            if (old and old.number) != (new and new.number):
                self._stop()
                self._set(viewed=None, failure=None)
                self.tasks.cancel("verdict", "remedy", "threshold")  # their fits would hold up the next run
            elif old and new and old.spec is not new.spec and self._training:
                self._start(new.spec.model.steps, self._training.pacer.speed)
            elif new and self._training and self._now.stale and _has_passed_the_end(new, project.spec):
                self._stop()
            if new and (old and old.spec) is not new.spec:
                entries = filter(None, [project.pinned, *reversed(project.history)])
                self.models.keep_only([new.spec, *(each.run.spec for each in entries)])

    def choose_data(self, data: Source, stop: Event | None = None, model: str | None = None) -> None:
        """The checks run on a worker first, so that the data and its honest split arrive as one change.

        They wait while the target is still to be chosen. An upload that was trained on before gets that split back.
        `model` is the key of a model to change to in the same step.
        """
        known, stop = (self.spec, *(entry.spec for entry in reversed(self.project.history))), stop or Event()
        before = next(
            (spec for spec in known if isinstance(data, Own) and spec.data.identity == data.identity), self.spec
        )
        split = None if self.project.lacks_target(data) else split_after_change(before, data, self.executor, stop)
        _ = split_dataset(data, split or self.spec.split.for_other_data())  # here, and not under the lock
        if stop.is_set():
            raise Cancelled
        with self._transaction():
            self.change(Project.with_data, data, split)
            if model:
                self.change(Project.with_model, model)

    def change_in_batch(self, batch: str | None, update: Callable[[Project], Project]) -> None:
        """Changes of one batch that follow each other are one step to undo."""
        with self._transaction():
            self._drag = batch
            self.change(update)

    def open_test_set(self, result: Result) -> None:
        self.change(Project.with_opening, result.spec, result.step, result.outputs("test"))

    def open_project(self, saved: Project) -> None:
        """Adds its work to what is here."""
        with self._transaction():
            self.tasks.cancel("cross_validation", "comparison", "search", "data")
            self.change(Project.merged, saved)

    def clear_out(self) -> None:
        """It cannot be undone: data would come back without its openings of the test set."""
        self.tasks.cancel("search", "data")
        self.change(Project.cleared)
        self.undo_stack.clear()

    def undo(self) -> None:
        self._move(self.undo_stack.earlier, self.undo_stack.later)

    def redo(self) -> None:
        self._move(self.undo_stack.later, self.undo_stack.earlier)

    def _move(self, source: deque[Project], target: deque[Project]) -> None:
        with self._transaction():
            self.tasks.cancel("data")
            if source:
                present, self._is_choice = self._now.project, False
                self.change(Project.with_choices_of, source[-1])
                source.pop()
                self._set(viewed=None)
                target.append(present)

    # The live view's controls

    def train(self) -> None:
        """Start, go on, go further, or show a quick model's growth again at a pace the eye can follow."""
        with self._transaction():
            if self._training and not self._now.stale:
                return
            if self._now.finished and not self._now.can_go_further:
                self.change(Project.restarted)
            self._prepare_run()
            model, speed = self._now.project.spec.model, STEPS_A_SECOND[self._now.project.speed]
            if model.refits_at_once and model.steps > 1:
                speed = min(speed, max(2, model.steps / _SECONDS_TO_WATCH))
            self._start(model.steps, speed)

    def train_if_new(self) -> None:
        """For pages that need a model. It never goes against Pause, Reset or a failure."""
        with self._transaction():
            if not (self._now.run or self._now.failure or self._was_reset):
                self.train()

    def train_to_the_end(self) -> None:
        """Unlike `train`, it leaves a finished run as it is, even one that has only just finished."""
        with self._transaction():
            if not self._now.finished:
                self.train()

    def step(self) -> None:
        with self._transaction():
            now = self._now
            if now.run and not now.stale and not now.training and now.shown_step < now.run.step:
                return self.view(now.shown_step + 1)
            run = self._prepare_run()
            # Quick presses add up, though their steps are not yet taken.
            stepping = self._training.target if self._training and self._training.target < run.spec.model.steps else 0
            return self._start(max(stepping, run.step) + 1, math.inf)

    def refit_if_quick(self) -> None:
        with self._transaction():
            project = self._now.project
            if project.spec.model.refits_at_once and not project.current and not self._was_reset:
                self.change(Project.with_new_run, run_to_continue(project))
                self._start(project.spec.model.steps, math.inf)

    def pause(self) -> None:
        """Acts at once: the chunk under way is dropped, and will be trained again exactly."""
        with self._transaction():
            self._stop()

    def view(self, step: int) -> None:
        with self._transaction():
            if run := self._now.run:
                self._stop()
                self._set(viewed=min(max(step, 0), run.last_usable_step))

    def keep(self) -> None:
        """Make the step on show the model."""
        with self._transaction():
            self._stop()
            self.change(Project.with_kept, self._now.shown_step or None)
            self._set(viewed=None)

    def pin(self) -> None:
        """Show the step on show beside later runs. Training stops, as a pinned model stands still."""
        with self._transaction():
            step = self._now.shown_step
            self._stop()
            self.change(Project.with_pin, step)

    def resize(self, update: Callable[Concatenate[Project, P], Project], *args: P.args, **kwargs: P.kwargs) -> None:
        """Change the network's shape. If it was training, the new one starts at once."""
        with self._transaction():
            was_training = self._now.training
            self.change(update, *args, **kwargs)
            if was_training and not self._now.finished:
                self.train()

    def reset(self) -> None:
        """Back to an untrained model. The run stays in the history."""
        with self._transaction():
            self.change(Project.restarted)
            self._was_reset = True

    def set_speed(self, speed: Speed) -> None:
        with self._transaction():
            self.change(Project.having, speed=speed)
            if self._training:
                self._training.pacer.speed = STEPS_A_SECOND[speed]

    def dial(self, name: str, value: object, settled: bool) -> None:
        with self._dragging(settled):
            self.change(Project.with_dial, name, value)
            self.refit_if_quick()

    def draw(self, points: np.ndarray, label: int | None, settled: bool) -> None:
        self._redraw(lambda project: project.with_stroke(points, label), settled)

    def move_point(self, index: int, point: np.ndarray, settled: bool) -> None:
        self._redraw(lambda project: project.with_moved_point(index, point), settled)

    def _redraw(self, update: Callable[[Project], Project], settled: bool) -> None:
        """A model that waits for Train starts anew once the pen lifts."""
        with self._dragging(settled):
            self.change(update)
            self.refit_if_quick()
            if settled and not self._now.project.current:
                self.train()

    def end_drag(self) -> None:
        self._dragged_run, self._open_drag = None, object()

    def skip_wait(self) -> None:
        """For a viewer that has dropped its queued frames, and would stand still until the next chunk."""
        if training := self._training:
            training.pacer.wake()

    def fail(self, run: Run, notice: Notice) -> None:
        with self._transaction():
            if self._now.project.selected == run.number:
                self._stop()
                self._set(failure=notice)

    # The learner's absence

    def suspend(self) -> None:
        with self._transaction():
            training = self._training
            self._stop()
            self._interrupted, self._in_use = training, ()

    def resume(self) -> None:
        with self._transaction():
            if training := self._interrupted:
                self._start(training.target, training.pacer.speed)

    def close(self) -> None:
        self.pause()
        for task in self.tasks:
            task.cancel()

    @contextmanager
    def _transaction(self, snapshots: Sequence[Snapshot] = ()) -> Iterator[None]:
        """Readers see `state` only as it is before and after the outermost one."""
        with self._lock:
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if not self._depth:
                    self._publish(snapshots)

    def _publish(self, snapshots: Sequence[Snapshot]) -> None:
        before, is_choice, drag = self.state, self._is_choice, self._drag
        self.state, self._is_choice, self._drag = self._now, True, None
        if before.project is not self.project:
            if is_choice:
                self.undo_stack.record(before.project, self.project, drag)
            self._on_change()
        elif before.training and not self.state.training:  # in a crowd, its last steps may not be saved yet
            self._on_change()
        for callback in tuple(self.callbacks) if before is not self.state else ():
            callback.changed(snapshots)

    def _set(self, **fields: object) -> None:
        self._now = replace(self._now, **fields)  # type: ignore[arg-type]

    @contextmanager
    def _dragging(self, settled: bool) -> Iterator[None]:
        """Of the runs made during one drag, only the last stays in the history."""
        with self._transaction():
            started = self._now.project.runs_started
            if self._now.project.selected != self._dragged_run:
                self._dragged_run = None
            self._drag = self._open_drag
            if settled:  # also if the change is refused
                self._open_drag = object()
            yield
            project = self._now.project
            if project.selected != self._dragged_run:
                if self._dragged_run:
                    self.change(Project.without_run, self._dragged_run)
                self._dragged_run = project.selected if project.runs_started > started else None
        if settled:
            self.end_drag()

    def _prepare_run(self) -> Run:
        """The run to train next. A finished run is never extended: a new one starts from where it ended."""
        if self._now.can_go_further:
            model = self._now.project.spec.model
            more = 10 ** int(math.log10(max(10, model.steps)))  # a round number, from a tenth to all of the steps
            try:
                longer = model.with_steps(model.steps + more)
            except UserError:
                raise UserError(
                    msg("A run cannot go much beyond {steps}.", steps=model.step_count(model.steps))
                ) from None
            if model.length_setting and self._now.project.is_locked("model", model.length_setting):
                label = model.controls()[model.length_setting].label
                raise UserError(
                    msg("It cannot train further, because the link that you opened locks '{setting}'.", setting=label)
                )
            self.change(Project.with_settings, "model", longer)
        project, last = self._now.project, self._now.run
        if not project.current:
            continues = last and not last.stop_reason and project.spec.shared_steps(last.spec) >= last.step > 0
            self.change(Project.with_new_run, last if continues else None)
        assert self._now.run
        return self._now.run

    def _start(self, target: int, speed: float) -> None:
        self._stop()
        if not (run := self._now.run) or run.finished or run.step >= target:
            return
        self.change(Project.with_kept, None)
        watched = not run.spec.model.refits_at_once or speed < math.inf
        pacer = Pacer(run.spec.key, self.executor.width, speed, watched)
        task = BackgroundTask(partial(self._train, run, min(target, run.spec.model.steps), pacer))
        self._training = _Training(target, pacer, task)
        self._set(training=True, viewed=None, failure=None)

    def _stop(self) -> None:
        if training := self._training:
            training.task.cancel()
            training.pacer.wake()
            self._set(training=False)
        self._training = self._interrupted = None

    def _train(self, run: Run, target: int, pacer: Pacer, progress: Progress) -> None:
        """Runs on its own thread, and takes the lock only to add a chunk."""

        def requests(steps: int) -> Sequence[SnapshotRequest]:
            most = pacer.frames_in(steps)
            return next(filter(None, [each.snapshot_requests(most) for each in tuple(self.callbacks)]), ())

        try:
            with pacer:
                for chunk in self.models.remote(run.spec).fit(run.step, target, progress.stop, pacer.sizer, requests):
                    steps, run = chunk.step - run.step, run.extended(chunk)
                    with self._transaction(chunk.snapshots):
                        if progress.stop.is_set():
                            return None
                        self._is_choice = False
                        self.change(Project.with_run, run)
                        if run.finished or run.step >= target:
                            return self._stop()
                    pacer.wait(chunk, steps)
                    if progress.stop.is_set():
                        return None
        except Cancelled:
            pass
        except Exception as error:
            with self._transaction():
                if not progress.stop.is_set():
                    self.fail(run, notice_for(error))


def run_to_continue(project: Project) -> Run | None:
    """The recent run that has the most steps in common with the present settings."""
    runs = [entry.run for entry in project.trained[-RUNS_WITH_A_MODEL:] if not entry.run.stop_reason]
    shared = {min(run.step, project.spec.shared_steps(run.spec)): run for run in runs} | {0: None}
    return shared[max(shared)]


def _has_passed_the_end(run: Run, spec: Spec) -> bool:
    """Whether the settings now ask for fewer steps than the run has taken."""
    return spec.model.key == run.spec.model.key and spec.model.steps <= run.step
