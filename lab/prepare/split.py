"""Splitting rows into training, validation and test."""

import re
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from lab.i18n.text import Message, joined, msg, nmsg, numeral
from lab.notices import Fix, Notice, UserError, listed
from lab.settings import Settings, seed_setting, setting

PRESETS = ("80/20", "75/25", "70/30", "80/10/10", "60/20/20", "64/16/20")
MOST_SHARE, MOST_HELD_OUT = 90, 99  # percent of the rows: in validation or test, and in both together
FEWEST_TRAINING_ROWS = 2


class SplitPlan(Settings):
    validation: float = setting(
        16,
        msg("Validation share (%)"),
        msg("These rows check a model while you work on it."),
        low=0,
        high=MOST_SHARE,
        place="internal",
    )
    test: float = setting(
        20,
        msg("Test share (%)"),
        msg("These rows stay hidden for one final check."),
        low=0,
        high=MOST_SHARE,
        place="internal",
    )
    by: Literal["random", "group", "time"] = setting(
        "random",
        msg("Split the rows"),
        msg("By group, all rows of one person or place stay together. By time, the latest rows check the model."),
        names={"random": msg("At random"), "group": msg("By group"), "time": msg("By time")},
        place="internal",
    )
    basis: Literal["column", "order", "near-copies", "given"] = setting(
        "column",
        msg("Groups or times come from"),
        msg("What tells which rows belong together, or which came first."),
        names={
            "column": msg("A column"),
            "order": msg("The rows' order"),
            "near-copies": msg("Near-copies"),
            "given": msg("The teacher"),
        },
        place="internal",
    )
    column: str = setting("", msg("Column to split by"), msg("It holds each row's group or time."), place="internal")
    pieces: str = setting(
        "",
        msg("Pieces of the name"),
        msg("The pieces that tell the group. For example, 0:2 takes S07 from S07_take3."),
        place="internal",
    )
    drops_column: bool = setting(
        False, msg("Leave that column out"), msg("A new group's name tells a model nothing."), place="internal"
    )
    found: Literal["", "group", "time"] = setting(
        "", msg("The lab's choice"), msg("How these rows must be split, by the lab's checks."), place="internal"
    )
    give_aways: tuple[str, ...] = setting(
        (), msg("Columns that give the target away"), msg("The target can be worked out from them."), place="internal"
    )
    own_folders: bool = setting(
        False,
        msg("Use the zip's own test folder"),
        msg("The files in that folder become the test rows, however many there are."),
        place="internal",
    )
    stratified: bool = setting(
        True,
        msg("Same mix of classes (stratify)"),
        msg("Every part gets the same share of each class."),
        when=lambda plan, task: task == "classification" and plan.by != "time",
    )
    seed: int = seed_setting(
        msg("Another number shuffles the rows in another way. The same number gives the same split.")
    )

    @model_validator(mode="after")
    def _leaves_training_rows(self) -> Self:
        if self.validation + self.test > MOST_HELD_OUT:
            raise ValueError(
                msg("The validation and test shares leave no rows for training. Make one of them smaller.")
            )
        if not re.fullmatch(r"(-?\d?:-?\d?)?", self.pieces):
            raise ValueError(
                msg("The pieces of a name cannot be {pieces}. Give a range, such as 0:2.", pieces=repr(self.pieces))
            )
        return self

    def for_other_data(self) -> Self:
        """Without all that belongs to one data set."""
        return type(self)(validation=self.validation, test=self.test, stratified=self.stratified, seed=self.seed)

    @property
    def ratio(self) -> str:
        shares = (100 - self.validation - self.test, *([self.validation] if self.validation else []), self.test)
        return joined((numeral(share, "g") for share in shares), "/")

    def with_ratio(self, ratio: str) -> Self:
        """Read '64/16/20' as training/validation/test, and '80/20' as training/test."""
        try:
            shares = [float(share) for share in ratio.split("/")]
        except ValueError:
            shares = []
        if len(shares) not in (2, 3) or not abs(sum(shares) - 100) < 1e-6:
            raise UserError(
                msg(
                    "The split {split} is not two or three shares that add up to 100, such as 64/16/20.",
                    split=repr(ratio),
                )
            )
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


def rows_for(share: float, rows: int) -> int:
    """How many of the rows a share in percent asks for. It gets just those, unless some rows must stay together."""
    return max(1, round(rows * share / 100)) if share else 0


