from lab.experiment.presets import RECIPE
from lab.jobs.executor import InlineExecutor
from lab.project.project import Project
from lab.workspace import analyses, folds
from lab.workspace.workspace import Workspace
from tests.kit import edit, experiment, until


def opened(workspace):
    folds.start_quick_folds(workspace)
    until(lambda: not any(task.running for task in workspace.tasks))
    return workspace.project.cross_validation


def workspace_for(spec):
    edit(workspace := Workspace(InlineExecutor()), spec)
    return workspace


def test_a_slow_network_gets_a_stand_in_once_and_no_setting_changes():
    workspace = Workspace(InlineExecutor())
    first = opened(workspace)
    assert first.complete and folds.stands_in(first, RECIPE) and first.spec.model.steps < RECIPE.model.steps
    assert opened(workspace) is first
    assert workspace.spec == RECIPE and not workspace.undo_stack.earlier
    assert workspace.project.folds_of(RECIPE) is None  # so no report takes them for the real model's


def test_another_score_needs_no_new_folds_but_another_model_does():
    workspace = workspace_for(experiment("moons", "tree"))
    first = opened(workspace)
    workspace.change(Project.with_changes, "scoring", {"score": "recall"})
    assert opened(workspace) is first
    workspace.change(Project.with_changes, "model", {"depth": 2})
    assert opened(workspace).spec.model.depth == 2


def test_costly_folds_go_on_after_a_change_and_do_not_restart_after_cancel():
    workspace = workspace_for(spec := experiment("moons", epochs=100_000))
    analyses.run_folds(workspace)
    task = workspace.tasks.find("cross_validation")
    edit(workspace, experiment("moons", "tree"))
    folds.start_quick_folds(workspace)
    assert task.running
    task.cancel()
    edit(workspace, spec)
    assert not opened(workspace).results and workspace.tasks.find("cross_validation") is task


def test_folds_that_failed_do_not_start_again():
    workspace = workspace_for(experiment("moons", "svm", kernel="linear", hard_margin=True))
    first = opened(workspace)
    assert first.failure and opened(workspace) is first


def test_hundreds_of_folds_wait_for_the_learner():
    workspace = workspace_for(experiment("singapore", "forest"))
    workspace.change(Project.with_changes, "folds", {"leave_one_out": True})
    folds.start_quick_comparison(workspace)
    assert opened(workspace) is None and not workspace.project.comparison


def test_on_few_rows_a_slow_network_runs_itself():
    spec = experiment("moons", data_settings={"points": 300}).having(model=RECIPE.model)
    assert spec.model.cheaper(*spec.size) != spec.model
    workspace = workspace_for(spec)
    folds.start_quick_folds(workspace)
    planned = workspace.project.cross_validation
    workspace.close()
    assert planned.spec == spec
