"""Every model. A new one is a `ModelConfig` subclass, listed here."""

from lab.models.classical.bayes import Bayes
from lab.models.classical.boosting import Boosting
from lab.models.classical.forest import Forest
from lab.models.classical.linear import Linear
from lab.models.classical.neighbours import Neighbours
from lab.models.classical.svm import Svm
from lab.models.classical.tree import Tree
from lab.models.model import ModelConfig
from lab.models.network.config import Network
from lab.settings import Task

_ENTRIES: tuple[type[ModelConfig], ...] = (Network, Linear, Svm, Neighbours, Tree, Forest, Boosting, Bayes)
MODELS = {entry.key: entry for entry in _ENTRIES}


def models_for(task: Task) -> list[type[ModelConfig]]:
    """Those that this computer can train."""
    return [entry for entry in _ENTRIES if task in entry.tasks and entry().can_train]
