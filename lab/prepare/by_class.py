"""Splitting a collection, so that an example stays in its part while others come and go.

Each recording or single example has a *turn* in its class: 0, 1, 2 and so on. The turn and the plan decide its part.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from lab.i18n.text import joined, msg, nmsg
from lab.notices import Notice, listed
from lab.prepare.groups import commonest_labels
from lab.prepare.split import Split, SplitPlan, part_notices

ONLY_TRAINING = -1  # in place of a turn
_TEST, _VALIDATION, _TRAINING = range(3)
_FIRST_BLOCK, _BLOCK = 3, 5  # the seed shuffles the turns within blocks, so any first few have about the right shares


def split_each_class(
    targets: np.ndarray, classes: tuple[str, ...], plan: SplitPlan, units: np.ndarray, turns: np.ndarray | None
) -> Split:
    """`turns` has each row's. Without them, each class's units take turns in the order of their numbers.

    A part is cut only if two classes are in it, as a score on one class says nothing.
    """
    labels = commonest_labels(targets, units)
    turns = np.asarray(
        pd.Series(labels).groupby(labels).cumcount() if turns is None else pd.Series(turns).groupby(units).min()
    )
    parts = np.where(turns == ONLY_TRAINING, _TRAINING, _parts_by_turn(turns.max() + 1, plan)[turns])
    order = np.argsort(turns, kind="stable")
    members = [order[(labels[order] == label) & (turns[order] != ONLY_TRAINING)] for label in range(len(classes))]
    for own in members:
        parts[own] = _with_every_part(parts[own], plan)
    for part, instead in ((_TEST, _VALIDATION if plan.validation else _TRAINING), (_VALIDATION, _TRAINING)):
        if len(set(labels[parts == part])) < 2:
            parts[parts == part] = instead
    test, validation, train = (np.flatnonzero(parts[units] == part) for part in range(3))
    notices = part_notices(targets, classes, train, validation, test)
    if plan.validation and (single := [name for name, own in zip(classes, members, strict=True) if len(own) < 2]):
        text = nmsg(
            "{classes} has only one recording or example, so the lab cannot check the model on that class. "
            "Add another, from a different place or time.",
            "{classes} each have only one recording or example, so the lab cannot check the model on those classes. "
            "Add another to each, from a different place or time.",
            len(single),
            classes=listed(single),
        )
        notices = [Notice("one-recording", "warning", text), *(n for n in notices if n.code == "unseen-class")]
    return Split(train, validation, test, tuple(notices))


def with_merging_explained(
    split: Split,
    targets: np.ndarray,
    classes: tuple[str, ...],
    plan: SplitPlan,
    units: np.ndarray,
    recordings: np.ndarray,
) -> Split:
    """Says so if a class lacks a part because several of its `recordings` became one unit."""
    is_merged = pd.Series(recordings).groupby(units).transform("nunique").to_numpy() > 1
    wanted = [rows for rows, share in ((split.validation, plan.validation), (split.test, plan.test)) if share]
    short = [label for label in np.unique(targets[is_merged]) if any(label not in targets[rows] for rows in wanted)]
    if not short:
        return split
    finding = msg(
        "In {classes}, some recordings or examples are almost the same (near-copies), so they count as one.",
        classes=listed(classes[label] for label in short),
    )
    outcome = (
        msg("Too few are left to check the model on every class.")
        if plan.validation and not set(short) <= set(targets[split.validation])
        else msg("Too few are left to keep one of each class for the final test.")
    )
    text = joined([finding, outcome, msg("Add more that look different, such as from another side or place.")])
    has_single = pd.Series(recordings).groupby(targets).nunique().min() < 2
    others = (notice for notice in split.notices if has_single or notice.code != "one-recording")
    return replace(split, notices=(Notice("merged-recordings", "warning", text), *others))


def _parts_by_turn(turns: int, plan: SplitPlan) -> np.ndarray:
    """For at least that many turns. The test set's come first, so the validation share never moves one."""
    parts = np.full(_FIRST_BLOCK + _BLOCK * (turns // _BLOCK + 1), _TRAINING)
    for part, share, skipped in ((_TEST, plan.test / 100, 2), (_VALIDATION, plan.validation / (100 - plan.test), 1)):
        free = np.flatnonzero(parts == _TRAINING)
        seen = np.arange(len(free) + 1)
        taken = np.minimum(np.maximum(np.floor(seen * share + 0.5), share > 0), np.maximum(seen - skipped, 0))
        parts[free[np.diff(taken) > 0]] = part
    keys = np.random.default_rng(plan.seed).random(len(parts))
    if not plan.seed:  # a learner's first recordings go to training, validation and test, in that order
        keys[: _FIRST_BLOCK + _BLOCK] = 0
    return parts[np.lexsort((keys, (np.arange(len(parts)) - _FIRST_BLOCK) // _BLOCK))]


def _with_every_part(parts: np.ndarray, plan: SplitPlan) -> np.ndarray:
    """Of one class. A part that it lacks gets the latest unit that another part can spare, training's need first."""
    needed = [_TRAINING, *[_VALIDATION] * bool(plan.validation), *[_TEST] * bool(plan.test)][: len(parts)]
    for part in needed:
        if part not in parts:
            giver = next(each for each in (_VALIDATION, _TRAINING, _TEST) if np.sum(parts == each) > (each in needed))
            parts[np.flatnonzero(parts == giver)[-1]] = part
    return parts
