"""A verdict on a trained model. docs/overfitting.md gives the thresholds."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lab.data.generated import Generated
from lab.evaluate.formatting import METRICS, format_score, number
from lab.evaluate.metrics import Decision
from lab.evaluate.scoring import ONE_CLASS
from lab.evaluate.threshold import best_threshold
from lab.experiment.result import Result
from lab.i18n.text import Message, joined, mid_sentence, msg, nmsg
from lab.instruments.evidence import Evidence, ranks_well
from lab.instruments.predictions import Predictions
from lab.instruments.remedy import Remedy
from lab.instruments.verdict import Verdict
from lab.jobs.progress import Progress
from lab.models.classical.forest import Forest
from lab.models.classical.linear import Linear
from lab.models.model import ModelConfig
from lab.notices import listed, percent
from lab.screening.wording import wording

_FEWEST_ROWS, _PLENTY_OF_ROWS = 30, 300
_MORE_ROWS = 4
_WIDE_GAP = 0.15
_SECONDS_TO_ORDER_REMEDIES, _SECONDS_TO_TRY_A_RATE = 0.6, 20
_OVERFITTING = msg("Slightly overfitting"), msg("Clearly overfitting"), msg("Badly overfitting")
_OVERCONFIDENT = msg("Slightly overconfident"), msg("Clearly overconfident"), msg("Badly overconfident")
_UNDERFITTING = msg("Slightly underfitting"), msg("Clearly underfitting"), msg("Badly underfitting")
_TOO_LITTLE_DATA = msg("Too little data to tell")


def _best_first(evidence: Evidence, models: Iterable[ModelConfig], seconds: float) -> list[ModelConfig]:
    """Those that are too slow to try come last."""
    tried = {model: evidence.predictions_of(model, seconds) for model in models if model != evidence.model}
    return sorted(tried, key=lambda model: -found.merit if (found := tried[model]) else np.inf)


def _simplified(evidence: Evidence, model: ModelConfig) -> Remedy:
    kind = "earlier" if model == evidence.earlier_model else "simpler"
    return Remedy.with_model(kind, model, evidence.result.spec)


def _simpler_remedies(evidence: Evidence, best: ModelConfig) -> tuple[Remedy, ...]:
    models = dict.fromkeys([best, *_best_first(evidence, evidence.simpler, 3)])
    return *(_simplified(evidence, model) for model in models), *_more_data(evidence)


def _more_data(evidence: Evidence) -> tuple[Remedy, ...]:
    spec = evidence.result.refit_spec
    if not (isinstance(data := spec.data, Generated) and _MORE_ROWS * data.points <= 20_000):
        return ()
    return (
        Remedy.of("more-data", spec.having(data=data.changed(points=_MORE_ROWS * data.points)), evidence.result.spec),
    )


def _graded(size: float, titles: tuple[Message, Message, Message]) -> Message:
    return titles[0 if size < 0.04 else 1 if size < 0.12 else 2]


def _calmer(model: ModelConfig) -> ModelConfig:
    return model.restarted().changed(learning_rate=min(0.01, getattr(model, "learning_rate") / 10))  # noqa: B009


def _diverged(evidence: Evidence) -> Verdict | None:
    if not evidence.result.diverged:
        return None
    spec = evidence.result.spec
    has_rate = getattr(spec.model, "learning_rate", 0) > 1e-6
    remedies = (Remedy.with_model("smaller-steps", _calmer(spec.model), spec),) if has_rate else ()
    reason = msg("The loss measures the model's error. It became too large to calculate with.")
    return Verdict("diverged", msg("Diverged"), (reason,), remedies)


def _nothing_held_out(evidence: Evidence) -> Verdict | None:
    if np.isfinite(evidence.own.merit):
        return None
    reason = msg("There are no validation rows, or they all have the same answer. Change the split.")
    return Verdict("no-validation", _TOO_LITTLE_DATA, (reason,))


def _rate_too_high(evidence: Evidence) -> Verdict | None:
    """Steps that overshoot look like a model that is too simple, until smaller ones fit the training rows better."""
    model, own = evidence.model, evidence.own
    if model.refits_at_once or getattr(model, "learning_rate", 0) < 0.05 or evidence.training_merit > 0.98:
        return None
    calmer = evidence.predictions_of(_calmer(model), _SECONDS_TO_TRY_A_RATE)
    if (
        not (calmer and calmer.lead_over(own).beyond(0.03, 2))
        or own.scorer.merit(calmer.training) <= evidence.training_merit
    ):
        return None
    reason = msg(
        "The learning rate sets the size of each step. With a lower one, the same network scores {score}.",
        score=evidence.format(calmer.score),
    )
    remedy = Remedy.with_model("smaller-steps", _calmer(model), evidence.result.spec)
    return Verdict("learning-rate", msg("The learning rate is too high"), (evidence.scores, reason), (remedy,))


def _only_recognises(evidence: Evidence) -> Verdict | None:
    """Under a split by group or by time: it does well on shuffled rows, and not on new ones."""
    if (spec := evidence.spec).split.by == "random":
        return None
    own = evidence.own
    ahead = evidence.beats_guessing(own)
    if (ahead and spec.split.by == "group") or not (shuffled := evidence.shuffled):
        return None
    luck = 1.5 * evidence.gap.error if spec.split.by == "group" else 0
    judged = {} if evidence.classifies else {"metric": "r2"}  # so that the cause is named under any score
    if shuffled.scored_by(**judged).merit - own.scored_by(**judged).merit < max(
        2 * _WIDE_GAP if ahead else _WIDE_GAP, luck
    ):
        return None
    words, models = (
        wording(spec.dataset, spec.split),
        [*evidence.simpler, Linear(class_weights=spec.model.class_weights)],
    )
    values = {"known_rows": words.met, "score": evidence.format(shuffled.score)}
    if spec.split.by == "time":
        reason = msg("On {known_rows}, a model can score {score}. But the pattern changes over time.", **values)
    else:
        reason = msg("On {known_rows}, a model can score {score} just by recognising them.", **values)
    tried = _best_first(evidence, models, _SECONDS_TO_ORDER_REMEDIES)
    remedies = tuple(
        Remedy.with_model("simpler", model, evidence.result.spec)
        for model in tried
        if (found := evidence.predictions_of(model, _SECONDS_TO_ORDER_REMEDIES))
        and found.lead_over(own).beyond(0.1, 1)
        and found.merit > max(0, evidence.baseline.merit)
    )
    if ahead and own.merit > 0:
        title = msg("It is much worse on {new_rows}", new_rows=words.new)
    else:
        title = msg("It fails on {new_rows}", new_rows=words.new)
    return Verdict("drift" if spec.split.by == "time" else "recognises", title, (evidence.scores, reason), remedies)


def _overfitting(evidence: Evidence) -> Verdict | None:
    if not evidence.gap.beyond(0.03, 2 if evidence.classifies else 1):
        return None
    found = evidence.simpler_predictions
    leads = {model: each.lead_over(evidence.own) for model, each in found.items()}
    # A few wild misses make a squared error's spread large, and are themselves the sign of overfitting.
    errors = 1.1 if evidence.gap.size > _WIDE_GAP and evidence.is_informed else 1.6  # a wide gap is evidence of its own
    least, baseline = 0.015 if evidence.classifies else 0.04, evidence.baseline
    better = [model for model, lead in leads.items() if lead.beyond(least, errors) or lead.beyond(0.2, 0.9)]
    if evidence.gap.beyond(2 * _WIDE_GAP, 4) and evidence.is_informed:
        better = [model for model, lead in leads.items() if lead.size > least]
    only_guesses = not evidence.is_informed and not baseline.lead_over(evidence.own).beyond(0.1, 2)
    if only_guesses or evidence.spec.metric in ONE_CLASS:  # among guessers, one wins by luck
        better = [model for model in better if evidence.beats_guessing(found[model])]
    if not better:
        return None
    best = max(better, key=lambda model: leads[model].size)
    remedies = _simpler_remedies(evidence, best)
    reason = msg(
        "A simpler or earlier model ({changes}) scores {score}.",
        changes=remedies[0].changes,
        score=evidence.format(found[best].score),
    )
    title = _graded(max(leads[best].size, evidence.gap.size / 4), _OVERFITTING)
    return Verdict("overfitting", title, (evidence.scores, reason), remedies)


def _misses_rare_class(evidence: Evidence) -> Verdict | None:
    """It tells the classes apart, but the rare one hardly ever wins the vote."""
    spec, own, present = evidence.spec, evidence.own, evidence.result.spec
    if not ranks_well(own) or spec.scoring.threshold != 0.5 or spec.metric == "auc":
        return None
    ahead, rare = evidence.beats_guessing(own), spec.dataset.rare_class
    if ahead and (rare is None or spec.metric in ("accuracy", "precision")):
        return None
    if rare is None and _underfitting(evidence):  # then a better model is the answer, not another threshold
        return None
    tried, weighted = dict[Remedy, Predictions](), evidence.model.changed(class_weights="balanced")
    if len(spec.dataset.classes) == 2:
        metric = "balanced_accuracy" if spec.metric == "accuracy" else spec.metric
        threshold = best_threshold(own.outputs, own.targets, spec.decision.positive, metric)
        moved = own.scored_by(decision=Decision(spec.decision.positive, threshold))
        tried[Remedy.with_threshold("best-threshold", threshold, present)] = moved
    if weighted != evidence.model and (found := evidence.predictions_of(weighted)):
        tried[Remedy.with_model("class-weights", weighted, present)] = found
    judged = {"metric": "balanced_accuracy"} if spec.metric == "accuracy" else {}
    leads = {remedy: each.scored_by(**judged).lead_over(own.scored_by(**judged)) for remedy, each in tried.items()}
    if not any(lead.beyond(0.05, 2.5 if ahead else 1) for lead in leads.values()):
        return None
    label = int(np.where(counts := np.bincount(own.targets), counts, np.inf).argmin()) if rare is None else rare
    actual, name = own.targets == label, listed([spec.dataset.classes[label]])
    hits, area = np.sum(own.labels[actual] == label), own.scored_by(metric="auc").score
    found_rows = nmsg(
        "It finds {found:,} of the {count:,} row that is {name}.",
        "It finds {found:,} of the {count:,} rows that are {name}.",
        actual.sum(),
        found=hits,
        name=name,
    )
    order = msg(
        "But the features do help. Its AUC (how well it puts the rows in order) is {auc}, and guessing gets 0.5.",
        auc=format_score("auc", area),
    )
    remedies = tuple(sorted(leads, key=lambda remedy: -leads[remedy].size))
    title = msg("It misses the smaller class") if rare is None else msg("It misses the rare class")
    return Verdict("rare-class", title, (evidence.scores, found_rows, order), remedies)


def _overconfident(evidence: Evidence) -> Verdict | None:
    model = evidence.spec.model
    if not (evidence.classifies and model.gives_probabilities) or model.class_weights == "balanced":
        return None  # class weights shift the probabilities on purpose
    if not (evidence.is_informed and _excess(evidence.own)):
        return None
    own, found = evidence.own, evidence.simpler_predictions
    savings = {model: own.mean_of(own.losses - each.losses) for model, each in found.items()}
    better = [model for model, saving in savings.items() if saving.beyond(0.2 * own.losses.mean(), 1.3)]
    if own.scorer.metric != "accuracy":  # a lower loss can come from never saying the rare class
        better = [model for model in better if not own.lead_over(found[model]).beyond(0.02, 1)]
    if not better:
        return None
    best = max(better, key=lambda model: found[model].merit)
    remedies = _simpler_remedies(evidence, best)
    right, theirs = (percent(np.mean(each.labels == each.targets)) for each in (own, found[best]))
    sureness = msg(
        "On rows that it did not learn from, it is {sure} sure on average. But it is right for only {right} of them.",
        sure=percent(own.confidence.mean()),
        right=right,
    )
    simpler = msg(
        "A simpler or earlier model ({changes}) has a {saving:.0%} lower loss (its measure of error). "
        "It is right for {right} of the rows.",
        changes=remedies[0].changes,
        saving=savings[best].size / own.losses.mean(),
        right=theirs,
    )
    reasons = evidence.scores, sureness, simpler
    return Verdict("overconfident", _graded(_excess(own), _OVERCONFIDENT), reasons, remedies)


def _excess(own: Predictions) -> float:
    """How much surer it is than right, if clearly."""
    excess = own.mean_of(own.confidence - (own.labels == own.targets))
    return excess.size * excess.beyond(0.015, 1.6)


def _costly_threshold(evidence: Evidence) -> Verdict | None:
    """Without this, the score that a learner gave up on purpose would pass for a weak model."""
    spec = evidence.result.spec
    usual = evidence.own.scored_by(decision=Decision(spec.decision.positive))
    if not usual.lead_over(evidence.own).beyond(0.01, 2):
        return None
    reason = msg(
        "At the usual threshold of {threshold}, it scores {score}. "
        "Your threshold can still be the better one, if one kind of mistake is worse than the other.",
        threshold=spec.format_threshold(0.5),
        score=evidence.format(usual.score),
    )
    title = msg("The threshold costs {score_name}", score_name=mid_sentence(METRICS[spec.metric]))
    return Verdict(
        "threshold", title, (evidence.scores, reason), (Remedy.with_threshold("usual-threshold", 0.5, spec),)
    )


def _underfitting(evidence: Evidence) -> Verdict | None:
    if evidence.training_merit > 0.98:  # no flexibility is lacking
        return None
    leads = {model: each.lead_over(evidence.own) for model, each in evidence.references.items()}
    better = [model for model, lead in leads.items() if lead.beyond(max(0.03, evidence.gap.size / 2), 2)]
    if evidence.own.merit < evidence.baseline.merit or evidence.spec.metric in ONE_CLASS:
        # Beating a model that is worse than guessing shows no pattern.
        better = [model for model in better if evidence.beats_guessing(evidence.references[model])]
    if not better:
        return None
    best = max(better, key=lambda model: leads[model].size)
    reason = msg(
        "A more flexible model ({model}) scores {score}.",
        model=mid_sentence(best.summary),
        score=evidence.format(evidence.references[best].score),
    )
    models = [*evidence.model.more_flexible(), Forest(smallest_leaf=3, class_weights=evidence.model.class_weights)]
    remedies = tuple(
        Remedy.with_model("flexible", model, evidence.result.spec)
        for model in _best_first(evidence, models, _SECONDS_TO_ORDER_REMEDIES)
    )
    return Verdict("underfitting", _graded(leads[best].size, _UNDERFITTING), (evidence.scores, reason), remedies)


def _no_better_than_baseline(evidence: Evidence) -> Verdict | None:
    if evidence.rows < 2 * _FEWEST_ROWS or evidence.beats_guessing(evidence.own) or evidence.best_auc:
        return None
    if any(evidence.beats_guessing(each, 2.3) for each in evidence.references.values()) or _scarce(evidence):
        return None
    if evidence.spec.split.give_aways:
        cause = msg("The features that are not set aside may say little about the target.")
    else:
        cause = msg("The features may say little about the target.")
    others = msg("No other model that the lab tried clearly beats the baseline.")
    reasons = evidence.scores, evidence.baseline_score, others, *(_outliers(evidence) or [cause])
    return Verdict("no-better-than-baseline", msg("No better than the baseline"), reasons)


def _scarce(evidence: Evidence) -> Message | None:
    """What there is too little of among plenty of rows."""
    own, dataset = evidence.own, evidence.spec.dataset
    if (rare := dataset.rare_class) is not None and (count := int(np.sum(own.targets == rare))) < _FEWEST_ROWS:
        return nmsg(
            "It is judged on only {count:,} row of the class {name}.",
            "It is judged on only {count:,} rows of the class {name}.",
            count,
            name=listed([dataset.classes[rare]]),
        )
    if own.groups is not None and (count := len(np.unique(own.groups))) < _FEWEST_ROWS // 2:
        return nmsg("It is judged on only {count:,} group.", "It is judged on only {count:,} groups.", count)
    return None


def _outliers(evidence: Evidence) -> tuple[Message, ...]:
    if evidence.classifies or not len(outliers := evidence.outliers):
        return ()
    reason = nmsg(
        "Most of the error comes from {count:,} outlier (a row far from the rest), where {target} is {values}.",
        "Most of the error comes from {count:,} outliers (rows far from the rest), where {target} is {values}.",
        len(outliers),
        target=listed([evidence.spec.dataset.target]),
        values=joined([*map(number, outliers[:5]), "…" * (len(outliers) > 5)], ", "),
    )
    return (reason,)


def _too_little_data(evidence: Evidence) -> Verdict | None:
    ahead = evidence.beats_guessing(evidence.own)
    if evidence.rows >= _FEWEST_ROWS and ahead and evidence.gap.error < (0.06 if evidence.classifies else 0.1):
        return None
    if (scarce := _scarce(evidence)) or evidence.rows < _PLENTY_OF_ROWS:
        if ahead and evidence.spec.loss == "l1" and _outliers(evidence) and evidence.rows >= _FEWEST_ROWS:
            return None  # the outliers widen the interval, and say nothing against the fit
        luck = joined([scarce or "", msg("With so few rows, luck alone can make one model look better than another.")])
        reasons = evidence.scores, luck, *_outliers(evidence)
        return Verdict("too-little-data", _TOO_LITTLE_DATA, reasons, _more_data(evidence))
    if ahead:
        return None
    found = [evidence.scores, evidence.baseline_score]
    if area := evidence.best_auc:
        order = msg(
            "The features do help. One model has an AUC (how well it puts the rows in order) of {auc}.",
            auc=format_score("auc", area),
        )
        found.append(order)
    return Verdict("close-to-baseline", msg("Not clearly above the baseline"), (*found, *_outliers(evidence)))


def _fine(evidence: Evidence) -> Verdict:
    reasons = [evidence.scores, evidence.baseline_score]
    if evidence.own.merit <= evidence.baseline.merit:
        reasons.append(msg("But only this model tells the classes apart."))
    if evidence.gap.beyond(0.03, 2):
        reasons.append(
            msg("The training score is too good. But no simpler model that the lab tried is clearly better.")
        )
    elif evidence.gap.size < _WIDE_GAP:
        reasons.append(msg("The scores on training rows and on new rows are close."))
    reasons += _outliers(evidence) if evidence.spec.loss == "l1" else ()
    if evidence.gap.beyond(_WIDE_GAP, 2):
        return Verdict("memorises", msg("Much memorised, but no simpler model wins"), tuple(reasons))
    return Verdict("fine", msg("Fine"), tuple(reasons))


# In order of precedence.
_DIAGNOSES = (
    *(_diverged, _nothing_held_out, _rate_too_high, _only_recognises, _overfitting, _costly_threshold),
    *(_misses_rare_class, _overconfident, _underfitting, _no_better_than_baseline, _too_little_data),
)


def diagnose(result: Result, progress: Progress) -> Verdict:
    evidence = Evidence(result, progress)
    verdict = next(filter(None, (diagnosis(evidence) for diagnosis in _DIAGNOSES)), None) or _fine(evidence)
    return verdict if verdict.kind in ("diverged", "no-validation") else replace(verdict, gap=evidence.scores_apart)
