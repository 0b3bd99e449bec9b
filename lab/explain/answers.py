"""A model's answer as one number, which can be averaged and shared out among columns."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lab.evaluate.formatting import number
from lab.experiment.spec import Spec
from lab.i18n.text import Message, joined, msg, numeral
from lab.notices import shortened


@dataclass(frozen=True)
class AnswerScale:
    kind: Literal["amount", "chance", "decision value"]
    subject: str  # the target, or the class
    label: int = 0

    @classmethod
    def of(cls, spec: Spec, label: int | None = None) -> "AnswerScale":
        """For that class, or else for the positive one."""
        if not (classes := spec.dataset.classes):
            return cls("amount", spec.dataset.target)
        label = min(spec.decision.positive, len(classes) - 1) if label is None else label
        # A class called 1 or Yes means nothing without the target's name.
        name = (
            joined([shortened(spec.dataset.target, 25), classes[label]], " = ")
            if len(classes[label]) <= 5
            else classes[label]
        )
        subject = name if spec.dataset.columns else classes[label]
        return cls("chance" if spec.model.gives_probabilities else "decision value", subject, label)

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        outputs = outputs.astype(float)
        if self.kind == "amount":
            return outputs
        if self.kind == "chance":
            return np.exp(outputs[:, self.label])
        return outputs[:, self.label] - (outputs[:, 1 - self.label] if outputs.shape[1] == 2 else outputs.mean(axis=1))

    @property
    def name(self) -> Message:
        """`mid_sentence` would not do for it, as the subject may hold capitals."""
        subject = shortened(self.subject, 40)
        if self.kind == "amount":
            return msg("the predicted {target}", target=subject)
        if self.kind == "chance":
            return msg("the chance of '{name}'", name=subject)
        return msg("the decision value for '{name}'", name=subject)

    @property
    def title(self) -> Message:
        subject = shortened(self.subject, 40)
        if self.kind == "amount":
            return msg("Predicted {target}", target=subject)
        if self.kind == "chance":
            return msg("Chance of '{name}'", name=subject)
        return msg("Decision value for '{name}'", name=subject)

    def format(self, value: float) -> str:
        return numeral(value, ".0%") if self.kind == "chance" else number(value)

    def decimals(self, values: np.ndarray) -> int:
        """Enough to tell these answers apart. For a chance, they count in percentage points."""
        if self.kind == "chance":
            return 1
        size = float(np.ptp(values)) or float(abs(values).max()) or 1
        return min(12, max(0, 2 - math.floor(math.log10(size))))

    def units(self, values: np.ndarray | float, decimals: int) -> np.ndarray:
        """In steps of the last digit shown."""
        return np.asarray(values) * 10.0 ** (decimals + 2 * (self.kind == "chance"))

    def written(self, units: float, decimals: int, change: bool = False) -> Message:
        sign = "+" if change and round(units) else ""
        if self.kind == "chance" and not change:
            return numeral(round(units) / 10 ** (decimals + 2), f"z,.{decimals}%", "−")
        return numeral(round(units) / 10**decimals, f"{sign}z,.{decimals}f", "−")


def rounded_to_total(parts: np.ndarray, total: int) -> np.ndarray:
    """Whole numbers near the parts that add up to the total, by the largest remainders. A zero stays zero."""
    whole = np.round(parts)
    short = int(total - whole.sum())
    movable = np.flatnonzero(parts)
    order = movable[np.argsort(np.sign(short) * (whole - parts)[movable], kind="stable")]
    np.add.at(whole, np.resize(order, abs(short) if len(order) else 0), np.sign(short))
    return whole
