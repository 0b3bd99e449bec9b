"""Scores and other numbers as text."""

import math

from lab.i18n.text import Message, mid_sentence, msg, numeral, verbatim
from lab.notices import percent

METRICS = {
    "accuracy": msg("Accuracy"),
    "balanced_accuracy": msg("Balanced accuracy"),
    "precision": msg("Precision"),
    "recall": msg("Recall"),
    "f1": msg("F1"),
    "auc": msg("AUC"),
    "r2": msg("R²"),
    "mae": msg("MAE"),
    "rmse": msg("RMSE"),
    "loss": msg("Loss"),
}
PART_NAMES = {  # `mid_sentence` gives them without the capital
    "training": msg("Training"),
    "validation": msg("Validation"),
    "test": msg("Test"),
    "truth": msg("Truth"),
}
LOSSES = {"cross-entropy": msg("Loss (cross-entropy)"), "l1": msg("Loss (L1)"), "l2": msg("Loss (L2)")}
SHARES = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")


def number(value: float) -> Message:
    """Three telling digits, without an exponent wherever that stays short."""
    if value and not 1e-5 <= abs(value) < 1e12:
        return numeral(value, ".2e", "−")
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return numeral(value, f",.{decimals}f", "−")


def format_score(metric: str, value: float | None) -> Message:
    if value is None or not math.isfinite(value):
        return msg("undefined")
    if metric in SHARES:
        return percent(value)
    return numeral(value, "z.3f", "−") if metric in ("r2", "auc") and value > -100 else number(value)


def format_interval(metric: str, ends: tuple[float, float]) -> Message:
    return msg("likely {low} to {high}", low=format_score(metric, ends[0]), high=format_score(metric, ends[1]))


def score_in_prose(metric: str, value: float) -> Message:
    """An accuracy needs no name in a sentence, but other scores do."""
    if not math.isfinite(value):
        return msg("no score")
    name, text = mid_sentence(METRICS[metric]), format_score(metric, value)
    if metric == "accuracy":
        return verbatim(text)
    if metric in SHARES:
        # Translators: a score inside a sentence, such as "91.0% recall".
        return msg("{percentage} {score_name}", percentage=text, score_name=name)
    # Translators: a score inside a sentence, such as "R² 0.850".
    return msg("{score_name} {number}", score_name=name, number=text)


def duration(seconds: float) -> Message:
    if seconds < 1:
        return msg("{milliseconds} ms", milliseconds=number(seconds * 1000))
    return msg("{seconds} s", seconds=number(seconds))
