"""Remedies: naming one, trying it, and reporting what happened."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lab.evaluate.formatting import METRICS, format_score, score_in_prose
from lab.evaluate.intervals import MeanEstimate
from lab.experiment.result import Result, fit
from lab.experiment.spec import Spec
from lab.i18n.text import Message, joined, mid_sentence, msg, nmsg, verbatim
from lab.instruments.evidence import Evidence
from lab.instruments.instrument import Findings
from lab.instruments.predictions import Predictions
from lab.jobs.progress import Progress
from lab.models.model import ModelConfig
from lab.notices import UserError

# For each kind: its name, as the command line gives it, and the words on its button.
_WORDS = {
    "earlier": (msg("Stop earlier"), msg("Try stopping earlier")),
    "simpler": (msg("Simplify"), msg("Try a simpler model")),
    "flexible": (msg("More flexible"), msg("Try a more flexible model")),
    "more-data": (msg("Add data"), msg("Try more data")),
    "smaller-steps": (msg("Take smaller steps"), msg("Try smaller steps")),
    "class-weights": (msg("Count every class the same"), msg("Try counting every class the same")),
    "best-threshold": (msg("Find the best threshold"), msg("Try a better threshold")),
    "usual-threshold": (msg("Go back"), msg("Try the usual threshold")),
}


@dataclass(frozen=True)
class Remedy:
    kind: str
    changes: Message  # every one that it makes
    spec: Spec
    advice: Message | None = None  # the model's own plain words for the change

    @property
    def label(self) -> Message:
        return msg("{remedy}: {changes}", remedy=_WORDS[self.kind][0], changes=self.changes)

    @property
    def action(self) -> Message:
        return msg("Try this: {advice}", advice=self.advice) if self.advice else _WORDS[self.kind][1]

    @property
    def description(self) -> Message:
        return msg("{remedy}: {changes}", remedy=self.advice, changes=self.changes) if self.advice else self.label

    @classmethod
    def of(cls, kind: str, spec: Spec, present: Spec) -> "Remedy":
        model, same_kind, changes = spec.model, spec.model.key == present.model.key, list[str]()
        if spec.data != present.data:
            changes.append(nmsg("{count:,} point", "{count:,} points", getattr(spec.data, "points", 0)))
        changes += [] if same_kind else [mid_sentence(model.title)]
        changes += model.changes_from(present.model if same_kind else type(model)(), spec.dataset.task)
        if getattr(present.model, "earlier_rates", ()) and same_kind and model == model.restarted():
            changes.append(msg("one learning rate throughout"))
        if spec.scoring.threshold != present.scoring.threshold:
            value = verbatim(spec.format_threshold(spec.scoring.threshold))
            changes.append(value if kind == "best-threshold" else msg("threshold {threshold}", threshold=value))
        return cls(kind, joined(changes, ", "), spec)

    @classmethod
    def with_model(cls, kind: str, model: ModelConfig, present: Spec) -> "Remedy":
        remedy = cls.of(kind, present.with_model(model), present)
        return replace(remedy, advice=present.model.remedy_title(model)) if kind in ("simpler", "flexible") else remedy

    @classmethod
    def with_threshold(cls, kind: str, threshold: float, present: Spec) -> "Remedy":
        return cls.of(kind, present.having(scoring=present.scoring.changed(threshold=threshold)), present)


@dataclass(frozen=True)
class RemedyOutcome:
    findings: Findings
    sentence: Message
    details: tuple[Message, ...] = ()


def find_best_threshold(result: Result, progress: Progress) -> float:
    """On held-out predictions for rows outside the test set."""
    evidence = Evidence(result, progress)
    if not np.isfinite(evidence.own.outputs).all() or len(np.unique(evidence.own.targets)) < 2:
        raise UserError(msg("To choose a threshold, the lab needs validation rows of both classes. Change the split."))
    return evidence.best_threshold


def try_remedy(result: Result, remedy: Remedy, progress: Progress) -> RemedyOutcome:
    """The score after is the very one that the learner gets by keeping the remedy."""
    spec = result.spec
    if not len(spec.parts.validation):
        raise UserError(msg("To try a change, the lab needs validation rows. Change the split."))
    if remedy.spec.for_training == spec.for_training:
        tried = replace(result, spec=remedy.spec)
    elif (tried := fit(remedy.spec, result.remote.executor, progress, record=False)).diverged:
        return RemedyOutcome(
            {"before": result.headline("validation"), "after": math.nan}, msg("It did not help. Training failed.")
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
    sentence, details = _findings_in_words(lead, found, spec.metric, len(before.targets))
    if remedy.spec.scoring.threshold not in (0.5, spec.scoring.threshold):
        old, new = (
            np.sum((each.labels == spec.decision.positive) & (each.labels != each.targets)) for each in (before, after)
        )
        details += [
            msg("The number of false alarms went from {before:,} to {after:,}.", before=old, after=new),
            msg("These rows helped to choose the threshold. So on new rows it may help a little less."),
        ]
    return RemedyOutcome(found, sentence, tuple(details))


def _findings_in_words(lead: MeanEstimate, found: Findings, metric: str, rows: int) -> tuple[Message, list[Message]]:
    scores = {when: score_in_prose(metric, found[when]) for when in ("before", "after")}
    details = []
    if has_losses := "loss_before" in found and "loss_after" in found and found["loss_before"] != found["loss_after"]:
        losses = {when: format_score("loss", found[f"loss_{when}"]) for when in scores}
        details.append(msg("The loss (the model's measure of error) went from {before} to {after}.", **losses))
    if abs(lead.size) > 2 * lead.error:
        finding = msg("It helped.") if lead.size > 0 else msg("It made the score worse.")
    elif has_losses and found["loss_after"] < 0.8 * found["loss_before"]:
        name = mid_sentence(METRICS[metric])
        finding = msg("It lowered the loss, but did not clearly improve the {score_name}.", score_name=name)
    else:
        finding = msg("It may have helped.") if lead.size > 0 else msg("It did not help.")
        details.append(
            nmsg(
                "With {count:,} validation row, a change of this size can be luck.",
                "With {count:,} validation rows, a change of this size can be luck.",
                rows,
            )
        )
    return joined([finding, msg("The validation score went from {before} to {after}.", **scores)]), details
