"""The scheduler, on real worker processes that load no numeric library."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from types import SimpleNamespace

import psutil
import pytest

from lab.jobs import local, scheduler
from lab.jobs.backend import UnreadableReply
from lab.jobs.pool import Pool
from lab.notices import Cancelled, UserError
from lab.paths import APP_ROOT
from tests.kit import until

FOREVER = partial(time.sleep, 600)


@pytest.fixture
def pool():
    yield (made := Pool(1))
    made.close()


@pytest.fixture
def later(pool):
    with ThreadPoolExecutor(20) as threads:
        yield lambda share, job, stop=None: threads.submit(share.call, job, None, stop or Event())
        pool.close()


def test_a_learner_with_many_jobs_gets_no_more_turns_than_one_with_few(pool):
    order, stop = [], Event()

    def keep_asking(share, name):
        while len(order) < 80:
            share.call(partial(time.sleep, 0.005), None, stop)
            order.append(name)

    greedy, modest = pool.for_user(), pool.for_user()
    with ThreadPoolExecutor(10) as threads:
        list(threads.map(keep_asking, [greedy] * 8 + [modest] * 2, "ggggggggmm"))
    assert order.count("m") > 28  # first come, first served would give 16


@pytest.mark.parametrize("forking", sorted({local.CAN_FORK, False}))
def test_a_short_job_passes_long_ones_and_closing_leaves_no_process(pool, later, monkeypatch, forking):
    monkeypatch.setattr(local, "CAN_FORK", forking)
    before = set(psutil.Process().children(recursive=True))
    long = [later(pool.for_user(), FOREVER) for _ in range(5)]
    until(lambda: len(pool.worker_ids) == 4)
    assert pool.for_user().call(partial(pow, 2, 5), None, Event()) == 32
    assert not any(job.done() for job in long)
    family = set(psutil.Process().children(recursive=True)) - before
    pool.close()
    assert all(isinstance(job.exception(), Cancelled) for job in long)
    until(lambda: not any(map(is_alive, family)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


_SUSPENDS_A_WORKER = """
import os, time
from lab.jobs.local import Processes
backend = Processes(1, ())
worker = backend.start_worker()
worker.set_suspended(True)
print(os.getpid(), worker.process_id, flush=True)
time.sleep(600)
"""


def test_a_suspended_worker_does_not_outlive_a_killed_lab():
    with subprocess.Popen([sys.executable, "-c", _SUSPENDS_A_WORKER], cwd=APP_ROOT, stdout=subprocess.PIPE) as started:
        lab, worker = (psutil.Process(int(word)) for word in started.stdout.readline().split())
        lab.kill()
    try:
        until(lambda: not is_alive(worker), 30)
    finally:
        if is_alive(worker):
            worker.kill()


def test_a_suspended_job_goes_on_in_the_same_worker(pool, later, tmp_path):
    def wait_for_file():
        (tmp_path / "started").write_text(str(os.getpid()))
        while not (tmp_path / "go").exists():
            time.sleep(0.01)
        return os.getpid()

    slow = later(pool.for_user(), wait_for_file)
    until(lambda: (tmp_path / "started").exists() and (tmp_path / "started").read_text())
    first = int((tmp_path / "started").read_text())
    assert pool.for_user().call(os.getpid, None, Event()) != first
    (tmp_path / "go").touch()
    assert slow.result(60) == first
    assert len(pool.worker_ids) == 2
    pool._scheduler.backend.spare_seconds = 0
    until(lambda: pool.worker_ids == [first])


def test_whoever_must_wait_is_told_their_place(pool, later):
    long = partial(time.sleep, 600)
    long.seconds = 600
    pool.call(int, None, Event())
    shares = [pool.for_user() for _ in range(5)]
    for share in shares:
        later(share, long)
    until(lambda: sorted(filter(None, (share.place for share in shares))) == [1, 2])


def test_a_job_that_takes_too_long_or_too_much_is_refused_and_the_next_runs(pool, monkeypatch):
    monkeypatch.setattr(scheduler, "MOST_BYTES", 150_000_000)
    with pytest.raises(UserError, match="too much memory"):
        pool.call(lambda: [b"x" * int("200000000"), time.sleep(600)], None, Event())
    monkeypatch.setattr(scheduler, "MOST_SECONDS", 0.3)
    with pytest.raises(UserError, match="one step took over"):
        pool.call(FOREVER, None, Event())
    monkeypatch.undo()
    with pytest.raises(ZeroDivisionError):
        pool.call(lambda: 1 / 0, None, Event())


def test_the_answer_to_a_click_goes_before_waiting_work(pool, later, tmp_path):
    def hold():
        (tmp_path / "started").touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.001)

    def job(urgent):
        made = partial(time.perf_counter_ns)  # on Windows, the other clocks may tick only 64 times a second
        made.urgent = urgent
        return made

    pool._scheduler.backend.spares, share = 0, pool.for_user()
    later(pool.for_user(), hold)
    until((tmp_path / "started").exists)
    jobs = []
    for urgent in (False, False, True):
        jobs.append(later(share, job(urgent)))
        until(lambda: len(pool._scheduler._waiting) == len(jobs))
    (tmp_path / "go").touch()
    assert sorted(jobs, key=lambda each: each.result(60)) == [jobs[2], jobs[0], jobs[1]]


def test_a_worker_whose_reply_cannot_be_unpickled_is_replaced(pool):
    class Unreadable:
        def __reduce__(self):
            return int, ("not a number",)

    first = psutil.Process(pool.call(os.getpid, None, Event()))
    with pytest.raises(UnreadableReply, match="not a number"):
        pool.call(lambda: (Unreadable(), bytes(1_000_000)), None, Event())
    assert pool.call(os.getpid, None, Event()) != first.pid
    until(lambda: not is_alive(first))


def test_limits_are_still_enforced_after_an_error_in_the_supervisor(pool, later, monkeypatch, caplog):
    def denied_once(worker):
        monkeypatch.undo()
        stop.set()
        raise psutil.AccessDenied

    stop = Event()
    monkeypatch.setattr(local._Process, "memory", property(denied_once))
    assert isinstance(later(pool, FOREVER, stop).exception(20), Cancelled)
    assert "AccessDenied" in caplog.text


def test_time_that_the_computer_sleeps_does_not_count_against_a_job(pool, later, monkeypatch, tmp_path):
    def wait_for_file():
        (tmp_path / "started").touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.01)

    def after_sleep():
        readings.append(None)
        return time.monotonic() + 2 * scheduler.MOST_SECONDS

    job, readings = later(pool, wait_for_file), []
    until((tmp_path / "started").exists)
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=after_sleep, sleep=time.sleep))
    until(lambda: len(readings) > 20 or job.done())
    (tmp_path / "go").touch()
    assert job.exception(60) is None
