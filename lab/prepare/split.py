"""Dealing rows out to training, validation and test."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import model_validator

from lab.notices import Notice, Refusal, counted
from lab.settings import Settings, seed_setting, setting

PRESETS = ("80/20", "75/25", "70/30", "80/10/10", "60/20/20", "64/16/20")


class SplitPlan(Settings):
    validation: float = setting(
        16, "Validation share (%)", "Rows for checking a model while you work on it.", low=0, high=90, place="internal"
    )
    test: float = setting(
        20, "Test share (%)", "Rows sealed away for one final check.", low=0, high=90, place="internal"
    )
    stratified: bool = setting(
        True,
        "Stratify",
        "Gives every part the same mix of classes.",
        place="shown",
        when=lambda _, task: task == "classification",
    )
    seed: int = seed_setting("The same seed always shuffles the rows the same way.", place="shown")

    @model_validator(mode="after")
    def _leaves_training_rows(self) -> Self:
        if self.validation + self.test > 99:
            raise ValueError("The validation and test shares leave no rows for training. Make one of them smaller.")
        return self

    @property
    def ratio(self) -> str:
        shares = (100 - self.validation - self.test, *([self.validation] if self.validation else []), self.test)
        return "/".join(f"{share:g}" for share in shares)

    def with_ratio(self, ratio: str) -> Self:
        """Read '64/16/20' as training/validation/test, and '80/20' as training/test."""
        try:
            shares = [float(share) for share in ratio.split("/")]
        except ValueError:
            shares = []
        if len(shares) not in (2, 3) or not abs(sum(shares) - 100) < 1e-6:
            raise Refusal(f"The split {ratio!r} is not two or three shares that add up to 100, such as 64/16/20.")
        return self.changed(validation=shares[1] if len(shares) == 3 else 0, test=shares[-1])


@dataclass(frozen=True, eq=False)
class Split:
    """Row positions, ascending within each part."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    notices: tuple[Notice, ...]

    @property
    def outside_test(self) -> np.ndarray:
        return np.union1d(self.train, self.validation)

    @property
    def parts(self) -> dict[str, np.ndarray]:
        return {"training": self.train, "validation": self.validation, "test": self.test}


def split_rows(targets: np.ndarray, classes: tuple[str, ...], plan: SplitPlan) -> Split:
    """The test rows are cut first, so changing the validation share never unseals one."""
    order = np.random.default_rng(plan.seed).permutation(len(targets))
    if classes and plan.stratified:
        order = _interleave_classes(order, targets)
    test, validation = (
        max(1, round(len(order) * share / 100)) if share else 0 for share in (plan.test, plan.validation)
    )
    if len(order) - test - validation < 2:
        raise Refusal(
            f"Splitting {counted(len(order), 'row')} {plan.ratio} leaves fewer than 2 for training. "
            "Add rows or give training a larger share."
        )
    parts = [np.sort(part) for part in np.split(order, [test, test + validation])[::-1]]
    return Split(parts[0], parts[1], parts[2], tuple(_notices(targets, classes, *parts)))


def _interleave_classes(order: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Spread each class evenly along the order, so that any stretch of it has the classes' overall mix."""
    place = np.empty(len(order))
    for label in np.unique(labels):
        members = np.flatnonzero(labels[order] == label)
        # Training is cut from the far end, so a class of one row goes there.
        place[members] = (np.arange(len(members)) + 0.5) / len(members) if len(members) > 1 else 1
    return order[np.argsort(place, kind="stable")]


def _notices(
    targets: np.ndarray, classes: tuple[str, ...], train: np.ndarray, validation: np.ndarray, test: np.ndarray
) -> list[Notice]:
    notices = []
    if not len(validation):
        text = (
            "This split has no validation rows. You lose the validation curve, the best epoch and early stopping, "
            "so overfitting stays hidden while you train. Cross-validation still works."
        )
        notices.append(Notice("no-validation", "info", text))
    if not len(test):
        text = "This split has no test rows, so there is no final check on rows that played no part in your choices."
        notices.append(Notice("no-test", "info", text))
    for label in np.setdiff1d(np.arange(len(classes)), targets[train]):
        text = f"No training row is labelled '{classes[label]}', so no model can learn that class. Add rows."
        notices.append(Notice("rare-class", "warning", text))
    return notices
