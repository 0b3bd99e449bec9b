"""The network trainer against the textbook PyTorch loop and scikit-learn, on one thread and in float32."""

import warnings
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier
from torch import nn

from benchmarks.timing import against, in_turns
from lab.experiment.bench import examples_for
from lab.experiment.material import material_for
from lab.experiment.presets import RECIPE
from lab.experiment.spec import Spec
from lab.models.model import Examples
from tests.kit import bench_for

EPOCHS, TURN = 5000, 100


def textbook(examples: Examples, layers: tuple[int, ...], flush: bool) -> Callable[[], None]:
    torch.manual_seed(0)
    hidden = [part for sizes in pairwise((2, *layers)) for part in (nn.Linear(*sizes), nn.ReLU())]
    network, loss = nn.Sequential(*hidden, nn.Linear(layers[-1], 1), nn.Sigmoid()), nn.BCELoss()
    adam = torch.optim.Adam(network.parameters())
    arrays = (examples.inputs, examples.targets[:, None], examples.held_inputs, examples.held_targets[:, None])
    inputs, targets, held_inputs, held_targets = (torch.tensor(array, dtype=torch.float32) for array in arrays)

    def turn() -> None:
        torch.set_flush_denormal(flush)
        for _ in range(TURN):
            adam.zero_grad()
            loss(network(inputs), targets).backward()
            adam.step()
            with torch.no_grad():
                loss(network(held_inputs), held_targets).item()
        torch.set_flush_denormal(False)

    return turn


def scikit_learn(examples: Examples, layers: tuple[int, ...]) -> Callable[[], object]:
    """It computes no validation loss, so it does less work than the others."""
    options = {"alpha": 0, "shuffle": False, "n_iter_no_change": EPOCHS, "warm_start": True, "random_state": 0}
    network = MLPClassifier(layers, batch_size=len(examples.targets), max_iter=TURN, **options)
    inputs = examples.inputs.astype(np.float32)
    return lambda: network.fit(inputs, examples.targets)


def race(spec: Spec, layers: tuple[int, ...], targets: dict[str, float]) -> None:
    spec = spec.having(model=spec.model.changed(layers=layers))
    bench, examples = bench_for(spec), examples_for(material_for(spec), 0, spec.model.input_plan)
    contenders = {
        "lab": lambda: bench.advance((bench.step or 0) + TURN, True),
        "the textbook loop": textbook(examples, layers, flush=False),
        "the loop with denormals flushed": textbook(examples, layers, flush=True),
        "MLPClassifier": scikit_learn(examples, layers),
    }
    with warnings.catch_warnings(action="ignore"):
        totals = {name: sum(times) for name, times in in_turns(contenders, EPOCHS // TURN).items()}
    ours = totals.pop("lab")
    print(f"{spec.model.summary}: {1000 * ours / EPOCHS:.3f} ms an epoch")
    for name, total in totals.items():
        against(f"{name} at {1000 * total / EPOCHS:.2f} ms", total / ours, targets.get(name))


def main() -> None:
    race(RECIPE, (8, 8), {"the textbook loop": 5})
    race(RECIPE, (128, 256, 128, 64, 32), {"the textbook loop": 2.5, "the loop with denormals flushed": 1.5})
