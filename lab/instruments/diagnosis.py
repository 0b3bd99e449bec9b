"""A verdict on a trained model, from training and validation rows only. docs/overfitting.md gives the thresholds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from threading import Event

import numpy as np

from lab.data.generated import Generated
from lab.experiment.hold_out import HoldOut
from lab.experiment.spec import Spec
from lab.instruments.evidence import Examiner, Lead, Showing
from lab.instruments.instrument import said
from lab.instruments.trial import headline
from lab.jobs.runner import Runner
from lab.models.classical.forest import Forest
from lab.models.classical.linear import Linear
from lab.models.classical.neighbours import Neighbours
from lab.models.losses import HELD_LOSS
from lab.models.model import Model
from lab.notices import Level, Notice, percent

_FEWEST_ROWS = 30
_MORE_ROWS = 4


@dataclass(frozen=True, eq=False)
class Result:
    """A trained model, as far as the verdict needs it."""

    spec: Spec
    step: int
    curves: np.ndarray
    diverged: bool
    outputs: Callable[[int, str], np.ndarray]  # of the model at a step, for "training" or "validation"

    @classmethod
    def of(cls, run: HoldOut) -> "Result":
        return cls(run.spec, run.step, run.curves, run.diverged, run.outputs)


@dataclass(frozen=True)
class Cure:
    label: str
    spec: Spec


@dataclass(frozen=True)
class Verdict:
    code: str
    title: str
    level: Level
    evidence: str
    cures: tuple[Cure, ...] = ()

    @property
    def notice(self) -> Notice:
        return Notice(self.code, self.level, f"{self.title}. {self.evidence}")


class _Case:
    """Each piece of evidence is worked out only when a diagnosis asks for it."""

    def __init__(self, result: Result, runner: Runner, stop: Event) -> None:
        self.result, self.classifies = result, bool(result.spec.dataset.classes)
        self.spec = result.spec.having(model=result.spec.model.stopped_at(result.step))
        self.examiner = Examiner(self.spec, runner, stop)
        self.rows = len(self.examiner.targets)

    def said(self, score: float) -> str:
        return said(score, self.classifies)

    def _at(self, step: int) -> Showing:
        training = headline(self.result.outputs(step, "training"), self.spec.rows("training").targets)
        return Showing(self.result.outputs(step, "validation"), self.examiner.targets, training)

    @cached_property
    def own(self) -> Showing:
        if not self.examiner.material.is_hold_out:
            showing = self.examiner.showing(self.spec.model)
            if showing and np.isfinite(showing.score):
                return showing
            self.examiner = Examiner(self.spec, self.examiner.runner, self.examiner.stop, folded=False)
            self.rows = len(self.examiner.targets)
        return self._at(self.result.step) if self.rows else Showing(np.array([np.nan]), np.zeros(1))

    @property
    def where(self) -> str:
        if self.examiner.material.is_hold_out:
            return f"{self.rows:,} validation rows"
        return f"held-out rows (5 folds of the {self.rows:,} outside the test set)"

    @property
    def scores(self) -> str:
        training, held = self.said(self.own.training), self.said(self.own.score)
        return f"It scores {training} on training rows and {held} on {self.where}."

    @cached_property
    def gap(self) -> Lead:
        return Lead.of(self.own.training - self.own.marks)

    @property
    def is_informed(self) -> bool:
        """Whether it does better than guessing. Unlike accuracy, this also counts finding a rare class."""
        if not self.classifies:
            return self.own.lead_over(self.examiner.baseline).beyond(0.01, 2)
        targets = self.own.targets
        shares = np.bincount(targets) / len(targets)
        return Lead.of((self.own.marks / shares[targets] - 1) / np.count_nonzero(shares)).beyond(0.01, 2)

    @cached_property
    def earlier_step(self) -> int | None:
        """Where the validation loss was lowest, if that was well before the end."""
        losses = self.result.curves[1 : self.result.step + 1, HELD_LOSS]
        step = int(np.nanargmin(losses)) + 1 if np.isfinite(losses).any() else self.result.step
        return step if step < 0.8 * self.result.step else None

    @cached_property
    def simpler(self) -> dict[str, Model]:
        model = self.spec.model
        cures = model.simpler(len(self.spec.parts.train))
        if self.earlier_step:
            cures = {
                f"Stop earlier: at {model.step_name.lower()} {self.earlier_step:,}": model.stopped_at(self.earlier_step)
            } | cures
        return {label: cure for label, cure in cures.items() if cure != model}

    @cached_property
    def simpler_showings(self) -> dict[str, Showing]:
        showings = {}
        for label, model in self.simpler.items():
            if self.earlier_step and self.examiner.material.is_hold_out and label.startswith("Stop"):
                showings[label] = self._at(self.earlier_step)
            elif model.effort(*self.spec.size) < 3 and (showing := self.examiner.showing(model)):
                showings[label] = showing
        return showings

    @cached_property
    def references(self) -> dict[str, Showing]:
        """Flexible models of unlike kinds, so that one of them is likely to suit the data."""
        dataset, models = self.spec.dataset, dict[str, Model]()
        models["a random forest"] = Forest(trees=20, smallest_leaf=1 if dataset.texts else 3)
        if dataset.texts or dataset.picture:
            models["a linear model with every input"] = Linear()
        else:
            counts = (5, max(5, round(min(self.spec.size[0], 1000) ** 0.5)))  # the larger one rides out noisy labels
            models |= {f"a vote of {k} nearest neighbours": Neighbours(k=k) for k in counts}
        showings = {name: self.examiner.showing(model, reference=True) for name, model in models.items()}
        return {name: each for name, each in showings.items() if each and np.isfinite(each.score)}

    def cures(self, models: dict[str, Model], more_data: bool = False) -> tuple[Cure, ...]:
        spec = self.spec
        cures = {model: Cure(label, spec.having(model=model)) for label, model in models.items() if model != spec.model}
        if more_data and isinstance(data := spec.data, Generated) and _MORE_ROWS * data.points <= 20_000:
            more = spec.having(data=data.changed(points=_MORE_ROWS * data.points))
            return *cures.values(), Cure(f"Add data: {_MORE_ROWS} times the rows", more)
        return tuple(cures.values())


def _graded(size: float, name: str) -> str:
    return f"{'Slightly' if size < 0.04 else 'Clearly' if size < 0.12 else 'Badly'} {name}"


def _diverged(case: _Case) -> Verdict | None:
    if not case.result.diverged:
        return None
    spec, cures = case.result.spec, []
    if (rate := getattr(spec.model, "learning_rate", 0)) > 1e-6:
        calmer = spec.model.restarted().changed(learning_rate=min(0.01, rate / 10))
        cures.append(Cure(f"A learning rate of {min(0.01, rate / 10):g}", spec.having(model=calmer)))
    return Verdict("diverged", "Diverged", "error", "The training loss exploded instead of falling.", tuple(cures))


def _nothing_held_out(case: _Case) -> Verdict | None:
    if np.isfinite(case.own.score):
        return None
    text = "There are no validation rows to judge it on, or their targets are all the same. Change the split."
    return Verdict("too-little-data", "Too little data to tell", "info", text)


def _overfitting(case: _Case) -> Verdict | None:
    if not case.gap.beyond(0.03, 2 if case.classifies else 1):
        return None
    leads = {label: showing.lead_over(case.own) for label, showing in case.simpler_showings.items()}
    # A few wild misses make a squared error's spread large, and are themselves the sign of overfitting.
    errors = 1.1 if case.gap.size > 0.15 and case.is_informed else 1.6  # a wide gap is evidence of its own
    least, baseline = 0.015 if case.classifies else 0.04, case.examiner.baseline
    better = [label for label, lead in leads.items() if lead.beyond(least, errors) or lead.beyond(0.2, 0.9)]
    if not case.is_informed and not baseline.lead_over(case.own).beyond(0.1, 2):  # among guessers, one wins by luck
        better = [label for label in better if case.simpler_showings[label].lead_over(baseline).beyond(0.01, 2)]
    if not better:
        return None
    label = max(better, key=lambda label: leads[label].size)
    theirs = case.said(case.simpler_showings[label].score)
    evidence = f"{case.scores} A simpler or earlier model ({_aside(label)}) scores {theirs}."
    cures = case.cures({label: case.simpler[label]} | case.simpler, more_data=True)
    return Verdict("overfitting", _graded(leads[label].size, "overfitting"), "warning", evidence, cures)


def _aside(label: str) -> str:
    return label.partition(": ")[2]


def _overconfident(case: _Case) -> Verdict | None:
    if not (case.classifies and case.spec.model.gives_probabilities):
        return None
    own = case.own
    excess = Lead.of(own.sureness - own.marks)
    if not (excess.beyond(0.015, 1.6) and case.is_informed):
        return None
    savings = {label: Lead.of(own.losses - each.losses) for label, each in case.simpler_showings.items()}
    better = [label for label, saving in savings.items() if saving.beyond(0.2 * own.losses.mean(), 1.3)]
    if not better:
        return None
    label = max(better, key=lambda label: savings[label].size)
    evidence = (
        f"On {case.where} it is {percent(own.sureness.mean())} sure on average, but right for only "
        f"{percent(own.score)}. A simpler or earlier model ({_aside(label)}) has a "
        f"{savings[label].size / own.losses.mean():.0%} lower loss, and is right for "
        f"{percent(case.simpler_showings[label].score)}."
    )
    cures = case.cures({label: case.simpler[label]} | case.simpler, more_data=True)
    return Verdict("overconfident", _graded(excess.size, "overconfident"), "warning", evidence, cures)


def _underfitting(case: _Case) -> Verdict | None:
    if case.own.training > 0.98:  # no flexibility is lacking
        return None
    leads = {name: showing.lead_over(case.own) for name, showing in case.references.items()}
    better = [name for name, lead in leads.items() if lead.beyond(max(0.03, case.gap.size / 2), 2)]
    baseline = case.examiner.baseline
    if case.own.score < baseline.score:  # beating a model that is worse than guessing shows no pattern
        better = [name for name in better if case.references[name].lead_over(baseline).beyond(0.01, 2)]
    if not better:
        return None
    name = max(better, key=lambda name: leads[name].size)
    evidence = f"{case.scores} A more flexible model, {name}, scores {case.said(case.references[name].score)}."
    cures = case.cures(case.spec.model.bolder() | {"A random forest instead": Forest(smallest_leaf=3)})
    return Verdict("underfitting", _graded(leads[name].size, "underfitting"), "warning", evidence, cures)


def _no_better_than_baseline(case: _Case) -> Verdict | None:
    baseline = case.examiner.baseline
    if case.rows < 2 * _FEWEST_ROWS or case.own.lead_over(baseline).beyond(0.01, 2):
        return None
    if any(showing.lead_over(baseline).beyond(0.01, 2.3) for showing in case.references.values()):
        return None
    evidence = (
        f"{case.scores} Ignoring the features scores {case.said(baseline.score)}, and no other model that was tried "
        "clearly beats that. The features may say little about the target."
    )
    return Verdict("no-better-than-baseline", "No better than the baseline", "warning", evidence)


def _too_little_data(case: _Case) -> Verdict | None:
    ahead = case.own.lead_over(case.examiner.baseline).beyond(0.01, 2)
    if case.rows >= _FEWEST_ROWS and ahead and case.gap.error < (0.06 if case.classifies else 0.1):
        return None
    evidence = f"{case.scores} With so few rows, luck alone could explain how it differs from other models."
    return Verdict("too-little-data", "Too little data to tell", "info", evidence, case.cures({}, more_data=True))


def _fine(case: _Case) -> Verdict:
    evidence = f"{case.scores} That beats the baseline's {case.said(case.examiner.baseline.score)}"
    if case.gap.beyond(0.03, 2):
        evidence += ". The training score flatters it, but no simpler model that was tried does clearly better."
    else:
        evidence += ", and the two scores are close."
    return Verdict("fine", "Fine", "info", evidence)


# In order of precedence.
_DIAGNOSES = (
    *(_diverged, _nothing_held_out, _overfitting, _overconfident),
    *(_underfitting, _no_better_than_baseline, _too_little_data),
)


def diagnose(result: Result, runner: Runner, stop: Event) -> Verdict:
    case = _Case(result, runner, stop)
    return next(filter(None, (diagnosis(case) for diagnosis in _DIAGNOSES)), None) or _fine(case)


class Examination:
    """A diagnosis as background work."""

    def __init__(self, result: Result) -> None:
        self.result, self.progress = result, [0.0]
        self.verdict: Verdict | None = None

    def stacks(self) -> list[tuple[int, ...]]:
        return [(0,)]

    def run(self, stack: tuple[int, ...], runner: Runner, stop: Event) -> None:
        self.verdict, self.progress = diagnose(self.result, runner, stop), [1.0]
