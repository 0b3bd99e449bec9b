"""Scores and other numbers as text."""

import math

from lab.i18n.text import mid_sentence, msg
from lab.notices import percent

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
    "r2": "R²",
    "mae": "MAE",
    "rmse": "RMSE",
    "loss": "Loss",
}
PART_NAMES = {  # `mid_sentence` gives them without the capital
    "training": msg("Training"),
    "validation": msg("Validation"),
    "test": msg("Test"),
    "truth": msg("Truth"),
}
LOSSES = {"cross-entropy": "Loss (cross-entropy)", "l1": "Loss (L1)", "l2": "Loss (L2)"}
SHARES = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")


def number(value: float) -> str:
    """Three telling digits, without an exponent wherever that stays short."""
    if value and not 1e-5 <= abs(value) < 1e12:
        return f"{value:.2e}".replace("-", "−", int(value < 0))
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return f"{value:,.{decimals}f}".replace("-", "−")


def format_score(metric: str, value: float | None) -> str:
    if value is None or not math.isfinite(value):
        return "undefined"
    if metric in SHARES:
        return percent(value)
    return f"{value:z.3f}".replace("-", "−") if metric in ("r2", "auc") and value > -100 else number(value)


def format_interval(metric: str, ends: tuple[float, float]) -> str:
    return f"likely {format_score(metric, ends[0])} to {format_score(metric, ends[1])}"


def score_in_prose(metric: str, value: float) -> str:
    """An accuracy needs no name in a sentence, but other scores do."""
    if not math.isfinite(value):
        return "no score"
    name, text = mid_sentence(METRICS[metric]), format_score(metric, value)
    return text if metric == "accuracy" else f"{text} {name}" if metric in SHARES else f"{name} {text}"


def duration(seconds: float) -> str:
    return f"{number(seconds * 1000)} ms" if seconds < 1 else f"{number(seconds)} s"
