"""The live view's words and controls."""

import math
from typing import Any

from lab.caches import weak_key_cache
from lab.data.drawing import Drawing
from lab.evaluate.formatting import LOSSES, METRICS, SHARES, format_interval, format_score
from lab.evaluate.intervals import wilson_interval
from lab.evaluate.metrics import defined
from lab.evaluate.projection import Projection
from lab.experiment.run import Run
from lab.experiment.spec import Spec
from lab.i18n.text import mid_sentence
from lab.live.renderer import Frame
from lab.models.losses import HELD_LOSS, HELD_SCORE, TRAIN_LOSS, TRAIN_SCORE
from lab.models.network.settings import count_parameters, drawn_in_full
from lab.project.project import Project
from lab.workspace.state import State
from lab.workspace.workspace import STEPS_A_SECOND

_SPEEDS = {name: f"{rate:g} a second" if math.isfinite(rate) else "Full" for name, rate in STEPS_A_SECOND.items()}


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
    return not spec.curves_hold_score or spec.split.by == "group"


def _has_bars(spec: Spec) -> bool:
    """A classifier that is fitted in one step shows its cards' scores as two bars."""
    return spec.model.steps == 1 and bool(spec.dataset.classes)


@weak_key_cache
def layout(spec: Spec) -> dict[str, Any]:
    """What depends on the drawn model's settings alone."""
    model, classes, sizes = spec.model, spec.dataset.classes, spec.layer_sizes
    charted = spec.metric if _has_bars(spec) else spec.curve_metric
    network = sizes and {
        "sizes": sizes,
        "full": drawn_in_full(sizes),
        "inputs": spec.encoder.names if drawn_in_full(sizes) else [],
        "outputs": list(classes) if len(classes) > 2 else [classes[1] if classes else spec.dataset.target],
        "caption": f"{'-'.join(map(str, sizes))} network, {count_parameters(sizes):,} parameters",
    }
    return {
        "stepName": model.step_name,
        "steps": model.steps,
        "loss": spec.loss and LOSSES[spec.loss],
        "score": METRICS[spec.metric] if _has_bars(spec) else spec.score_curve_name,
        "classifies": bool(classes),
        "percent": charted in SHARES,
        "baseline": spec.baseline()[charted],
        "turns": [step for step, _ in getattr(model, "earlier_rates", ())],
        "network": network or None,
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


def free_dials(project: Project) -> list[dict[str, Any]]:
    """Without those that a link or a lesson holds still."""
    held = (project.hides, project.locks.is_locked)
    return [dial for dial in dials(project.spec) if not any(holds("model", dial["name"]) for holds in held)]


def status(state: State, step: int, frame: Frame | None, projection: Projection) -> dict[str, Any]:
    """`step` is the drawn run's shown step, and `frame` its latest picture."""
    run, model, stepwise = drawn_run(state), drawn_spec(state).model, _is_stepwise(state.project.spec)
    entry = state.entry if run else None
    train = "Train" if not state.finished else "Train further" if state.can_go_further else "Train again"
    can_keep = entry and not state.training and step not in (0, entry.step)
    return {
        "page": page_state(state),
        **progress(state, step, run.step if run and not state.training else step, frame),
        "of": f"of {model.steps}" if model.steps > 1 else "",
        "note": _note(state, step, frame.step if frame else None, projection),
        "run": run and run.number,
        "stale": bool(run and state.stale),
        "kept": entry and entry.kept,
        "train": {"label": train, "enabled": state.stale or not state.training},
        "pause": state.training,
        "stepper": stepwise and (not state.finished or state.can_go_further or bool(run and step < run.step)),
        "reset": state.run is not None,
        "keep": f"Keep {model.step_name.lower()} {step}" if can_keep else "",
        "speed": state.project.speed,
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
    return {
        "label": f"{spec.model.step_name} {step}" if counted else "Fitted" if step else "Not fitted",
        "step": step,
        "last": last,
        "best": best and min(best, last),
        "scores": _cards(spec, point, interval),
        "bars": [defined(each) for each in point[TRAIN_SCORE:]] if point and _has_bars(spec) else None,
    }


def _is_stepwise(spec: Spec) -> bool:
    return spec.model.steps > 1 or not spec.model.refits_at_once


def _note(state: State, step: int, pictured: int | None, projection: Projection) -> str:
    if not (entry := state.entry):
        return f"{state.project.spec.data.question} Press Train and watch it learn."
    run, name = entry.run, entry.run.spec.model.step_name.lower()
    if state.stale and drawn_run(state) and run.step:
        return f"Settings changed. This is still run {run.number}; press Train to start a new one."
    if state.stale:
        return "Press Train." + f" Run {run.number} used other rows and is kept on the Compare page." * bool(run.step)
    if state.training:
        return "Training…" if run.step else "Starting…"
    if state.failure:
        return "It could not be fitted."
    if step and pictured != step:
        return "Drawing…" if pictured is None else f"Replaying: the picture is at {name} {pictured}…"
    if step == entry.kept:
        return f"This {name} is kept as the model."
    if step != entry.step:
        return f"Looking back. The model is {name} {entry.step}."
    if step < run.step:
        return "This is the model."
    if run.spec.model.steps == 1:
        askable = projection.has_surface and not isinstance(run.spec.data, Drawing)
        return "Stopped." if not run.step else "Click the picture to ask the model." if askable else "Done."
    return f"{'Done' if run.finished else 'Paused'}. Drag along the curves to go back."


@weak_key_cache
def _blank_cards(spec: Spec) -> tuple[str, bool, list[tuple[int, dict[str, str]]], dict[str, str]]:
    """The metric, whether there is a loss, each part's rows and card, and the baseline's card."""
    metric, threshold, parts = spec.metric, spec.scoring.threshold, []
    at = f", threshold {spec.format_threshold(threshold)}" * (threshold != 0.5)
    for part in ("training", "validation"):
        rows, name = len(spec.parts.parts[part]), f"{part.capitalize()} {mid_sentence(METRICS[metric])}{at}"
        parts.append(
            (rows, {"part": part, "name": name, "value": "–", "detail": "" if rows else "no rows in this split"})
        )
    value = format_score(metric, spec.baseline()[metric])
    baseline = {"part": "truth", "name": "Baseline", "value": value, "detail": spec.baseline_name}
    return metric, bool(spec.loss), parts, baseline


def _cards(spec: Spec, point: list[float] | None, interval: tuple[float, float] | None) -> list[dict[str, str]]:
    metric, has_loss, parts, baseline = _blank_cards(spec)
    cards = []
    for (rows, card), loss, score in zip(parts, (TRAIN_LOSS, HELD_LOSS), (TRAIN_SCORE, HELD_SCORE), strict=True):
        if rows and point and any(map(math.isfinite, point)):
            details = [f"loss {format_score('loss', point[loss])}"] if has_loss else []
            if score == HELD_SCORE and interval:
                details.insert(0, format_interval(metric, interval))
            card = card | {"value": format_score(metric, point[score]), "detail": ", ".join(details)}
        cards.append(card)
    return [*cards, baseline]
