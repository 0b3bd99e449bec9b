"""The live view's words and controls."""

import math
from typing import Any

from lab.caches import weak_key_cache
from lab.evaluate.formatting import LOSSES, METRICS, PART_NAMES, SHARES, format_interval, format_score
from lab.evaluate.intervals import wilson_interval
from lab.evaluate.metrics import defined
from lab.experiment.narrator import narrate
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.i18n.text import Message, joined, mid_sentence, msg, nmsg, pmsg
from lab.live.renderer import Frame
from lab.live.story import note, story
from lab.models.losses import HELD_LOSS, HELD_SCORE, TRAIN_LOSS, TRAIN_SCORE
from lab.project.history import Pin
from lab.project.project import Project
from lab.workspace.state import State
from lab.workspace.workspace import STEPS_A_SECOND

_SPEEDS = {
    name: nmsg("{count} a second", "{count} a second", int(rate)) if math.isfinite(rate) else pmsg("speed", "Full")
    for name, rate in STEPS_A_SECOND.items()
}
TRAIN, _FURTHER, _AGAIN = pmsg("button", "Train"), msg("Train further"), msg("Train again")
_FITTED, _NOT_FITTED = msg("Trained"), msg("Not trained")


def page_state(state: State) -> str:
    """Changes whenever the page around the live view has something new to say."""
    entry = state.entry
    ended = entry and not state.training and (entry.run.finished or state.failure)
    settled = entry and ended and (entry.step, bool(state.failure), state.looking_back)
    # A lesson quotes the model on show, also when it is paused.
    quoted = state.project.lesson_step is not None and (state.training or state.shown_step)
    return f"{state.project.spec.key} {state.project.selected} {settled} {quoted}"


def drawn_run(state: State) -> Run | None:
    """A stale run stays on show as long as its rows are the present ones."""
    run = state.run
    return run if run and (not state.stale or run.spec.same_rows(state.project.spec)) else None


def drawn_spec(state: State) -> Spec:
    return state.entry.spec if state.entry and state.stale and drawn_run(state) else state.project.spec


def rescores(spec: Spec) -> bool:
    """Whether the cards' scores come with each picture. The curves know no other score, and no groups."""
    return not spec.curves_hold_score or spec.split_data.groups is not None


def _has_bars(spec: Spec) -> bool:
    """A classifier that is fitted in one step shows its cards' scores as two bars."""
    return spec.model.steps == 1 and bool(spec.dataset.classes)


@weak_key_cache
def layout(spec: Spec) -> dict[str, Any]:
    """What depends on the drawn model's settings alone."""
    model, classes = spec.model, spec.dataset.classes
    charted = spec.metric if _has_bars(spec) else spec.curve_metric
    return {
        "stepName": model.step_name,
        "steps": model.steps,
        "quick": model.refits_at_once,
        "loss": spec.loss and (msg("Loss (lower is better)") if classes else LOSSES[spec.loss]),
        "lossName": spec.loss and LOSSES[spec.loss],
        "score": METRICS[spec.metric] if _has_bars(spec) else spec.score_curve_name,
        "classifies": bool(classes),
        "percent": charted in SHARES,
        "baseline": spec.baseline()[charted],
        "turns": [step for step, _ in getattr(model, "earlier_rates", ())],
    }


@weak_key_cache
def dials(spec: Spec) -> list[dict[str, Any]]:
    offered = []
    for name, control in spec.model.offered(spec.dataset.task, "dial").items():
        value = getattr(spec.model, name)
        stops = control.stops_with(value)
        offered.append(
            {
                "name": name,
                "label": control.label,
                "help": control.help,
                "stops": stops,
                "texts": [control.show(stop) for stop in stops],
                "index": stops.index(value),
            }
        )
    return offered


def shown_dials(project: Project) -> list[dict[str, Any]]:
    """Without those that a link or a lesson hides."""
    return [
        dial | {"locked": project.is_locked("model", dial["name"])}
        for dial in dials(project.spec)
        if not project.hides("model", dial["name"])
    ]


