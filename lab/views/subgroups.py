"""The words around the scores by subgroup."""

from lab.evaluate.gaps import FEWEST_UNITS
from lab.evaluate.subgroups import Subgroups
from lab.experiment.result import Result
from lab.experiment.subgroups import MOST_COLUMNS, subgroup_columns
from lab.i18n.text import _, msg, ngettext
from lab.views.blocks import why_html

NOTHING_TO_COMPARE = msg("There is nothing to compare. That needs a model with scores, and rows in two groups or more.")


def reasons_html(result: Result, subgroups: Subgroups) -> str:
    spec = result.spec
    threshold = spec.format_threshold(spec.decision.threshold)
    return why_html(
        _("Each group is compared with all other rows. It is marked 'Worse' only if luck rarely makes such a gap."),
        ngettext(
            "The lab made {count:,} comparison. If no gap is real, the chance of any mark is at most 1 in 20.",
            "The lab made {count:,} comparisons, over all columns. The more it makes, the larger a gap must be "
            "(the Bonferroni correction). If no gap is real, the chance of any mark is at most 1 in 20.",
            subgroups.comparisons,
        ),
        _("It looked at only {most} columns, with categories first.", most=MOST_COLUMNS)
        * (len(subgroup_columns(spec)) > MOST_COLUMNS),
        _("A group without a mark may still do worse. A wide range means that you need more rows of that group."),
        _("A group is compared only if it has {fewest} rows or more that count for that score.", fewest=FEWEST_UNITS),
        _("Rows that belong together, such as those of one person, count as one as far as their results are alike.")
        * (subgroups.measures[0].predictions.units is not None),
        _("The threshold is {threshold} for every group.", threshold=threshold) * (len(spec.dataset.classes) == 2),
        _("A feature that the model relies on nearly always shows a gap. It misses most where the class is rare.")
        * bool(spec.dataset.classes),
        _(
            "A gap does not say why it is there. Some rows are harder than others. "
            "If the groups are people, ask who is harmed by each kind of mistake."
        ),
    )
