"""Remedies: naming one, trying it, and reporting what happened."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lab.evaluate.formatting import METRICS, format_score, score_in_prose
from lab.evaluate.intervals import MeanEstimate
from lab.experiment.result import Result, fit
from lab.experiment.spec import Spec
from lab.i18n.text import mid_sentence
from lab.instruments.evidence import Evidence
from lab.instruments.instrument import Findings
from lab.instruments.predictions import Predictions
from lab.jobs.progress import Progress
from lab.models.model import ModelConfig
from lab.notices import UserError


@dataclass(frozen=True)
class Remedy:
    title: str
    changes: str  # every one that it makes
    spec: Spec

    @property
    def label(self) -> str:
        return f"{self.title}: {self.changes.removeprefix(self.title.split()[-1] + ' ')}"  # no word twice

    @classmethod
    def of(cls, title: str, spec: Spec, present: Spec) -> "Remedy":
        model, same_kind = spec.model, spec.model.key == present.model.key
        changes = [f"{getattr(spec.data, 'points', 0):,} points"] * (spec.data != present.data)
        changes += [] if same_kind else [mid_sentence(model.title)]
        changes += model.changes_from(present.model if same_kind else type(model)(), spec.dataset.task)
        if getattr(present.model, "earlier_rates", ()) and same_kind and model == model.restarted():
            changes.append("one learning rate throughout")
        if spec.scoring.threshold != present.scoring.threshold:
            changes.append(f"threshold {spec.format_threshold(spec.scoring.threshold)}")
        return cls(title, ", ".join(changes), spec)

    @classmethod
    def with_model(cls, title: str, model: ModelConfig, present: Spec) -> "Remedy":
        return cls.of(title, present.with_model(model), present)

    @classmethod
    def with_threshold(cls, title: str, threshold: float, present: Spec) -> "Remedy":
        return cls.of(title, present.having(scoring=present.scoring.changed(threshold=threshold)), present)


@dataclass(frozen=True)
class RemedyOutcome:
    findings: Findings
    sentence: str


def find_best_threshold(result: Result, progress: Progress) -> float:
    """On held-out predictions for rows outside the test set."""
    evidence = Evidence(result, progress)
    if not np.isfinite(evidence.own.outputs).all() or len(np.unique(evidence.own.targets)) < 2:
        raise UserError("A threshold is chosen on validation rows of both classes, and this split lacks them.")
    return evidence.best_threshold


def try_remedy(result: Result, remedy: Remedy, progress: Progress) -> RemedyOutcome:
    """The score after is the very one that the learner gets by keeping the remedy."""
    spec = result.spec
    if not len(spec.parts.validation):
        raise UserError("A remedy is tried on the validation rows, and this split has none.")
    if remedy.spec.for_training == spec.for_training:
        tried = replace(result, spec=remedy.spec)
    elif (tried := fit(remedy.spec, result.remote.executor, progress, record=False)).diverged:
        return RemedyOutcome(
            {"before": result.headline("validation"), "after": math.nan}, "It did not help: training diverged."
        )
    before, after = (
        Predictions.of(result),
        replace(Predictions.of(tried), scorer=replace(spec.scorer, decision=tried.spec.decision)),
    )
    found = {"before": before.score, "after": after.score}
    for name, each in (("loss_before", result), ("loss_after", tried)):
        if spec.dataset.classes and (loss := each.scores("validation")["loss"]) is not None:
            found[name] = loss
    if not np.isfinite(before.merit):
        lead = MeanEstimate(np.inf, 0)
    elif spec.same_rows(remedy.spec):
        lead = after.lead_over(before)
    else:  # more data brings its own validation rows
        errors = (each.mean_of(each.row_merits).error for each in (before, after))
        lead = MeanEstimate(after.merit - before.merit, math.hypot(*errors))
    sentence = _sentence(lead, found, spec.metric, len(before.targets))
    if remedy.spec.scoring.threshold not in (0.5, spec.scoring.threshold):
        alarms = (
            np.sum((each.labels == spec.decision.positive) & (each.labels != each.targets)) for each in (before, after)
        )
        sentence += " False alarms went from {:,} to {:,}.".format(*alarms)
        sentence += " These rows helped to choose the threshold, so new ones may gain a little less."
    return RemedyOutcome(found, sentence)


def _sentence(lead: MeanEstimate, found: Findings, metric: str, rows: int) -> str:
    text = f"Validation went from {score_in_prose(metric, found['before'])} to {score_in_prose(metric, found['after'])}"
    if has_losses := "loss_before" in found and "loss_after" in found and found["loss_before"] != found["loss_after"]:
        text += ", and its loss from {} to {}".format(
            *(format_score("loss", found[f"loss_{n}"]) for n in ("before", "after"))
        )
    if abs(lead.size) > 2 * lead.error:
        return f"{'It helped' if lead.size > 0 else 'It made the score worse'}. {text}."
    if has_losses and found["loss_after"] < 0.8 * found["loss_before"]:
        verb = "raise" if lead.size > 0 else "help"
        return f"It lowered the loss, but did not clearly {verb} the {mid_sentence(METRICS[metric])}. {text}."
    start = "It may have helped" if lead.size > 0 else "It did not help"
    return f"{start}. {text}; on {rows:,} rows, luck could explain that."
