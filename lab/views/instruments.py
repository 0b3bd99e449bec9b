"""What stands around an instrument's chart."""

from collections.abc import Iterator
from html import escape

from lab.figures.miniatures import miniature
from lab.i18n.text import _, translated
from lab.instruments.bias_variance import Refits
from lab.instruments.complexity import FITS, Sweep
from lab.instruments.distribution_shift import OtherHalf
from lab.instruments.instrument import Analysis, Instrument
from lab.views.blocks import Block, Caption, why_html
from lab.views.drawn import drawn_once

_MOST_CROSSES = 200


def chart_description(instrument: Instrument, analysis: Analysis) -> str:
    finding = analysis.sentence if analysis.complete else _("The results so far.")
    return _("{instrument}: {finding}", instrument=instrument.title, finding=finding)


def analysis_notes(analysis: Analysis) -> Iterator[Block]:
    if isinstance(analysis, Refits | OtherHalf) and analysis.projection.remark:
        yield Caption(analysis.projection.remark)
    name = analysis.spec.model_name()
    if analysis.stands_in:
        yield Caption(_("Your model is slow to train, so a smaller one is used here: {model}.", model=name))
    if analysis.complete:
        yield why_html(*analysis.details, _("The model: {model}. The test rows are not used.", model=name))


def fit_tile(sweep: Sweep, fit: str, ink: str) -> str:
    """HTML: the model that is too simple, about right or too flexible."""
    training, held = map(sweep.format, sweep.means[sweep.chosen[fit]])
    scores = _("Training {training}, validation {validation}", training=training, validation=held)
    caption = f"<b>{escape(translated(FITS[fit]))}</b><br>{escape(scores)}"
    picture = drawn_once(lambda: _picture(sweep, fit, ink), sweep, fit, ink)
    return f'<div class="tiles one"><figure>{picture}<figcaption>{caption}</figcaption></figure></div>'


def slice_notes(sweep: Sweep) -> Iterator[Block]:
    if sweep.projection.remark and sweep.projection.has_surface:
        notes = [
            _("These pictures are slices, so two different models can look the same."),
            _("A red cross is a validation row that the model gets wrong, in one fold.") if sweep.classifies else "",
            translated(sweep.projection.remark),
        ]
        yield Caption(" ".join(filter(None, notes)))


def _picture(sweep: Sweep, fit: str, ink: str) -> str:
    """A slice may hide how two models differ, so it also shows their mistakes."""
    if not (surface := sweep.surface(fit)):
        return ""
    rows, fold, crossed = sweep.folded.rows, sweep.folded.folds[0], None
    if sweep.projection.remark and sweep.classifies:
        crossed = rows.take(fold.held_out[sweep.mistakes(fit)][:_MOST_CROSSES])
    address = miniature(sweep.spec.dataset, surface.projection, rows.take(fold.train), surface, 420, ink, crossed)
    return f'<img src="{address}" alt="{escape(_("What this model predicts"))}">'
