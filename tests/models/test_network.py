"""The hand-written passes and optimisers, against autograd and torch.optim."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from lab.experiment.pipeline import encoded_fold
from lab.experiment.presets import RECIPE
from lab.experiment.training_data import training_data_for
from lab.models.losses import HELD_LOSS, TRAIN_LOSS
from lab.models.network.config import Network
from lab.models.network.settings import count_parameters
from lab.notices import UserError
from lab.prepare.folds import FoldPlan
from tests.kit import experiment, source_of, trained

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "linear": nn.Identity}
TASKS = {"two classes": ("moons", "l2"), "three classes": ("blobs", "l2"), "l2": ("sine", "l2"), "l1": ("hills", "l1")}


@pytest.fixture(params=["torch", "numpy"])
def each_routine(request, monkeypatch):
    """The processor decides which library multiplies, so both are tested on every computer."""
    monkeypatch.setattr("lab.models.network.ops.NUMPY_IS_FASTER", request.param == "numpy")


class TorchNetwork:
    """The trainer's present weights in a plain PyTorch network."""

    def __init__(self, spec, trainer, fold):
        self.network, self.classes = spec.model, len(fold.classes)
        self.layers = nn.ModuleList()
        for weights in trainer.optimiser.weights:
            layer = nn.Linear(weights.shape[2] - 1, weights.shape[1])
            layer.weight.data, layer.bias.data = (
                torch.tensor(weights.numpy()[0, :, part].copy()) for part in (slice(-1), -1)
            )
            self.layers.append(layer)

    def loss(self, inputs, targets, kept=()):
        inputs = inputs if isinstance(inputs, np.ndarray) else inputs.toarray()
        values, targets = torch.tensor(inputs, dtype=torch.float32), torch.tensor(targets)
        for place, layer in enumerate(self.layers[:-1]):
            values = ACTIVATIONS[self.network.activation]()(layer(values)) * (kept[place] if kept else 1)
        values = self.layers[-1](values)
        if self.classes > 2:
            return nn.CrossEntropyLoss()(values, targets)
        loss = nn.BCEWithLogitsLoss() if self.classes else nn.L1Loss() if self.network.loss == "l1" else nn.MSELoss()
        return loss(values[:, 0], targets.float())

    def penalty(self):
        weights = torch.cat([layer.weight.flatten() for layer in self.layers])
        return self.network.l1 * weights.abs().sum() + self.network.l2 / 2 * weights.square().sum()

    def flat(self, of=lambda parameter: parameter.detach()):
        return np.concatenate([np.column_stack([of(layer.weight), of(layer.bias)]).ravel() for layer in self.layers])


def start(spec):
    fold = encoded_fold(training_data_for(spec), 0, spec.model.input_plan)
    return spec.model.estimator([fold]), fold


def flat(tensors):
    return np.concatenate([tensor.numpy().ravel() for tensor in tensors])


@pytest.mark.parametrize(("activation", "task", "dropout"), [*itertools.product(ACTIVATIONS, TASKS, (0, 0.3))])
@pytest.mark.usefixtures("each_routine")
def test_gradients_match_autograd(activation, task, dropout):
    data, loss = TASKS[task]
    settings = {"activation": activation, "loss": loss, "dropout": dropout, "l1": 0.01, "l2": 0.02}
    spec = experiment(data, layers=(7, 5), batch="all", optimiser="sgd", learning_rate=1, **settings)
    trainer, fold = start(spec)
    reference, order, kept = TorchNetwork(spec, trainer, fold), slice(None), ()
    before = flat(trainer.optimiser.weights)
    trainer.advance(1, True)
    if dropout:
        order = shuffle_of(spec, 0, len(fold.targets))
        kept = [torch.tensor(mask.numpy().T) for mask in trainer._runner._passes_for(len(order))._dropout_masks]
        assert np.mean(kept[0].numpy() == 0) == pytest.approx(dropout, abs=0.06)
    (reference.loss(fold.inputs[order], fold.targets[order], kept) + reference.penalty()).backward()
    step = before - flat(trainer.optimiser.weights)
    np.testing.assert_allclose(step, reference.flat(lambda parameter: parameter.grad), rtol=1e-4, atol=2e-7)


def shuffle_of(spec, epoch, rows):
    random = np.random.default_rng([spec.model.seed, epoch + 1])
    random.integers(2**62)
    return np.argsort(random.random(rows))


