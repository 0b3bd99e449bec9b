"""The network's drawing. It follows the settings, so a new neuron appears before it is trained."""

from typing import Any

from lab.caches import weak_key_cache
from lab.experiment.spec import Spec
from lab.i18n.text import joined, msg, nmsg
from lab.models.network.settings import MOST_LAYERS, count_parameters, drawn_in_full
from lab.project.layers import editable_layers, next_size
from lab.project.project import Project


def diagram(project: Project, drawn: Spec) -> dict[str, Any] | None:
    """`drawn` is the spec of the run whose weights are on show."""
    if not (shape := _shape(project.spec)):
        return None
    return shape | {
        "weighted": shape["sizes"] == (_shape(drawn) or {}).get("sizes"),
        "editable": editable_layers(project) is not None,
        "locked": project.is_locked("model", "layers"),
    }


@weak_key_cache
def _shape(spec: Spec) -> dict[str, Any]:
    if not (sizes := spec.layer_sizes):
        return {}
    classes, hidden, full = spec.dataset.classes, sizes[1:-1], drawn_in_full(sizes)
    layers = nmsg("{count} hidden layer", "{count} hidden layers", len(hidden)) if hidden else msg("No hidden layer")
    parameters = nmsg("{count:,} number to learn", "{count:,} numbers to learn", count_parameters(sizes))
    return {
        "sizes": sizes,
        "full": full,
        "inputs": spec.encoder.names if full else [],
        "outputs": list(classes) if len(classes) > 2 else [classes[1] if classes else spec.dataset.target],
        "layers": layers,
        "parameters": parameters,
        "description": msg(
            "The network. From input to output, its layers have these sizes: {sizes}.",
            sizes=joined(map(str, sizes), ", "),
        ),
        # Whether each can shrink and grow: the number of layers, and then each hidden layer.
        "room": [
            [bool(hidden), len(hidden) < MOST_LAYERS],
            *([next_size(units, more) is not None for more in (False, True)] for units in hidden),
        ],
    }
