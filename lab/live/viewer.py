"""One open live view: it carries out the browser's commands, and works out what the browser has not yet been sent."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from lab.data.drawing import Drawing
from lab.evaluate.projection import Projection
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.i18n.catalog import ENGLISH
from lab.i18n.language import current_language
from lab.i18n.text import msg
from lab.live import panel
from lab.live.commands import Command, Dial, Draw, Move, Plain, Probe, Resize, SetSpeed, View
from lab.live.encoding import in_language, pack
from lab.live.network import diagram
from lab.live.pinned import PinnedRun, pin_on_show
from lab.live.prefetch import Prefetcher
from lab.live.renderer import Frame, FrameRenderer, RenderTarget
from lab.live.scene import scene
from lab.live.story import told
from lab.notices import UserError
from lab.project.layers import with_layer, with_neurons
from lab.project.project import Project
from lab.workspace.state import State
from lab.workspace.workspace import Workspace

_LONGEST_WAIT_FOR_A_PICTURE = 0.5  # seconds, after which the curves go on without it


class Viewer:
    def __init__(self, workspace: Workspace, wake: Callable[[], None]) -> None:
        """`wake` may be called from any thread, and asks for `next_frame` to be called."""
        self._workspace, self._wake = workspace, wake
        self._moved: int | None = None  # the drawn point that is being dragged
        self._draws_pin = False  # until the browser asks, as not every layout shows it
        self._pinned: PinnedRun | None = None
        self._probe: tuple[float, float] | None = None
        self._error, self._in_stroke = "", False
        self._error_spec: Spec | None = None  # the error is shown until the settings change
        self._sent: dict[str, Any] = {}
        self._sent_status: dict[str, Any] = {}
        self._curve_rows, self._pictured_at = 0, 0.0
        self._scene: tuple[object, ...] = ()
        self.prefetcher = Prefetcher(workspace)
        self._renderer = FrameRenderer(workspace, lambda: self._target(workspace.state), wake)

    def close(self) -> None:
        self._workspace.end_drag()
        self._renderer.close()
        self.prefetcher.close()
        if self._pinned:
            self._pinned.close()

    @property
    def needs_new_scene(self) -> bool:
        """Whether the next frame may take a while."""
        project = self._workspace.project
        return self._scene[:3] != (project.spec.data, project.spec.split, project.view)

    @property
    def awaits_worker(self) -> bool:
        state, frame = self._workspace.state, self._renderer.latest
        run = panel.drawn_run(state)
        return bool(run and (state.training or (run.step and (not frame or frame.step != state.shown_step))))

    def handle(self, command: Command) -> None:
        workspace, spec = self._workspace, self._workspace.spec
        if not (isinstance(command, Draw) and self._in_stroke):  # a refusal stays for the rest of its stroke
            self._error = ""
        self._in_stroke = isinstance(command, Draw) and not command.settled
        is_drawn = panel.drawn_run(workspace.state) is not None
        try:
            match command:
                case Plain(do="keep") if is_drawn:
                    workspace.keep()
                case Plain(do="train" | "pause" | "step" | "reset"):
                    getattr(workspace, command.do)()
                case Plain(do="pin") if is_drawn:
                    workspace.pin()
                case Plain(do="unpin"):
                    workspace.change(Project.having, pin=None)
                case Plain(do="draw-pin"):
                    self._draws_pin = True
                case Resize(layer=None):
                    workspace.resize(with_layer, command.more)
                case Resize(layer=int(layer)):
                    workspace.resize(with_neurons, layer, command.more)
                case Move() if isinstance(spec.data, Drawing):
                    self._move(spec.data, command)
                case SetSpeed():
                    workspace.set_speed(command.speed)
                case View() if is_drawn:
                    workspace.view(command.step)
                case Dial() if command.name in spec.model.offered(spec.dataset.task, "dial"):
                    self.prefetcher.last_dial = command.name
                    workspace.dial(command.name, command.value, command.settled)
                case Draw():
                    points = workspace.projection(spec).at_shares(np.reshape(command.at, (-1, 2)))
                    workspace.draw(points, command.label, command.settled)
                case Probe():
                    self._probe = command.at
        except UserError as error:
            self._error, self._error_spec = error.text, workspace.spec
        self._renderer.redraw()

    def _move(self, drawing: Drawing, command: Move) -> None:
        start, to = self._workspace.projection(self._workspace.spec).at_shares(np.array([command.start, command.to]))
        index = drawing.nearest(start) if self._moved is None else self._moved
        self._moved = None if command.settled else index
        self._workspace.move_point(index, to, command.settled)

    def next_frame(self) -> bytes | None:
        """It may be a batch of frames that the browser shows in turn, which spares a message for each."""
        frames, seconds = self._renderer.collect()
        state = self._workspace.state  # read second, so that it has the frames' steps
        target = self._target(state) if seconds else None
        if not (target and _shows(frames[0], target) and _shows(frames[-1], target)):
            return self._whole_frame(state, frames[-1] if frames else None)
        messages = [self._whole_frame(state, frames[0])]
        for frame in frames[1:]:  # only the step changes
            self._sent["picture"], self._pictured_at = frame, time.monotonic()
            step = max(frame.step, self._curve_rows - 1)
            progress = panel.progress(state, step, step, frame)
            messages.append(self._packed({"picture": picture_part(frame)}, target.run, progress))
        return pack({"batch": [message for message in messages if message], "seconds": seconds})

    def _whole_frame(self, state: State, frame: Frame | None) -> bytes | None:
        run, spec, message = panel.drawn_run(state), panel.drawn_spec(state), dict[str, Any]()
        projection = self._workspace.projection(spec)
        if self.needs_new_scene:  # the references keep them cached
            self._scene = (
                spec.data,
                spec.split,
                state.project.view,
                spec.split_data,
                training_data_for(spec),
                projection,
            )
        if self._is_new("scene", (spec.data, spec.split, projection)):
            message["scene"] = scene(spec, projection)
        if self._is_new("projection", projection):
            self._probe = None
        if self._is_new("run", run and run.number):
            message["curves"], self._curve_rows = None, 0
        frame = frame if frame and frame.target.projection == projection else None
        own = frame if frame and run and frame.target.number == run.number else None
        self.prefetcher.follow(state, own)
        # While a quick model refits, the last boundary stays up, so that a moving dial does not flicker.
        refitting = run and spec.model.refits_at_once and (state.training or run.step) and not state.failure
        if self._is_new("picture", frame := frame if refitting else own):
            message["picture"], self._pictured_at = picture_part(frame), time.monotonic()
        step, waited = state.shown_step if run else 0, time.monotonic() - self._pictured_at
        if run and state.training and waited < _LONGEST_WAIT_FOR_A_PICTURE:
            step = max(own.step if own else 0, self._curve_rows - 1)  # so that the curves and boundary move together
        status = panel.status(state, step, own)
        if waited > _LONGEST_WAIT_FOR_A_PICTURE and self.awaits_worker and (place := self._workspace.executor.place):
            status["note"] = msg("The lab is busy. You are number {place} in the queue…", place=place)
        status["probing"], status["pinned"] = self._probe is not None, pin_on_show(state.project) is not None
        parts = {
            "layout": panel.layout(spec),
            "dials": panel.shown_dials(state.project),
            "network": diagram(state.project, spec),
            "pin": self._pin(state, spec, projection),
        }
        message |= {name: part for name, part in parts.items() if self._is_new(name, part)}
        drawing = self._pinned and self._pinned.drawing
        if self._is_new("pinDrawing", drawing and self._pinned):
            message["pinDrawing"] = drawing
        return self._packed(message, run, status)

    def _pin(self, state: State, drawn: Spec, projection: Projection) -> dict[str, Any] | None:
        project = state.project
        entry = pin_on_show(project) if self._draws_pin else None
        if self._is_new("pinned", entry and (project.pin, entry.spec, project.view)):
            if self._pinned:
                self._pinned.close()
            pin = project.pin
            self._pinned = PinnedRun(self._workspace, entry, pin.step, self._wake) if entry and pin else None
        return self._pinned.beside(state, drawn, projection) if self._pinned else None

    def _packed(self, message: dict[str, Any], run: Run | None, status: dict[str, Any]) -> bytes | None:
        """With the curves' new rows, and what is new in the status."""
        if run and run.step and self._curve_rows <= status["last"]:
            message["curves"] = {"start": self._curve_rows, "rows": run.curves[self._curve_rows : status["last"] + 1]}
            self._curve_rows = status["last"] + 1
        if self._error and self._error_spec == self._workspace.spec:
            status["story"] = told(self._error, warns=True)
        elif not status["story"]:
            del status["story"]
        if new := {name: part for name, part in status.items() if self._sent_status.get(name, ...) != part}:
            message["status"] = new
            self._sent_status |= new
        if not message:
            return None
        return pack(message if current_language() == ENGLISH else in_language(message))

    def _is_new(self, name: str, value: object) -> bool:
        is_new = name not in self._sent or self._sent[name] != value
        self._sent[name] = value
        return is_new

    def _target(self, state: State) -> RenderTarget | None:
        run, spec = panel.drawn_run(state), panel.drawn_spec(state)
        if run is None or not run.step or state.failure:
            return None
        projection = self._workspace.projection(spec)
        return RenderTarget(
            run.number,
            state.shown_step,
            projection,
            spec.scorer,
            panel.rescores(spec),
            self._probe,
            state.training,
            run,
        )


def _shows(frame: Frame, target: RenderTarget) -> bool:
    return (frame.target.number, frame.target.projection) == (target.number, target.projection)


def picture_part(frame: Frame | None) -> dict[str, Any] | None:
    if not (frame and frame.picture):
        return None
    return {
        "drawn": frame.picture.encoded,
        "run": frame.target.number,
        "step": frame.step,
        "answer": frame.picture.answer,
    }
