"""The network's settings, as the trainer reads them. This module never imports torch."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

from pydantic import field_validator

from lab.i18n.text import msg, pmsg
from lab.models.model import ModelConfig, loss_setting, scaling_setting
from lab.prepare.products import Engineered
from lab.settings import setting

MOST_LAYERS, MOST_UNITS = 10, 1024
RATES = (0.00001, 0.00003, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_LOWEST_RATE, _HIGHEST_RATE = 1e-8, 1e6
_PENALTIES = (0.0, 0.00001, 0.00003, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)


def count_parameters(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * units for inputs, units in pairwise(sizes))


def drawn_in_full(sizes: Sequence[int]) -> bool:
    """Whether the diagram has room for every neuron and weight."""
    return 0 < len(sizes) <= 8 and max(sizes) <= 10


def _split_typed_list(value: Any) -> Any:
    """'8, 8', '8-8' and '8 8' are all two layers; 'none' is no layer."""
    if not isinstance(value, str):
        return value
    return () if value.strip().lower() == "none" else tuple(filter(None, re.split(r"[,;\s]+|(?<=\d)-", value)))


class NetworkSettings(ModelConfig):
    layers: tuple[int, ...] = setting(
        (64, 32),
        msg("Hidden layers"),
        msg("The number of neurons in each layer, such as 8, 8. Leave it empty for no layer."),
        place="shown",
    )
    epochs: int = setting(
        200,
        msg("Epochs"),
        msg("In one epoch, the network sees every training row once."),
        low=1,
        high=200_000,
        place="shown",
    )
    learning_rate: float = setting(
        0.001,
        msg("Learning rate"),
        msg("How much the weights change in each step. You can change it while the network trains."),
        low=_LOWEST_RATE,
        high=_HIGHEST_RATE,
        stops=RATES,
        place="dial",
    )
    earlier_rates: tuple[tuple[int, float], ...] = setting(
        (),
        msg("Earlier learning rates"),
        msg("Each pair is an epoch, and the learning rate that was used until then."),
        place="internal",
    )
    activation: Literal["relu", "tanh", "sigmoid", "linear"] = setting(
        "relu",
        msg("Activation"),
        msg("How a neuron bends its sum. Without a bend, the boundary stays straight."),
        names={"relu": msg("ReLU"), "tanh": msg("Tanh"), "sigmoid": msg("Sigmoid"), "linear": msg("Linear (no bend)")},
    )
    optimiser: Literal["sgd", "momentum", "adam"] = setting(
        "adam",
        msg("Optimiser"),
        msg("The rule that decides how to change the weights in each step."),
        names={"sgd": msg("SGD"), "momentum": msg("Momentum"), "adam": msg("Adam")},
    )
    batch: int | Literal["all"] = setting(
        32,
        msg("Batch size"),
        msg("How many rows the network looks at before it changes its weights."),
        stops=(1, 2, 5, 10, 16, 20, 32, 50, 64, 100, 128, 200, 256, 512, "all"),
        names={"all": pmsg("batch size", "all")},
    )
    loss: Literal["l2", "l1"] = loss_setting()
    l1: float = setting(
        0.0,
        msg("L1 penalty"),
        msg("Pushes the weights that are not needed to zero. This makes the model simpler."),
        low=0,
        high=100,
        stops=_PENALTIES,
    )
    l2: float = setting(
        0.0,
        msg("L2 penalty"),
        msg("Keeps all weights small. This makes it harder to memorise the training rows."),
        low=0,
        high=100,
        stops=_PENALTIES,
    )
    dropout: float = setting(
        0.0,
        msg("Dropout"),
        msg("The share of neurons that are switched off at random in each step. This makes it harder to memorise."),
        low=0,
        high=0.9,
        stops=(0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7),
    )
    early_stopping: bool = setting(
        False,
        msg("Early stopping"),
        msg("Stops training when the validation loss no longer falls, and keeps the best epoch."),
    )
    patience: int = setting(
        50,
        msg("Patience"),
        msg("Training stops after this many epochs without a lower validation loss."),
        low=1,
        high=10_000,
        stops=(5, 10, 20, 50, 100, 200, 500, 1000),
        when=lambda network, _: network.early_stopping,
    )
    inputs: tuple[Engineered, ...] = setting(
        (),
        msg("Extra inputs"),
        msg("New inputs that are calculated from the features. They can make a curved boundary easy to learn."),
        names={"squares": msg("Squares"), "product": msg("Product"), "sines": msg("Sines")},
    )
    scaling: bool = scaling_setting()

    @field_validator("layers", mode="before")
    @classmethod
    def _read_layers(cls, value: Any) -> tuple[int, ...]:
        layers = _split_typed_list(value if isinstance(value, list | tuple) else str(value))
        if len(layers) > MOST_LAYERS or not all(_is_count(units, MOST_UNITS) for units in layers):
            raise ValueError(
                msg(
                    "The layers cannot be {value}. Give up to {layers} whole numbers from 1 to {neurons:,}, "
                    "with commas between them, such as 8, 8.",
                    value=repr(value),
                    layers=MOST_LAYERS,
                    neurons=MOST_UNITS,
                )
            )
        return tuple(map(int, layers))

    @field_validator("batch", mode="before")
    @classmethod
    def _read_batch(cls, value: Any) -> Any:
        if value != "all" and not _is_count(value, 10**7):
            raise ValueError(
                msg("The batch size cannot be {value}. Use a whole number from 1 up, or 'all'.", value=repr(value))
            )
        return value

    @field_validator("inputs", mode="before")
    @classmethod
    def _read_inputs(cls, value: Any) -> Any:
        names = _split_typed_list(value)
        return tuple(sorted(set(map(str, names)))) if isinstance(names, list | tuple) else names

    @field_validator("earlier_rates", mode="before")
    @classmethod
    def _read_earlier_rates(cls, value: Any) -> Any:
        return [pair.split(":") for pair in value.split(",")] if isinstance(value, str) else value

    @field_validator("earlier_rates")
    @classmethod
    def _check_earlier_rates(cls, pairs: tuple[tuple[int, float], ...]) -> tuple[tuple[int, float], ...]:
        if len(pairs) > 1000 or not all(_LOWEST_RATE <= rate <= _HIGHEST_RATE for _, rate in pairs):
            raise ValueError(msg("The learning rate can change at most 1,000 times in a run, and must stay above 0."))
        return tuple(sorted(pairs))

    def batches(self, rows: int) -> int:
        return 1 if self.batch == "all" else math.ceil(rows / self.batch)

    def rate_after(self, epoch: int) -> float:
        for until, rate in self.earlier_rates:
            if epoch < until:
                return rate
        return self.learning_rate

    def layer_sizes(self, inputs: int, classes: int) -> list[int]:
        return [inputs, *self.layers, classes if classes > 2 else 1]


def _is_count(value: object, most: int) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,9}", str(value))) and 1 <= int(str(value)) <= most
