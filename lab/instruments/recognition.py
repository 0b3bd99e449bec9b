"""The same models scored on shuffled rows, and on new groups or later rows."""

import numpy as np

from lab.data.dependent import Voices
from lab.evaluate.projection import Projection
from lab.experiment.fitting import Fit
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import split_dataset
from lab.i18n.text import Message, msg
from lab.instruments.instrument import Analysis, Findings, Instrument, mean_of
from lab.models.classical.forest import Forest
from lab.notices import UserError
from lab.prepare.folds import FoldPlan, cut_folds
from lab.prepare.split import SplitPlan
from lab.screening.wording import as_found, wording

_CLEAR_GAP = 0.03
GROUPED_EXAMPLE = Spec(
    Voices(), SplitPlan(by="group", found="group", column="person_id", drops_column=True), Forest(trees=20)
)


class Recognition(Instrument):
    key, title = "recognition", msg("Met or new")
    question = msg("Did it learn, or only recognise?")
    findings = ("met", "new", "forest_met", "forest_new", "baseline")

    def analysis(self, spec: Spec, folds: FoldPlan, projection: Projection) -> "MetOrNew":
        if as_found(spec.split).by == "random":
            raise UserError(
                msg(
                    "This needs rows that belong together or follow each other in time. "
                    "Choose Voices or Daily prices on the "
                    "Data page. Or split your own rows by group or by time on the Split page."
                )
            )
        return MetOrNew(self, spec, folds, projection)


class MetOrNew(Analysis):
    """A forest is scored too, as a simple model may be unable to recognise anything."""

    def __init__(self, instrument: Recognition, spec: Spec, folds: FoldPlan, projection: Projection) -> None:
        super().__init__(instrument, spec, projection)
        split, plan, classes = as_found(spec.split), folds.changed(leave_one_out=False, repeats=1), spec.dataset.classes
        self.words = wording(spec.dataset, split)
        self._folded = {}
        for name, by in (("met", "random"), ("new", split.by)):
            units = split_dataset(spec.data, split.changed(by=by)).units[spec.parts.outside_test]
            cut, _ = cut_folds(self.rows.targets, classes, plan, units, by == "time")
            self._folded[name] = self.training_data(f"{name} {plan}", self.rows, cut)
        forest = Forest(trees=20, class_weights=spec.model.class_weights)
        self.models = {"": self.spec} | (
            {} if spec.model.key == forest.key else {"forest_": self.spec.with_model(forest)}
        )

    def plan(self) -> list[Fit]:
        return [
            fit
            for prefix, spec in reversed(self.models.items())
            for name, data in self._folded.items()
            for fit in self.fits(prefix + name, data, spec, training_score=False)
        ]

    @property
    def findings(self) -> Findings:
        found = {
            prefix + name: mean_of([each.held for each in self.named(prefix + name).values()])
            for prefix in self.models
            for name in self._folded
        }
        targets = self.rows.targets
        guessed = [
            self.spec.baseline(targets[f.held_out], targets[f.train])[self.spec.metric]
            for f in self._folded["new"].folds
        ]
        return {
            "forest_met": found["met"],
            "forest_new": found["new"],
            **found,
            "baseline": mean_of(np.array(guessed, float)),
        }

    @property
    def sentence(self) -> Message:
        found, words = self.findings, self.words
        if self.lead(found["met"], found["new"]) < _CLEAR_GAP <= self.lead(found["forest_met"], found["forest_new"]):
            return msg(
                "Your model gains little from shuffled rows. But a forest scores {met_score} on {met}, "
                "and {new_score} on {new}.",
                met=words.met,
                new=words.new,
                met_score=self.format(found["forest_met"]),
                new_score=self.format(found["forest_new"]),
            )
        return msg(
            "The model scores {met_score} on {met}, and {new_score} on {new}.",
            met=words.met,
            new=words.new,
            met_score=self.format(found["met"]),
            new_score=self.format(found["new"]),
        )

    @property
    def details(self) -> list[Message]:
        return [
            msg(
                "When rows are shuffled, very similar rows end up in both training and validation. A model can then "
                "score well just by recognising them. The second score keeps such rows apart."
            ),
            msg("Each score is the mean over several splits of the rows (cross-validation)."),
        ]
