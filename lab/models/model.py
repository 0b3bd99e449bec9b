"""What every model implements: a `ModelConfig` for its settings, and an `Estimator` that trains it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, Self

import numpy as np

from lab.i18n.text import Message, mid_sentence, msg
from lab.models.explanations import Explanation, Overlay
from lab.models.losses import Loss
from lab.models.steps import STEPS, StepWords
from lab.notices import Notice
from lab.prepare.inputs import Encoder, InputPlan
from lab.prepare.scale import Scale
from lab.settings import Settings, Task, seed_setting, setting


@dataclass(frozen=True, eq=False)
class EncodedFold:
    """One fold, encoded. Held-out rows are only ever scored, unless `held_out_may_choose`."""

    inputs: Any  # (rows, inputs)
    targets: np.ndarray  # class numbers, or standardised amounts
    held_inputs: Any
    held_targets: np.ndarray
    classes: tuple[str, ...]
    encoder: Encoder
    target_scale: Scale
    held_out_may_choose: (
        bool  # true of validation rows, which may stop training early; never of a cross-validation fold
    )

    @property
    def sparse(self) -> bool:
        return not isinstance(self.inputs, np.ndarray)

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def balanced_weights(self) -> np.ndarray:
        """For each class, as scikit-learn's "balanced": the training rows' weights then add up to their number."""
        counts = np.bincount(self.targets, minlength=len(self.classes))
        return len(self.targets) / np.count_nonzero(counts) / np.where(counts, counts, np.inf)


@dataclass(frozen=True)
class DataShape:
    """What a model's starting settings may depend on."""

    rows: int
    text: bool
    pictures: bool
    categories: bool
    pretrained: bool = False


@dataclass(frozen=True)
class StopReason:
    """Why and where a model stopped before its last step."""

    reason: Literal["early", "diverged", "complete"]
    step: int


@dataclass(frozen=True)
class SweepRange:
    """A setting that can be swept, and the values worth trying."""

    label: str
    values: tuple[float, ...]


class Estimator(ABC):
    """A stack of models of one kind, one for each fold, that advance in step.

    The state after a step depends on nothing but the rows, the settings and the step's number. Pausing, replay
    and recovery from a dead worker all rest on that.
    """

    step: int = 0
    stop_reasons: Sequence[StopReason | None] = (None,)
    notices: Sequence[Notice] = ()

    @abstractmethod
    def advance(self, until: int, record: bool) -> np.ndarray:
        """Train up to that step, or until every member has ended.

        Returns (members, steps, 4) curves from the present step on, the present one included only if it is step 0.
        Without `record` the curves may be NaN.
        """

    @abstractmethod
    def predict(self, member: int, inputs: Any) -> np.ndarray:
        """Outputs, as `losses` defines them."""

    def bind_predict(self, inputs: Any) -> Callable[[], np.ndarray]:
        """`predict` for the first member, bound to inputs that are predicted again after every step."""
        return partial(self.predict, 0, inputs)

    @abstractmethod
    def state(self) -> object:
        """Everything needed to go on from this step, ready to pickle."""

    @abstractmethod
    def restore(self, state: Any) -> None: ...

    def best_step(self, member: int) -> int | None:
        """The step that early stopping would keep. None without early stopping."""
        return None

    def restore_best(self) -> None:  # noqa: B027
        """Take every member back to its `best_step`. The estimator cannot advance afterwards."""

    def scores_along(self, values: Sequence[float]) -> np.ndarray:
        """(values, 2) training and held-out scores at those values of the model's `shared_setting`."""
        raise NotImplementedError

    def explanations(self) -> list[Explanation]:
        return []

    def overlay(self, grid: Any, probe: Any) -> Overlay:
        """`grid` and `probe` are encoded inputs or None: a coarse grid over the picture, and the clicked point."""
        return Overlay()


