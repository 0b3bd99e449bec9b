"""Trying a remedy, and reporting what happened."""

from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd

from lab.data.dataset import Rows
from lab.experiment.material import Material, material_for
from lab.instruments.case import Result
from lab.instruments.diagnosis import Cure
from lab.instruments.evidence import Lead, Showing
from lab.instruments.instrument import said
from lab.instruments.trial import Trial
from lab.jobs.runner import Runner
from lab.models.losses import row_losses
from lab.notices import Refusal
from lab.prepare.folds import Fold


class Treatment:
    """Before and after are scored on the same validation rows, also when rows are added."""

    def __init__(self, result: Result, cure: Cure) -> None:
        if not len(result.spec.parts.validation):
            raise Refusal("A remedy is tried on the validation rows, and this split has none.")
        self.result, self.cure, self.progress = result, cure, [0.0]
        self.showings: tuple[Showing, Showing] | None = None

    def stacks(self) -> list[tuple[int, ...]]:
        return [(0,)]

    def _material(self) -> Material:
        spec, material = self.result.spec, material_for(self.result.spec)
        added = len(self.cure.spec.parts.train) - len(spec.parts.train)
        if not (added and (fresh := spec.data.fresh(added))):
            return material
        features = pd.concat([material.rows.features, fresh.features], ignore_index=True)
        rows = Rows(features, np.append(material.rows.targets, fresh.targets))
        return replace(
            material, key=f"{material.key} +{added}", rows=rows, folds=[Fold(material.folds[0].held_out, len(rows))]
        )

    def run(self, stack: tuple[int, ...], runner: Runner, stop: Event) -> None:
        result, trial = self.result, Trial(None, self._material(), self.cure.spec.model)
        (after,) = trial.run(runner, stop, lambda share: self.progress.__setitem__(0, 0.99 * share))
        targets = result.spec.rows("validation").targets
        self.showings = Showing(result.outputs(result.step, "validation"), targets), Showing(after.outputs, targets)
        self.progress = [1.0]

    @property
    def findings(self) -> dict[str, float]:
        assert self.showings
        found = {}
        for name, showing, spec in zip(
            ("before", "after"), self.showings, (self.result.spec, self.cure.spec), strict=True
        ):
            found[name] = showing.score
            if spec.loss == "cross-entropy":
                found[f"loss_{name}"] = float(row_losses(showing.outputs, showing.targets, spec.loss).mean())
        return found

    @property
    def sentence(self) -> str:
        assert self.showings
        (before, after), found = self.showings, self.findings
        classifies = before.outputs.ndim == 2
        if not np.isfinite(after.score):
            return "It did not help: training diverged."
        lead = after.lead_over(before) if np.isfinite(before.score) else Lead(np.inf, 0)
        text = f"Validation went from {said(before.score, classifies)} to {said(after.score, classifies)}"
        if "loss_before" in found and "loss_after" in found:
            text += f", and its loss from {found['loss_before']:.3g} to {found['loss_after']:.3g}"
        if abs(lead.size) > 2 * lead.error:
            return f"{'It helped' if lead.size > 0 else 'It made the score worse'}. {text}."
        if "loss_before" in found and found.get("loss_after", np.inf) < 0.8 * found["loss_before"]:
            return (
                f"It lowered the loss, but did not clearly {'raise' if lead.size > 0 else 'help'} the accuracy. {text}."
            )
        start = "It may have helped" if lead.size > 0 else "It did not help"
        return f"{start}. {text}; on {len(after.targets):,} rows, luck could explain that."
