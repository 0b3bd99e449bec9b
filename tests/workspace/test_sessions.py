"""Identical work is done once, and a learner who leaves finds their work again."""

import time
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller
from threading import Event

import numpy as np
import pytest

from lab.data.own import OwnTable
from lab.experiment import checkpoints
from lab.experiment.checkpoints import Checkpoint, Checkpoints
from lab.experiment.chunks import ChunkSizer
from lab.experiment.remote import RemoteModel
from lab.experiment.training_data import training_data_for
from lab.jobs.cache import SharedCache
from lab.jobs.pool import UserExecutor
from lab.notices import Cancelled, UserError
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.workspace import sessions
from lab.workspace.autosave import AUTOSAVE
from tests.kit import edit, experiment, pipeline_for, trained, until


@pytest.fixture
def answered(monkeypatch):
    """What the workers have really worked out."""
    answers, call = [], UserExecutor.call
    monkeypatch.setattr(UserExecutor, "call", lambda *arguments: answers.append(answer := call(*arguments)) or answer)
    return answers


def test_learners_with_the_same_experiment_train_each_epoch_once(pool, answered):
    spec = experiment(layers=(5, 3), epochs=120, seed=71)

    def curves(seconds):
        remote = RemoteModel(pool.for_user(), training_data_for(spec), spec.model)
        return np.concatenate([chunk.curves[0] for chunk in remote.fit(0, 120, Event(), ChunkSizer(seconds))])

    with ThreadPoolExecutor(4) as threads:
        seen = [*threads.map(curves, (0.002, 0.01, 0.05, 1)), curves(0.02)]
    np.testing.assert_array_equal(seen, [trained(spec)[1].curves[0]] * 5)
    assert sum(answer[0].curves.shape[1] for answer in answered if isinstance(answer, tuple)) == 121


def test_the_same_question_is_answered_once_and_each_gets_their_own_copy(pool, answered):
    spec = experiment(layers=(2,), seed=72)
    first, second = (RemoteModel(pool.for_user(), training_data_for(spec), spec.model) for _ in range(2))
    first.ask(0, methodcaller("own_outputs", 0, True)).fill(0)
    jobs = len(answered)
    for held_out, more_jobs in ((True, False), (False, True)):
        outputs = second.ask(0, methodcaller("own_outputs", 0, held_out))
        np.testing.assert_array_equal(outputs, pipeline_for(spec).own_outputs(0, held_out))
        assert (len(answered) > jobs) == more_jobs


def test_when_the_first_asker_gives_up_the_next_takes_over():
    cache, give_up = SharedCache(10_000, len), Event()

    def hesitate():
        give_up.wait()
        raise Cancelled

    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(cache.once, "key", hesitate, Event())
        until(lambda: "key" in cache)
        second = threads.submit(cache.once, "key", lambda: "answer", Event())
        give_up.set()
    assert isinstance(first.exception(), Cancelled) and second.result() == "answer"


def test_a_run_waits_while_its_learner_is_away_and_ends_with_the_same_numbers(pool):
    spec, later = experiment(layers=(4,), epochs=150, seed=73), time.monotonic() + 600
    with sessions.present("away"):
        workspace = sessions.session_for("away").own
        edit(workspace, spec)
        workspace.set_speed("medium")
        workspace.train()
        until(lambda: workspace.state.run.step > 3)
        sessions.check_sessions(later)
        assert workspace.state.training
    sessions.check_sessions(later)
    run = workspace.state.run
    assert not workspace.state.training and not run.finished
    assert workspace.models.nearest(spec, run.step).step == 0  # its models have left memory
    sessions.session_for("away").set_away(False)
    workspace.set_speed("full")
    until(lambda: workspace.state.finished)
    np.testing.assert_array_equal(workspace.state.run.curves, trained(spec)[1].curves[0].astype(np.float32))
    sessions.check_sessions(later + 400 * 24 * 3600)
    again = sessions.session_for("away").own
    assert again is not workspace and again.state.finished


def test_in_a_crowd_steps_of_training_wait_to_be_saved_but_edits_and_a_pause_do_not(pool, monkeypatch):
    monkeypatch.setattr("lab.workspace.stored.count_runs", lambda: 10**6)
    session = sessions.session_for("in a crowd")
    edit(workspace := session.own, experiment(layers=(4,), epochs=100_000, seed=74))
    workspace.train()
    AUTOSAVE.flush()
    step = workspace.state.run.step
    until(lambda: workspace.state.run.step > step)
    assert session.pending() is None
    with AUTOSAVE.writing:
        workspace.change(lambda project: project.with_notebook(notes="mine"))
        assert session.pending()
        AUTOSAVE.flush()
        step = workspace.state.run.step
        until(lambda: workspace.state.run.step > step)
        workspace.pause()
        assert session.pending()
    AUTOSAVE.flush()
    assert session.pending() is None


def test_a_learner_can_connect_while_anothers_checkpoints_are_written_to_disk(pool, monkeypatch):
    writing, done = Event(), Event()
    with sessions.present("leaving"):
        models = sessions.session_for("leaving").own.models
        monkeypatch.setattr(models, "clear", lambda: (writing.set(), done.wait(60)))
    with ThreadPoolExecutor(2) as threads:
        threads.submit(sessions.check_sessions, time.monotonic() + 60)
        writing.wait()
        try:
            for token in ("arriving", "leaving"):
                assert threads.submit(sessions.session_for, token).result(60)
        finally:
            done.set()


def test_all_runs_together_keep_to_their_memory_and_the_small_lose_nothing(monkeypatch):
    small, *large = (Checkpoints() for _ in range(4))
    for step in range(1, 41):
        small.add(Checkpoint(step, b"x"))
        for each in large:
            each.pinned = 7
            each.add(Checkpoint(step, bytes(10_000)))
    monkeypatch.setattr(checkpoints, "MOST_BYTES_IN_ALL", 300_000)
    monkeypatch.setattr(Checkpoints, "_allowance", checkpoints.MOST_BYTES)
    Checkpoints.share_memory()
    assert len(small) == 41 and sum(each.size for each in large) <= 300_000
    assert all(each.at_or_before(step).step == step for each in large for step in (7, 40))


def test_files_beyond_a_learners_allowance_are_refused(workspace, monkeypatch):
    monkeypatch.setattr("lab.project.project.MOST_FILE_BYTES", 100)
    before = workspace.spec
    with pytest.raises(UserError, match="larger than 0 MB"):
        workspace.change(Project.with_data, OwnTable(file=Upload("rows.csv", b"x,y\n" + b"1,2\n" * 50)))
    assert workspace.spec == before
