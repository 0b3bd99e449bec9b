"""A slider's neighbouring stops are prepared while the lab is idle."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from threading import Event

import numpy as np
import pytest

from lab.evaluate.view import projection_of
from lab.live import prefetch
from lab.live.commands import Dial
from lab.live.renderer import STILL_NODES
from lab.live.snapshot import PictureRequest, pickled
from lab.live.viewer import Viewer
from lab.notices import Cancelled, UserError
from lab.workspace.workspace import Workspace
from tests.kit import experiment, finish, pipeline_for, until


@pytest.mark.parametrize(
    ("model", "settings", "name", "value"),
    [
        ("forest", {"trees": 10, "depth": 4}, "depth", 5),
        ("forest", {"trees": 10, "depth": 4}, "trees", 20),
        ("boosting", {"rounds": 10}, "rounds", 5),
        ("svm", {}, "c", 3.0),
    ],
)
def test_a_prepared_stop_needs_no_worker_and_is_the_same_model(pool, monkeypatch, model, settings, name, value):
    monkeypatch.setattr(prefetch, "_LEAST_SECONDS", 0)
    workspace = Workspace(executor := pool.for_user())
    finish(workspace, experiment("moons", model, data_settings={"seed": 7000 + int(value)}, **settings))
    with closing(Viewer(workspace, lambda: None)) as viewer, closing(workspace):
        until(lambda: viewer.next_frame() is None and (task := viewer.prefetcher.task) and not task.running)

        def refuse():
            raise UserError("This needed a worker.")

        executor.check_job = refuse
        viewer.handle(Dial(do="dial", name=name, value=value, settled=True))
        spec = workspace.spec
        chunk = (pipeline := pipeline_for(spec)).advance(spec.model.steps, True)
        request = PictureRequest(pickled(projection_of(spec.dataset)), spec.scorer, False, None, STILL_NODES, True)
        picture = request(pipeline).encoded
        until(lambda: picture in (viewer.next_frame() or b"") or workspace.state.failure)
        assert not workspace.state.failure
        np.testing.assert_array_equal(workspace.state.run.curves, chunk.curves[0].astype(np.float32))


def test_it_waits_for_other_learners_and_takes_none_of_their_workers(pool, tmp_path):
    def busy():
        (tmp_path / "started").touch()
        time.sleep(0.3)
        return time.time()

    with ThreadPoolExecutor() as threads:
        other = threads.submit(pool.for_user().call, busy, None, Event())
        until((tmp_path / "started").exists)
        started, process = pool.for_user().call_when_idle(lambda: (time.time(), os.getpid()), Event())
    assert started >= other.result()
    assert process not in pool.worker_ids


def test_a_lost_worker_is_replaced(pool):
    with pytest.raises(Cancelled):
        pool.call_when_idle(partial(os._exit, 1), Event())
    assert pool.call_when_idle(int, Event()) == 0
