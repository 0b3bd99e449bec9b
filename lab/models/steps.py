"""The words for one step of training: an epoch, a level of a tree, a tree of a forest or a round of boosting."""

from collections.abc import Callable
from typing import NamedTuple

from lab.i18n.text import Message, msg, nmsg, pmsg


class StepWords(NamedTuple):
    name: Message
    label: Callable[[int], Message]
    amount: Callable[[int], Message]
    model: Callable[[int], Message]


STEPS = StepWords(
    pmsg("unit of training", "Step"),
    lambda step: pmsg("unit of training", "Step {step}", step=step),
    lambda count: nmsg("{count:,} step", "{count:,} steps", count),
    lambda step: msg("the model at step {step}", step=step),
)
EPOCHS = StepWords(
    msg("Epoch"),
    lambda step: msg("Epoch {step}", step=step),
    lambda count: nmsg("{count:,} epoch", "{count:,} epochs", count),
    lambda step: msg("the model at epoch {step}", step=step),
)
LEVELS = StepWords(
    msg("Depth"),
    lambda step: msg("Depth {step}", step=step),
    lambda count: nmsg("{count:,} level", "{count:,} levels", count),
    lambda step: msg("the tree of depth {step}", step=step),
)
TREES = StepWords(
    msg("Tree"),
    lambda step: msg("Tree {step}", step=step),
    lambda count: nmsg("{count:,} tree", "{count:,} trees", count),
    lambda count: nmsg("the forest of {count:,} tree", "the forest of {count:,} trees", count),
)
ROUNDS = StepWords(
    msg("Round"),
    lambda step: msg("Round {step}", step=step),
    lambda count: nmsg("{count:,} round", "{count:,} rounds", count),
    lambda step: msg("the model at round {step}", step=step),
)