def messages(rows):
    random = np.random.default_rng(0)
    words = random.integers(60, size=(rows, 5))
    texts = [" ".join(f"w{word}" for word in each[: row % 6]) for row, each in enumerate(words)]
    return source_of(pd.DataFrame({"text": texts}, dtype="str"), words[:, 0] % 2, "ab")


@pytest.mark.parametrize(
    ("optimiser", "batch", "task"),
    [*itertools.product(("sgd", "momentum", "adam"), ("all", 50), [*TASKS, "text"]), ("adam", "all", "many texts")],
)
def test_steps_and_curves_match_torch_optim(optimiser, batch, task):
    data, loss = TASKS.get(task) or (messages(200 if task == "text" else 30_000), "l2")
    settings = {"optimiser": optimiser, "batch": batch, "loss": loss, "l2": 0.001, "earlier_rates": "3:0.02"}
    spec = experiment(data, layers=(6, 4), activation="tanh", learning_rate=0.005, **settings)
    trainer, fold = start(spec)
    reference, rows = TorchNetwork(spec, trainer, fold), len(fold.targets)
    parameters = reference.layers.parameters()
    rule = (
        torch.optim.Adam(parameters)
        if optimiser == "adam"
        else torch.optim.SGD(parameters, momentum=0.9 * (optimiser == "momentum"))
    )
    for epoch in range(6):
        rule.param_groups[0]["lr"] = 0.02 if epoch < 3 else 0.005
        for rows_now in np.split(shuffle_of(spec, epoch, rows), [] if batch == "all" else range(batch, rows, batch)):
            rule.zero_grad()
            (reference.loss(fold.inputs[rows_now], fold.targets[rows_now]) + reference.penalty()).backward()
            rule.step()
    last = trainer.advance(6, True)[0, -1]
    np.testing.assert_allclose(flat(trainer.optimiser.weights), reference.flat(), atol=2e-5)
    assert last[TRAIN_LOSS] == pytest.approx(reference.loss(fold.inputs, fold.targets).item(), rel=1e-4)
    assert last[HELD_LOSS] == pytest.approx(reference.loss(fold.held_inputs, fold.held_targets).item(), rel=1e-4)


def gradient_error(spec, trainer, fold):
    reference = TorchNetwork(spec, trainer, fold)
    reference.loss(fold.inputs, fold.targets).backward()
    expected = reference.flat(lambda parameter: parameter.grad)
    return np.linalg.norm(flat(trainer.optimiser.gradients) - expected) / np.linalg.norm(expected)


def large(points):
    """Big enough for its zeros to be used. 3,000 points pass in two blocks."""
    settings = {"layers": (64, 128, 48), "batch": "all", "learning_rate": 0.02}
    return experiment("singapore", data_settings={"points": points}, **settings)


@pytest.mark.parametrize("points", [600, 3000])
@pytest.mark.usefixtures("each_routine")
def test_skipping_zero_gradient_rows_and_dead_units_leaves_the_gradient_as_autograd_has_it(points):
    trainer, fold = start(spec := large(points))
    trainer.advance(120, True)
    passes = trainer._runner._blocks[0].passes
    assert trainer._runner.order is not None and sum(passes.skipped) > 20, "nothing was skipped, so nothing was tested"
    assert gradient_error(spec, trainer, fold) < 1e-4

    with torch.inference_mode():
        for layer in trainer.optimiser.weights[:-1]:
            layer[0, 1, -1] = 30  # wakes a skipped unit
    trainer.restore(pickle.loads(pickle.dumps(trainer.state())))
    trainer.advance(120, True)
    assert gradient_error(spec, trainer, fold) < 1e-4


@pytest.mark.usefixtures("each_routine")
def test_held_out_rows_that_wake_dead_units_are_scored_rightly_and_change_no_weight():
    usual, fold = start(spec := large(600))
    fold = replace(fold, held_inputs=30 * fold.held_inputs)
    strange = spec.model.estimator([fold])
    usual.advance(60, True)
    loss = strange.advance(60, True)[0, -1, HELD_LOSS]
    assert np.array_equal(flat(strange.optimiser.weights), flat(usual.optimiser.weights))
    expected = TorchNetwork(spec, strange, fold).loss(fold.held_inputs, fold.held_targets)
    assert loss == pytest.approx(expected.item(), rel=1e-5)


