"""What assets/live/waterfall.js draws: one row's contributions, and the answers along each of its sliders."""

from typing import Any

import numpy as np

from lab.data.row_names import row_names
from lab.experiment.spec import Spec
from lab.explain.answers import AnswerScale, rounded_to_total
from lab.explain.columns import other_columns
from lab.explain.values import written
from lab.explain.what_if import Line, RowExplanation
from lab.figures.colours import NEUTRAL, class_colour
from lab.i18n.text import _, joined, translated
from lab.notices import numbered_apart, short_names, shortened

_MOST_STRETCH = 3  # by which the threshold may widen the axis


def waterfall_data(found: RowExplanation) -> dict[str, Any]:
    spec, scale, shown = found.spec, found.shown.scale, found.shown
    (rest_columns, rest), (real, now) = found.rest, scale(found.outputs)
    path = shown.typical + np.cumsum([0, *sorted(found.real.values, key=lambda value: -abs(value))])
    decimals, classes = scale.decimals(path), list(map(translated, short_names(spec.dataset.classes, 30).values()))
    names = short_names([*(line.name for line in found.lines), *found.others], 40)

    def answers(outputs: np.ndarray) -> list[dict[str, Any]]:
        values = scale(outputs)
        texts = [translated(scale.written(each, decimals)) for each in scale.units(values, decimals)]
        said = [classes[label] for label in spec.decision.labels(outputs)] if classes else texts
        return [
            {"at": at, "text": text, "said": word} for at, text, word in zip(values.tolist(), texts, said, strict=True)
        ]

    def described(line: Line) -> dict[str, Any]:
        labels = [translated(written(spec.dataset, line.name, value)) for value in line.values or [line.value]]
        return {
            "name": line.name,
            "title": translated(line.name),
            "label": translated(names[line.name]),
            "kind": "fixed" if len(line.values) < 2 else "choice" if line.is_category else "slider",
            "labels": numbered_apart(labels) if line.is_category else labels,
            "real": max(0, line.real),
            "chosen": max(0, line.chosen),
            "answers": answers(line.outputs),
            "remark": translated(line.remark or ""),
            "push": line.contribution,
        }

    lines = [described(line) for line in found.lines]
    if rest_columns or found.others:
        lines.append({"name": "", "label": translated(other_columns(rest_columns)), "kind": "rest", "push": rest})
    start, end = scale.units(shown.typical, decimals), scale.units(now, decimals)
    pushes = scale.units(np.array([line["push"] or 0 for line in lines]), decimals)
    for line, units in zip(lines, rounded_to_total(pushes, round(float(end)) - round(float(start))), strict=True):
        line["text"] = translated(scale.written(units, decimals, change=True))
    real_answer, answer = answers(found.outputs)
    return {
        "row": found.question.position,
        "identity": f"{spec.key} {found.question.position}",
        "about": _about(found),
        "finding": translated(found.finding),
        "title": translated(scale.title),
        "lines": lines,
        "others": [[name, translated(names[name])] for name in found.others],
        "added": found.question.added,
        "typical": {"at": shown.typical, "text": translated(scale.written(float(start), decimals))},
        "answer": answer,
        "real": real_answer,
        "reach": [float(min(path.min(), real)), float(max(path.max(), real))],
        "threshold": _threshold(spec, scale, path),
        "colours": _colours(spec, scale),
    }


def _about(found: RowExplanation) -> str:
    spec, position = found.spec, found.question.position
    dataset, name = spec.dataset, row_names(spec.data, spec.dataset).of(position)
    target = dataset.rows.targets[position]
    part = (
        _("{row} is a validation row.", row=name)
        if position in spec.parts.validation
        else _("{row} is a training row, so the model has seen it.", row=name)
    )
    if dataset.classes:
        return joined([part, _("It really is '{name}'.", name=shortened(dataset.classes[target], 30))])
    amount = written(dataset, dataset.target, float(target))
    return joined([part, _("Its real {target} is {amount}.", target=shortened(dataset.target, 30), amount=amount)])


def _threshold(spec: Spec, scale: AnswerScale, path: np.ndarray) -> float | None:
    """Where the class changes, unless that is so far off that the bars would shrink to nothing."""
    if len(spec.dataset.classes) != 2 or not 0 < (threshold := spec.decision.threshold) < 1:
        return None
    place = threshold if scale.kind == "chance" else float(np.log(threshold / (1 - threshold)))
    return place if np.ptp([*path, place]) <= _MOST_STRETCH * np.ptp(path) else None


def _colours(spec: Spec, scale: AnswerScale) -> dict[str, str]:
    classes = len(spec.dataset.classes)
    up = scale.label if classes else 1
    return {"up": class_colour(up), "down": NEUTRAL if classes > 2 else class_colour(1 - up)}
