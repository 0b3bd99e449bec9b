"""The one job that workers run. They remember recent rows and learners, so that most jobs need carry neither."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from lab.experiment.bench import Bench
from lab.experiment.material import Material
from lab.jobs.recall import Recall
from lab.models.model import Model
from lab.models.network.entry import count_parameters

T = TypeVar("T")


def _material_bytes(material: Material) -> int:
    return 8 * material.rows.features.size


def _bench_bytes(bench: Bench) -> int:
    """A rough reckoning of its rows, buffers and weights."""
    rows, inputs = bench.material.rows.features.shape
    sizes = bench.model.layer_sizes(inputs, 2)
    own = 8 * rows * sum(sizes) + 16 * count_parameters(sizes) if sizes else 100 * rows * bench.model.steps
    return len(bench.folds) * (200_000 + 8 * rows * inputs + own)


_materials = Recall(50_000_000, _material_bytes, fewest=2)
_benches = Recall(100_000_000, _bench_bytes, fewest=2)


@dataclass(frozen=True)
class Missing:
    """The worker's answer when the job left out something that it does not remember."""

    what: Literal["material", "state"]


@dataclass(frozen=True)
class Job(Generic[T]):
    """Do something with a learner as it stands after a step."""

    material_key: str
    model: Model
    folds: tuple[int, ...]
    step: int
    action: Callable[[Bench], T]
    material: Material | None = None
    state: bytes | None = None
    seconds: float = 0  # how long it is expected to take, if that is known
    urgent: bool = False

    def __call__(self) -> T | Missing:
        if (material := _materials.get(self.material_key)) is None:
            if (material := self.material) is None:
                return Missing("material")
            _materials.put(self.material_key, material)
        key = (self.material_key, self.model, self.folds)
        # Taken out while in use: an action that fails may leave it half changed.
        bench = _benches.pop(key)
        at_step = bench is not None and bench.step == self.step
        if self.step and not at_step and self.state is None:
            return Missing("state")
        if bench is None or not (at_step or self.step):
            bench = Bench(material, self.model, self.folds)
        if self.state and not at_step:
            bench.restore(self.state)
        answer = self.action(bench)
        _benches.put(key, bench)
        return answer
