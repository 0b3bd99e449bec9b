"""`health`, `backup` and `restore`, beside a real lab."""

import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from threading import Event
from unittest.mock import Mock

import pytest

from lab.cli.main import main
from lab.jobs.pool import Pool
from lab.server import health
from tests.classroom.client import Visitor, classroom
from tests.kit import until


def test_the_commands_follow_a_lab_that_runs_breaks_and_stops(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOLDOUT_LAB_DATA", str(data := tmp_path / "data"))
    backup = tmp_path / "backup.zip"

    def restore():
        """In a process of its own, because it keeps the folder's lock."""
        return subprocess.run([sys.executable, "-m", "lab", "restore", backup], capture_output=True, encoding="utf-8")

    with classroom(data) as lab:
        until(lambda: Visitor(lab).request("/health").status == 200)  # without fork, workers start slowly
        assert Visitor(lab).request("/health").text == "ok"
        main(["health"])
        (ada := Visitor(lab)).join("Ada")
        main(["backup", str(backup)])
        assert (refused := restore()).returncode == 2 and "Stop it, then restore" in refused.stderr

        if sys.platform == "win32":  # it lets nobody delete an open file
            (data / "damaged.sqlite").write_bytes(b"This is no database.")
        else:
            (data / "work.sqlite").unlink()
        until(lambda: ada.request("/health").status == 503)
        assert Visitor(lab).request("/health").text == "unhealthy" and "The health check failed" in lab.log
        with pytest.raises(SystemExit, match="1"):
            main(["health"])
        assert "cannot store work" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="1"):
        main(["health"])
    assert "No lab answers" in capsys.readouterr().err
    assert "before-restore-" in restore().stdout
    with closing(sqlite3.connect(data / "classes.sqlite")) as records:
        assert records.execute("SELECT nickname FROM learners").fetchall() == [("Ada",)]


@pytest.fixture
def is_healthy(tmp_path, monkeypatch):
    monkeypatch.setenv("HOLDOUT_LAB_DATA", str(tmp_path))
    return health.is_healthy.__wrapped__


def test_a_damaged_database_is_unhealthy(is_healthy, tmp_path, caplog):
    (tmp_path / "classes.sqlite").write_bytes(b"x" * 5000)
    assert not is_healthy() and "classes.sqlite" in caplog.text


def test_a_cluster_whose_only_worker_is_busy_is_healthy(is_healthy, monkeypatch):
    pool, done = Pool(1), Event()
    worker = Mock(run=lambda job: job(), memory=0)
    pool.set_backend(Mock(width=1, spares=0, start_worker=lambda: worker))  # a cluster cannot suspend a job
    monkeypatch.setattr(health, "_EXECUTOR", pool.for_user())
    monkeypatch.setattr(health, "PATIENCE_SECONDS", 0.1)
    with closing(pool), ThreadPoolExecutor(1) as threads:
        threads.submit(pool.call, partial(done.wait, 30), None, Event())
        until(lambda: pool._scheduler._running)
        healthy = is_healthy()
        done.set()
    assert healthy


def test_busy_workers_are_healthy_but_broken_or_silent_ones_are_not(is_healthy, monkeypatch, caplog):
    pool, stop = Pool(1), Event()
    monkeypatch.setattr(health, "_EXECUTOR", pool.for_user())
    with closing(pool), ThreadPoolExecutor(1) as threads:
        assert is_healthy()
        busy = threads.submit(pool.call, partial(time.sleep, 600), None, stop)
        until(lambda: pool._scheduler._running)
        assert is_healthy() and not busy.done()
        stop.set()

    for failure, reason in ((OSError("no fork"), "no fork"), (lambda: time.sleep(2) or 1 / 0, "No worker answered")):
        (pool := Pool(1)).set_backend(Mock(width=1, spares=0, start_worker=Mock(side_effect=failure)))
        monkeypatch.setattr(health, "_EXECUTOR", pool)
        with closing(pool):
            assert not is_healthy() and reason in caplog.text
        monkeypatch.setattr(health, "PATIENCE_SECONDS", 0.1)
