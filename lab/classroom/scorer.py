"""Trains and scores submissions. Together they get one learner's share of the workers."""

from collections.abc import Callable
from functools import partial
from threading import RLock

import numpy as np

from lab.classroom.challenge import Challenge, Submission
from lab.evaluate.scoring import Scoring
from lab.experiment.result import fit
from lab.i18n.text import msg
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.notices import Cancelled, UserError, notice_for
from lab.workspace.tasks import BackgroundTask

_MOST_AT_ONCE = 8  # each holds checkpoints
_SECONDS_BEFORE_A_RETRY = 5
_NEVER_POSITIVE = msg("This model has no validation score, because it never says the class. Try other settings.")
_DIVERGED = msg(
    "This model has no validation score, because its loss grew without limit (it diverged). Try other settings."
)


class SubmissionScorer:
    def __init__(self, executor: Executor, challenges: Callable[[], list[Challenge]]) -> None:
        self._executor, self._challenges, self._lock = executor, challenges, RLock()
        self._tasks: dict[int, BackgroundTask[None]] = {}  # by learner

    def wake(self) -> None:
        """The oldest first, one for each learner. That of a learner who was removed is cancelled."""
        with self._lock:
            waiting = [(c, each) for c in self._challenges() for each in c.submissions if each.waiting]
            for learner in self._tasks.keys() - {submission.learner for _, submission in waiting}:
                self._tasks.pop(learner).cancel()
            for challenge, submission in waiting:
                if len(self._tasks) < _MOST_AT_ONCE and submission.learner not in self._tasks:
                    self._tasks[submission.learner] = BackgroundTask(partial(self._work, challenge, submission))

    def close(self) -> None:
        """Unfinished submissions go on waiting in the records."""
        self._challenges = list
        self.wake()

    def _work(self, challenge: Challenge, submission: Submission, progress: Progress) -> None:
        try:
            self._score(challenge, submission, progress)
        except UserError:  # the records could not be written
            progress.stop.wait(_SECONDS_BEFORE_A_RETRY)
        with self._lock:
            if not progress.stop.is_set():
                del self._tasks[submission.learner]
            self.wake()

    def _score(self, challenge: Challenge, submission: Submission, progress: Progress) -> None:
        try:
            spec = challenge.spec(submission.model, Scoring.model_validate_json(submission.scoring))
            result, rows = fit(spec, self._executor, progress, submission.step), challenge.test_rows
            if (validation := result.scores("validation")[challenge.metric]) is None:
                raise UserError(_NEVER_POSITIVE if np.isfinite(result.outputs("validation")).all() else _DIVERGED)
            test = spec.score(result.predict(rows.features), rows.targets)[challenge.metric]
        except Cancelled:
            raise
        except Exception as error:
            challenge.note_failure(submission, notice_for(error).text)
        else:
            challenge.note_scores(submission, validation, test)
