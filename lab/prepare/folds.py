"""Cutting the rows outside the test set into cross-validation folds."""

import warnings
from dataclasses import dataclass

import numpy as np

from lab.notices import Notice, Refusal, Remedy, counted
from lab.settings import Settings, Task, seed_setting, setting

MOST_ROWS_LEFT_OUT_SINGLY = 5000


def _in_k_folds(plan: "FoldPlan", task: Task) -> bool:
    return not plan.leave_one_out


class FoldPlan(Settings):
    folds: int = setting(
        5,
        "Folds",
        "The rows are cut into this many parts, and each is held out once.",
        low=2,
        high=20,
        stops=range(2, 21),
        place="shown",
        when=_in_k_folds,
    )
    seed: int = seed_setting("The same seed always shuffles the rows into the same folds.", place="shown")
    repeats: int = setting(
        1,
        "Repeats",
        "Shuffles and cuts again, for a steadier mean.",
        low=1,
        high=10,
        stops=range(1, 11),
        when=_in_k_folds,
    )
    stratified: bool = setting(
        True,
        "Stratify",
        "Gives every fold the same mix of classes.",
        when=lambda plan, task: task == "classification" and _in_k_folds(plan, task),
    )
    leave_one_out: bool = setting(False, "Leave one out", "Makes every single row a fold of its own.")


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions among the rows outside the test set. Only the held-out ones are stored: there may be thousands."""

    held_out: np.ndarray
    rows: int

    @property
    def train(self) -> np.ndarray:
        return np.delete(np.arange(self.rows), self.held_out)

    @property
    def training_rows(self) -> int:
        return self.rows - len(self.held_out)


def cut_folds(targets: np.ndarray, classes: tuple[str, ...], plan: FoldPlan) -> tuple[list[Fold], list[Notice]]:
    from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

    rows = len(targets)
    if plan.leave_one_out or plan.folds > rows:
        return _leave_one_out(rows, plan)
    counts = np.bincount(targets, minlength=len(classes)) if classes else np.array([], int)
    notices = [_rare_class(classes[label], count, plan) for label, count in enumerate(counts) if 0 < count < plan.folds]
    stratified = bool(classes) and plan.stratified and counts.max() >= plan.folds
    splitter = (RepeatedStratifiedKFold if stratified else RepeatedKFold)(
        n_splits=plan.folds, n_repeats=plan.repeats, random_state=plan.seed
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a rare class has its own notice
        return [Fold(held_out, rows) for _, held_out in splitter.split(targets, targets)], notices


def _leave_one_out(rows: int, plan: FoldPlan) -> tuple[list[Fold], list[Notice]]:
    if rows > MOST_ROWS_LEFT_OUT_SINGLY:
        raise Refusal(
            f"Leaving one out would train {rows:,} models; the limit is {MOST_ROWS_LEFT_OUT_SINGLY:,}. "
            "With this many rows, 10 folds tell you as much.",
            Remedy("Use 10 folds", "folds", {"leave_one_out": False, "folds": 10}),
        )
    text = (
        f"There are only {counted(rows, 'row')} outside the test set, too few for {plan.folds} folds. "
        f"Each row is held out once instead, in {rows} folds."
    )
    notices = [] if plan.leave_one_out else [Notice("too-many-folds", "warning", text)]
    return [Fold(np.array([row]), rows) for row in range(rows)], notices


def _rare_class(name: str, count: int, plan: FoldPlan) -> Notice:
    text = (
        f"Only {counted(count, 'row')} outside the test set {'is' if count == 1 else 'are'} labelled '{name}', too few "
        f"for {plan.folds} folds, so some folds hold none. "
        + (f"Use {count} folds or add rows." if count > 1 else "Add rows.")
    )
    remedies = (Remedy(f"Use {count} folds", "folds", {"folds": int(count)}),) if count > 1 else ()
    return Notice("rare-class", "warning", text, remedies)
