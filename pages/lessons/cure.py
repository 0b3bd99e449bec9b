"""The verdict's first remedy, with the model before and after it."""

from functools import partial
from html import escape

import streamlit as st

from lab.evaluate.formatting import format_score
from lab.evaluate.projection import Projection
from lab.experiment.result import Result, fit
from lab.experiment.spec import Spec
from lab.figures.miniatures import miniature
from lab.i18n.text import _, translated
from lab.instruments.remedy import Remedy
from lab.jobs.progress import Progress
from lab.workspace import analyses
from lab.workspace.tasks import BackgroundTask
from pages.shared.display import ink
from pages.shared.result import training_rows
from pages.shared.state import current_workspace
from pages.shared.tasks import follow
from pages.shared.verdict import show_remedy, show_verdict

_NODES, _WIDTH = 60_000, 640


def show_cure(result: Result) -> None:
    if (verdict := analyses.verdict(current_workspace(), result).value) and verdict.remedies:
        _before_and_after(result, verdict.remedies[0])
        with st.container(key="aside-uncured"), st.expander(_("The verdict on the model before the cure")):
            show_verdict(result, offer_remedies=False)
    else:
        training_rows()
        show_verdict(result, offer_remedies=False)


def _before_and_after(result: Result, remedy: Remedy) -> None:
    workspace = current_workspace()
    projection = workspace.projection(result.spec)
    if projection.has_surface and (outcome := analyses.remedy_trial(workspace, result, remedy).value):
        work = partial(_pictures, result, remedy.spec, projection, ink())
        task = workspace.tasks.get("cure", (result.key, remedy, projection, ink()), lambda: BackgroundTask(work))
        follow(task, _("Drawing both models"), again=_("Draw both models"))
        before, after = (format_score(result.spec.metric, outcome.findings[when]) for when in ("before", "after"))
        captions = (
            (_("Before: {score} in validation", score=before), result.name),
            (_("After: {score} in validation", score=after), remedy.spec.model_name()),
        )
        figures = (
            f'<figure><img src="{picture}" alt="{escape(_("The answers of this model"))}">'
            f"<figcaption><b>{escape(title)}</b><br>{escape(translated(name))}</figcaption></figure>"
            for picture, (title, name) in zip(task.value or (), captions, strict=False)
        )
        st.html(f'<div class="before-and-after">{"".join(figures)}</div>')
    else:
        show_remedy(result, remedy, keepable=False)


def _pictures(result: Result, cured: Spec, projection: Projection, ink: str, progress: Progress) -> list[str]:
    both = result, fit(cured, result.remote.executor, progress, record=False)
    return [
        miniature(
            each.spec.dataset, projection, each.spec.rows("training"), each.surface(projection, _NODES), _WIDTH, ink
        )
        for each in both
    ]
