"""Shares the workers fairly between users.

A free worker takes a job of the user who has had the least worker time, and clicks go first. A job that outlasts its
time slice is suspended while a user with less time waits, and a spare worker runs that user's job. Jobs are pure, so
one that loses its worker is run again.
"""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

import psutil
from cachetools import FIFOCache

from lab.i18n.text import msg, nmsg
from lab.jobs.backend import Backend, UnreadableReply, Worker, WorkerLost
from lab.jobs.turns import TURNS
from lab.notices import Cancelled, UserError

MOST_SECONDS = 30 * 60  # of one job. Training is many jobs, so only a single fit or epoch can come near
MOST_BYTES = max(3 * 2**30, psutil.virtual_memory().total // 2)
_TRIES = 3
_CRASHED = msg("This stopped again and again, probably because memory ran out. Use fewer rows or a smaller model.")
# The rest are seconds.
_FIRST_SLICE, _SLICE = 0.2, 0.02  # most jobs end within the first slice, and are never suspended
_LONG_JOB = 0.5  # longer jobs may hold only some of the workers
_QUICK_JOB, _QUICK_CHARGE = 0.075, 0.03  # quick jobs all cost the same, so that their users get equal frame rates
_HEAD_START = 0.05  # for a click, and the most credit that a user can save up while idle
_AFFINITY_BONUS = 0.02  # for a job whose model is already on an idle worker
_CANCEL_GRACE = 1.5  # for a cancelled job to finish, because killing its worker loses other users' models
_CLUSTER_RESTART = 10  # what a cluster's worker takes to restart, so waiting that long is no worse
_NOTICEABLE_WAIT = 1.0
_MOST_CHARGE = 5  # running jobs are charged every slice, so a longer gap means that the computer was asleep


@dataclass(eq=False)
class Account:
    used: float = 0.0  # seconds of worker time charged to one user
    spent: float = 0.0  # the same, without what the scheduler adds to keep the turns fair


@dataclass(eq=False)
class _Task:
    account: Account
    job: Callable[[], Any]
    near: Hashable
    stop: threading.Event
    long: bool
    is_click: bool
    future: Future[Any] = field(default_factory=Future)
    slot: "_Slot | None" = None  # while it is running or suspended
    since: float = field(default_factory=time.monotonic)  # when it last began to wait or to run
    charged_at: float = 0.0
    cancelled_at: float = 0.0
    seconds: float = 0.0  # run on the present worker
    tries: int = 0

    @property
    def urgent(self) -> bool:
        """A click goes first only until it has started."""
        return self.is_click and not self.charged_at

    @property
    def preemptible(self) -> bool:
        return self.seconds > (_SLICE if self.long else _FIRST_SLICE)

    def charge(self) -> None:
        now = time.monotonic()
        seconds = min(now - self.charged_at, _MOST_CHARGE)
        self.account.used += seconds
        self.account.spent += seconds
        self.seconds += seconds
        self.charged_at = now


@dataclass(eq=False)
class _Slot:
    """A worker, its task, and the inbox of the thread that waits for its replies."""

    worker: Worker
    inbox: SimpleQueue[_Task | None] = field(default_factory=SimpleQueue)
    task: _Task | None = None
    idle_since: float = field(default_factory=time.monotonic)
    ran_long: bool = False  # then it holds a model that is costly to send to another worker


class Scheduler:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._lock = threading.RLock()  # held throughout the private methods, except those that take it themselves
        self._slots: list[_Slot] = []
        self._starting = 0  # workers that have no slot yet
        self._waiting: list[_Task] = []  # including the suspended
        self._running: list[_Task] = []
        self._last_slot = FIFOCache[Hashable, _Slot](2000)  # by `near`
        self._least_used = 0.0  # the lowest account among active users. It never falls
        self._short_load = 0.0  # moving average of the number of short jobs running
        self._has_tasks = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._closed = False

    def start(self) -> None:
        """Start any workers that are missing."""
        with self._lock:
            if self._supervisor.ident is None:
                self._supervisor.start()
            while len(self._slots) + self._starting < self.backend.width and not self._closed:
                self._add_worker()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for task in (*self._waiting, *self._running):
                self._abort(task, Cancelled())
            for slot in self._idle_slots():
                self._remove_worker(slot)
        self.backend.close()

    def call(self, account: Account, job: Callable[[], Any], near: Hashable, stop: threading.Event) -> Any:
        """A job may have the attributes `seconds`, its expected duration, and `urgent`, if it answers a click."""
        task = _Task(account, job, near, stop, getattr(job, "seconds", 0) > _LONG_JOB, getattr(job, "urgent", False))
        with self._lock:
            if self._closed or stop.is_set():
                raise Cancelled
            self.start()
            account.used = max(account.used, self._least_used - _HEAD_START)
            self._waiting.append(task)
            self._dispatch()
            self._has_tasks.set()
        with TURNS.passed_on():
            return task.future.result()

    def restart_idle_workers(self) -> None:
        with self._lock:
            for slot in self._idle_slots():
                self._remove_worker(slot)
                self.start()

    @property
    def workers(self) -> list[Worker]:
        return [slot.worker for slot in self._slots]

    @property
    def is_occupied(self) -> bool:
        """Whether a new job must wait for another to end, as on a cluster, which cannot suspend one."""
        return not self.backend.spares and len(self._running) >= self.backend.width

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self._running or self._closed)

    def count_other_users(self, account: Account) -> int:
        return len({task.account for task in (*self._waiting, *self._running)} - {account})

    def place(self, account: Account) -> int | None:
        """The user's place, from 1, among those who have waited noticeably."""
        with self._lock:
            long_ago = time.monotonic() - _NOTICEABLE_WAIT
            delayed = [task for task in self._waiting if task.since < long_ago and not task.cancelled_at]
            queue = sorted(dict.fromkeys(task.account for task in delayed), key=lambda each: each.used)
            return queue.index(account) + 1 if self._slots and account in queue else None

    # Choosing the next task

    def _dispatch(self) -> None:
        while len(self._running) < self.backend.width and (task := self._next_task()):
            self._waiting.remove(task)
            self._running.append(task)
            task.since = task.charged_at = time.monotonic()
            if task.slot:
                task.slot.worker.set_suspended(False)
            else:
                last = self._last_slot.get(task.near)
                slot = min(self._idle_slots(), key=lambda slot: (slot.ran_long and not task.long, slot is not last))
                task.slot = self._last_slot[task.near] = slot
                slot.task = task
                slot.inbox.put(task)

    def _next_task(self) -> _Task | None:
        idle = self._idle_slots()
        ready = [task for task in self._eligible_tasks() if idle or task.slot]
        if not ready:
            return None

        def cost(task: _Task) -> float:
            model_is_loaded = self._last_slot.get(task.near) in idle
            return task.account.used - _HEAD_START * task.urgent - _AFFINITY_BONUS * model_is_loaded

        best = min(ready, key=cost)
        # Apart from clicks, a user's own tasks run in order of arrival.
        return best if best.urgent else next(task for task in ready if task.account is best.account)

    def _eligible_tasks(self) -> list[_Task]:
        may_start_long = self._long_allowance() > 0
        # Under load, a suspended task that has had its share may not fill a gap: it would delay the next short job.
        busy = self._short_load > self.backend.width / 2
        most_used = self._least_used + _HEAD_START if busy else float("inf")
        return [t for t in self._waiting if (t.account.used <= most_used if t.slot else may_start_long or not t.long)]

    def _long_allowance(self) -> int:
        """How many more long tasks may hold a worker. Negative if some turned out long after they started."""
        limit = self.backend.spares or max(1, self.backend.width * 3 // 4)
        return limit - sum(slot.task.long for slot in self._slots if slot.task)

    def _idle_slots(self) -> list[_Slot]:
        return [slot for slot in self._slots if not slot.task]

    # Running and ending tasks

    def _add_worker(self) -> None:
        self._starting += 1
        threading.Thread(target=self._drive_worker, daemon=True).start()

    def _remove_worker(self, slot: _Slot) -> None:
        self._slots.remove(slot)
        slot.task = None
        slot.worker.kill()
        slot.inbox.put(None)

    def _drive_worker(self) -> None:
        """A worker's thread: start the worker, then run the tasks that arrive in its inbox."""
        try:
            slot = _Slot(self.backend.start_worker())
        except Exception as error:
            with self._lock:
                self._starting -= 1
                while self._waiting and not self._slots:
                    self._abort(self._waiting[0], error)
            return
        with self._lock:
            self._starting -= 1
            self._slots.append(slot)
            if self._closed:
                self._remove_worker(slot)
            self._dispatch()
        while task := slot.inbox.get():
            self._run(slot, task)

    def _run(self, slot: _Slot, task: _Task) -> None:
        result, error = None, None
        try:
            result = slot.worker.run(task.job)
        except Exception as raised:
            error = _too_large() if isinstance(raised, MemoryError) else raised
        with self._lock:
            if slot.task is not task:  # aborted meanwhile
                return
            if isinstance(error, WorkerLost):
                task.tries += 1
                # Every idle worker may have died unnoticed, and each of those costs a try.
                give_up = task.tries >= _TRIES + self.backend.width + self.backend.spares
                self._abort(task, UserError(_CRASHED) if give_up else None)
            elif isinstance(error, UnreadableReply):
                self._abort(task, error)
            else:
                self._dequeue(task)
                if task.seconds < _QUICK_JOB and not task.is_click:
                    task.account.used += _QUICK_CHARGE - task.seconds
                slot.task, slot.idle_since, slot.ran_long = None, time.monotonic(), task.long
                if not task.cancelled_at:
                    task.future.set_exception(error) if error else task.future.set_result(result)
            self.start()
            self._dispatch()

    def _dequeue(self, task: _Task) -> None:
        if task in self._running:
            task.charge()
            self._running.remove(task)
        else:
            self._waiting.remove(task)
            if task.slot:  # it replied just as it was suspended
                task.slot.worker.set_suspended(False)

    def _abort(self, task: _Task, error: Exception | None) -> None:
        """Kill the task's worker, if it has one. Fail the task with the error or, without one, queue it again."""
        if task.slot:
            self._remove_worker(task.slot)
        task.slot = None
        self._dequeue(task)
        if task.cancelled_at:
            return
        if error:
            task.future.set_exception(error)
        else:
            task.seconds, task.since = 0.0, time.monotonic()
            self._waiting.insert(0, task)

    # The supervisor's thread

    def _supervise(self) -> None:
        while not self._closed:
            self._has_tasks.wait(1)
            time.sleep(_SLICE)
            try:
                with self._lock:
                    self._update_accounts()
                    self._enforce_limits()
                    self._resize()
                    self._preempt()
                    self._dispatch()
                    if not (self._waiting or self._running):
                        self._has_tasks.clear()
            except Exception:  # without this thread, no job could be cancelled or suspended again
                logging.getLogger(__name__).exception("The scheduler's supervisor failed, and will try again")
                time.sleep(1)

    def _update_accounts(self) -> None:
        self._short_load += (sum(not task.preemptible for task in self._running) - self._short_load) / 25
        for task in self._running:
            task.charge()
            task.long |= task.seconds > _LONG_JOB
        accounts = [task.account for task in (*self._waiting, *self._running)]
        # Time used while nobody waits is free: all other accounts are raised to match it.
        level = (min if self._waiting else max)((account.used for account in accounts), default=0)
        self._least_used = max(self._least_used, level)
        for account in accounts:
            account.used = max(account.used, self._least_used - _HEAD_START)

    def _enforce_limits(self) -> None:
        now = time.monotonic()
        for task in (*self._waiting, *self._running):
            if task.stop.is_set() and not task.cancelled_at:
                task.future.set_exception(Cancelled())
                task.cancelled_at = now
            if task.cancelled_at and (not task.slot or now - task.cancelled_at > _CANCEL_GRACE):
                self._abort(task, Cancelled())
            elif task.seconds > MOST_SECONDS:
                self._abort(task, _too_slow())
            elif task.slot and task.preemptible and task.slot.worker.memory > MOST_BYTES:
                self._abort(task, _too_large())

    def _resize(self) -> None:
        """Add a spare when slow tasks hold up others. If no spare is left, requeue the long task that has run least."""
        now = time.monotonic()
        for slot in self._slots[self.backend.width :]:
            if not slot.task and now - slot.idle_since > self.backend.spare_seconds:
                self._remove_worker(slot)
        if self._waiting or self._running:
            self.start()
        blocked_since = [task.since for task in self._eligible_tasks() if not task.slot]
        if not blocked_since or self._starting or self._idle_slots():
            return
        holders = [slot.task for slot in self._slots if slot.task]
        if len(self._slots) < self.backend.width + self.backend.spares:
            if any(task.preemptible for task in holders):
                self._add_worker()
        elif self._long_allowance() < 0 and (self.backend.spares or now - min(blocked_since) > _CLUSTER_RESTART):
            self._abort(min((task for task in holders if task.long), key=lambda task: task.seconds), None)

    def _preempt(self) -> None:
        """Suspend each task that has had its slice, if a user with less time can run instead."""
        for task in sorted(self._running, key=lambda task: -task.account.used) if self.backend.spares else ():
            had_slice = task.preemptible and time.monotonic() - task.since > _SLICE
            if had_slice and task.slot and (other := self._next_task()) and other.account.used <= task.account.used:
                task.slot.worker.set_suspended(True)
                self._dequeue(task)
                task.since = time.monotonic()
                self._waiting.append(task)
                self._dispatch()


def _too_slow() -> UserError:
    text = nmsg(
        "The lab stopped this, because one step took over {count:,} minute. Use fewer rows or a simpler model.",
        "The lab stopped this, because one step took over {count:,} minutes. Use fewer rows or a simpler model.",
        round(MOST_SECONDS / 60),
    )
    return UserError(text)


def _too_large() -> UserError:
    text = msg(
        "This needs too much memory. The limit is {gigabytes:.1f} GB. Use fewer rows or a smaller model.",
        gigabytes=MOST_BYTES / 2**30,
    )
    return UserError(text)
