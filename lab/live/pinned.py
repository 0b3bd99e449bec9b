"""The pinned run, for one viewer. Its model may have to be replayed, so it is drawn on a thread."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lab.evaluate.formatting import METRICS, PART_NAMES, format_score
from lab.evaluate.metrics import defined
from lab.evaluate.projection import Projection
from lab.evaluate.view import View, projection_of
from lab.experiment.spec import Spec
from lab.i18n.text import Message, mid_sentence, msg
from lab.jobs.progress import Progress
from lab.live.renderer import STILL_NODES
from lab.live.scene import scene
from lab.live.snapshot import PictureRequest, pickled
from lab.notices import Cancelled, notice_for
from lab.project.history import HistoryEntry
from lab.project.project import Project
from lab.workspace.state import State
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace

_REPLAY_SECONDS = 0.3  # between two reports of progress
_MOST_DIFFERENCES = 6


def pin_on_show(project: Project) -> HistoryEntry | None:
    """A run on other data compares with nothing. Its pin is kept, and shows again with that data."""
    entry = project.pinned
    return entry if entry and entry.spec.data.identity == project.spec.data.identity else None


class PinnedRun:
    """It shows the run at one step. Close it when the pin, its scoring or the features on show change."""

    def __init__(self, workspace: Workspace, entry: HistoryEntry, step: int, wake: Callable[[], None]) -> None:
        self._entry, self._step, self._wake = entry, step, wake
        self.drawing: dict[str, Any] | None = None
        self._lines: list[str] = [msg("Drawing…")]
        self._projection: Projection | None = None
        self._differences: tuple[Spec | None, list[str]] = None, []
        self._task = BackgroundTask(partial(self._work, workspace, workspace.project.view))

    def close(self) -> None:
        self._task.cancel()

    def beside(self, state: State, drawn: Spec, projection: Projection) -> dict[str, Any]:
        """Its words, and which of its lines can be drawn over those of the `drawn` run."""
        spec, run = self._entry.spec, self._entry.run
        card = {"title": msg("Pinned: run {number}", number=run.number), "lines": self._lines}
        if not self.drawing:  # its data may not be loaded yet
            return card | {"differences": []}
        is_on_show = state.project.selected == run.number and not state.stale
        same = (
            msg("Now change a setting, and compare the two runs.") if is_on_show else msg("The settings are the same.")
        )
        differences = self._differences_from(state.project.spec)
        return card | {
            "lines": self._lines if differences else [*self._lines, same],
            "differences": differences,
            "sharesMap": spec.data.identity == drawn.data.identity and self._projection == projection,
            "sharesSteps": spec.model.step_name == drawn.model.step_name and spec.model.steps > 1,
            "sharesLoss": spec.loss == drawn.loss,
            "sharesScore": spec.curve_metric == drawn.curve_metric,
            "sharesMetric": spec.metric == drawn.metric,
        }

    def _differences_from(self, spec: Spec) -> list[str]:
        if self._differences[0] is not spec:
            found: list[str] = list(spec.differences(self._entry.spec))
            if (more := len(found) - _MOST_DIFFERENCES) > 1:
                found[_MOST_DIFFERENCES:] = [msg("Other changes: {count}", count=more)]
            self._differences = spec, found
        return self._differences[1]

    def _work(self, workspace: Workspace, view: View, progress: Progress) -> None:
        try:
            self._draw(workspace, view, progress)
        except Cancelled:
            return
        except Exception as error:
            self._lines = [notice_for(error).text]
        self._wake()

    def _draw(self, workspace: Workspace, view: View, progress: Progress) -> None:
        spec, run, step = self._entry.spec, self._entry.run, self._step
        projection, remote, reached = projection_of(spec.dataset, view), workspace.models.remote(run.spec), -1
        while reached < (reached := remote.checkpoint(step, progress.stop, _REPLAY_SECONDS).step) < step:
            self._lines = [msg("Training it again to draw it: {share:.0%}", share=reached / step)]
            self._wake()
        request = PictureRequest(pickled(projection), spec.scorer, True, None, STILL_NODES, neurons=False)
        picture = remote.ask(step, request, progress.stop)
        self._projection, self._lines = projection, [spec.model_name(step), _score_line(spec, picture.scores)]
        self.drawing = {
            "scene": scene(spec, projection),
            "picture": picture.encoded,
            "curves": run.curves[: step + 1],
            "scores": [defined(score) for score in picture.scores],
            "step": step,
        }


def _score_line(spec: Spec, scores: tuple[float, ...]) -> Message:
    part, metric = spec.scored_part, spec.metric
    return msg(
        "{part} {metric} {score} (baseline {baseline})",
        part=PART_NAMES[part],
        metric=mid_sentence(METRICS[metric]),
        score=format_score(metric, scores[part == "validation"]),
        baseline=format_score(metric, spec.baseline()[metric]),
    )