def split_rows(
    targets: np.ndarray,
    classes: tuple[str, ...],
    plan: SplitPlan,
    units: np.ndarray | None = None,
    shuffle_keys: np.ndarray | None = None,
) -> Split:
    """Rows of one unit stay together. The test rows are cut first, so the validation share never moves one.

    Units count from 0, without a gap. With `shuffle_keys`, a row's place in the shuffle depends on its key alone, so a
    new row moves no others.
    """
    units = np.arange(len(targets)) if units is None else units
    sizes = np.bincount(units)
    firsts = np.full(len(sizes), len(units))
    np.minimum.at(firsts, units, np.arange(len(units)))
    if plan.by == "time":
        order = np.arange(len(sizes))[::-1]
    elif shuffle_keys is not None:
        order = np.argsort(pd.util.hash_array(shuffle_keys[firsts] + np.uint64(plan.seed)))
    else:
        order = np.random.default_rng(plan.seed).permutation(len(sizes))
    if classes and plan.stratified and plan.by != "time":
        order = _interleave_classes(order, targets[firsts])
    reached, cuts = np.append(0, np.cumsum(sizes[order])), [0]
    for share in (plan.test, plan.validation):
        nearest = abs(reached - reached[min(cuts[-1], len(order))] - rows_for(share, len(units))).argmin()
        cuts.append(max(int(nearest), cuts[-1] + 1) if share else cuts[-1])
    part_of_unit = np.empty(len(sizes), np.int8)
    part_of_unit[order] = np.searchsorted(cuts[1:], np.arange(len(order)), "right")
    test, validation, train = (np.flatnonzero(part_of_unit[units] == part) for part in range(3))
    if len(train) < FEWEST_TRAINING_ROWS:
        raise UserError(_too_few_rows(len(units), len(sizes), plan))
    return Split(train, validation, test, tuple(part_notices(targets, classes, train, validation, test)))


def _too_few_rows(rows: int, groups: int, plan: SplitPlan) -> Message:
    text = nmsg(
        "Splitting {count:,} row {split} leaves fewer than 2 for training.",
        "Splitting {count:,} rows {split} leaves fewer than 2 for training.",
        rows,
        split=plan.ratio,
    )
    grouped = nmsg("The rows are in {count:,} group.", "The rows are in {count:,} groups.", groups)
    return joined([text, grouped if groups < rows else "", msg("Add rows or change the split.")])


def split_as_given(
    targets: np.ndarray, classes: tuple[str, ...], plan: SplitPlan, units: np.ndarray, given: np.ndarray
) -> Split:
    """`given` names each row's part. A part that it lacks is cut from the training rows.

    A row is left out if another of its unit is in a later part, as it would give that one's answer away.
    """
    test, validation = np.flatnonzero(given == "test"), np.flatnonzero(given == "validation")
    validation = validation[~np.isin(units[validation], units[test])]
    rest = np.flatnonzero((given == "training") & ~np.isin(units, units[np.append(test, validation)]))
    shares = (
        {"validation": 0}
        if len(validation)
        else {"validation": min(MOST_SHARE, 100 * plan.validation / (100 - plan.test))}
    )
    shares |= {"test": 0} if len(test) else {}
    cut = split_rows(targets[rest], classes, plan.changed(**shares), np.unique(units[rest], return_inverse=True)[1])
    parts = rest[cut.train], np.append(validation, rest[cut.validation]), np.append(test, rest[cut.test])
    if not (given == "test").any():
        text = msg("The zip's own validation files stay the validation rows.")
    elif (given == "validation").any():
        text = msg("The zip's own validation and test files stay the validation and test rows.")
    else:
        text = msg("The zip's own test files stay the test rows.")
    if left_out := len(targets) - sum(map(len, parts)):
        alike = nmsg(
            "{count:,} file is left out, because it is too much like one of those.",
            "{count:,} files are left out, because they are too much like one of those.",
            left_out,
        )
        text = joined([text, alike])
    notice = Notice(
        "own-folders", "info", text, (Fix(msg("Split all the files again"), "split", {"own_folders": False}),)
    )
    return Split(*parts, (notice, *part_notices(targets, classes, *parts)))


def _interleave_classes(order: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Spread each class evenly along the order, so that any stretch of it has the classes' overall mix."""
    place = np.empty(len(order))
    for label in np.unique(labels):
        members = np.flatnonzero(labels[order] == label)
        # Training is cut from the far end, so a class of one row goes there.
        place[members] = (np.arange(len(members)) + 0.5) / len(members) if len(members) > 1 else 1
    return order[np.argsort(place, kind="stable")]


def part_notices(
    targets: np.ndarray, classes: tuple[str, ...], train: np.ndarray, validation: np.ndarray, test: np.ndarray
) -> list[Notice]:
    notices = []
    if not len(validation):
        text = msg(
            "This split has no validation rows, so you cannot see overfitting while you train. "
            "You lose the validation curve, the best epoch and early stopping. Cross-validation still works."
        )
        notices.append(Notice("no-validation", "info", text))
    if not len(test):
        text = msg("This split has no test rows, so you cannot make a final check on rows that you have never used.")
        notices.append(Notice("no-test", "info", text))
    if unseen := [classes[label] for label in np.setdiff1d(np.arange(len(classes)), targets[train])]:
        text = msg(
            "No training row is labelled {classes}, so no model can learn that. Add rows.", classes=listed(unseen)
        )
        notices.append(Notice("unseen-class", "warning", text))
    return notices
