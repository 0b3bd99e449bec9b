"""The project, and every change that can be made to it. Each method returns a new one, or raises `UserError`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np

from lab.data.catalog import load
from lab.data.collection import Collection
from lab.data.dataset import Medium, Source
from lab.data.drawing import Drawing
from lab.data.own import FromFile, Own, Pixels
from lab.data.pretrained import MayBePretrained
from lab.evaluate.scoring import Scoring
from lab.evaluate.view import View
from lab.experiment.cross_validation import CrossValidation
from lab.experiment.presets import FIRST_EXPERIMENT, starting_model
from lab.experiment.run import Run
from lab.experiment.search import Search
from lab.experiment.spec import PARTS, AnyModel, AnySource, Spec
from lab.i18n.text import msg
from lab.instruments.catalog import INSTRUMENTS
from lab.instruments.instrument import Instrument
from lab.models.catalog import models_for
from lab.models.model import ModelConfig
from lab.notices import UserError
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan
from lab.project.draft import Draft
from lab.project.examples import SET_NAMES, ExampleSet, SetName
from lab.project.history import HistoryEntry, Opening, Pin
from lab.project.locks import KIND, Locks
from lab.project.notebook import Notebook
from lab.project.visits import Visits
from lab.screening.units import suits
from lab.storable import FromCatalog

Speed = Literal["slow", "medium", "full"]
MOST_RUNS = 2000
MOST_FILE_BYTES = 2**30  # an open project's files are in memory


@dataclass(frozen=True)
class Project:
    # What the controls show:
    spec: Spec = FIRST_EXPERIMENT
    folds: FoldPlan = field(default_factory=FoldPlan)
    instrument: Annotated[Instrument, FromCatalog(INSTRUMENTS)] | None = None
    view: View = field(default_factory=View)
    speed: Speed = "full"
    truth_revealed: bool = False
    locks: Locks = field(default_factory=Locks)  # those of the link that was opened
    locks_to_share: Locks = field(default_factory=Locks)  # those chosen for links that this project gives out
    lesson_step: int | None = None  # in a lesson's project: the step whose experiment this is
    only_controls: frozenset[str] | None = None  # likewise: the only controls on show
    # What came of them:
    history: tuple[HistoryEntry, ...] = ()
    selected: int | None = None  # the number of the run on show; it may belong to earlier settings
    runs_started: int = 0
    pin: Pin | None = None
    openings: tuple[Opening, ...] = ()
    cross_validation: CrossValidation | None = None
    comparison: tuple[CrossValidation, ...] = ()
    search: Search | None = None
    # What the learner made, and is not using now:
    earlier_data: tuple[AnySource, ...] = ()  # drawings and uploads, the latest last
    earlier_models: tuple[AnyModel, ...] = ()  # at most one of each kind
    new_pictures: tuple[tuple[str, Pixels], ...] = ()  # from before there was a studio, which offers to take them in
    # The studio's. Training copies them into the spec:
    studio_kind: Medium = "photos"
    photos: ExampleSet = field(default_factory=ExampleSet)
    sentences: ExampleSet = field(default_factory=ExampleSet)
    fooling_photos: ExampleSet = field(default_factory=ExampleSet)
    fooling_sentences: ExampleSet = field(default_factory=ExampleSet)
    # About the project:
    notebook: Notebook = field(default_factory=Notebook)
    visits: Visits = field(default_factory=Visits)  # only in the project that holds the lessons' answers
    draft: Draft | None = None  # only in a project that holds a lesson which a teacher is writing
    name: str = ""  # empty until the learner gives it one

    def having(self, **fields: Any) -> "Project":
        """For fields that no other field depends on."""
        return replace(self, **fields)

    # Reading

    @property
    def title(self) -> str:
        """Until it is named, it also names the learner's own data, so that other data does not seem to replace it."""
        names = dict.fromkeys(source.name for source in (self.spec.data, *self.earlier_data[::-1]))
        return self.name or ", ".join([*names][:3])

    @property
    def entry(self) -> HistoryEntry | None:
        """The run on show."""
        return next((each for each in reversed(self.history) if each.run.number == self.selected), None)

    @property
    def current(self) -> HistoryEntry | None:
        """The run on show, if it belongs to the present settings."""
        entry = self.entry
        return entry if entry and entry.spec == self.spec else None

    @property
    def pinned(self) -> HistoryEntry | None:
        """The pinned run. Its step is the pin's."""
        if not (pin := self.pin):
            return None
        entry = next((each for each in self.history if each.run.number == pin.number), None)
        return entry if entry and 0 < pin.step <= entry.run.last_usable_step else None

    @property
    def trained(self) -> list[HistoryEntry]:
        return [entry for entry in self.history if entry.run.step]

    @property
    def sources(self) -> list[Source]:
        """All the data that it holds, the latest first."""
        return [self.spec.data, *self.earlier_data[::-1], *(entry.spec.data for entry in reversed(self.history))]

    @property
    def file_bytes(self) -> int:
        return _file_bytes(
            [*self.sources, *(self.draft.sources if self.draft else ())], self.photos, self.fooling_photos
        )

    def examples(self, name: SetName) -> ExampleSet:
        return getattr(self, name)

    def settings(self, part: str) -> Any:
        return getattr(self.spec if part in PARTS else self, part)

    def hides(self, part: str, name: str) -> bool:
        unlisted = self.only_controls is not None and f"{part}.{name}" not in self.only_controls
        return unlisted or self.locks.hides(part, name)

    def is_locked(self, part: str, name: str) -> bool:
        """Also if changing it would get round another setting's lock."""
        if name == KIND:
            return any(self.locks.is_locked(part, each) for each in (KIND, *self.settings(part).controls()))
        turns_threshold = (part, name) == ("scoring", "positive") and self.spec.scoring.threshold != 0.5
        return self.locks.is_locked(part, name) or (turns_threshold and self.locks.is_locked(part, "threshold"))

    def lacks_target(self, data: Source) -> bool:
        """Whether the learner must still be asked. Work that was trained on a guess keeps it, and so does a lock."""
        if not any(column.guessed_target for column in load(data).columns) or self.locks.is_locked("data", "target"):
            return False
        return not any(entry.spec.data == data for entry in self.trained)

    def model_settings(self, key: str) -> ModelConfig:
        """The settings last given to that kind of model."""
        known = (model for model in (self.spec.model, *self.earlier_models) if model.key == key)
        return next(known, None) or starting_model(self.spec.data, key)

    def chosen_step(self) -> int | None:
        """The kept or paused step, if that is the model of the present settings rather than the whole run."""
        entry = self.current
        return entry.step or None if entry and (entry.kept is not None or not entry.run.finished) else None

    def folds_of(self, spec: Spec) -> CrossValidation | None:
        """The finished cross-validation of that very model, on the present folds."""
        found = self.cross_validation and self.cross_validation.rescored_as(spec, self.folds)
        return found if found and found.complete else None

    def times_opened(self, spec: Spec) -> int:
        """Counted for each data set: a new split or other features do not make its rows unseen again."""
        return sum(opening.spec.data.identity == spec.data.identity for opening in self.openings)

    def opening(self, spec: Spec, step: int) -> Opening | None:
        """For that very model. With another threshold it is another model."""
        same = (each for each in self.openings if each.has_weights_of(spec, step))
        return next((each for each in same if each.spec.decision.cut == spec.decision.cut), None)

    # Changing the settings

    def with_settings(self, part: str, settings: Any) -> "Project":
        """`part` is one of the spec's, "folds" or "instrument"."""
        if part == "data":
            return self.with_data(settings)
        if part == "scoring":
            return self.with_scoring(settings)
        if part in PARTS:
            return self._with_parts(**{part: settings})
        if part == "folds":
            self.locks.check(part, self.folds, settings)
        return replace(self, **{part: settings})

    def with_changes(self, part: str, changes: dict[str, Any]) -> "Project":
        """Other settings of that part stay as they are now, also if another tab has just changed them."""
        settings = self.entry.scoring if part == "scoring" and self.entry else self.settings(part)
        return self.with_settings(part, settings.changed(**changes)) if settings else self

    def with_data(self, data: Source, split: SplitPlan | None = None) -> "Project":
        """Settings that the learner has touched carry over where they can. `split` is what the checks found."""
        if _file_bytes([data, *self.sources]) > MOST_FILE_BYTES:
            raise UserError(
                msg(
                    "With this file, your project would be larger than {most:,} MB. "
                    "Open My work, and start a new project or clear this one.",
                    most=MOST_FILE_BYTES // 2**20,
                )
            )
        old, model = self.spec.data, self.spec.model
        present = self.spec.split
        carried = present if data.identity == old.identity and suits(present, load(data)) else present.for_other_data()
        if split and any(self.locks.is_locked("split", name) for name in ("by", "column")):
            # The lock holds the way of dealing, and the rest of what was found still counts.
            split = (
                split.changed(by="random") if present.by == "random" else carried.changed(give_aways=split.give_aways)
            )
        split = split or carried
        if data.identity != old.identity and not self.locks.is_locked("model", "class_weights"):
            model = model.changed(class_weights="none")  # they answered the old data's classes
        if model == starting_model(old, model.key):
            model = starting_model(data, model.key)
        if load(data).task not in model.tasks:
            model = starting_model(data, models_for(load(data).task)[0].key)
        return self._with_parts(data=data, split=split, model=model)

    def with_model(self, key: str) -> "Project":
        return self.with_settings("model", self.model_settings(key))

    def with_adopted(self, model: ModelConfig) -> "Project":
        """A model from a comparison or a search, judged by the same score."""
        project = self.with_settings("model", model)
        return project.with_spec(project.spec.judged_by(self.spec.metric))

    def with_stroke(self, points: np.ndarray, label: int | None) -> "Project":
        """Draw or erase."""
        drawing = self.spec.data
        return self._redrawn(drawing.with_stroke(points, label)) if isinstance(drawing, Drawing) else self

    def with_moved_point(self, index: int, point: np.ndarray) -> "Project":
        drawing = self.spec.data
        if not isinstance(drawing, Drawing) or index >= len(drawing.marks):  # another tab may have changed it
            return self
        return self._redrawn(drawing.with_moved(index, point))

    def _redrawn(self, drawing: Drawing) -> "Project":
        """The drawing before it is not set aside, as other data would be."""
        return replace(self.with_data(drawing), earlier_data=_set_aside([*self.earlier_data], drawing))

    def with_dial(self, name: str, value: object) -> "Project":
        """An unfinished run takes the new value from its present step on. For a finished one it is a new setting."""
        entry = self.current
        step = entry.run.step if entry and self._may_change(entry) else 0
        return self.with_settings("model", self.spec.model.changed_at_step(name, value, step))

    def _may_change(self, entry: HistoryEntry) -> bool:
        """Whether the run may take new settings. A pinned one is there to be compared with them."""
        return not entry.run.finished and entry is not self.pinned

    def with_scoring(self, scoring: Scoring) -> "Project":
        """For the run on show, and for the next run if it can use it."""
        entry = self.entry
        scored = entry.spec if entry else self.spec
        if scoring.positive == scored.dataset.positive:
            scoring = scoring.changed(positive=None)
        scored.having(scoring=scoring).check()
        self.locks.check("scoring", scored.scoring, scoring)
        if scoring.positive != scored.scoring.positive and self.is_locked("scoring", "positive"):
            raise UserError(msg("The link that you opened locks the threshold, so the positive class is locked too."))
        project = self.with_entry(replace(entry, scoring=scoring)) if entry else self
        if _same_question(scored, self.spec):
            own = scoring if _same_scale(scored, self.spec) else self.spec.scoring.changed(score=scoring.score)
            project = replace(project, spec=self.spec.having(scoring=own))
        return project._judged_as(scored.having(scoring=scoring))

    def _judged_as(self, spec: Spec) -> "Project":
        """One score judges all runs on the same question."""
        history = tuple(
            replace(entry, scoring=entry.scoring.changed(score=spec.scoring.score))
            if entry.scoring.score != spec.scoring.score and _same_question(entry.spec, spec)
            else entry
            for entry in self.history
        )
        return replace(self, history=history)

    def with_best_threshold(self, result_spec: Spec, threshold: float) -> "Project":
        """Unless another model is on show by now."""
        return (
            self.with_changes("scoring", {"threshold": threshold})
            if self.entry and self.entry.spec == result_spec
            else self
        )

    def with_remedy(self, spec: Spec) -> "Project":
        """A new threshold needs no new run."""
        entry = self.entry
        return (
            self.with_scoring(spec.scoring) if entry and entry.run.spec == spec.for_training else self.with_spec(spec)
        )

    def _with_parts(self, **parts: Any) -> "Project":
        """The threshold carries over, or else is the last one given to such a model on that data."""
        spec = self.spec.having(**parts)
        if not (self.locks.is_locked("scoring", "threshold") or _same_scale(spec, self.spec)):
            alike = (
                e
                for e in reversed(self.history)
                if e.spec.data == spec.data and e.spec.model.shares_thresholds_with(spec.model)
            )
            asked = self.spec.scoring.changed(threshold=0.5) if _same_question(spec, self.spec) else None
            last = next((e.scoring for e in alike if not asked or e.scoring.positive == asked.positive), None)
            spec = spec.having(scoring=last or asked or Scoring())
        elif not spec.scoring.suits(spec.dataset.task):
            spec = spec.having(scoring=spec.scoring.changed(score="auto"))
        entry = self.entry
        if not (entry and spec.shared_steps(entry.spec) >= entry.run.step > 0):
            # Changes made during a run belong to that run, and come back with it.
            spec = spec.having(model=spec.model.restarted())
            earlier = (e.spec for e in reversed(self.trained) if e.spec.model.key == spec.model.key)
            spec = next((each for each in earlier if each.having(model=each.model.restarted()) == spec), spec)
        return self.with_spec(spec)

    def with_spec(self, spec: Spec) -> "Project":
        """An unfinished run goes on if the new settings explain all its steps so far. Other runs stay as they are."""
        project = self._with_controls(spec)
        entry = project.entry
        if entry and entry.spec == spec:
            return project
        goes_on = entry and self._may_change(entry) and not spec.model.refits_at_once
        if entry and goes_on and spec.shared_steps(entry.spec) >= max(1, entry.run.step):
            run = replace(entry.run, spec=spec.for_training)
            return project.with_entry(replace(entry, run=run, scoring=spec.scoring))
        earlier = next((each for each in reversed(project.trained) if each.spec == spec), None)
        return project.with_selected(earlier.run.number) if earlier else project

    def following(self, spec: Spec, folds: FoldPlan, locks: Locks, instrument: Instrument | None) -> "Project":
        """With a link's experiment, and its locks in place of any earlier ones."""
        return replace(replace(self, locks=Locks()).with_spec(spec), folds=folds, locks=locks, instrument=instrument)

    def _with_controls(self, spec: Spec) -> "Project":
        """Sets aside the learner's own data and model settings that the spec replaces."""
        spec.check()
        for part in PARTS:
            self.locks.check(part, getattr(self.spec, part), getattr(spec, part))
        data = (
            self.earlier_data
            if spec.data == self.spec.data
            else _set_aside([*self.earlier_data, self.spec.data], spec.data)
        )
        project = replace(self, spec=spec, earlier_models=self._touched_models(), earlier_data=data)
        return project if spec.scoring.score == self.spec.scoring.score else project._judged_as(spec)

    def _touched_models(self) -> tuple[ModelConfig, ...]:
        """`earlier_models` with the present one, unless that has its starting settings."""
        own = self.spec.model
        others = tuple(model for model in self.earlier_models if model.key != own.key)
        return others if own == starting_model(self.spec.data, own.key) else (*others, own.restarted())

    def with_notebook(self, **fields: Any) -> "Project":
        return replace(self, notebook=self.notebook.updated(**fields))

    def with_examples(self, name: SetName, update: Callable[..., ExampleSet], *arguments: object) -> "Project":
        return self.having(**{name: update(self.examples(name), *arguments)})

    def with_renamed_class(self, kind: Medium, old: str, new: str) -> "Project":
        """Also among the examples that were collected to fool the model."""
        fooling: SetName = "fooling_photos" if kind == "photos" else "fooling_sentences"
        renamed = self.with_examples(kind, ExampleSet.with_renamed, old, new)
        return renamed.with_examples(fooling, ExampleSet.relabelled, old, new)

    # Changing the history

    def with_entry(self, entry: HistoryEntry) -> "Project":
        """In place of the one with that run's number."""
        return replace(self, history=tuple(entry if e.run.number == entry.run.number else e for e in self.history))

    def with_run(self, run: Run) -> "Project":
        """The run on show, further on."""
        return self.with_entry(replace(self.entry, run=run)) if self.entry else self

    def with_selected(self, number: int | None) -> "Project":
        """A run that has taken no step is dropped once it is no longer on show."""
        history = tuple(entry for entry in self.history if entry.run.step or entry.run.number == number)
        return replace(self, history=history, selected=number)

    def with_new_run(self, start_from: Run | None = None) -> "Project":
        number, spec = self.runs_started + 1, self.spec.for_training
        run = start_from.copied_for(spec, number) if start_from else Run(number, spec)
        history = (*self.trained, HistoryEntry(run, self.spec.scoring))
        _check_runs(len(history))
        return replace(self, history=history, selected=number, runs_started=number)

    def without_run(self, number: int) -> "Project":
        history = tuple(entry for entry in self.history if entry.run.number != number)
        return replace(self, history=history, pin=None if self.pin and self.pin.number == number else self.pin)

    def with_pin(self, step: int) -> "Project":
        """The run on show, at that step, in place of any earlier pin."""
        run = self.entry and self.entry.run
        step = min(step, run.last_usable_step) if run else 0
        return replace(self, pin=Pin(run.number, step)) if run and step > 0 else self

    def with_kept(self, step: int | None) -> "Project":
        if not (entry := self.entry):
            return self
        return self.with_entry(replace(entry, kept=None if step == entry.run.final_step else step))

    def restored(self, number: int) -> "Project":
        entry = next((each for each in self.history if each.run.number == number), None)
        return self._with_controls(entry.spec).with_selected(number) if entry else self

    def restarted(self) -> "Project":
        """With no run on show, and settings for a new one."""
        return replace(self.with_selected(None), spec=self.spec.having(model=self.spec.model.restarted()))

    def with_opening(self, spec: Spec, step: int, outputs: np.ndarray) -> "Project":
        """Looking again at the same model's score is no new opening."""
        if self.opening(spec, step):
            return self
        return replace(self, openings=(*self.openings, Opening(self.times_opened(spec) + 1, spec, step, outputs)))

    def with_choices_of(self, other: "Project") -> "Project":
        """For undo and redo. Runs, folds and openings of the test set stay as they are."""
        project = self.following(other.spec, other.folds, other.locks, other.instrument)
        if (then := other.entry) and any(each.run is then.run for each in project.history):
            project = project.with_selected(then.run.number).with_entry(then)
        elif not project.current:
            project = project.with_selected(None)
        if isinstance(self.spec.data, Drawing) and isinstance(other.spec.data, Drawing):  # a stroke is not set aside
            project = replace(
                project, earlier_data=_set_aside([*self.earlier_data, *other.earlier_data], other.spec.data)
            )
        project = project.with_notebook(name=other.notebook.name, notes=other.notebook.notes)
        project = project.having(**{name: other.examples(name) for name in SET_NAMES})
        project = project.having(pin=other.pin, draft=other.draft, name=other.name if other.draft else self.name)
        return replace(project, view=other.view, locks_to_share=other.locks_to_share, new_pictures=other.new_pictures)

    def cleared(self) -> "Project":
        """With only the runs and the data on show. Openings of the test set still count, where the data is here."""
        on_show = self.selected, self.pin and self.pin.number
        history = tuple(entry for entry in self.history if entry.run.number in on_show)
        kept = {self.spec.data.identity, *(entry.spec.data.identity for entry in history)}
        openings = tuple(
            each
            for each in self.openings
            if each.spec.data.identity in kept or not isinstance(each.spec.data, Own | Drawing)
        )
        folds = self.cross_validation if self.folds_of(self.spec.stopped_at(self.chosen_step())) else None
        return replace(
            self,
            history=history,
            openings=openings,
            cross_validation=folds,
            comparison=(),
            search=None,
            earlier_data=(),
        )

    def merged(self, other: "Project") -> "Project":
        """With the other's settings, and the work of both. Runs that are here already are not added twice."""
        known = {(e.spec, e.kept, e.run.step): e.run.number for e in self.trained}
        history, numbers = self.trained, dict[int | None, int]()
        for entry in other.history:
            number = entry.run.number
            numbers[number] = known.get((entry.spec, entry.kept, entry.run.step), self.runs_started + number)
            if numbers[number] > self.runs_started:
                history.append(replace(entry, run=replace(entry.run, number=numbers[number])))
        counted = {(each.spec, each.step, each.number) for each in self.openings}
        openings = [each for each in other.openings if (each.spec, each.step, each.number) not in counted]
        theirs = set(other.new_pictures)
        models = {model.key: model for model in (*self._touched_models(), *other.earlier_models)}
        selected = numbers.get(other.selected)
        pin = replace(other.pin, number=numbers[other.pin.number]) if other.pin and other.pinned else self.pin
        _check_runs(len(history))
        return replace(
            other.having(**{name: self.examples(name).merged(other.examples(name)) for name in SET_NAMES}),
            pin=pin,
            history=tuple(history),
            selected=selected,
            runs_started=self.runs_started + other.runs_started * (len(history) > len(self.trained) or not known),
            openings=(*self.openings, *openings),
            cross_validation=max(other.cross_validation, self.cross_validation, key=_how_finished),
            comparison=max(
                other.comparison, self.comparison, key=lambda each: min(map(_how_finished, each), default=0)
            ),
            search=other.search if other.search and other.search.trials else self.search,
            earlier_data=_set_aside([*self.earlier_data, self.spec.data, *other.earlier_data], other.spec.data),
            earlier_models=tuple(m for m in models.values() if m != other.spec.model or m in other.earlier_models),
            new_pictures=(*(each for each in self.new_pictures if each not in theirs), *other.new_pictures),
            notebook=self.notebook.merged(other.notebook),
            name=self.name or other.name,
        )


