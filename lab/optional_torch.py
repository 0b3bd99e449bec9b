"""PyTorch is not made for every computer. Without it, the lab runs everything that does not need it."""

from importlib.util import find_spec

from lab.i18n.text import msg

HAS_TORCH = find_spec("torch") is not None
NO_NETWORK = msg(
    "Neural networks and step-by-step learning need PyTorch, which this computer does not have. "
    "The other seven models work."
)
NO_PRETRAINED = msg("The pretrained models need PyTorch, which this computer does not have.")
