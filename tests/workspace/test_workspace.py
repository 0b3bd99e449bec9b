"""Runs on real worker processes."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import psutil
import pytest

from lab.evaluate.scoring import Scoring
from lab.experiment import checkpoints
from lab.experiment.checkpoints import Checkpoint
from lab.experiment.training_data import training_data_for
from lab.notices import UserError
from lab.prepare.folds import FoldPlan
from lab.project.locks import Locks
from lab.project.project import Project
from lab.workspace import analyses
from tests.kit import cross_validated, edit, experiment, finish, fitted, pipeline_for, trained, until

SMALL = experiment(layers=(8, 8), epochs=600, dropout=0.1)


def undisturbed(spec):
    return trained(spec)[1].curves[0].astype(np.float32)


def stopped(workspace):
    until(lambda: not workspace.state.training)
    return workspace.state.run


def start(workspace, spec, steps=20):
    edit(workspace, spec)
    workspace.train()
    until(lambda: workspace.state.run.step > steps)


def keep(workspace, step):
    workspace.view(step)
    workspace.keep()
    return workspace.result


def folds(workspace):
    analyses.run_folds(workspace)
    workspace.tasks.find("cross_validation").wait()
    return workspace.project.cross_validation


def test_pauses_steps_and_dead_workers_change_no_number(workspace, pool):
    start(workspace, SMALL)
    workspace.pause()
    paused_at = workspace.state.run.step
    workspace.step()
    workspace.step()
    assert stopped(workspace).step == paused_at + 2
    start(workspace, SMALL, paused_at + 20)
    for worker in pool.worker_ids:
        psutil.Process(worker).kill()
    assert workspace.state.run.step < 600
    np.testing.assert_array_equal(stopped(workspace).curves, undisturbed(SMALL))


def test_a_new_run_ends_the_diagnosis_of_the_last(workspace, monkeypatch):
    result, go_on = finish(workspace, experiment("singapore", "forest", trees=10)), Event()
    monkeypatch.setattr(analyses, "diagnose", lambda *_: go_on.wait())
    task = analyses.verdict(workspace, result)
    workspace.dial("trees", 5, settled=True)
    assert task.cancelled and not list(workspace.tasks)
    go_on.set()


def test_a_rate_changed_mid_run_is_part_of_the_experiment(workspace):
    start(workspace, SMALL)
    workspace.dial("learning_rate", 0.03, settled=True)
    curves = stopped(workspace).curves
    [(epoch, rate)] = workspace.spec.model.earlier_rates
    assert rate == 0.001 and workspace.state.finished and len(workspace.project.history) == 1
    assert f"learning rate changed at epoch {epoch}" in workspace.result.name
    np.testing.assert_array_equal(curves, undisturbed(workspace.spec))
    np.testing.assert_array_equal(curves[: epoch + 1], undisturbed(SMALL)[: epoch + 1])
    workspace.reset()
    assert workspace.spec.model == SMALL.model.changed(learning_rate=0.03) and len(workspace.project.history) == 1


def test_after_a_run_has_ended_folds_use_the_learning_rate_on_the_dial(workspace):
    run = finish(workspace, experiment(epochs=10)).run
    workspace.dial("learning_rate", 0.00001, settled=True)
    on_the_dials = experiment(epochs=10, learning_rate=0.00001)
    assert workspace.state.stale and workspace.state.run is run and workspace.spec == on_the_dials
    assert folds(workspace).summary == cross_validated(on_the_dials).summary


def test_training_further_goes_on_in_a_new_run_without_the_kept_step(workspace):
    first = finish(workspace, experiment(epochs=20)).run
    keep(workspace, 7)
    further = finish(workspace)
    assert [(entry.run, entry.step) for entry in workspace.project.history] == [(first, 7), (further.run, 30)]
    np.testing.assert_array_equal(further.run.curves, undisturbed(experiment(epochs=30)))


def test_steps_beyond_the_end_make_one_new_run(workspace):
    finish(workspace, experiment(epochs=20))
    for _ in range(3):
        workspace.step()
        stopped(workspace)
    assert [entry.run.step for entry in workspace.project.history] == [20, 23]


@pytest.mark.parametrize("early_stopping", [False, True])
def test_restoring_runs_in_turn_changes_none_of_them(workspace, early_stopping):
    for epochs in (60, 20):
        result = finish(workspace, experiment("diabetes", epochs=epochs, early_stopping=early_stopping))
    workspace.open_test_set(result)
    before = workspace.project
    for number in (1, 2):
        workspace.change(Project.restored, number)
    assert workspace.project.history == before.history and workspace.spec == before.spec
    assert workspace.project.opening(workspace.spec, workspace.result.step).fair


def test_folds_are_those_of_the_kept_step_and_follow_the_threshold(workspace):
    finish(workspace, experiment(epochs=30))
    whole_run = folds(workspace)
    result = keep(workspace, 7)
    assert workspace.project.folds_of(result.refit_spec) is None
    assert folds(workspace).summary == cross_validated(experiment(epochs=7)).summary != whole_run.summary
    workspace.change(Project.with_scoring, scoring := Scoring(threshold=0.8))
    moved = workspace.project.folds_of(workspace.result.refit_spec)
    assert moved.summary == cross_validated(experiment(epochs=7).having(scoring=scoring)).summary


def test_any_epoch_comes_back_by_replay_from_few_checkpoints(workspace, monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 5)
    finish(workspace, SMALL)
    result, features, pipeline = keep(workspace, 233), SMALL.rows("validation").features, pipeline_for(SMALL)
    pipeline.advance(233, True)
    np.testing.assert_array_equal(result.predict(features), pipeline.predict(features))
    assert len(result.remote.checkpoints) <= 5


def test_checkpoints_stay_spread_and_within_their_memory():
    kept, state = checkpoints.Checkpoints(), bytes(checkpoints.MOST_BYTES // 20)
    kept.pinned = 7
    for step in range(1, 1001):
        kept.add(Checkpoint(step, state))
    assert len(kept) <= 21 and kept.at_or_before(7).step == 7
    assert max(step - kept.at_or_before(step).step for step in range(1000)) < 130


def test_changed_settings_make_the_run_stale_and_changing_back_revives_it(workspace):
    first, second = experiment(epochs=5), experiment(epochs=5, layers=(3,))
    run = finish(workspace, first).run
    edit(workspace, second)
    assert workspace.state.stale and workspace.state.run is run
    assert second.differences(first) == ["Hidden layers: 64, 32 → 3"]
    finish(workspace)
    edit(workspace, first)
    assert workspace.state.run is run and not workspace.state.stale and len(workspace.project.history) == 2


def test_a_refused_edit_changes_nothing(workspace):
    with pytest.raises(UserError, match="fewer than 2 for training"):
        edit(workspace, experiment(split="2/49/49", data_settings={"points": 10}))
    assert workspace.project == Project()


def test_changes_from_many_threads_are_all_kept(workspace):
    result = finish(workspace, experiment(model="forest", trees=12))
    changes = [("model", {"depth": 3}), ("model", {"seed": 4}), ("split", {"seed": 5}), ("data", {"noise": 0.2})]
    with ThreadPoolExecutor(16) as threads:
        work = [threads.submit(workspace.change, Project.with_changes, *change) for change in changes]
        work += [threads.submit(workspace.open_test_set, result.at(step)) for step in range(1, 13)]
    spec = workspace.spec
    assert not any(each.exception() for each in work)
    assert (spec.model.depth, spec.model.seed, spec.split.seed, spec.data.noise) == (3, 4, 5, 0.2)
    assert [opening.number for opening in workspace.project.openings] == list(range(1, 13))


def test_a_dial_refits_and_only_where_it_settles_is_kept(workspace):
    finish(workspace, experiment(model="forest", trees=20))
    for trees, settled in ((20, True), (30, False), (50, False), (10, False), (10, True)):
        workspace.dial("trees", trees, settled)
        np.testing.assert_array_equal(stopped(workspace).curves, undisturbed(workspace.spec))
        assert workspace.result.scores("validation") == fitted(workspace.spec).scores("validation")
    assert [entry.spec.model.trees for entry in workspace.project.history] == [20, 10]


def test_a_long_fit_can_be_cancelled_and_frees_its_worker(workspace, pool):
    pool.start()
    until(lambda: len(pool.worker_ids) >= pool.width)
    workers = [psutil.Process(worker) for worker in pool.worker_ids]
    before = sum(worker.cpu_times().user for worker in workers)
    edit(workspace, experiment("spiral", "svm", c=1e9, data_settings={"points": 20_000, "label_noise": 0.3}))
    workspace.refit_if_quick()
    until(lambda: sum(worker.cpu_times().user for worker in workers) > before + 0.5)
    workspace.pause()
    until(lambda: not all(worker.is_running() for worker in workers))
    assert finish(workspace, experiment(model="tree")).step > 0


def test_each_opening_of_the_test_set_is_counted_and_only_the_first_is_fair(workspace):
    result = finish(workspace, experiment(epochs=5))
    for step in (5, 5, 3):
        workspace.open_test_set(result.at(step))
    assert [(each.step, each.fair) for each in workspace.project.openings] == [(5, True), (3, False)]
    workspace.change(Project.with_changes, "split", {"seed": 9})
    workspace.open_test_set(finish(workspace))
    assert workspace.project.openings[-1].number == 3


def test_the_same_model_counts_once_but_another_threshold_counts_again(workspace):
    workspace.open_test_set(finish(workspace, experiment(model="tree", depth=2)))
    workspace.open_test_set(again := finish(workspace))
    assert again.run.number == 2 and workspace.project.times_opened(again.spec) == 1
    workspace.change(Project.with_scoring, Scoring(threshold=0.9))
    workspace.open_test_set(workspace.result)
    assert workspace.project.times_opened(again.spec) == 2


def test_training_never_receives_a_test_row():
    assert not set(training_data_for(SMALL).rows.features.index) & set(SMALL.parts.test)


def test_a_comparison_runs_every_model_on_the_same_folds_and_can_be_cancelled(workspace):
    edit(workspace, experiment(epochs=100_000, data_settings={"points": 100}))
    analyses.run_comparison(workspace)
    until(lambda: all(validation.complete for validation in workspace.project.comparison[:-1]))
    (task := workspace.tasks.find("comparison")).cancel()
    task.wait()
    *quick, network = workspace.project.comparison
    assert len(quick) == 7 and all(validation.folds is network.folds for validation in quick)
    assert not network.complete and task.cancelled


def test_a_job_that_always_kills_its_worker_is_given_up(pool, monkeypatch):
    monkeypatch.setattr("lab.jobs.scheduler._TRIES", 1)
    fragile = type(pool)(1)
    with pytest.raises(UserError, match="stopped again and again"):
        fragile.call(lambda: psutil.Process().kill(), None, Event())
    fragile.close()


def test_starting_folds_while_another_tab_changes_the_run_does_not_hang(workspace):
    edit(workspace, experiment(model="neighbours"))
    with ThreadPoolExecutor(2) as threads:
        dialling = threads.submit(lambda: [workspace.dial("k", k, settled=True) for k in range(1, 60)])
        folding = threads.submit(lambda: [analyses.run_folds(workspace) for _ in range(60)])
        assert dialling.result(90) and folding.result(90)


def test_a_drag_that_never_ended_costs_no_run_later(workspace):
    edit(workspace, experiment(model="neighbours"))
    workspace.dial("k", 3, settled=False)
    stopped(workspace)
    finish(workspace, experiment(model="tree"))
    workspace.dial("depth", 2, settled=True)
    assert [entry.spec.model.key for entry in workspace.project.history] == ["neighbours", "tree", "tree"]


def test_a_run_whose_rate_was_changed_comes_back_with_its_model(workspace):
    edit(workspace, experiment(layers=(3,), epochs=8))
    workspace.step()
    until(lambda: not workspace.state.training)
    workspace.dial("learning_rate", 0.3, True)
    spec = finish(workspace).spec
    assert "learning rate changed at epoch 1" in spec.model_name() and "rate" not in spec.model_name(1)
    workspace.change(Project.with_model, "tree")
    finish(workspace)
    workspace.change(Project.with_model, "network")
    assert workspace.spec == workspace.result.spec == spec


def test_the_positive_class_does_not_get_round_a_locked_threshold(workspace):
    spec = experiment(model="tree").having(scoring=Scoring(threshold=0.05))
    workspace.change(Project.following, spec, FoldPlan(), Locks(locked=frozenset({"scoring.threshold"})), None)
    with pytest.raises(UserError, match="locks the threshold"):
        workspace.change(Project.with_changes, "scoring", {"positive": 0})