def _check_runs(runs: int) -> None:
    if runs > MOST_RUNS:
        raise UserError(
            msg(
                "A project can hold at most {most:,} runs. Open My work, and start a new project or clear this one.",
                most=MOST_RUNS,
            )
        )


def _how_finished(validation: CrossValidation | None) -> int:
    return 1 + (validation.complete or bool(validation.failure)) if validation else 0


def _same_question(first: Spec, second: Spec) -> bool:
    """Whether one score and one positive class suit both."""
    datasets = (load(spec.data) for spec in (first, second))
    alike = first.data.identity == second.data.identity
    return alike and len({(each.target, each.classes, each.positive) for each in datasets}) == 1


def _same_scale(first: Spec, second: Spec) -> bool:
    """Whether one threshold means the same for both."""
    return first.model.shares_thresholds_with(second.model) and _same_question(first, second)


def _file_bytes(sources: list[Source], *sets: ExampleSet) -> int:
    """A file, a photo or a chunk of features that several of them hold counts once. Sentences are stored each time."""
    files = {source.file for source in sources if isinstance(source, FromFile)}
    holders = {id(each.examples): each for each in (*sources, *sets) if isinstance(each, Collection | ExampleSet)}
    photos = {example.photo for holder in holders.values() for example in holder.examples}
    chunks = {chunk for source in sources if isinstance(source, MayBePretrained) for chunk in source.vectors}
    letters = sum(len(example.text) for holder in holders.values() for example in holder.examples)
    return sum(len(file.data) for file in files) + sum(map(len, photos | chunks)) + letters


def _set_aside(sources: list[Source], in_use: Source) -> tuple[Source, ...]:
    """The latest version of each drawing and upload."""

    def identity(source: Source) -> object:
        return getattr(source, "marks", None) or getattr(source, "shots", None) or source.identity

    kept, seen = list[Source](), {identity(in_use), identity(Drawing())}
    for source in reversed(sources):
        if isinstance(source, Own | Drawing) and identity(source) not in seen:
            kept.append(source)
            seen.add(identity(source))
    return tuple(reversed(kept))
