"""One HTML file that tells an experiment from its data to its verdict, and asks nothing of any host."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import plotly.graph_objects as go

from lab.evaluate.formatting import LOSSES, METRICS, PART_NAMES, format_score
from lab.evaluate.metrics import confusion_matrix
from lab.evaluate.projection import Projection
from lab.evaluate.view import projection_of
from lab.experiment.cross_validation import CrossValidation
from lab.experiment.result import Result
from lab.explain.importance import NOT_CAUSES
from lab.export.charts import chart_json, plotly_script
from lab.export.findings import group_section, new_examples_check, quick_importances
from lab.figures.colours import MISTAKE, NEUTRAL, PARTS
from lab.figures.fold_turns import fold_name
from lab.figures.maps import Map
from lab.figures.progress import fold_curves, fold_dots
from lab.figures.scores import confusion, predicted_against_actual
from lab.figures.why import importance_chart
from lab.i18n.templates import render_html
from lab.i18n.text import _, mid_sentence
from lab.notices import Notice
from lab.pretrained import status
from lab.project.notebook import Notebook
from lab.project.project import Project
from lab.screening.wording import wording
from lab.settings import Settings

_NODES, _CURVE_POINTS, _MOST_FOLDS_LISTED = 60_000, 1000, 20
Table = list[list[str]]  # the header first


@dataclass(frozen=True, eq=False)
class Report:
    project: Project
    result: Result
    notebook: Notebook
    verdict: Notice | None = None

    def html(self) -> bytes:
        spec, project = self.result.spec, self.project
        page = render_html(
            "export/report.html.jinja",
            report=self,
            result=self.result,
            notebook=self.notebook,
            spec=spec,
            today=date.today(),
            colours=PARTS,
            part_names=PART_NAMES,
            folds=project.folds_of(self.result.refit_spec),
            search=project.search if project.search and project.search.trials and project.search.is_for(spec) else None,
            opening=project.opening(spec, self.result.step),
            openings=project.times_opened(spec),
            class_counts=np.bincount(spec.dataset.known.targets) if spec.dataset.classes else [],
            groups=group_section(self.result, self.part),
            importances=quick_importances(self.result),
            fooling=new_examples_check(project, self.result),
            importance_chart=importance_chart,
            not_causes=NOT_CAUSES,
            pretrained=status(spec.dataset.pretrained).name if spec.dataset.pretrained else "",
            drawn=chart_json,
            plotly=plotly_script(),
        )
        return page.encode(errors="replace")

    @property
    def projection(self) -> Projection:
        return projection_of(self.result.spec.dataset, self.project.view)

    @property
    def parts(self) -> list[str]:
        """Those that may be scored."""
        opened = ["test"] if self.project.opening(self.result.spec, self.result.step) else []
        return [part for part in ("training", "validation", *opened) if self.result.spec.rows(part)]

    @property
    def part(self) -> str:
        """The fairest of those parts."""
        return self.parts[-1]

    @property
    def scored_rows(self) -> str:
        """Their name, for the middle of a sentence."""
        names = {"training": _("the training rows"), "validation": _("the validation rows"), "test": _("the test rows")}
        return names[self.part]

    @property
    def how_split(self) -> str:
        return wording(self.result.spec.dataset, self.result.spec.split).how

    def settings(self, settings: Settings) -> list[tuple[str, str]]:
        controls = settings.offered(self.result.spec.dataset.task, "dial", "shown", "folded")
        return [(control.label, control.show(getattr(settings, name))) for name, control in controls.items()]

    def scores(self) -> Table:
        spec = self.result.spec
        columns = [*map(self.result.scores, self.parts), self.result.baseline(self.part)]
        metrics = [metric for metric in columns[-1] if metric != "loss" or spec.loss]
        rows: Table = [[METRICS[m], *(format_score(m, scores[m]) for scores in columns)] for m in metrics]
        return [[_("Score"), *(PART_NAMES[part] for part in self.parts), _("Baseline")], *rows]

    def likely(self) -> str:
        """The 95% interval of the headline score, if there is one."""
        spec = self.result.spec
        if not (ends := self.result.interval(self.part)):
            return ""
        low, high = (format_score(spec.metric, end) for end in ends)
        return _(
            "On {rows}, the score ({measure}) is likely between {low} and {high}. This is a 95% interval.",
            rows=self.scored_rows,
            measure=mid_sentence(METRICS[spec.metric]),
            low=low,
            high=high,
        )

    def curves(self) -> Iterator[tuple[str, go.Figure]]:
        spec, curves, step = self.result.spec, self.result.run.curves, self.result.step
        steps = np.unique(np.linspace(0, len(curves) - 1, _CURVE_POINTS).astype(int))
        measures = {False: LOSSES[spec.loss]} if spec.loss else {}
        for scores, measure in (measures | {True: spec.score_curve_name}).items():
            drawing = fold_curves(steps, curves[steps], spec, scores, mid_sentence(PART_NAMES["validation"]))
            drawing.data[1].update(visible="validation" in self.parts)
            drawing.data[0].line.dash = "dot"  # a printer may have no colour
            if step < steps[-1]:
                drawing.add_vline(step, line={"color": NEUTRAL, "dash": "dash"}, name=_("kept"), showlegend=True)
            yield measure, drawing

    def boundary(self) -> go.Figure:
        spec = self.result.spec
        drawing, rows = Map(spec.dataset, self.projection, 400), spec.rows(self.part)
        drawing.surface(self.result.surface(self.projection, _NODES))
        drawing.rows(rows, part=self.part)
        if spec.dataset.classes:
            wrong = np.flatnonzero(spec.decision.labels(self.result.outputs(self.part)) != rows.targets)
            drawing.ring(rows, wrong, _("mistakes"), MISTAKE)
        return drawing.figure

    def predictions(self) -> go.Figure:
        spec, outputs = self.result.spec, self.result.outputs(self.part)
        classes, targets = spec.dataset.classes, spec.rows(self.part).targets
        if not classes:
            return predicted_against_actual(outputs, targets, spec.dataset.target, self.part)
        return confusion(confusion_matrix(targets, spec.decision.labels(outputs), len(classes)), classes)

    def folds(self, validation: CrossValidation) -> tuple[go.Figure, Table]:
        summary, baseline, metric = validation.summary, validation.baseline, validation.metric
        metrics, folds = [name for name in summary if summary[name]["mean"] is not None], validation.all_scores
        listed = folds if len(folds) <= _MOST_FOLDS_LISTED else []
        lines = {fold_name(validation, place): scores for place, scores in enumerate(listed)}
        totals = {
            _("Pooled") if validation.has_tiny_folds else _("Mean"): (summary, "mean"),
            _("Standard deviation"): (summary, "sd"),
            _("Baseline"): (baseline, "mean"),
        }
        lines |= {name: {each: source[each][key] for each in metrics} for name, (source, key) in totals.items()}
        table = [[name, *(format_score(each, scores[each]) for each in metrics)] for name, scores in lines.items()]
        dots = {self.result.spec.model.summary: (validation.values(metric), validation.score)}
        return fold_dots(dots, metric, baseline[metric]["mean"]), [
            ["", *map(METRICS.__getitem__, metrics)],
            *table,
        ]


def answers_page(notebook: Notebook) -> bytes:
    """For a learner who has taken lessons, and has no model of their own to report on."""
    return render_html("export/answers.html.jinja", notebook=notebook, today=date.today()).encode(errors="replace")