def loss_setting() -> Any:
    return setting(
        "l2",
        msg("Loss to minimise"),
        msg("The loss says how bad a miss is. L2 squares each miss, so one big miss counts a lot. L1 does not."),
        names={"l2": msg("L2 (squared miss)"), "l1": msg("L1 (plain miss)")},
        place="shown",
        when=lambda _, task: task == "regression",
    )


def scaling_setting() -> Any:
    return setting(
        True,
        msg("Scale the features"),
        msg("Puts all features on one scale. Otherwise a feature with big numbers can hide the others."),
    )


class ModelConfig(Settings):
    """A catalog entry: a model's settings, its explanation and its capabilities."""

    key: ClassVar[str]
    title: ClassVar[Message]
    explanation: ClassVar[Message]
    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")
    gives_probabilities: ClassVar[bool] = True  # otherwise the outputs only rank the classes, and there is no loss
    has_margin: ClassVar[bool] = False  # for two classes, outputs that differ by 1 lie on the margin's edges
    step_words: ClassVar[StepWords] = STEPS
    steps_add_flexibility: ClassVar[bool] = True  # so that more of them can overfit
    # What to call a remedy that lowers or raises a setting. The first that applies names it.
    remedy_titles: ClassVar[dict[tuple[str, Literal["lower", "higher"]], Message]] = {}
    length_setting: ClassVar[str | None] = None  # the setting that counts steps, if more can follow on from fewer
    shared_setting: ClassVar[str | None] = None  # one fit at its largest value can score all the smaller ones

    seed: int = seed_setting(msg("The same seed always makes the same random choices in training."))
    class_weights: Literal["none", "balanced"] = setting(
        "none",
        msg("Class weights"),
        msg("If every class counts the same, rare rows count more. The model then says the rare class more often."),
        names={"none": msg("Every row counts the same"), "balanced": msg("Every class counts the same")},
        when=lambda _, task: task == "classification",
    )

    @abstractmethod
    def estimator(self, folds: Sequence[EncodedFold]) -> Estimator:
        """Runs on a worker. `folds` has one item unless `stack_key` allows more."""

    @property
    @abstractmethod
    def form(self) -> Message:
        """The form of the boundary or curve, in a few words."""

    @classmethod
    def suited_to(cls, shape: DataShape) -> Self:
        """Settings to start from on such data."""
        return cls()

    @property
    def name(self) -> Message:
        return self.title

    @property
    def summary(self) -> Message:
        """A short name for a beginner, such as 'Neural network with 2 layers'."""
        return self.title

    @property
    def full_summary(self) -> Message:
        """For where models stand side by side."""
        return self.summary

    @property
    def step_name(self) -> Message:
        """'Epoch', for an axis."""
        return self.step_words.name

    def step_label(self, step: int) -> Message:
        """'Epoch 12'. `mid_sentence` makes it 'epoch 12'."""
        return self.step_words.label(step)

    def step_count(self, count: int) -> Message:
        """'12 epochs'."""
        return self.step_words.amount(count)

    def at_step(self, step: int) -> Message:
        """'the model at epoch 12' or 'the forest of 12 trees', for the middle of a sentence."""
        return self.step_words.model(step)

    @property
    def steps(self) -> int:
        return getattr(self, self.length_setting) if self.length_setting else 1

    @property
    def refits_at_once(self) -> bool:
        """Whether a changed setting trains again unasked, rather than waiting for the Train button."""
        return True

    @property
    def can_train(self) -> bool:
        """Whether this computer has the libraries that its estimator needs."""
        return True

    @property
    def libraries(self) -> tuple[str, ...]:
        """The slow imports that its estimator needs."""
        return ("sklearn.ensemble", "sklearn.svm", "sklearn.neighbors", "sklearn.naive_bayes")

    @property
    def input_plan(self) -> InputPlan:
        return InputPlan(scale=getattr(self, "scaling", True))

    def loss_for(self, task: Task) -> Loss:
        return "cross-entropy" if task == "classification" else getattr(self, "loss", "l2")

    def stack_key(self, rows: int, inputs: int) -> tuple[int, int]:
        """For a fold of that size: a key shared by the folds that may train together, and how many at a time."""
        return 0, 1

    def layer_sizes(self, inputs: int, classes: int) -> list[int]:
        """Units from the inputs to the outputs, for a model that is drawn as a network."""
        return []

    def with_steps(self, steps: int) -> Self:
        return self.changed(**{self.length_setting: steps}) if self.length_setting else self

    def shared_steps(self, other: "ModelConfig") -> int:
        """For how many steps both train exactly alike."""
        alike = type(other) is type(self) and self.with_steps(1) == other.with_steps(1)
        return min(self.steps, other.steps) if alike else 0

    def changed_at_step(self, name: str, value: object, step: int) -> Self:
        """The settings after one is changed in the middle of a run, at that step."""
        return self.changed(**{name: value})

    def restarted(self) -> Self:
        """The settings for a new run: a value that was changed in mid-run now holds from the start."""
        return self

    def stopped_at(self, step: int) -> Self:
        """The settings under which training ends at that step."""
        return self.with_steps(max(1, step)) if step < self.steps else self

    def sweep_ranges(self, task: Task) -> dict[str, SweepRange]:
        """The setting with the most effect on flexibility comes first."""
        ranges = {}
        for name, control in self.offered(task, "dial", "shown", "folded").items():
            values = [stop for stop in control.stops if not isinstance(stop, str)]
            if name == self.length_setting:
                values = sorted({1, 2, 3, *(max(100, self.steps) * part // 20 for part in range(1, 21))})
            if values:
                ranges[name] = SweepRange(control.label, tuple(values))
        return ranges

    def with_swept(self, name: str, value: float) -> Self:
        """The settings at one value of a range in `sweep_ranges`."""
        return self.changed(**{name: value})

    def simpler(self, rows: int) -> list[Self]:
        """Remedies for overfitting on that many training rows."""
        return []

    def more_flexible(self) -> list[Self]:
        """Remedies for underfitting."""
        return []

    def remedy_title(self, remedy: "ModelConfig") -> Message | None:
        """What one of `simpler` or `more_flexible` does, in plain words. None for another kind of model."""
        if remedy.key != self.key:
            return None
        for (name, way), title in self.remedy_titles.items():
            old, new = self._size_of(name), remedy._size_of(name)
            if new < old if way == "lower" else new > old:
                return title
        return None

    def _size_of(self, name: str) -> float:
        """A setting as one number, to tell which way it moved."""
        return float(getattr(self, name))

    def search_space(self, rows: int, inputs: int) -> dict[str, Sequence[Any]]:
        """The values worth trying in a search, on data of that size."""
        return {}

    def shares_thresholds_with(self, other: "ModelConfig") -> bool:
        return (self.key, self.class_weights) == (other.key, other.class_weights)

    def effective_settings(self, task: Task) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.offered(task, "dial", "shown", "folded")}

    def changes_from(self, other: "ModelConfig", task: Task) -> list[Message]:
        """Each setting in which it differs from another of its kind, such as 'depth 4'."""
        words, controls = [], self.controls()
        for name, value in self.effective_settings(task).items():
            if value == getattr(other, name):
                continue
            label, shown = mid_sentence(controls[name].label), mid_sentence(controls[name].show(value))
            # Translators: an item of a list of settings, such as "depth 4".
            change = msg("{setting} {value}", setting=label, value=shown)
            words.append(msg("balanced class weights") if value == "balanced" else change)
        return words

    def estimated_seconds(self, rows: int, inputs: int) -> float:
        """Roughly the seconds of one fit. It is worked out and not timed, so that no result depends on the machine."""
        return 0.003 + self.steps * (0.001 + 2e-7 * rows * min(inputs, 30))

    def cheaper(self, rows: int, inputs: int) -> Self:
        """Similar settings that are quick enough to be fitted dozens of times."""
        return self
