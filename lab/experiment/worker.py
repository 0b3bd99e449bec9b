"""The one job that workers run. They remember recent rows and learners, so that most jobs need carry neither."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from lab.experiment.bench import Bench
from lab.experiment.material import Material
from lab.models.model import Model

T = TypeVar("T")
_REMEMBERED = 3
_materials: OrderedDict[str, Material] = OrderedDict()
_benches: OrderedDict[tuple[object, ...], Bench] = OrderedDict()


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

    def __call__(self) -> T | Missing:
        material = _materials.get(self.material_key, self.material)
        if material is None:
            return Missing("material")
        _remember(_materials, self.material_key, material)
        key = (self.material_key, self.model, self.folds)
        at_step = key in _benches and _benches[key].step == self.step
        if self.step and not at_step and self.state is None:
            return Missing("state")
        # Taken out while in use: an action that fails may leave it half changed.
        bench = _benches.pop(key, None)
        if bench is None or not (at_step or self.step):
            bench = Bench(material, self.model, self.folds)
        if self.state and not at_step:
            bench.restore(self.state)
        answer = self.action(bench)
        _remember(_benches, key, bench)
        return answer


def _remember(memory: OrderedDict[Any, Any], key: object, value: object) -> None:
    memory[key] = value
    memory.move_to_end(key)
    if len(memory) > _REMEMBERED:
        memory.popitem(last=False)
