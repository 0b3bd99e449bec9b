"""Ranking cross-validated models, and saying which gaps are real."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.evaluate.formatting import SHARES, number
from lab.evaluate.paired import Difference, paired_difference
from lab.experiment.cross_validation import CrossValidation
from lab.i18n.text import Message, msg, nmsg

_WIDE_GAP = 0.08


@dataclass(frozen=True, eq=False)
class Standing:
    validation: CrossValidation
    state: Message
    is_ranked: bool = False
    behind: Difference | None = None  # how far it trails the leader, in merit


def rank(validations: Sequence[CrossValidation]) -> list[Standing]:
    """Every model: those with a score first, from the best down. All must share their folds and their score."""
    scorer, folds = validations[0].spec.scorer, validations[0].folds
    scored = sorted(
        (v for v in validations if v.complete and v.score is not None), key=lambda v: -scorer.merit(v.score)
    )
    overlap = sum(len(fold.held_out) for fold in folds) / sum(fold.training_rows for fold in folds)
    all_ended = all(each.complete or each.failure for each in validations)
    standings = [Standing(each, msg("Best score") if all_ended else msg("Best so far"), True) for each in scored[:1]]
    for each in scored[1:]:
        behind = paired_difference(scored[0].fold_merits, each.fold_merits, overlap, len(scored) - 1)
        gap = abs((scored[0].score or 0) - (each.score or 0))
        size = msg("{points:.1f} points", points=100 * gap) if scorer.metric in SHARES else number(gap)
        if not behind.too_close_to_call:
            state = msg("Behind by {gap}", gap=size)
        elif behind.mean < _WIDE_GAP:
            state = msg("May be as good as the best")
        else:
            state = msg("Behind by {gap}, but the folds differ too much to be sure", gap=size)
        standings.append(Standing(each, state, True, behind))
    return standings + [
        Standing(each, _why_unranked(each)) for each in validations if all(each is not s for s in scored)
    ]


def _why_unranked(validation: CrossValidation) -> Message:
    if validation.failure:
        return msg("Could not be trained")
    if validation.diverged:
        return msg("The loss exploded")
    if validation.complete:
        return msg("It has no score")
    folds, done = len(validation.folds), len(validation.results)
    return nmsg(
        "Not finished: {done:,} of {count:,} fold", "Not finished: {done:,} of {count:,} folds", folds, done=done
    )