def status(state: State, step: int, frame: Frame | None) -> dict[str, Any]:
    """`step` is the drawn run's shown step, and `frame` its latest picture."""
    project, run, model = state.project, drawn_run(state), drawn_spec(state).model
    entry, stepwise = state.entry if run else None, _is_stepwise(project.spec)
    train = TRAIN if not state.finished else _FURTHER if state.can_go_further else _AGAIN
    can_keep = entry and not state.training and step not in (0, entry.step)
    is_pinned = run and project.pin == Pin(run.number, step)
    shown = progress(state, step, run.step if run and not state.training else step, frame)
    best = None if state.training else shown["best"]
    return {
        "page": page_state(state),
        **shown,
        # Translators: follows a step, as in "Epoch 12 of 200".
        "of": msg("of {steps}", steps=model.steps) if model.steps > 1 else "",
        "note": note(state, step, frame.step if frame else None, run is not None),
        "run": run and run.number,
        "stale": bool(run and state.stale),
        "kept": entry and entry.kept,
        "train": {"label": train, "enabled": state.stale or not state.training},
        "pause": state.training,
        "finished": state.finished,
        "stepper": stepwise and (not state.finished or state.can_go_further or bool(run and step < run.step)),
        "reset": state.run is not None,
        "keep": msg("Keep {model}", model=model.at_step(step)) if can_keep else "",
        "showBest": "" if best is None else msg("Show best: {step}", step=best),
        "pinnable": bool(step and not is_pinned and not state.failure),
        "pins": project.only_controls is None,
        "speed": project.speed,
        "speeds": _SPEEDS,
        "stepwise": stepwise,
    }


def progress(state: State, step: int, last: int, frame: Frame | None) -> dict[str, Any]:
    """The part of the status that moves with the step."""
    run, spec = drawn_run(state), drawn_spec(state)
    point, best = run.curves[step].tolist() if run and run.step else None, run and run.best_step
    interval, rows = None, len(spec.parts.validation)
    if point and rescores(spec):
        drawn = frame and (frame.step, frame.target.scorer, frame.target.rescores) == (step, spec.scorer, True)
        picture = frame.picture if frame and drawn else None
        point, interval = ([*point[:TRAIN_SCORE], *picture.scores], picture.interval) if picture else (None, None)
    elif point and spec.dataset.classes and math.isfinite(point[HELD_SCORE]):
        interval = wilson_interval(point[HELD_SCORE], rows)
    counted = _is_stepwise(state.project.spec) or spec.model.steps > 1
    latest = narrate(run, last) if run and last else None
    return {
        "label": spec.model.step_label(step) if counted else _FITTED if step else _NOT_FITTED,
        "story": story(state, step, latest if last == step else None),
        "marks": [(mark.step, mark.label) for mark in latest.marks] if latest else [],
        "step": step,
        "last": last,
        "best": best and min(best, last),
        "scores": _cards(spec, point, interval),
        "bars": [defined(each) for each in point[TRAIN_SCORE:]] if point and _has_bars(spec) else None,
    }


def _is_stepwise(spec: Spec) -> bool:
    return spec.model.steps > 1 or not spec.model.refits_at_once


@weak_key_cache
def _blank_cards(spec: Spec) -> tuple[str, bool, list[tuple[int, dict[str, str]]], dict[str, str]]:
    """The metric, whether there is a loss, each part's rows and card, and the baseline's card."""
    metric, parts = spec.metric, []
    for part in ("training", "validation"):
        rows = len(spec.parts.parts[part])
        detail = "" if rows else msg("no rows in this split")
        parts.append((rows, {"part": part, "name": _card_name(spec, part), "value": "–", "detail": detail}))
    value = format_score(metric, spec.baseline()[metric])
    baseline = {"part": "truth", "name": msg("Baseline"), "value": value, "detail": spec.baseline_name}
    return metric, bool(spec.loss), parts, baseline


def _card_name(spec: Spec, part: str) -> Message:
    # Translators: such as "Validation accuracy".
    name = msg("{part} {metric}", part=PART_NAMES[part], metric=mid_sentence(METRICS[spec.metric]))
    if (threshold := spec.scoring.threshold) == 0.5:
        return name
    return msg("{score}, threshold {threshold}", score=name, threshold=spec.format_threshold(threshold))


def _loss_text(spec: Spec, loss: float) -> Message:
    """An amount's loss is in the target's units, where a tiny number may still be large."""
    if spec.dataset.classes and 0 < loss < 1e-4:
        return msg("loss almost 0")
    return msg("loss {loss}", loss=format_score("loss", loss))


def _cards(spec: Spec, point: list[float] | None, interval: tuple[float, float] | None) -> list[dict[str, str]]:
    metric, has_loss, parts, baseline = _blank_cards(spec)
    cards = []
    for (rows, card), loss, score in zip(parts, (TRAIN_LOSS, HELD_LOSS), (TRAIN_SCORE, HELD_SCORE), strict=True):
        if rows and point and any(map(math.isfinite, point)):
            details: list[str] = [_loss_text(spec, point[loss])] if has_loss else []
            if score == HELD_SCORE and interval:
                details.insert(0, format_interval(metric, interval))
            card = card | {"value": format_score(metric, point[score]), "detail": joined(details, ", ")}
        cards.append(card)
    return [*cards, baseline]
