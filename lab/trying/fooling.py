"""Whether a model holds up on examples from another place, light or topic, which it was never trained on."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller
from threading import Event
from typing import Literal, cast

import numpy as np
import pandas as pd

from lab.data.collection import Collection, Example
from lab.data.pretrained import feature_rows
from lab.evaluate.formatting import PART_NAMES, format_interval
from lab.evaluate.intervals import wilson_interval
from lab.evaluate.scorer import Scorer
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.i18n.text import Message, joined, msg, nmsg
from lab.notices import listed, percent
from lab.prepare.by_class import ONLY_TRAINING
from lab.project.examples import ExampleSet, SetName
from lab.project.project import Project

Verdict = Literal["few-classes", "unlearned", "shortcut", "partly", "held", "worse", "failed", "unclear"]
Vectors = dict[str, np.ndarray]  # by the examples' digests
_SMALL_FALL = 0.1
_FEWEST_DRAWS = 4  # with fewer, even all of them wrong happens by chance one time in eight

_FINDINGS: dict[tuple[Verdict, str | None], Message] = {
    ("few-classes", None): msg("Add new examples to at least two classes. With one, a model can be right by luck."),
    ("unlearned", None): msg(
        "The model does not beat the baseline on its validation examples. Give it more training examples first."
    ),
    ("shortcut", "photos"): msg("You fooled it. It probably learned the background or the light, not the thing."),
    ("shortcut", "sentences"): msg("You fooled it. It probably learned the topic or the wording, not the meaning."),
    ("partly", "photos"): msg("You partly fooled it. It learned something about the thing, but the place matters too."),
    ("partly", "sentences"): msg(
        "You partly fooled it. It learned some of the meaning, but the topic or the wording matters too."
    ),
    ("held", "photos"): msg("You did not fool it. So far, it seems to have learned the thing, not the background."),
    ("held", "sentences"): msg("You did not fool it. So far, it seems to have learned the meaning, not the topic."),
    ("worse", None): msg("It does worse on the new examples, but this could still be chance. Add more to find out."),
    ("failed", None): msg(
        "It does not beat the baseline on the new examples. It may have learned an easy but wrong clue (a shortcut)."
    ),
    ("unclear", None): msg("It is too early to tell whether it beats the baseline here. Add more new examples."),
}


@dataclass(frozen=True)
class Estimate:
    """A share of right answers, with its 95% interval."""

    score: float
    low: float
    high: float
    baseline: float  # the best score of always giving one answer

    @classmethod
    def of(cls, said: np.ndarray, targets: np.ndarray, groups: np.ndarray, balanced: bool) -> "Estimate":
        """Each group counts as one draw, and groups of unequal weight as fewer (Kish's effective sample size).

        The spread between groups is not used, as two or three recordings cannot show it.
        """
        weights = 1 / np.bincount(targets)[targets] if balanced else np.ones(len(targets))
        weights = weights / weights.sum()
        draws = 1 / np.sum(np.bincount(pd.factorize(groups)[0], weights) ** 2)
        score = float(np.average(said == targets, weights=weights))
        return cls(score, *wilson_interval(score, draws), float(np.bincount(targets, weights).max()))

    def is_clearly_above(self, other: "Estimate") -> bool:
        """Whether Newcombe's 95% interval of the difference lies above 0."""
        return self.score - other.score > math.hypot(self.score - self.low, other.high - other.score)


def _features(spec: Spec, examples: Sequence[Example], vectors: Vectors) -> pd.DataFrame:
    if not (kind := spec.dataset.pretrained):
        return spec.data.rows_for([each.content for each in examples])
    new = {each.digest: each.content for each in examples if each.digest not in vectors}
    vectors.update(zip(new, spec.data.rows_for(list(new.values())).to_numpy(), strict=True))
    return feature_rows(kind, np.array([vectors[each.digest] for each in examples]))


def _validation(result: Result) -> Estimate | None:
    """With the interval that the other pages give."""
    spec, rows = result.spec, result.spec.rows("validation")
    if not len(rows):
        return None
    scorer, outputs = Scorer(_metric(result), spec.decision), result.outputs("validation")
    low, high = scorer.interval(outputs, rows.targets, spec.groups("validation")) or (0, 1)
    return Estimate(scorer(outputs, rows.targets), low, high, spec.baseline()[scorer.metric] or 0)


def _metric(result: Result) -> str:
    """Accuracy would hide a rare class, and the other scores cannot be compared between different mixes of classes."""
    return "accuracy" if result.spec.metric == "accuracy" else "balanced_accuracy"


def verdict_on(new: Estimate, old: Estimate | None, draws: int) -> Verdict:
    """From the score on that many separate new examples, and that on the validation rows if there are any."""
    beats_baseline, enough = new.low > new.baseline, draws >= _FEWEST_DRAWS
    falls = old is not None and old.score - new.score > _SMALL_FALL
    if old and old.score <= old.baseline < 1 and not beats_baseline:
        return "unlearned"
    if old and falls:
        return ("partly" if beats_baseline else "shortcut") if enough and old.is_clearly_above(new) else "worse"
    if beats_baseline:
        return "held"
    return "failed" if not old and new.score <= new.baseline else "unclear"


@dataclass(frozen=True, eq=False)
class Fooling:
    """A model's answers for new examples. It never reads the test rows."""

    result: Result
    examples: Sequence[Example]
    said: np.ndarray
    validation: Estimate | None
    left_out: int = 0  # new examples that cannot be a fair check

    @classmethod
    def of(
        cls, result: Result, given: Sequence[Example], stop: Event | None = None, vectors: Vectors | None = None
    ) -> "Fooling":
        """Pretrained features are taken from `vectors` where it has them, and the others are added to it."""
        spec = result.spec
        seen = {spec.dataset.examples[row] for row in spec.parts.outside_test} if spec.dataset.collected else set()
        examples = [each for each in given if each.label in spec.dataset.classes and each.content not in seen]
        said = np.zeros(0, int)
        if examples:
            predict = methodcaller("predict", _features(spec, examples, {} if vectors is None else vectors))
            said = spec.decision.labels(result.remote.ask(result.step, predict, stop))
        return cls(result, examples, said, _validation(result), len(given) - len(examples))

    @cached_property
    def targets(self) -> np.ndarray:
        return np.array([self.result.spec.dataset.classes.index(each.label) for each in self.examples], int)

    @cached_property
    def _groups(self) -> np.ndarray:
        return np.array([each.group or each.digest for each in self.examples], object)

    @property
    def _balanced(self) -> bool:
        return _metric(self.result) != "accuracy"

    @cached_property
    def new(self) -> Estimate | None:
        return Estimate.of(self.said, self.targets, self._groups, self._balanced) if self.examples else None

    @property
    def verdict(self) -> Verdict:
        if not self.new or len(set(self.targets)) < 2:
            return "few-classes"
        return verdict_on(self.new, self.validation, len(set(self._groups)))

    @property
    def finding(self) -> Message:
        return _FINDINGS.get((self.verdict, self.result.spec.dataset.medium)) or _FINDINGS[self.verdict, None]

    @property
    def fooled(self) -> list[int]:
        """The places of the examples that it got wrong. Every recording has its turn before any has a second."""
        wrong = np.flatnonzero(self.said != self.targets)
        turns = pd.Series(wrong).groupby(self._groups[wrong]).cumcount().to_numpy()
        return wrong[np.argsort(turns, kind="stable")].tolist()

    @property
    def cards(self) -> list[tuple[str, Message, str, Message]]:
        """Each has the part whose colour it takes, a name, a value and a remark."""
        if not self.new:
            return []
        named = (("validation", PART_NAMES["validation"], self.validation), ("truth", msg("New examples"), self.new))
        commonest = self.result.spec.dataset.classes[np.bincount(self.targets).argmax()]
        always = msg("always {name}, on the new examples", name=listed([commonest]))
        return [
            *(
                (part, name, percent(each.score), format_interval("accuracy", (each.low, each.high)))
                for part, name, each in named
                if each
            ),
            ("truth", msg("Baseline"), percent(self.new.baseline), always),
        ]

    @property
    def counts(self) -> Message:
        """What the score rests on."""
        count, draws = len(self.examples), len(set(self._groups))
        right = nmsg(
            "It gets {right:,} of {count:,} new example right.",
            "It gets {right:,} of {count:,} new examples right.",
            count,
            right=int(np.sum(self.said == self.targets)),
        )
        alike = nmsg(
            "The frames of one recording are almost the same, so they count as only {count:,} separate try.",
            "The frames of one recording are almost the same, so they count as only {count:,} separate tries.",
            draws,
        )
        unfair = nmsg(
            "{count:,} example is left out, as the model has had it already or does not know its class.",
            "{count:,} examples are left out, as the model has had them already or does not know their class.",
            self.left_out,
        )
        return joined(
            text for text, shown in ((right, count), (alike, draws < count), (unfair, self.left_out)) if shown
        )

    @property
    def reasons(self) -> list[Message]:
        return [
            msg("The scores are balanced accuracies: every class counts the same.")
            if self._balanced
            else msg("The scores are accuracies: the share of right answers."),
            msg(
                "The validation examples were collected together with the training examples. "
                "So an easy but wrong clue (a shortcut) works on both. New examples can take that clue away."
            ),
            msg(
                "The lab says that the model was fooled only if it falls by over 10 points, and by more than chance "
                "explains. Each range is a 95% interval, in which a recording counts as one example."
            ),
            msg(
                "The lab cannot see what you changed. A fall can also mean that the new examples are harder. "
                "And a model that holds up here can still fail somewhere else."
            ),
        ]


def set_names(result: Result) -> tuple[SetName, SetName] | None:
    """The project's fields with this model's own examples and with the new ones. None unless the studio made it."""
    if not isinstance(data := result.spec.data, Collection):
        return None
    return ("photos", "fooling_photos") if data.kind == "photos" else ("sentences", "fooling_sentences")


def present_names(result: Result, own: ExampleSet) -> dict[str, str]:
    """For each of the model's classes, the name that most of its examples have now. It may have been renamed since."""
    then, votes = cast(Collection, result.spec.data).examples, dict[str, Counter[str]]()
    labels = {each.digest: each.label for each in own.examples}
    unchanged = {(each.label, each.digest) for each in own.examples}
    for each in then:
        if each.digest in labels:
            label = each.label if (each.label, each.digest) in unchanged else labels[each.digest]
            votes.setdefault(each.label, Counter())[label] += 1
    names = {name: votes[name].most_common(1)[0][0] if name in votes else name for name in result.spec.dataset.classes}
    return names if len(set(names.values())) == len(names) else {name: name for name in names}


def as_the_model_names(result: Result, own: ExampleSet, new: ExampleSet) -> list[Example]:
    """The new examples. One of a class that the model lacks has no label."""
    labels = {now: then for then, now in present_names(result, own).items()}
    return [each.model_copy(update={"label": labels.get(each.label, "")}) for each in new.examples]


def fooling_report(project: Project, result: Result) -> Fooling | None:
    """None without new examples."""
    if not (names := set_names(result)) or not (new := project.examples(names[1])).examples:
        return None
    return Fooling.of(result, as_the_model_names(result, project.examples(names[0]), new))


def with_new_examples_added(project: Project, own: SetName, new: SetName) -> Project:
    """No split holds them out. Those that there is no room for stay where they are."""
    waiting = project.examples(new)
    for_training = [each.changed(turn=ONLY_TRAINING) for each in waiting.examples]
    project = project.with_examples(own, ExampleSet.with_added, for_training)
    moved = {(each.label, each.digest) for each in project.examples(own).examples}
    left = tuple(each for each in waiting.examples if (each.label, each.digest) not in moved)
    return project.with_examples(new, lambda _old: ExampleSet(waiting.classes, left))