def test_sorting_the_units_changes_no_step():
    spec = large(600)
    trainer, fold = start(spec := spec.having(model=spec.model.changed(learning_rate=0.002)))
    reference = TorchNetwork(spec, trainer, fold)
    adam = torch.optim.Adam(reference.layers.parameters(), 0.002)
    for _ in range(20):
        adam.zero_grad()
        reference.loss(fold.inputs, fold.targets).backward()
        adam.step()
    loss = trainer.advance(20, True)[0, -1, TRAIN_LOSS]
    assert loss == pytest.approx(reference.loss(fold.inputs, fold.targets).item(), rel=1e-3)
    assert not np.allclose(flat(trainer.optimiser.weights), reference.flat(), atol=0.01), "nothing was sorted"


@pytest.mark.parametrize("points", [600, 3000])
@pytest.mark.usefixtures("each_routine")
def test_a_large_network_replays_exactly_whether_or_not_it_is_scored(points):
    whole, pieces, used = (start(large(points))[0] for _ in range(3))
    curves = whole.advance(70, True)
    pieces.advance(5, False)
    early = pickle.dumps(pieces.state())
    pieces.advance(50, False)
    used.restore(pickle.loads(pickle.dumps(pieces.state())))
    assert np.array_equal(used.advance(70, True), curves[:, 51:])
    used.restore(pickle.loads(early))
    used.advance(70, False)
    assert np.array_equal(flat(used.optimiser.weights), flat(whole.optimiser.weights))


@pytest.mark.parametrize(("batch", "rate"), [*itertools.product(("all", 10), (0.01, 0.9, 1.5, 10))])
def test_unscored_training_ends_as_scored_training_does(batch, rate):
    spec = experiment("hills", optimiser="sgd", batch=batch, learning_rate=rate, earlier_rates="4:0.01")
    scored, unscored = (start(spec)[0] for _ in range(2))
    assert scored.advance(15, True).shape == unscored.advance(15, False).shape
    assert scored.stop_reasons == unscored.stop_reasons and (rate != 10 or scored.stop_reasons[0].reason == "diverged")
    np.testing.assert_array_equal(flat(scored.optimiser.weights), flat(unscored.optimiser.weights))


@pytest.mark.parametrize("batch", ["all", 40])
@pytest.mark.usefixtures("each_routine")
def test_each_member_of_a_stack_learns_as_it_would_alone(batch):
    spec = experiment(layers=(8, 8), batch=batch, learning_rate=0.01, activation="tanh")
    training_data = training_data_for(spec, FoldPlan(folds=3))
    folds = [encoded_fold(training_data, fold, spec.model.input_plan) for fold in range(3)]
    assert len({len(fold.targets) for fold in folds}) == 2
    alone = [spec.model.estimator([fold]).advance(20, True)[0] for fold in folds]
    np.testing.assert_allclose(spec.model.estimator(folds).advance(20, True), alone, atol=1e-5)


def test_the_recipe_has_its_rows_and_parameters():
    assert [len(rows) for rows in RECIPE.parts.parts.values()] == [960, 240, 300]
    assert count_parameters(RECIPE.model.layer_sizes(2, 2)) == 76_673 == len(start(RECIPE)[0].optimiser.tensors[0])


def test_early_stopping_waits_its_patience_after_the_lowest_validation_loss():
    settings = {"early_stopping": True, "patience": 20, "learning_rate": 0.01, "epochs": 3000}
    _, done = trained(experiment(data_settings={"points": 100, "label_noise": 0.2}, **settings))
    best = done.curves[0, :, HELD_LOSS].argmin()
    assert (done.best_steps[0], done.stop_reasons[0].step, done.stop_reasons[0].reason) == (best, best + 20, "early")


def test_a_diverging_loss_ends_the_run():
    _, done = trained(experiment("sine", optimiser="sgd", learning_rate=10))
    assert done.stop_reasons[0].reason == "diverged" and done.checkpoint.step < 5


def test_squared_inputs_solve_the_circles_without_a_hidden_layer():
    plain, squared = (
        trained(experiment("circles", layers=(), learning_rate=0.03, inputs=added))[1] for added in ("", "squares")
    )
    assert plain.curves[0, -1, -1] < 0.75 and squared.curves[0, -1, -1] > 0.95


@pytest.mark.parametrize("typed", ["8,4", "8, 4", " 8 4 ", "8-4", "8;4,"])
def test_layers_are_read_as_people_type_them(typed):
    assert Network().changed(layers=typed).layers == (8, 4)


@pytest.mark.parametrize("typed", ["eight", "0", "-3", "8.5", "99999", "1," * 11])
def test_impossible_layers_are_refused_with_what_is_allowed(typed):
    with pytest.raises(UserError, match="whole numbers from 1 to 1,024"):
        Network().changed(layers=typed)
