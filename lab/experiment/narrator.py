"""One sentence on what a run is doing at a step, and the moments to mark on its chart."""

from bisect import bisect_right
from dataclasses import dataclass
from threading import Lock

import numpy as np

from lab.caches import weak_key_cache
from lab.experiment.phases import READING_STEPS, History, Yardstick
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.i18n.text import Message, msg
from lab.models.losses import HELD_SCORE, TRAIN_SCORE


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


_SENTENCES = {
    "starting": msg("It has not learned anything yet."),
    "learning": msg("It is still learning: it keeps getting better on rows that it has not seen."),
    "slow": msg("It is learning very slowly, and is not yet better than guessing."),
    "stuck": msg("It is stuck: it does no better than guessing, even on the training rows."),
    "level": msg("The curves are flat now, so more training changes little."),
    "parted": msg("The curves have parted: it does better on its training rows than on new rows."),
    "too-sure": msg("It is growing too sure: it gets about as many new rows right, but its mistakes cost more."),
    "memorising": msg("It is memorising: it gets better on its training rows, and worse on new rows."),
    "too-large": msg("The steps are too large, so the loss jumps up: try a smaller learning rate."),
    "diverged": msg("The steps were far too large, so the loss exploded and training stopped."),
    "unchecked": msg("Without validation rows, nobody can tell how well it does on new rows."),
    "fitted": msg("It learned in one step, and does about as well on new rows as on its training rows."),
    "fitted-gap": msg("It learned in one step, and does better on its training rows than on new rows."),
}
_MARKS = {
    "parted": msg("The curves part"),
    "too-sure": msg("Too sure"),
    "memorising": msg("Memorising"),
    "too-large": msg("Steps too large"),
    "diverged": msg("The loss explodes"),
}


class _Histories:
    """The history after each reading of one experiment's curves, worked out once."""

    def __init__(self, spec: Spec) -> None:
        self.yardstick, self._lock = _yardstick(spec), Lock()
        self._known: list[tuple[History, bytes]] = [(History(), b"")]

    def at(self, curves: np.ndarray, step: int) -> History:
        count = bisect_right(READING_STEPS, step)
        with self._lock:
            known = self._known
            last = min(count, len(known)) - 1
            if last and known[last][1] != curves[READING_STEPS[last]].tobytes():  # saved on another computer
                del known[1:]
            while len(known) < count:
                row = curves[READING_STEPS[len(known)]].tobytes()
                known.append((known[-1][0].extended(curves, self.yardstick), row))
            return known[count - 1][0]


@weak_key_cache
def _histories(spec: Spec) -> _Histories:
    return _Histories(spec)


def _yardstick(spec: Spec) -> Yardstick:
    training, held = spec.baseline(spec.rows("training").targets), spec.baseline()
    return Yardstick(
        classifies=bool(spec.dataset.classes),
        training_rows=len(spec.parts.train),
        held_rows=len(spec.parts.validation),
        training_loss=training["loss"] or 1,
        held_loss=held["loss"] or 1,
        training_score=training[spec.curve_metric] or 0,
        held_score=held[spec.curve_metric] or 0,
        noisy=not spec.model.refits_at_once,
        can_memorise=spec.model.steps_add_flexibility,
        shifts_probabilities=spec.model.class_weights == "balanced",
    )


def narrate(run: Run, step: int) -> Narration:
    """It reads no later step, so a replay tells the same story as the live run did."""
    step, histories = min(step, run.step), _histories(run.spec)
    history = histories.at(run.curves, min(step, run.last_usable_step))
    kind: str = history.phase
    marks = tuple(Mark(began, phase, _MARKS[phase]) for phase, began in history.began if phase in _MARKS)
    if run.diverged and step == run.step:
        kind, marks = "diverged", (*marks, Mark(step, "diverged", _MARKS["diverged"]))
    elif step and not histories.yardstick.held_rows and kind in ("learning", "level"):
        kind = "unchecked"
    elif step and run.spec.model.steps == 1:
        kind = "fitted-gap" if histories.yardstick.has_gap(*run.curves[1, [TRAIN_SCORE, HELD_SCORE]]) else "fitted"
    return Narration(kind, _SENTENCES[kind], marks)
