"""Runs a lesson's experiments, and records all that the take-home file can show."""

from dataclasses import dataclass, field, replace
from typing import Any

from lab.homework import replay
from lab.homework.blocks import Pool
from lab.homework.pictures import picture
from lab.i18n.text import _, msg
from lab.instruments.instrument import Findings
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons import experiment, goals
from lab.lessons.claims import filled
from lab.lessons.feedback import earlier_answer, guess_feedback
from lab.lessons.figure_names import condition_text
from lab.lessons.glossary import glossary, terms_in
from lab.lessons.lesson import Lesson, Step, awaited
from lab.lessons.prose import inline_html, plain_text, prose_html
from lab.lessons.returned import SUFFIX, fingerprint
from lab.lessons.stops import Stop, stops_of
from lab.live.encoding import in_language, pack
from lab.notices import Cancelled, Notice, UserError
from lab.project.notebook import MOST_ANSWER_CHARACTERS, MOST_NAME_CHARACTERS
from lab.project.project import Project
from lab.views.blocks import Caption
from lab.views.rows import preview_of
from lab.workspace.workspace import Workspace

_FRAMES_OF_A_STEP, _MOST_FRAMES, _FEWEST_FRAMES = 200, 60, 5  # the last two are of one run


@dataclass(frozen=True)
class Recording:
    content: bytes  # as `lab.live.encoding` packs it
    notices: list[Notice]  # for whoever makes the file


def record(lesson: Lesson, executor: Executor, progress: Progress) -> Recording:
    """The key of each marked question is dropped first, so nothing that follows can depend on it."""
    asks_figure = {number for number, step in enumerate(lesson.steps, 1) if step.figure}  # but not which
    lesson = replace(lesson, steps=(steps := [step.without_key() for step in lesson.steps]))
    progress.report({number: 0 for number, step in enumerate(steps, 1) if step.link})
    recorder = _Recorder(lesson, Workspace(executor, Project(speed="full")), progress)
    try:
        recorded = [recorder.step(step, number, number in asks_figure) for number, step in enumerate(steps, 1)]
    finally:
        recorder.workspace.close()
    content = {
        "lesson": {"key": lesson.key, "title": plain_text(lesson.title), "fingerprint": fingerprint(lesson)},
        "limits": {"name": MOST_NAME_CHARACTERS, "answer": MOST_ANSWER_CHARACTERS},
        "suffix": SUFFIX,
        "steps": recorded,
        "pool": list(recorder.pool.places),
    }
    return Recording(pack(in_language(content)), recorder.notices)


