"""For each kind of model: the setting that makes it more flexible, and its values from simple to flexible."""

from typing import NamedTuple

from lab.experiment.spec import Spec
from lab.models.classical.bayes import Bayes
from lab.models.classical.boosting import Boosting
from lab.models.classical.linear import Linear
from lab.models.classical.neighbours import Neighbours
from lab.models.classical.svm import Svm
from lab.models.model import ModelConfig

_GAMMAS = tuple(float(f"{digit}e{power}") for power in range(-6, 3) for digit in (1, 2, 5))
_ROUNDS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500)
_SECONDS_FOR_ALL_STOPS = 20


class Stops(NamedTuple):
    setting: str
    label: str
    values: tuple[float, ...]
    models: tuple[ModelConfig, ...]


def stops_for(spec: Spec) -> Stops:
    """The spec's own value is among them, unless the model is so slow that every second one is left out."""
    model, (rows, inputs) = spec.model, spec.size
    if isinstance(model, Svm) and model.kernel == "linear":
        model = model.changed(hard_margin=False)  # a hard margin has no C
    ranges = model.sweep_ranges(spec.dataset.task)
    name, falling = next(iter(ranges)), isinstance(model, Neighbours | Bayes)
    values = ranges[name].values
    match model:
        case Svm(kernel="rbf"):  # distances grow with the number of inputs
            name, values = "gamma", tuple(gamma for gamma in _GAMMAS if 0.01 <= gamma * inputs <= 400)
        case Svm(kernel="polynomial"):
            name, values = "degree", ranges["degree"].values
        case Neighbours():
            values = tuple(k for k in values if k <= rows)
        case Boosting():
            values = _ROUNDS
        case Linear() if spec.dataset.texts or spec.dataset.rows.width > 2:  # high powers would be too many
            if falling := "strength" in ranges:
                name, values = "strength", ranges["strength"].values
            else:
                values = (1, 2, 3)
    own = getattr(model, name, None)
    values = tuple(sorted({*values, *([own] if isinstance(own, int | float) else [])}, reverse=falling))
    models = tuple(model.with_swept(name, value) for value in values)
    if len(values) > 8 and sum(each.estimated_seconds(rows, inputs) for each in models) > _SECONDS_FOR_ALL_STOPS:
        values, models = values[::2], models[::2]
    return Stops(name, ranges[name].label, values, models)
