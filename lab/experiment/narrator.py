"""One sentence on what a run is doing at a step, and the moments to mark on its chart."""

from dataclasses import dataclass
from threading import Lock

from lab.caches import weak_key_cache
from lab.evaluate.formatting import METRICS
from lab.experiment.phases import Context, Phase, Phases, Scores
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.i18n.text import Message, mid_sentence, msg

_FEWEST_ROWS = 10
_SENTENCES = {
    "starting": msg("It has not learned anything yet."),
    "begun": msg("Training has only just begun."),
    "learning": msg("It is still learning: it keeps getting better on new rows."),
    "slow": msg("It is learning, but it is not yet much better than guessing."),
    "stuck": msg("It is stuck: it is hardly better than guessing, even on its training rows."),
    "level": msg("It is not getting much better on new rows now."),
    "parted": msg("It now fits its training rows better than new rows."),
    "too-sure": msg("It is right about as often as before, but now it is too sure of its wrong answers."),
    "memorising": msg("It is memorising: it has become better on its training rows, but worse on new rows."),
    "only-memorising": msg("It is only memorising: on new rows, it is hardly better than guessing."),
    "too-large": msg("The steps are too large, so the loss jumps up and down: a smaller learning rate is steadier."),
    "overshot": msg("The steps were too large, and it has not recovered: start again with a smaller learning rate."),
    "diverged": msg("The steps were far too large, so the loss exploded and training stopped."),
    "averaging": msg("Each new tree adds a vote, and more votes give steadier answers."),
    "steady": msg("More trees change little now, and they do not make a forest memorise more."),
    "steady-gap": msg("It fits its training rows better than new rows, but more trees do not make that worse."),
    "unchecked": msg("There are no validation rows, so we cannot tell how well it does on new rows."),
    "few-rows": msg("There are too few validation rows to tell how well it does on new rows."),
    "fitted": msg("This model learns in one step, so there is no curve to watch."),
    "fitted-guessing": msg("It learned in one step, but it is hardly better than guessing."),
}
_AT_THE_END = {
    "begun": msg("Training was too short to show whether it gets better."),
    "learning": msg("It was still getting better on new rows when training ended."),
}
_MARK_KINDS: dict[Phase, str] = {"only-memorising": "memorising", "overshot": "too-large"}
_MARK_LABELS = {
    "parted": msg("Better on training rows"),
    "too-sure": msg("Too sure of mistakes"),
    "memorising": msg("Memorising"),
    "too-large": msg("Steps too large"),
    "diverged": msg("The loss explodes"),
}
_ABOUT_TRAINING_ROWS = ("starting", "begun", "slow", "stuck", "too-large", "overshot")


@dataclass(frozen=True)
class Mark:
    step: int
    kind: str
    label: Message


@dataclass(frozen=True)
class Narration:
    kind: str
    sentence: Message
    marks: tuple[Mark, ...] = ()


def narrate(run: Run, step: int) -> Narration:
    """It reads no later step, so going back along the curves tells the same story as the live run did."""
    step, narrator = min(step, run.step), _narrator_of(run.spec)
    rows, at_end = narrator.context.held_rows, run.finished and step == run.step
    one_step = at_end and step == 1 and run.spec.model.refits_at_once
    phase, began = narrator.phase_at(run, min(step, run.last_usable_step))
    told = {each: at for each, at in began.items() if rows >= _FEWEST_ROWS or each in _ABOUT_TRAINING_ROWS}
    if run.diverged and step == run.step:
        return _narration("diverged", (*_marks(told), Mark(step, "diverged", _MARK_LABELS["diverged"])))
    if step and rows < _FEWEST_ROWS and (one_step or phase not in _ABOUT_TRAINING_ROWS):
        return _narration("few-rows" if rows else "unchecked", _marks(told))
    if one_step:
        return _one_step(run, narrator.context)
    if at_end and phase in _AT_THE_END:
        return Narration(phase, _AT_THE_END[phase], _marks(told))
    return _narration(phase, _marks(told))


def _narration(kind: str, marks: tuple[Mark, ...] = ()) -> Narration:
    return Narration(kind, _SENTENCES[kind], marks)


def _marks(began: dict[Phase, int]) -> tuple[Mark, ...]:
    """One of each kind, where it first began."""
    marks: dict[str, Mark] = {}
    for phase, step in began.items():
        if (kind := _MARK_KINDS.get(phase, phase)) in _MARK_LABELS:
            marks.setdefault(kind, Mark(step, kind, _MARK_LABELS[kind]))
    return tuple(marks.values())


def _one_step(run: Run, context: Context) -> Narration:
    """It names the score, as the learner may have put another one on the cards."""
    scores, baseline = Scores(*run.curves[1].tolist()), context.baseline
    name = mid_sentence(METRICS[run.spec.curve_metric])
    if not run.spec.curves_hold_score or context.weighted:
        return _narration("fitted")
    if context.has_gap(scores):
        text = msg(
            "It learned in one step, and its {score} is higher on its training rows than on new rows.", score=name
        )
        return Narration("fitted-gap", text)
    if max(scores.training_score - baseline.training_score, scores.held_score - baseline.held_score) < 0.03:
        return _narration("fitted" if scores.training_loss < 0.97 * baseline.training_loss else "fitted-guessing")
    if abs(scores.training_score - scores.held_score) < 0.03:
        text = msg("It learned in one step, and its {score} is about the same on training and new rows.", score=name)
        return Narration("fitted-close", text)
    return _narration("fitted")


class _Narrator:
    """What has been read of one experiment's curves. It must not hold the spec, which is its key in a weak cache."""

    def __init__(self, context: Context) -> None:
        self.context, self._phases, self._lock = context, Phases(context), Lock()

    def phase_at(self, run: Run, step: int) -> tuple[Phase, dict[Phase, int]]:
        with self._lock:
            if not self._phases.fits(run.curves, step):
                self._phases = Phases(self.context)
            return self._phases.at(run.curves, step)


@weak_key_cache
def _narrator_of(spec: Spec) -> _Narrator:
    training, held = spec.baseline(spec.rows("training").targets), spec.baseline()
    metric, model, classifies = spec.curve_metric, spec.model, bool(spec.dataset.classes)
    context = Context(
        baseline=Scores(training["loss"] or 1, held["loss"] or 1, training[metric] or 0, held[metric] or 0),
        held_rows=len(spec.parts.validation),
        classifies=classifies,
        noisy=not model.refits_at_once,
        has_rate="learning_rate" in model.controls(),
        averages=not model.steps_add_flexibility,
        weighted=classifies and model.class_weights == "balanced",
    )
    return _Narrator(context)
