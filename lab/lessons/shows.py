"""What a step can run. Each starts its work if need be, and gives its findings once that is done."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.instruments.catalog import INSTRUMENTS
from lab.instruments.instrument import Findings
from lab.instruments.truth import against_truth
from lab.lessons import group, own_rule, shortcut
from lab.models.catalog import MODELS
from lab.models.losses import HELD_LOSS, HELD_SCORE, TRAIN_LOSS, row_losses
from lab.models.network.settings import count_parameters
from lab.workspace import analyses
from lab.workspace.workspace import Workspace

_SIZES = ("rows", "features", "inputs", "training_rows", "validation_rows", "test_rows")
_SCORES = (
    "training",
    "validation",
    "baseline",
    "precision",
    "recall",
    "f1",
    "mae",
    "accuracy",
    "balanced_accuracy",
    "auc",
    "refused",
    "parameters",
    "steps",
)
_RUN = (
    *_SIZES,
    *_SCORES,
    "training_loss",
    "validation_loss",
    "late_training_loss",
    "late_validation_loss",
    "late_validation",
    "best_step",
    "lowest_loss",
    "score_at_best",
    "typical_miss",
    "support_vectors",
)


@dataclass(frozen=True)
class Show:
    findings: tuple[str, ...]
    measure: Callable[[Workspace], Findings | None]
    trains: bool = False  # whether its findings are those of the workspace's own model


def _sizes(spec: Spec) -> Findings:
    sizes = {"rows": len(spec.dataset.rows), "features": spec.dataset.rows.features.shape[1], "inputs": spec.size[1]}
    return {**sizes, **{f"{part}_rows": len(rows) for part, rows in spec.parts.parts.items()}}


def _losses(workspace: Workspace) -> Findings:
    actual, predicted = np.array([50]), np.array([60])
    return {"l1": int(row_losses(predicted, actual, "l1")[0]), "l2": int(row_losses(predicted, actual, "l2")[0])}


def result_on_show(workspace: Workspace) -> Result | None:
    """At the step that the learner has gone back to."""
    state, result = workspace.state, workspace.result
    return result.at(state.shown_step) if result and not (state.training or state.stale) else None


def _run(workspace: Workspace) -> Findings | None:
    workspace.refit_if_quick()
    if workspace.project.current is None:
        workspace.train()
    if workspace.state.failure:
        return _sizes(workspace.spec) | {"refused": 1}
    return figures_of(result) if (result := result_on_show(workspace)) else None


def figures_of(result: Result) -> Findings:
    spec, step, curves = result.spec, result.step, result.run.curves
    scores = result.scores(spec.scored_part) | {"baseline": spec.baseline()[spec.metric]}
    found = _sizes(spec) | {name: math.nan if value is None else value for name, value in scores.items()}
    if not spec.dataset.classes:
        found["typical_miss"] = float(np.median(abs(result.outputs("training") - spec.rows("training").targets)))
    if spec.model.has_margin:
        found["support_vectors"] = result.ask(None, "support_vectors")
    best = result.run.best_step or step
    late = np.median(curves[step - step // 5 : step + 1], axis=0)  # any one epoch may fall on a spike
    return found | {
        "refused": 0,
        "training": result.headline("training"),
        "validation": found[spec.metric],
        "parameters": count_parameters(spec.layer_sizes),
        "steps": step,
        "training_loss": float(curves[step, TRAIN_LOSS]),
        "validation_loss": float(curves[step, HELD_LOSS]),
        "late_training_loss": float(late[TRAIN_LOSS]),
        "late_validation_loss": float(late[HELD_LOSS]),
        "late_validation": float(late[HELD_SCORE]),
        "best_step": best,
        "lowest_loss": float(curves[best, HELD_LOSS]),
        "score_at_best": float(curves[best, HELD_SCORE]),
    }


def _after_run(more: Callable[[Workspace, Result], Findings | None]) -> Callable[[Workspace], Findings | None]:
    def measure(workspace: Workspace) -> Findings | None:
        found, result = _run(workspace), result_on_show(workspace)
        if not (found and result):
            return found if workspace.state.failure else None
        return None if (added := more(workspace, result)) is None else found | added

    return measure


def _test(workspace: Workspace, result: Result) -> Findings:
    workspace.open_test_set(result)
    return {"test": result.headline("test")}


def _truth(workspace: Workspace, result: Result) -> Findings:
    return against_truth(result, workspace.projection(result.spec))


def _remedy(workspace: Workspace, result: Result) -> Findings | None:
    """The verdict's first remedy is tried."""
    if not (verdict := analyses.verdict(workspace, result).value):
        return None
    found: Findings = {code: int(verdict.code == code) for code in ("overfitting", "overconfident", "underfitting")}
    if not verdict.remedies:
        return found
    outcome = analyses.remedy_trial(workspace, result, verdict.remedies[0]).value
    return found | outcome.findings if outcome else None


def _folds(workspace: Workspace) -> Findings | None:
    project, spec = workspace.project, analyses.spec_to_refit(workspace)
    if not (project.cross_validation and project.cross_validation.rescored_as(spec, project.folds)):
        analyses.run_folds(workspace)
    elif folds := project.folds_of(spec):
        scores = folds.values(spec.metric)
        return {"mean": folds.score or 0, "sd": scores.std(ddof=1), "lowest": scores.min(), "highest": scores.max()}
    return None


def _compare(workspace: Workspace) -> Findings | None:
    project, compared = workspace.project, workspace.project.comparison
    if not (compared and compared[0].spec.same_rows(project.spec) and compared[0].plan == project.folds):
        analyses.run_comparison(workspace, starting_settings=True)
    elif all(each.complete or each.failure for each in compared):
        means = {each.spec.model.key: each.score for each in compared if each.complete}
        return {key: mean for key, mean in means.items() if mean is not None}
    return None


def _instrument(workspace: Workspace) -> Findings | None:
    assert workspace.project.instrument
    analysis = analyses.analysis(workspace, workspace.project.instrument).value
    return analysis.findings if analysis and analysis.complete else None


_TRUTHS = ("truth", "best_possible", "mislabelled", "memorised", "invented", "drowned", "land")
_REMEDIES = ("overfitting", "overconfident", "underfitting", "before", "after", "loss_before", "loss_after")
SHOWS = {
    "rows": Show(_SIZES, lambda workspace: _sizes(workspace.spec)),
    "split": Show(_SIZES, lambda workspace: _sizes(workspace.spec)),
    "rule": Show(("best_rule",), lambda workspace: {"best_rule": own_rule.best_accuracy(workspace.spec)}),
    "loss": Show(("l1", "l2"), _losses),
    "train": Show(_RUN, _run, trains=True),
    "evaluate": Show(_RUN, _run, trains=True),
    "groups": Show((*_RUN, *group.FIGURES), _run, trains=True),  # `Step.measure` adds those of its group
    "ask": Show(_RUN, _run, trains=True),
    "test": Show((*_RUN, "test"), _after_run(_test), trains=True),
    "truth": Show((*_RUN, *_TRUTHS), _after_run(_truth), trains=True),
    "cure": Show((*_RUN, *_REMEDIES), _after_run(_remedy), trains=True),
    "shortcut": Show((*_RUN, *shortcut.FINDINGS), _after_run(shortcut.findings), trains=True),
    "folds": Show(("mean", "sd", "lowest", "highest"), _folds),
    "compare": Show(tuple(MODELS), _compare),
    **{key: Show(entry.findings, _instrument) for key, entry in INSTRUMENTS.items()},
}
