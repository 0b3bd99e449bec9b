"""Cutting the rows outside the test set into cross-validation folds."""

from dataclasses import dataclass, field

import numpy as np

from lab.i18n.text import Message, joined, msg, nmsg
from lab.notices import Fix, Notice, UserError
from lab.prepare.groups import commonest_labels
from lab.prepare.k_fold import shuffled_folds, stratified_folds, time_folds
from lab.settings import Settings, Task, seed_setting, setting

MOST_ROWS_LEFT_OUT_SINGLY = 5000


def _in_k_folds(plan: "FoldPlan", task: Task) -> bool:
    return not plan.leave_one_out


class FoldPlan(Settings):
    folds: int = setting(
        5,
        msg("Folds"),
        msg("The rows are cut into this many parts (folds). Each part is used once to check the model."),
        low=2,
        high=20,
        stops=range(2, 21),
        place="shown",
        when=_in_k_folds,
    )
    seed: int = seed_setting(
        msg("Another number shuffles the rows into other folds. The same number gives the same folds."), place="shown"
    )
    repeats: int = setting(
        1,
        msg("Repeats"),
        msg("The lab shuffles and cuts the rows this many times. The mean score then depends less on luck."),
        low=1,
        high=10,
        stops=range(1, 11),
        when=_in_k_folds,
    )
    stratified: bool = setting(
        True,
        msg("Same mix of classes (stratify)"),
        msg("Every fold gets the same share of each class."),
        when=lambda plan, task: task == "classification" and _in_k_folds(plan, task),
    )
    leave_one_out: bool = setting(False, msg("Leave one out"), msg("Every single row becomes a fold of its own."))


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions among the rows outside the test set. Only the held-out ones are stored: there may be thousands."""

    held_out: np.ndarray
    rows: int
    later: np.ndarray = field(
        default_factory=lambda: np.array([], int)
    )  # split by time: the rows after the held-out ones
    chosen: np.ndarray | None = None  # the training rows, where they are not simply all the others

    @property
    def train(self) -> np.ndarray:
        if self.chosen is not None:
            return self.chosen
        return np.delete(np.arange(self.rows), np.append(self.held_out, self.later))

    @property
    def training_rows(self) -> int:
        return self.rows - len(self.held_out) - len(self.later) if self.chosen is None else len(self.chosen)


def cut_folds(
    targets: np.ndarray,
    classes: tuple[str, ...],
    plan: FoldPlan,
    units: np.ndarray,
    by_time: bool,
    collected: bool = False,
) -> tuple[list[Fold], list[Notice]]:
    """Rows with the same unit number stay together. By time, each fold learns from the past only.

    A `collected` unit has its commonest class. Others have their first row's, which the folds in saved work rest on.
    """
    _, firsts, units = np.unique(units, return_index=True, return_inverse=True)
    most, available = len(firsts) - by_time, _available(len(firsts), len(units), by_time)
    if most < 2:
        raise UserError(joined([available, msg("That is too little to cut into folds.")]))
    count, notices = _fold_count(plan, most, available)
    counts = np.bincount(targets, minlength=len(classes)) if classes else np.array([], int)
    if count < most:
        rare = [label for label, rows in enumerate(counts) if 0 < rows < count]
        notices += [_rare_class(classes[label], counts[label]) for label in rare[:3]]
    if by_time:
        held = time_folds(len(firsts), count)
        notices.append(
            Notice(
                "by-time",
                "info",
                msg("The rows are split by time, so each fold's model learns only from earlier rows."),
            )
        )
    elif count == most:
        held = list(np.arange(count)[:, None])
    else:
        labels = commonest_labels(targets, units) if collected else targets[firsts]
        stratified = bool(classes) and plan.stratified and np.bincount(labels).max() >= count
        random, held = np.random.RandomState(plan.seed), []
        for _ in range(plan.repeats):
            held += (
                stratified_folds(labels, count, random) if stratified else shuffled_folds(len(labels), count, random)
            )
    return [
        Fold(np.flatnonzero(np.isin(units, chosen)), len(units), np.flatnonzero(by_time & (units > chosen.max())))
        for chosen in held
    ], notices


def _available(units: int, rows: int, by_time: bool) -> Message:
    if units == rows:
        return nmsg(
            "Only {count:,} row is outside the test set.", "Only {count:,} rows are outside the test set.", units
        )
    if by_time:
        return nmsg(
            "Only {count:,} point in time is outside the test set.",
            "Only {count:,} points in time are outside the test set.",
            units,
        )
    return nmsg(
        "Only {count:,} group is outside the test set.", "Only {count:,} groups are outside the test set.", units
    )


def _fold_count(plan: FoldPlan, most: int, available: Message) -> tuple[int, list[Notice]]:
    if plan.leave_one_out and most > MOST_ROWS_LEFT_OUT_SINGLY:
        raise UserError(
            nmsg(
                "Leaving one out would train {count:,} model, and the limit is {most:,}. Ten folds tell you as much.",
                "Leaving one out would train {count:,} models, and the limit is {most:,}. Ten folds tell you as much.",
                most,
                most=MOST_ROWS_LEFT_OUT_SINGLY,
            ),
            Fix(msg("Use 10 folds"), "folds", {"leave_one_out": False, "folds": 10}),
        )
    if plan.leave_one_out or plan.folds <= most:
        return most if plan.leave_one_out else plan.folds, []
    instead = nmsg(
        "That is too few for {count} fold, so the lab uses {used}.",
        "That is too few for {count} folds, so the lab uses {used}.",
        plan.folds,
        used=most,
    )
    return most, [Notice("too-many-folds", "warning", joined([available, instead]))]


def _rare_class(name: str, count: int) -> Notice:
    text = nmsg(
        "Only {count:,} row outside the test set has the class '{name}', so some folds have none.",
        "Only {count:,} rows outside the test set have the class '{name}', so some folds have none.",
        count,
        name=name,
    )
    if count < 2:
        return Notice("rare-class", "warning", joined([text, msg("Add rows.")]))
    fix = Fix(nmsg("Use {count} fold", "Use {count} folds", count), "folds", {"folds": int(count)})
    return Notice("rare-class", "warning", joined([text, msg("Use fewer folds, or add rows.")]), (fix,))
