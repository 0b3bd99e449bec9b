"""A run's figures in words, for goals and the editor's menus."""

import math
import re
from collections.abc import Iterable

from lab.evaluate.formatting import METRICS, SHARES, number
from lab.i18n.text import Message, joined, mid_sentence, msg, numeral, verbatim
from lab.lessons.lesson import Step
from lab.notices import exact_percent, percent

_NAMES = {
    "validation": msg("Validation score"),
    "training": msg("Training score"),
    "test": msg("Test score"),
    "baseline": msg("Baseline score"),
    "parameters": msg("Parameters"),
    "steps": msg("Steps of training"),
    "rows": msg("Rows"),
    "features": msg("Features"),
    "inputs": msg("Inputs"),
    "training_rows": msg("Training rows"),
    "validation_rows": msg("Validation rows"),
    "test_rows": msg("Test rows"),
    "training_loss": msg("Training loss"),
    "validation_loss": msg("Validation loss"),
    "best_step": msg("Step with the lowest validation loss"),
    "lowest_loss": msg("Lowest validation loss"),
    "typical_miss": msg("Typical error"),
    "support_vectors": msg("Support vectors"),
    "truth": msg("Score on new points"),
    "best_possible": msg("Best possible score"),
    "mislabelled": msg("Wrong labels"),
    "memorised": msg("Wrong labels that were memorised"),
    "before": msg("Score before the cure"),
    "after": msg("Score after the cure"),
    "mean": msg("Mean score of the folds"),
    "lowest": msg("Lowest score"),
    "highest": msg("Highest score"),
    "spread": msg("Range of the scores"),
    "folds_lowest": msg("Lowest score with cross-validation"),
    "folds_highest": msg("Highest score with cross-validation"),
    "folds_spread": msg("Range of the scores with cross-validation"),
    "best_value": msg("Best value of the setting"),
    "best": msg("Validation score of the best model"),
    "simple": msg("Validation score of the simplest model"),
    "flexible": msg("Validation score of the most flexible model"),
    "best_training": msg("Training score of the best model"),
    "simple_training": msg("Training score of the simplest model"),
    "flexible_training": msg("Training score of the most flexible model"),
    "fewest_rows": msg("Fewest rows tried"),
    "most_rows": msg("Most rows tried"),
    "fewest": msg("Score with the fewest rows"),
    "most": msg("Score with the most rows"),
    "fewest_gap": msg("Gap with the fewest rows"),
    "most_gap": msg("Gap with the most rows"),
    "gain": msg("Gain from half of the rows to all"),
    "bias": msg("Squared bias"),
    "variance": msg("Variance"),
    "noise": msg("Noise"),
    "error": msg("Mean squared error"),
    "disagreement": msg("Share of points on which the models disagree"),
    "claimed": msg("Score with the mistake"),
    "honest": msg("Score without the mistake"),
    "fresh": msg("Score on fresh data"),
    "home": msg("Score in the same world"),
    "away": msg("Score in the different world"),
    "met": msg("Score with a random split"),
    "new": msg("Score with a split by group or time"),
    "forest_met": msg("Forest's score with a random split"),
    "forest_new": msg("Forest's score with a split by group or time"),
}
_SCORES = (
    *("validation", "training", "test", "baseline", "truth", "best_possible", "before", "after"),
    *("mean", "lowest", "highest", "folds_lowest", "folds_highest", "fewest", "most"),
    *("best", "simple", "flexible", "best_training", "simple_training", "flexible_training"),
    *("home", "away", "met", "new", "forest_met", "forest_new"),
)
_COMPARISON = re.compile(r"(\w+)(>=|<=|==|>|<)(?:([^\W\d]\w*)(?=$|[+-]))?([+-]?\d*\.?\d+)?")


def figure_name(figure: str) -> Message:
    return _NAMES.get(figure) or METRICS.get(figure) or verbatim(figure)


def named_first(figures: Iterable[str]) -> list[str]:
    """For a menu."""
    order = [*_NAMES, *METRICS]
    return sorted(figures, key=lambda figure: order.index(figure) if figure in order else len(order))


def is_share(step: Step, figure: str) -> bool:
    """Whether the lab shows it as a percentage."""
    return (step.link.spec.metric if step.link and figure in _SCORES else figure) in SHARES


def figure_text(step: Step, figure: str, value: float) -> str:
    if not math.isfinite(value):
        return msg("undefined")
    return (
        percent(value) if is_share(step, figure) else numeral(value, ",.0f") if value == int(value) else number(value)
    )


def condition_text(step: Step, condition: str) -> Message:
    """Such as 'Validation score is at least 90%'. A longer sum stays as written."""
    if not (match := _COMPARISON.fullmatch(condition.replace(" ", ""))):
        return verbatim(condition)
    figure, sign, other, amount = match[1], match[2], match[3], float(match[4] or 0)
    shown = abs(amount) if other else amount
    bound = exact_percent(shown) if is_share(step, figure) else numeral(shown, ",.10g")
    if other:
        name = mid_sentence(figure_name(other))
        bound = joined([name, bound], " + " if amount > 0 else " − ") if amount else name
    words = {"figure": figure_name(figure), "bound": bound}
    return {
        ">=": msg("{figure}: at least {bound}", **words),
        "<=": msg("{figure}: at most {bound}", **words),
        ">": msg("{figure}: more than {bound}", **words),
        "<": msg("{figure}: less than {bound}", **words),
        "==": msg("{figure}: exactly {bound}", **words),
    }[sign]
