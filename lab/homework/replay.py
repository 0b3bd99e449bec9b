"""A finished run as frames of the live view, which assets/homework/player.js plays in place of the socket."""

from collections.abc import Iterator
from threading import Event
from typing import Any

import numpy as np

from lab.experiment.run import Run
from lab.live import panel
from lab.live.network import diagram
from lab.live.renderer import MOVING_NODES, STILL_NODES, Frame, RenderTarget
from lab.live.scene import scene
from lab.live.snapshot import PictureRequest, ProbesRequest, pickled
from lab.live.viewer import picture_part
from lab.workspace.workspace import Workspace

_PROBES = 41, 25  # spots across and up at which the model is asked
# A recording has nothing to train, keep or pin, and never reruns a page.
_STILL = {"page": "", "note": "", "keep": "", "pins": False, "reset": False, "stepper": False, "stepwise": False}


def recorded_steps(run: Run, most: int) -> list[int]:
    """More of them come early, where a model changes most. The best step and the model's own are among them."""
    last = run.final_step
    spread = np.arange(1, last + 1) if last <= most else 1 + (last - 1) * np.linspace(0, 1, most)[: most - 1] ** 2
    return sorted({*spread.round().astype(int).tolist(), min(run.best_step or last, last), last})


def scene_of(workspace: Workspace, askable: bool) -> dict[str, Any]:
    drawn = scene(workspace.spec, workspace.projection(workspace.spec))
    return drawn | {"askable": askable and drawn["askable"], "brushes": []}


def opening_frame(workspace: Workspace) -> dict[str, Any]:
    """What stays the same through the run, but for the scene, which many runs share."""
    spec, run = workspace.spec, workspace.state.run
    network = diagram(workspace.project, spec)
    return {
        "layout": panel.layout(spec),
        "network": network and network | {"editable": False, "locked": False},
        "curves": {"start": 0, "rows": run.curves} if run and run.step else None,
    }


def frames_at(workspace: Workspace, steps: list[int], stop: Event) -> Iterator[dict[str, Any]]:
    """While each is in hand, the workspace shows its step. A run that failed has one frame, without a picture."""
    spec, run = workspace.spec, workspace.state.run
    if not run or workspace.state.failure:
        yield {"picture": None, "status": panel.status(workspace.state, 0, None) | _STILL, "playing": {}}
        return
    projection, remote, rescores = workspace.projection(spec), workspace.models.remote(run.spec), panel.rescores(spec)
    for step in steps:
        workspace.view(step)
        nodes = STILL_NODES if step == steps[-1] else MOVING_NODES
        picture = remote.ask(step, PictureRequest(pickled(projection), spec.scorer, rescores, None, nodes, True), stop)
        target = RenderTarget(run.number, step, projection, spec.scorer, rescores, None, False, run)
        frame = Frame(target, step, picture)
        so_far = panel.progress(workspace.state, step, step, frame)
        yield {
            "picture": picture_part(frame),
            "status": panel.status(workspace.state, step, frame) | _STILL,
            "playing": {name: so_far[name] for name in ("last", "best", "marks")},  # the curves grow while it plays
        }


def probes(workspace: Workspace, stop: Event) -> dict[str, Any]:
    """What the model on show says at a grid of spots."""
    result, (across, up) = workspace.result, _PROBES
    assert result
    spots = tuple((column / (across - 1), row / (up - 1)) for row in range(up) for column in range(across))
    request = ProbesRequest(pickled(workspace.projection(result.spec)), result.spec.scorer, spots)
    answers, marks = result.remote.ask(result.step, request, stop)
    return {"across": across, "up": up, "answers": answers, "marks": marks}