@dataclass
class _Recorder:
    lesson: Lesson
    workspace: Workspace
    progress: Progress
    pool: Pool = field(default_factory=Pool)
    notices: list[Notice] = field(default_factory=list)

    def step(self, step: Step, number: int, asks_figure: bool) -> dict[str, Any]:
        try:
            stops, own, preview = self._experiment(step, number) if step.link else ([], {}, [])
        except UserError as error:
            raise UserError(msg("Step {step} cannot be recorded. {reason}", step=number, reason=error.text)) from None
        is_guess, data = step.kind == "guess", step.link.spec.data if step.link else None
        # Without a question, the prose before an experiment is its explanation, which each stop has for itself.
        before = "" if step.link and not step.question else step.before
        return {
            "title": plain_text(step.title),
            "kind": step.kind,
            "before": prose_html(filled(before, own), self.lesson.pictures),
            "question": inline_html(step.question),
            "options": [inline_html(filled(option.text, own)) for option in step.options],
            "feedback": [
                {"html": prose_html(guess_feedback(step, option, own)), "agrees": option.right}
                for option in (step.options if is_guess else ())
            ],
            "earlier": inline_html(earlier_answer(step, own)) if is_guess else "",
            "unit": step.value,
            "needs_own_run": asks_figure and any(each["changed"] for stop in stops for each in stop["moments"]),
            "goals": [condition_text(step, goal) for goal in step.goals],
            "terms": [(term, inline_html(glossary()[term])) for term in terms_in(step.text)],
            "credit": data.credit if data and data not in self.lesson.sources else "",
            "preview": preview,
            "stops": stops,
        }

    def _experiment(self, step: Step, number: int) -> tuple[list[dict[str, Any]], Findings, list[int]]:
        """Its stops, the figures of the first, and what to look at while guessing."""
        workspace, stops, recorded = self.workspace, stops_of(step), []
        own = self._run(stops[0], number)
        has_preview = step.kind == "guess" and step.show != "loss"
        preview = [preview_of(workspace.spec, workspace.projection(workspace.spec))] if has_preview else []
        most_frames = max(_FEWEST_FRAMES, min(_MOST_FRAMES, _FRAMES_OF_A_STEP // len(stops)))
        for place, stop in enumerate(stops):
            try:
                shown = self._shown(step, stop, self._run(stop, number) if place else own, most_frames)
            except UserError as error:
                if not place:
                    raise
                shown = {"blocks": self.pool.add_blocks([Caption(error.text)]), "moments": [self._moment(step, None)]}
            controls = [vars(choice) | {"index": choice.targets.index(place)} for choice in stop.choices]
            recorded.append(shown | {"controls": controls})
            self.progress.report({number: (place + 1) / len(stops)})
        if step.goals and not any(moment.get("met") for each in recorded for moment in each["moments"]):
            text = msg(
                "No recorded setting meets the goal of step {step}. Make the goal easier, or offer fewer controls.",
                step=number,
            )
            self.notices.append(Notice("goal", "warning", text))
        return recorded, own, self.pool.add_blocks(preview)

    def _run(self, stop: Stop, number: int) -> Findings:
        if self.progress.stop.is_set():
            raise Cancelled
        experiment.set_up(self.workspace, stop.step, number)
        experiment.start(self.workspace, stop.step)
        return awaited(self.workspace, stop.step, self.progress.stop)

    def _shown(self, step: Step, stop: Stop, findings: Findings, most_frames: int) -> dict[str, Any]:
        """A stop has one moment for each frame of its run, or else only one."""
        workspace, cancel = self.workspace, self.progress.stop
        state, dataset = workspace.state, workspace.spec.dataset
        asks_map = step.show == "ask" and not (dataset.columns or dataset.medium or state.failure)
        remarks = [Caption(notice.text) for notice in state.notices if notice.level != "info"]
        if step.show != "train" and not asks_map:
            subtask = Progress()
            subtask.stop = cancel
            blocks = remarks if findings.get("refused") else picture(workspace, stop, subtask)
            return {"blocks": self.pool.add_blocks(blocks), "moments": [self._moment(step, findings)]}
        steps = replay.recorded_steps(state.run, most_frames) if state.run and not state.failure else [0]
        steps = steps[-1:] if asks_map else steps
        run = {
            "scene": self.pool.add(replay.scene_of(workspace, asks_map)),
            "opening": replay.opening_frame(workspace),
            "steps": steps,
            "probes": replay.probes(workspace, cancel) if asks_map else None,
        }
        moments = [
            self._moment(step, awaited(workspace, step, cancel)) | {"frame": frame}
            for frame in replay.frames_at(workspace, steps, cancel)
        ]
        return {"run": run, "blocks": self.pool.add_blocks(remarks), "moments": moments}

    def _moment(self, step: Step, findings: Findings | None) -> dict[str, Any]:
        """The words about the model on show."""
        changed = experiment.is_changed(self.workspace, step)
        if findings is None:
            text = _("There is no result for these settings.")
        elif not (text := experiment.explanation(step, findings, changed)) and step.explanation.strip() and changed:
            text = _("The lesson's explanation does not fit the model that you see now.")
        moment: dict[str, Any] = {
            "changed": changed,
            "words": self.pool.add({"html": prose_html(text, self.lesson.pictures)}),
        }
        if step.goals and findings is not None and (result := self.workspace.result):
            answer = goals.goal_answer(step, result := result.at(self.workspace.state.shown_step))
            sent = {"model": answer.model, "step": answer.step}
            moment |= {"met": goals.meets(step, result), "figures": answer.text, "answer": sent}
        return moment
