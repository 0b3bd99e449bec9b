"""Ready-made experiments. Each one's promise is held by a test."""

from dataclasses import dataclass

from lab.data.catalog import load
from lab.data.curves import Line
from lab.data.dataset import Source
from lab.data.regions import Singapore
from lab.data.shapes import Blobs
from lab.experiment.spec import Spec
from lab.i18n.text import Message, msg
from lab.models.catalog import MODELS
from lab.models.classical.boosting import Boosting
from lab.models.classical.linear import Linear
from lab.models.classical.svm import Svm
from lab.models.model import DataShape, ModelConfig
from lab.models.network.config import Network
from lab.prepare.split import SplitPlan
from lab.settings import Task

RECIPE = Spec(Singapore(), SplitPlan(), Network(layers=(128, 256, 128, 64, 32), epochs=5000, batch="all"))
# What a new project starts with. Boosting also learns in steps that can be watched.
FIRST_EXPERIMENT = RECIPE if RECIPE.model.can_train else RECIPE.having(model=Boosting())


@dataclass(frozen=True)
class Preset:
    key: str
    title: Message
    promise: Message
    task: Task
    spec: Spec


_ONE_OUTLIER = Line(points=30, outliers=1, seed=5)  # a seed that puts the outlier among the training rows
PRESETS = (
    Preset(
        "recipe",
        msg("Singapore recipe"),
        msg("A big network learns the coast. Then it grows too sure of its answers."),
        "classification",
        RECIPE,
    ),
    Preset(
        "too-simple",
        msg("Too simple"),
        msg("With no hidden layer, the network can only draw a straight line."),
        "classification",
        RECIPE.having(model=Network(layers=(), epochs=1000, batch="all", learning_rate=0.01)),
    ),
    Preset(
        "noisy-labels",
        msg("Noisy labels"),
        msg("One label in five is wrong. The network memorises them, and gets worse on new points."),
        "classification",
        Spec(
            Singapore(points=750, label_noise=0.2),
            SplitPlan(validation=50, test=20),
            Network(layers=(128, 128, 64), epochs=3000, batch="all", learning_rate=0.002),
        ),
    ),
    Preset(
        "widest-margin",
        msg("Widest margin"),
        msg("A support vector machine finds the widest empty space between two groups."),
        "classification",
        Spec(Blobs(classes=2, points=100), SplitPlan(), Svm(kernel="linear", hard_margin=True)),
    ),
    Preset(
        "outlier-l2",
        msg("Outlier, L2 loss"),
        msg("One wrong point pulls the whole line towards it."),
        "regression",
        Spec(_ONE_OUTLIER, SplitPlan(), Linear(penalty="none")),
    ),
    Preset(
        "outlier-l1",
        msg("Outlier, L1 loss"),
        msg("The same wrong point hardly moves the line."),
        "regression",
        Spec(_ONE_OUTLIER, SplitPlan(), Linear(penalty="none", loss="l1")),
    ),
)


def starting_model(data: Source, key: str) -> ModelConfig:
    """A model's settings before anyone has touched them. On Singapore, the network is the recipe's."""
    if (data.key, key) == (RECIPE.data.key, RECIPE.model.key):
        return RECIPE.model
    return suited_model(data, key)


def suited_model(data: Source, key: str) -> ModelConfig:
    dataset = load(data)
    categories = any(column.kind == "nominal" and column.role == "feature" for column in dataset.columns)
    shape = DataShape(
        len(dataset.rows), bool(dataset.texts), bool(dataset.picture), categories, bool(dataset.pretrained)
    )
    return MODELS[key].suited_to(shape)
