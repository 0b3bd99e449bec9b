"""An experiment: everything that decides its numbers, seeds included."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

from lab.data.catalog import load
from lab.data.dataset import Dataset, Rows, Source
from lab.models.losses import Loss
from lab.models.model import Model
from lab.notices import Notice
from lab.prepare.inputs import Encoder, InputPlan
from lab.prepare.split import Split, SplitPlan, split_rows
from lab.settings import Settings, digest

Part = Literal["data", "split", "model"]
PARTS: tuple[Part, ...] = ("data", "split", "model")


@lru_cache(maxsize=16)
def split_of(data: Source, plan: SplitPlan) -> Split:
    dataset = load(data)
    return split_rows(dataset.rows.targets, dataset.classes, plan)


@lru_cache(maxsize=12)
def _rows(data: Source, split: SplitPlan, part: str) -> Rows:
    return load(data).rows.take(split_of(data, split).parts[part])


@lru_cache(maxsize=16)
def _input_names(data: Source, split: SplitPlan, plan: InputPlan) -> list[str]:
    return Encoder(_rows(data, split, "training").features, plan).names


@dataclass(frozen=True)
class Spec:
    data: Source
    split: SplitPlan
    model: Model

    @property
    def dataset(self) -> Dataset:
        return load(self.data)

    @property
    def parts(self) -> Split:
        return split_of(self.data, self.split)

    @cached_property
    def key(self) -> str:
        return digest(self.data, self.split, self.model)

    @property
    def loss(self) -> Loss | None:
        """None for a classifier that gives no probabilities."""
        task = self.dataset.task
        return self.model.loss_for(task) if self.model.gives_probabilities or task == "regression" else None

    @property
    def input_names(self) -> list[str]:
        return _input_names(self.data, self.split, self.model.input_plan)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.dataset.notices + self.parts.notices

    def rows(self, part: str) -> Rows:
        return _rows(self.data, self.split, part)

    def having(self, **parts: Any) -> "Spec":
        return replace(self, **parts)

    def same_rows(self, other: "Spec") -> bool:
        return (self.data, self.split) == (other.data, other.split)

    def differences(self, earlier: "Spec") -> list[str]:
        """What changed, in the controls' words."""
        changes = []
        for part in PARTS:
            old, new = getattr(earlier, part), getattr(self, part)
            if type(old) is not type(new):
                changes.append(f"{old.title} → {new.title}")
            else:
                changes += changed_settings(part, old, new)
        return changes


def changed_settings(part: str, old: Settings, new: Settings) -> list[str]:
    return [
        f"{control.label if name != 'seed' else f'{part.capitalize()} seed'}: {control.show(was)} → {control.show(now)}"
        for name, control in new.controls().items()
        if (was := getattr(old, name)) != (now := getattr(new, name))
    ]
