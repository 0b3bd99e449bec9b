"""A lesson's answers on paper. Every figure and picture comes from running its experiments."""

from contextlib import closing

import numpy as np

from lab.data.curves import Curve
from lab.data.regions import Region
from lab.evaluate.view import projection_of
from lab.experiment.result import Result, fit
from lab.experiment.subgroups import subgroups_of
from lab.export.report import Report
from lab.figures.colours import PARTS
from lab.figures.greyscale import GreyMap, grey_map
from lab.figures.instruments import picture_of
from lab.figures.progress import fold_dots
from lab.figures.subgroups import panels, subgroup_bars
from lab.i18n.text import msg
from lab.instruments.instrument import Findings
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.claims import filled
from lab.lessons.goals import solution
from lab.lessons.lesson import Lesson, Step, awaited
from lab.lessons.marking import key_text
from lab.lessons.prose import inline_html, prose_html
from lab.lessons.shows import SHOWS
from lab.notices import UserError
from lab.project.project import Project
from lab.unit.worksheet import Illustration, PrintedStep, has_map, printed_step
from lab.views.folds import baseline_score
from lab.workspace import analyses
from lab.workspace.workspace import Workspace

_NODES = 60_000


def key_steps(lesson: Lesson, executor: Executor, progress: Progress) -> list[PrintedStep]:
    """The steps share a workspace of their own, as a learner's do, so a run is used again."""
    printed = []
    with closing(Workspace(executor)) as workspace:
        for number, step in enumerate(lesson.steps, 1):
            try:
                printed.append(_answered(lesson, step, workspace, progress))
            except UserError as error:
                place = lesson.step_title(number)
                raise UserError(
                    msg("The step '{step}' does not run. {reason}", step=place, reason=error.text)
                ) from None
            progress.report({(lesson.key, number): 1.0})
    return printed


def _answered(lesson: Lesson, step: Step, workspace: Workspace, progress: Progress) -> PrintedStep:
    sheet, findings = printed_step(lesson, step), Findings()
    if step.link:
        workspace.change(step.link.opened_in)
        findings = awaited(workspace, step, progress.stop)
        sheet.illustration = _outcome(step, workspace, progress)
        for chart in sheet.illustration.charts:  # a printer may have no colour
            chart.update_traces(line_dash="dot", selector={"line_color": PARTS["training"]})
    sheet.before = ""  # it is on the worksheet
    sheet.right_option = next((place for place, option in enumerate(step.options) if option.right), None)
    sheet.reasons = [inline_html(filled(option.reason, findings)) for option in step.options]
    if step.kind == "number":
        sheet.answer = key_text(step, workspace.executor)
    elif step.kind == "goal":
        sheet.answer = solution(step, workspace.executor, progress) or ""
    sheet.explanation = prose_html(filled(step.explanation, findings), lesson.pictures)
    return sheet


def _outcome(step: Step, workspace: Workspace, progress: Progress) -> Illustration:
    project = workspace.project
    if SHOWS[step.show].trains:
        result = workspace.result
        return _model(step, result, workspace, progress) if result and step.kind != "goal" else Illustration()
    if step.show in ("folds", "compare"):
        ran = project.comparison if step.show == "compare" else [project.cross_validation]
        done = [each for each in ran if each and each.complete]
        scores = {each.spec.model.title: (each.values(each.metric), each.score) for each in done}
        return Illustration(charts=[fold_dots(scores, done[0].metric, baseline_score(done[0]))] if done else [])
    if project.instrument and project.instrument.key == step.show:
        analysis = analyses.analysis(workspace, project.instrument).value
        return Illustration(charts=[picture_of(analysis)] if analysis else [])
    return Illustration()


def _model(step: Step, result: Result, workspace: Workspace, progress: Progress) -> Illustration:
    spec, report = result.spec, Report(workspace.project, result, Project().notebook)
    if step.column:
        groups = subgroups_of(result, spec.scored_part, progress)
        return Illustration(html=subgroup_bars(panels(spec, groups, step.column), spec.scored_part))
    if step.show == "evaluate" or not has_map(spec):
        return Illustration(charts=[report.predictions()] if step.show != "shortcut" else [])
    if step.show == "test":
        return Illustration(maps=[_map(result, "test")])
    drawn = Illustration(maps=[_map(result)])
    if step.show == "cure" and (verdict := analyses.verdict(workspace, result).value) and verdict.remedies:
        drawn.maps.append(_map(fit(verdict.remedies[0].spec, workspace.executor, progress, record=False)))
    elif not spec.model.refits_at_once:
        drawn.charts.append(next(report.curves())[1])
    return drawn


def _map(result: Result, part: str = "training") -> GreyMap:
    """It has the rings that the lesson's page has: on the test set's mistakes, or on support vectors."""
    spec, rows, ringed = result.spec, result.spec.rows(part), None
    if part == "test" and spec.dataset.classes:
        ringed = rows.take(np.flatnonzero(spec.decision.labels(result.outputs(part)) != rows.targets))
    elif part == "training" and spec.model.has_margin:
        ringed = rows.take(result.ask(None, "support_rows"))
    truth = isinstance(spec.data, Region | Curve)
    return grey_map(spec.dataset, rows, truth, result.surface(projection_of(spec.dataset), _NODES), ringed)
