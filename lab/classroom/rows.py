"""A challenge's rows: split with a secret seed, then packed so that learners get nothing of the test set."""

import secrets
from dataclasses import dataclass, replace

import numpy as np

from lab.data.challenge import packed
from lab.data.dataset import Source
from lab.data.own import Own
from lab.experiment.split_dataset import split_dataset
from lab.i18n.text import msg
from lab.notices import UserError
from lab.prepare.split import SplitPlan

_SECRET_BITS = 128  # an ordinary seed has 31, few enough to try them all against the training rows


@dataclass(frozen=True)
class PrivateSplit:
    open_rows: bytes
    test_rows: bytes
    split: SplitPlan  # of the open rows


def is_drawn_afresh(data: Source) -> bool:
    return "seed" in data.controls()


def check_fit_for_challenge(data: Source, plan: SplitPlan) -> None:
    if not (is_drawn_afresh(data) or isinstance(data, Own)):
        raise UserError(
            msg(
                "Every learner can load all the rows of {data}, so none of them could be kept secret. "
                "On the Data page, choose a map, a shape, a curve, the oranges or a file of your own.",
                data=data.name,
            )
        )
    if not (plan.validation and plan.test):
        raise UserError(
            msg("A challenge needs validation rows and test rows. On the Split page, choose a split such as 60/20/20.")
        )


def split_privately(data: Source, plan: SplitPlan, positive: int) -> PrivateSplit:
    """The seeds are forgotten at once: the rows themselves are what is stored."""
    check_fit_for_challenge(data, plan)
    if is_drawn_afresh(data):
        data = data.model_copy(update={"seed": secrets.randbits(_SECRET_BITS)})
    dealt = split_dataset(data, plan.model_copy(update={"seed": secrets.randbits(_SECRET_BITS)}))
    if not (len(dealt.split.validation) and len(dealt.split.test)):
        raise UserError(msg("A challenge needs at least three recordings or examples of each class. Add some."))
    # Shuffled, or the gaps in a sorted file would tell where its test rows lie.
    shuffled = np.random.default_rng().permutation(dealt.split.outside_test)
    share = round(100 * plan.validation / (100 - plan.test), 2)
    dataset, units = replace(dealt.dataset, positive=positive), dealt.groups if plan.by == "random" else dealt.units
    open_plan = plan.for_other_data().changed(validation=min(share, 90), test=0, seed=0)
    return PrivateSplit(
        packed(dataset, shuffled, units),
        packed(dataset, dealt.split.test),
        open_plan if units is None else open_plan.changed(by="time" if plan.by == "time" else "group", basis="given"),
    )
