"""The folds that Cross-validate and Compare start by themselves. Only quick ones do, as a class shares the workers."""

from collections.abc import Sequence
from typing import Literal

from lab.experiment.cross_validation import CrossValidation
from lab.experiment.spec import Spec
from lab.prepare.folds import FoldPlan
from lab.workspace import analyses
from lab.workspace.workspace import Workspace

Kind = Literal["cross_validation", "comparison"]
_MOST_SECONDS = {"cross_validation": 12, "comparison": 5}  # for one model's folds, by its own estimate
_SECONDS_TO_DRAW_A_FOLD = 0.03
# On few rows a stand-in can score far from the real model, so the real one gets more time.
_FEW_ROWS, _MOST_SECONDS_A_FIT_ON_FEW_ROWS, _MOST_SECONDS_ON_FEW_ROWS = 500, 15, 90


def lighter(spec: Spec) -> Spec:
    """With the lighter model that stands in for a slow one. A quick one stays as it is."""
    model = spec.model.cheaper(*spec.size)
    return spec if model == spec.model or _is_worth_the_wait(spec) else spec.having(model=model)


def _is_worth_the_wait(spec: Spec) -> bool:
    model, size = spec.model, spec.size
    is_slow = model.cheaper(*size) != model
    return is_slow and size[0] <= _FEW_ROWS and model.estimated_seconds(*size) <= _MOST_SECONDS_A_FIT_ON_FEW_ROWS


def stands_in(validation: CrossValidation, wanted: Spec) -> bool:
    return validation.spec.model != wanted.model and validation.spec.model == lighter(wanted).model


def up_to_date(validation: CrossValidation, wanted: Spec, plan: FoldPlan) -> CrossValidation | None:
    """With the wanted score, if these folds are of the wanted model or of its stand-in."""
    return validation.rescored_as(wanted, plan) or validation.rescored_as(lighter(wanted), plan)


def all_up_to_date(kind: Kind, stored: Sequence[CrossValidation], wanted: Sequence[Spec], plan: FoldPlan) -> bool:
    """A model that is too slow to start by itself may be missing."""
    by_key = {each.spec.model.key: each for each in stored}
    if not by_key or not by_key.keys() <= {spec.model.key for spec in wanted}:
        return False
    return all(
        up_to_date(by_key[spec.model.key], spec, plan)
        if spec.model.key in by_key
        else not _is_quick(kind, lighter(spec), plan)
        for spec in wanted
    )


def start_quick_folds(workspace: Workspace) -> None:
    stored = workspace.project.cross_validation
    _start(workspace, "cross_validation", [stored] if stored else [], [analyses.spec_to_refit(workspace)])


def start_quick_comparison(workspace: Workspace) -> None:
    _start(workspace, "comparison", workspace.project.comparison, analyses.specs_to_compare(workspace))


def _start(workspace: Workspace, kind: Kind, stored: Sequence[CrossValidation], wanted: list[Spec]) -> None:
    """Planned folds are stored at once, so those that were cancelled or failed do not start again."""
    plan, task = workspace.project.folds, workspace.tasks.find(kind)
    if all_up_to_date(kind, stored, wanted, plan):
        return
    running = bool(task and task.running)
    if any((each.results or running) and _is_costly(kind, each) for each in stored):
        return
    if quick := [spec for spec in map(lighter, wanted) if _is_quick(kind, spec, plan)]:
        analyses.start_cross_validation(workspace, kind, quick)


def _is_quick(kind: Kind, spec: Spec, plan: FoldPlan) -> bool:
    folds = CrossValidation(spec, plan).folds
    one_fold = spec.model.estimated_seconds(folds[-1].training_rows, spec.size[1]) + _SECONDS_TO_DRAW_A_FOLD
    return len(folds) * one_fold <= (_MOST_SECONDS_ON_FEW_ROWS if _is_worth_the_wait(spec) else _MOST_SECONDS[kind])


def _is_costly(kind: Kind, validation: CrossValidation) -> bool:
    """Whether the learner had to ask for it. Then only the learner replaces it."""
    return lighter(validation.spec) != validation.spec or not _is_quick(kind, validation.spec, validation.plan)
