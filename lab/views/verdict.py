"""The verdict's headline, and the model before and after a remedy."""

from collections.abc import Sequence
from html import escape

from lab.evaluate.formatting import format_score
from lab.evaluate.projection import Projection
from lab.experiment.result import Result, fit
from lab.experiment.spec import Spec
from lab.figures.miniatures import miniature
from lab.i18n.text import _, mid_sentence, translated
from lab.instruments.remedy import Remedy, RemedyOutcome
from lab.instruments.verdict import Verdict
from lab.jobs.progress import Progress

_NODES, _WIDTH = 60_000, 640


def cure_pictures(result: Result, cured: Spec, projection: Projection, ink: str, progress: Progress) -> list[str]:
    both = result, fit(cured, result.remote.executor, progress, record=False)
    return [
        miniature(
            each.spec.dataset, projection, each.spec.rows("training"), each.surface(projection, _NODES), _WIDTH, ink
        )
        for each in both
    ]


def before_and_after_html(result: Result, remedy: Remedy, outcome: RemedyOutcome, pictures: Sequence[str]) -> str:
    before, after = (format_score(result.spec.metric, outcome.findings[when]) for when in ("before", "after"))
    captions = (
        (_("Before: {score} in validation", score=before), result.name),
        (_("After: {score} in validation", score=after), remedy.spec.model_name()),
    )
    figures = (
        f'<figure><img src="{picture}" alt="{escape(_("The answers of this model"))}">'
        f"<figcaption><b>{escape(title)}</b><br>{escape(translated(name))}</figcaption></figure>"
        for picture, (title, name) in zip(pictures, captions, strict=False)
    )
    return f'<div class="before-and-after">{"".join(figures)}</div>'


def verdict_html(verdict: Verdict) -> str:
    name = _("Verdict: {finding}", finding=mid_sentence(verdict.title))
    mood = "good" if verdict.kind == "fine" else verdict.level
    return f'<p class="verdict {mood}"><small>{escape(name)}</small> <b>{escape(translated(verdict.headline))}</b></p>'
