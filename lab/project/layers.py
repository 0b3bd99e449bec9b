"""Growing and shrinking a network, as the buttons on its drawing do."""

from lab.models.network.settings import MOST_LAYERS, MOST_UNITS, NetworkSettings
from lab.project.project import Project

# One at a time while each neuron is drawn, and then in doubles.
_SIZES = (*range(1, 11), *(2**power for power in range(4, MOST_UNITS.bit_length())))
_FIRST_LAYER = 4


def next_size(units: int, more: bool) -> int | None:
    """None at either end."""
    sizes = (size for size in _SIZES if size > units) if more else (size for size in _SIZES[::-1] if size < units)
    return next(sizes, None)


def editable_layers(project: Project) -> tuple[int, ...] | None:
    """The hidden layers, if the model has such a setting and it is on show."""
    model = project.spec.model
    return model.layers if isinstance(model, NetworkSettings) and not project.hides("model", "layers") else None


def with_layer(project: Project, more: bool) -> Project:
    """With the last hidden layer repeated, or without it."""
    layers = editable_layers(project)
    if layers is None or (more and len(layers) == MOST_LAYERS):
        return project
    return project.with_changes(
        "model", {"layers": (*layers, layers[-1] if layers else _FIRST_LAYER) if more else layers[:-1]}
    )


def with_neurons(project: Project, layer: int, more: bool) -> Project:
    layers = editable_layers(project) or ()
    if layer >= len(layers) or not (size := next_size(layers[layer], more)):
        return project
    return project.with_changes("model", {"layers": (*layers[:layer], size, *layers[layer + 1 :])})
