"""The network's catalog entry: how to start its trainer, what a fit costs, and which settings to try next."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from lab.i18n.text import Message, msg, nmsg
from lab.models.model import DataShape, EncodedFold, Estimator, ModelConfig, SweepRange
from lab.models.network.settings import NetworkSettings, count_parameters
from lab.models.steps import EPOCHS
from lab.notices import UserError
from lab.optional_torch import HAS_TORCH, NO_NETWORK
from lab.prepare.inputs import InputPlan
from lab.settings import Task

# Past about this many numbers, a stack no longer fits the processor's cache and is no faster than single networks.
_STACK_NUMBERS = 600_000


class Network(NetworkSettings):
    key = "network"
    title = msg("Neural network")
    explanation = msg(
        "A network is layers of simple neurons. Each neuron adds up what the layer before it says. "
        "Training changes the weights a little, again and again, so that the mistakes get smaller."
    )
    step_words = EPOCHS
    remedy_titles: ClassVar = {
        ("layers", "lower"): msg("Use a smaller network"),
        ("layers", "higher"): msg("Use a bigger network"),
        ("l2", "higher"): msg("Keep the weights small (L2 penalty)"),
        ("epochs", "higher"): msg("Train for longer"),
        ("epochs", "lower"): msg("Stop earlier"),
        ("learning_rate", "lower"): msg("Take smaller steps"),
        ("learning_rate", "higher"): msg("Take larger steps"),
    }
    length_setting = "epochs"
    refits_at_once: ClassVar[bool] = False
    libraries: ClassVar[tuple[str, ...]] = ("lab.models.network.trainer",) if HAS_TORCH else ()
    can_train: ClassVar[bool] = HAS_TORCH

    @classmethod
    def suited_to(cls, shape: DataShape) -> Self:
        if shape.text and shape.rows < 3000:  # as many steps as a large set of texts gets, within reason
            return cls(epochs=min(200, max(10, 10 * round(2000 / shape.rows))))
        if shape.text or shape.rows > 20_000:
            return cls(epochs=10, batch=128)
        return cls(epochs=40) if shape.pictures or shape.pretrained or shape.rows > 3000 else cls()

    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        if not HAS_TORCH:
            raise UserError(NO_NETWORK)
        from lab.models.network.trainer import Trainer  # imports torch, which only workers may load

        return Trainer(self, folds)

    @property
    def form(self) -> Message:
        curved = self.inputs or (self.layers and self.activation != "linear")
        return msg("Curved, by a long formula") if curved else msg("Straight, by a formula")

    @property
    def summary(self) -> Message:
        if not self.layers:
            return msg("Neural network with no hidden layer")
        return nmsg("Neural network with {count} layer", "Neural network with {count} layers", len(self.layers))

    @property
    def full_summary(self) -> Message:
        sizes = "-".join(map(str, self.layers))
        return msg("{network} ({layer_sizes})", network=self.summary, layer_sizes=sizes) if sizes else self.summary

    @property
    def input_plan(self) -> InputPlan:
        return InputPlan(self.scaling, engineered=self.inputs)

    def stack_key(self, rows: int, inputs: int) -> tuple[int, int]:
        sizes = self.layer_sizes(inputs, 2)
        # Members step together, so they need equally many batches. Early stopping sets rows aside, which changes that.
        key = rows if self.early_stopping else self.batches(rows)
        return key, max(1, _STACK_NUMBERS // (rows * sum(sizes) + 4 * count_parameters(sizes)))

    def shared_steps(self, other: ModelConfig) -> int:
        schedule = {name: getattr(self, name) for name in ("epochs", "learning_rate", "earlier_rates")}
        if not isinstance(other, Network) or other.changed(**schedule) != self:
            return 0
        rate_changes = [0, *(epoch for epoch, _ in self.earlier_rates + other.earlier_rates)]
        return min(self.epochs, other.epochs, *(e for e in rate_changes if self.rate_after(e) != other.rate_after(e)))

    def changed_at_step(self, name: str, value: object, step: int) -> Self:
        earlier = self.earlier_rates
        if step > max((epoch for epoch, _ in earlier), default=0):
            earlier = (*earlier, (step, self.learning_rate))
        return self.changed(**{name: value}, earlier_rates=earlier)

    def restarted(self) -> Self:
        return self.changed(earlier_rates=())

    def sweep_ranges(self, task: Task) -> dict[str, SweepRange]:
        ranges = {name: each for name, each in super().sweep_ranges(task).items() if name not in ("batch", "patience")}
        return {"width": SweepRange(msg("Neurons in each layer"), (1, 2, 3, 4, 6, 8, 16, 32, 64, 128)), **ranges}

    def with_swept(self, name: str, value: float) -> Self:
        if name == "width":
            return self.changed(layers=(int(value),) * max(1, len(self.layers)))
        return self.changed(**{name: value}, early_stopping=self.early_stopping and name != "epochs")

    def simpler(self, rows: int) -> list[Self]:
        layers, l2 = tuple(max(1, min(8, units // 2)) for units in self.layers[:2]), min(100, max(0.003, 10 * self.l2))
        return [self.changed(layers=layers), self.changed(l2=l2)]

    def more_flexible(self) -> list[Self]:
        layers = self.layers if len(self.layers) > 1 and min(self.layers) >= 32 else (32, 32)
        epochs = max(self.epochs, 500 if self.batch == "all" else min(200, 5 * self.epochs))
        kept = {name: getattr(self, name) for name in ("batch", "loss", "seed", "class_weights", "inputs")}
        return [self.changed(**dict(Network(layers=layers, learning_rate=0.01, epochs=epochs, **kept)))]

    def _size_of(self, name: str) -> float:
        return sum(self.layers) if name == "layers" else super()._size_of(name)

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        layers = ((8,), (32,), (32, 32), (64, 32))
        epochs = (max(5, self.epochs // 4), self.epochs)
        return {"layers": layers, "learning_rate": (0.001, 0.003, 0.01), "l2": (0.0, 0.001, 0.01), "epochs": epochs}

    def estimated_seconds(self, rows: int, inputs: int) -> float:
        weights, batches = count_parameters(self.layer_sizes(inputs, 2)), self.batches(rows)
        return self.epochs * (
            1.5e-4 + batches * (8e-5 + 4e-9 * weights) + rows * (1e-10 * weights + 3e-9 * sum(self.layers))
        )

    def cheaper(self, rows: int, inputs: int) -> Self:
        if self.estimated_seconds(rows, inputs) <= 1:
            return self
        cheap = self.restarted().changed(
            layers=tuple(min(32, units) for units in self.layers[:2]),
            learning_rate=max(0.01, self.learning_rate) if self.optimiser == "adam" else self.learning_rate,
            batch=self.batch if self.batch == "all" else max(128, self.batch),
        )
        affordable = round(0.25 * cheap.epochs / cheap.estimated_seconds(rows, inputs))
        return cheap.with_steps(min(self.epochs, max(100 if self.batch == "all" else 5, round(affordable, -1))))
