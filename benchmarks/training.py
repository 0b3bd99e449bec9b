"""The network trainer against the textbook PyTorch loop and scikit-learn, on one thread and in float32."""

import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from benchmarks.plain import networks
from benchmarks.samples import source
from benchmarks.timing import against, in_turns
from lab.experiment.pipeline import encoded_fold
from lab.experiment.presets import RECIPE
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.models.model import EncodedFold
from lab.models.network.config import Network
from lab.models.network.settings import count_parameters
from tests.kit import experiment, pipeline_for

RECIPE_TURN, _TURNS = 100, 5
# The data, then the layers, batch size and activation, then the epochs in a turn.
SHAPES = (
    (("shapes", "small"), (8, 8), "all", "relu", 200),
    (("shapes", "large"), (48, 20), 50, "relu", 3),
    (("shapes", "large"), (200, 90, 40), "all", "relu", 20),
    (("curves", "large"), (150, 150), "all", "tanh", 20),
    (("curves", "large"), (300, 200), 200, "relu", 5),
    (("table", "large"), (70, 30), "all", "relu", 30),
    (("table", "large"), (100,), 128, "tanh", 3),
    (("table", "small"), (500, 500), "all", "relu", 15),
    ("spam", (64, 32), 128, "relu", 2),
    ("spam", (40,), "all", "relu", 10),
    ("digits", (90, 45), 20, "relu", 4),
    ("fashion", (64, 32), 32, "relu", 2),
    ("fashion", (200, 100), 256, "relu", 2),
    ("fashion", (100,), "all", "relu", 5),
)


def _examples(spec: Spec) -> EncodedFold:
    return encoded_fold(training_data_for(spec), 0, spec.model.input_plan)


def _plain(spec: Spec, turn: int, name: str) -> Any:
    return networks(dict(spec.model.with_steps(turn)), len(spec.dataset.classes))[name]


def textbook(spec: Spec, turn: int, flush: bool) -> Callable[[], None]:
    """Each call trains that many more epochs."""
    examples, loop = _examples(spec), _plain(spec, turn, "textbook loop")
    tables = (each.astype(np.float32) for each in (examples.inputs, examples.held_inputs))
    inputs, held = (each.toarray() if examples.sparse else each for each in tables)

    def go_on() -> None:
        torch.set_flush_denormal(flush)
        loop.fit(inputs, examples.targets, (held, examples.held_targets))
        torch.set_flush_denormal(False)

    return go_on


def race(spec: Spec, turn: int, turns: int, unscored: bool = False, flushed: bool = False) -> dict[str, float]:
    """Milliseconds of processor time an epoch."""

    def our_turn(record: bool) -> Callable[[], object]:
        pipeline = pipeline_for(spec)
        return lambda: pipeline.advance((pipeline.step or 0) + turn, record)

    examples, perceptron = _examples(spec), _plain(spec, turn, "scikit-learn")
    contenders = {
        "lab": our_turn(record=True),
        "the textbook loop": textbook(spec, turn, flush=False),
        "scikit-learn": partial(perceptron.fit, examples.inputs.astype(np.float32), examples.targets),
    }
    contenders |= {"unscored": our_turn(record=False)} if unscored else {}
    contenders |= {"the loop with denormals flushed": textbook(spec, turn, flush=True)} if flushed else {}
    with warnings.catch_warnings(action="ignore"):
        times = in_turns(contenders, turns, time.process_time)
    return {name: 1000 * sum(each) / (turn * turns) for name, each in times.items()}


def recipe() -> None:
    times = race(RECIPE, RECIPE_TURN, RECIPE.model.steps // RECIPE_TURN, flushed=True)
    print(f"The Singapore recipe: {(ours := times.pop('lab')):.2f} ms an epoch")
    for name, theirs in times.items():
        against(f"{name} at {theirs:.2f} ms", theirs / ours, 4 if name == "the textbook loop" else 3)


def best_rate() -> float:
    """The most multiplications a millisecond that PyTorch or NumPy reaches here, on square matrices."""
    rates = []
    for side in (256, 512, 1024):
        left, right, out = (torch.rand(side, side) for _ in range(3))
        products: dict[str, Callable[[], object]] = {
            "torch": partial(torch.mm, left, right, out=out),
            "numpy": partial(np.matmul, left.numpy(), right.numpy(), out.numpy()),
        }
        rates += [side**3 / (1000 * min(each)) for each in in_turns(products, 15).values()]
    return max(rates)


def multiplications(spec: Spec) -> int:
    """In the matrix products of one scored epoch, with nothing left out."""
    fold, network = _examples(spec), spec.model
    assert isinstance(network, Network)
    sizes = network.layer_sizes(fold.inputs.shape[1], len(fold.classes))
    forward = count_parameters(sizes)
    backward = forward + sum(inputs * units for inputs, units in pairwise(sizes[1:]))
    training, held = len(fold.targets), len(fold.held_targets)
    scored = held if network.batches(training) == 1 else training + held
    return training * (forward + backward) + scored * forward


def shapes() -> None:
    best = best_rate()
    print(f"Milliseconds an epoch, the speed against the faster baseline, and the share of {best / 5e5:.0f} GFLOP/s")
    print(f"{'':46}{'textbook':>9}{'sklearn':>9}{'lab':>9}{'':7}{'unscored':>9}{'':7}{'share':>7}")
    for data, layers, batch, activation, turn in SHAPES:
        rows = data if isinstance(data, str) else source(*data)
        spec = experiment(rows, layers=layers, batch=batch, activation=activation)
        ours, loop, perceptron, unscored = race(spec, turn, _TURNS, unscored=True).values()
        name = f"{data if isinstance(data, str) else ' '.join(data)}, {'-'.join(map(str, layers))} {activation}"
        speeds = "".join(f"{each:9.2f}{min(loop, perceptron) / each:6.2f}x" for each in (ours, unscored))
        share = "" if _examples(spec).sparse else f"{multiplications(spec) / ours / best:7.0%}"
        print(f"{f'{name}, batch {batch}':46}{loop:9.2f}{perceptron:9.2f}{speeds}{share}", flush=True)


def main(words: Sequence[str] = ()) -> None:
    """`recipe` or `shapes` runs that half alone."""
    race(experiment(), 1, 1)  # the first use of each library is slow
    for half in (shapes, recipe):
        if half.__name__ in words or not words:
            half()
