"""Each loss of one prediction, which a slider moves."""

from dataclasses import dataclass

import numpy as np

from lab.evaluate.formatting import number
from lab.figures.losses import TRUE_AMOUNT, loss_curve, loss_of
from lab.i18n.text import _, msg
from lab.models.losses import Loss
from lab.views.blocks import (
    Block,
    Chart,
    Columns,
    NamedValue,
)


@dataclass(frozen=True)
class LossSlider:
    label: str
    low: float
    high: float
    start: float
    across: str
    losses: dict[Loss, str]  # with their names

    def view(self, prediction: float) -> Columns:
        return Columns([1] * len(self.losses), [self._one(prediction, loss) for loss in self.losses])

    def _one(self, prediction: float, loss: Loss) -> list[Block]:
        name, value = self.losses[loss], number(abs(float(loss_of(np.array([prediction]), loss)[0])))
        figure = loss_curve(np.linspace(self.low, self.high, 121), prediction, loss, self.across)
        return [
            NamedValue(name, value),
            Chart(figure, _("How the loss changes with the prediction: {loss}", loss=name)),
        ]


AMOUNT = LossSlider(
    msg("The true amount is {amount:g}. You predict", amount=TRUE_AMOUNT),
    low=30,
    high=70,
    start=60,
    across=msg("Prediction"),
    losses={"l1": msg("L1, the miss"), "l2": msg("L2, the miss squared")},
)
SURENESS = LossSlider(
    msg("The probability you gave the right class"),
    low=0.01,
    high=1.0,
    start=0.8,
    across=msg("Probability"),
    losses={"cross-entropy": msg("Cross-entropy")},
)
