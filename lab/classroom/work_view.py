"""One of a learner's runs, for their teacher: the parts of the learner's own report."""

from lab.classroom.stored_work import StoredWork
from lab.export.report import Report
from lab.i18n.text import _, joined
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.project.history import HistoryEntry
from lab.views.blocks import Block, Caption, Chart, Columns, Lead, Table


def run_view(work: StoredWork, entry: HistoryEntry, executor: Executor, progress: Progress) -> list[Block]:
    """A report has the test rows only if the learner has opened the test set for that very model."""
    project, result = work.project, work.result(entry, executor)
    result.remote.checkpoint(result.step, progress.stop)  # a replay, which can be cancelled
    report, spec = Report(project, result, project.notebook), result.spec
    header, *scores = report.scores()
    points = joined([_("The points are {rows}.", rows=report.scored_rows), report.projection.remark])
    boundary: list[Block] = [
        Chart(report.boundary(), _("The model and {rows}", rows=report.scored_rows)),
        Caption(points),
    ]
    openings = _("Test openings on this data: {openings:,}", openings=project.times_opened(spec))
    numbers: list[Block] = [Table(header, scores), Caption(report.likely()), Caption(openings)]
    charts = [
        Chart(figure, _("{measure} during training", measure=measure))
        for measure, figure in (report.curves() if result.run.step > 1 else ())
    ]
    title = _("Confusion matrix") if spec.dataset.classes else _("Predicted against actual")
    charts.append(Chart(report.predictions(), title))
    blocks: list[Block] = [
        Lead(_("{data}: {model}", data=spec.data.name, model=spec.model_name(result.step))),
        Columns([3, 2], [boundary, numbers]),
        Columns([1, 1, 1], [charts[place : place + 1] for place in range(3)]),
    ]
    if folds := project.folds_of(result.refit_spec):
        blocks += [Lead(_("Cross-validation")), Chart(report.folds(folds)[0], _("The score of every fold"))]
    for title, part in ((_("Data"), spec.data), (_("Split"), spec.split), (_("Model and settings"), spec.model)):
        settings = [_("{figure}: {value}", figure=name, value=value) for name, value in report.settings(part)]
        blocks += [Lead(title, joined(settings, " · "))] if settings else []
    return blocks
