"""One challenge: its rows, its submissions and the ranking."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import RLock

from lab.classroom.records import Records, packed_text, unpacked_text
from lab.data.challenge import source_of, unpacked
from lab.data.dataset import Rows
from lab.evaluate.scoring import ERRORS, ONE_CLASS, Scoring
from lab.experiment.spec import Spec
from lab.i18n.text import Message, msg
from lab.models.catalog import MODELS
from lab.models.model import ModelConfig
from lab.notices import UserError, listed
from lab.prepare.split import SplitPlan
from lab.project.locks import Locks
from lab.workspace.user import UserSession

MOST_TRIES, MOST_WAITING = 100, 3  # for one learner
MOST_SECONDS = 120  # seconds, as `ModelConfig.estimated_seconds` gives them


@dataclass(frozen=True)
class Submission:
    id: int
    learner: int
    nickname: str
    key: str
    settings: str  # JSON
    scoring: str  # JSON
    step: int | None  # if the model is not that of the last
    summary: Message
    validation: float | None
    test: float | None  # None until the test set is opened
    failure: Message | None

    @property
    def model(self) -> ModelConfig:
        return MODELS[self.key].model_validate_json(self.settings)

    @property
    def waiting(self) -> bool:
        return self.validation is None and self.failure is None


@dataclass(frozen=True)
class LeaderboardRow:
    """A learner's best submission by validation score, which is also the one that the test set judges."""

    best: Submission
    tries: int
    validation_rank: int  # equal scores share a rank
    test_rank: int | None


class Challenge:
    def __init__(self, records: Records, number: int) -> None:
        self._records, self.id, self._lock = records, number, RLock()
        [row] = records.ask(
            "SELECT title, title_message, metric, split, opened, open_rows FROM challenges WHERE id = ?", number
        )
        self.title = unpacked_text(row["title"], row["title_message"])
        self.metric, self.opened = row["metric"], bool(row["opened"])
        self.data = source_of(row["title"], row["open_rows"])
        self.split = SplitPlan.model_validate_json(row["split"])
        self.submissions: list[Submission] = []
        self.standings: list[LeaderboardRow] = []
        self.reread()

    def spec(self, model: ModelConfig, scoring: Scoring | None = None) -> Spec:
        return Spec(self.data, self.split, model, (scoring or Scoring()).changed(score=self.metric))

    @cached_property
    def test_rows(self) -> Rows:
        """For the scorer alone."""
        return unpacked(self._records.ask("SELECT test_rows FROM challenges WHERE id = ?", self.id)[0][0]).rows

    @cached_property
    def baseline(self) -> float | None:
        """The validation score of a model that never looks at the features."""
        return self.spec(MODELS["tree"]()).baseline()[self.metric]

    def open_in(self, session: UserSession) -> None:
        """In a project of its own, with the class's split. At first it has the model that the learner was tuning."""
        workspace = session.workspace_for(self.data, session.own.spec.having(split=self.split))
        spec = self.spec(workspace.spec.model, workspace.spec.scoring)
        workspace.change(lambda project: project.following(spec, project.folds, Locks(), None))
        session.open(session.key_for(self.data))

    def submitted_by(self, learner: int) -> list[Submission]:
        return [each for each in self.submissions if each.learner == learner]

    def submit(self, learner: int, spec: Spec, step: int | None = None) -> None:
        """Once this returns, the submission is on disk and will be scored, whatever becomes of the server."""
        spec = self.spec(spec.model, spec.scoring)
        spec.check()
        if (
            self.metric in ONE_CLASS
            and len(classes := spec.dataset.classes) == 2
            and spec.decision.positive != spec.dataset.positive
        ):
            name = listed([classes[spec.dataset.positive]])
            raise UserError(
                msg("This challenge looks for {name}. Make that the positive class on the Evaluate page.", name=name)
            )
        model = spec.model.key, spec.model.model_dump_json(), spec.scoring.model_dump_json(), step
        if (
            estimated_seconds := spec.model.stopped_at(step or spec.model.steps).estimated_seconds(*spec.size)
        ) > MOST_SECONDS:
            raise UserError(
                msg(
                    "This model would train for about {seconds:,.0f} seconds, and the limit is {most}. "
                    "The whole class shares one computer. Make the model smaller, or train it for fewer steps.",
                    seconds=estimated_seconds,
                    most=MOST_SECONDS,
                )
            )
        with self._lock:
            own = self.submitted_by(learner)
            if self.opened:
                raise UserError(msg("The test set is open, so the challenge is over."))
            if any((e.key, e.settings, e.scoring, e.step) == model and not e.failure for e in own):
                raise UserError(msg("You have already submitted this model. Change a setting to try again."))
            if sum(each.waiting for each in own) >= MOST_WAITING:
                raise UserError(
                    msg(
                        "{most} of your models are still being scored. Submit again when one is done.",
                        most=MOST_WAITING,
                    )
                )
            if len(own) >= MOST_TRIES:
                raise UserError(msg("You have used all {most} tries.", most=MOST_TRIES))
            self._write(
                """INSERT INTO submissions
                (challenge, learner, model, settings, scoring, step, summary, summary_message)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                *(self.id, learner, *model, str(name := spec.model_name(step)), packed_text(name)),
            )

    def note_scores(self, submission: Submission, validation: float, test: float | None) -> None:
        self._write("UPDATE submissions SET validation = ?, test = ? WHERE id = ?", validation, test, submission.id)

    def note_failure(self, submission: Submission, text: str) -> None:
        values = str(text), packed_text(text), submission.id
        self._write("UPDATE submissions SET failure = ?, failure_message = ? WHERE id = ?", *values)

    def open_test_set(self) -> None:
        with self._lock:
            self._write("UPDATE challenges SET opened = 1 WHERE id = ?", self.id)
            self.opened = True

    def reread(self) -> None:
        with self._lock:
            rows = self._records.ask(
                """SELECT submissions.id, learner, nickname, model AS key, settings, scoring, step, validation,
                    CASE WHEN opened THEN test END AS test, summary, summary_message, failure, failure_message
                FROM submissions JOIN learners ON learners.id = learner JOIN challenges ON challenges.id = challenge
                WHERE challenge = ? ORDER BY submissions.id""",
                self.id,
            )
            self.submissions = list(map(_submission, rows))
            self.standings = _ranked(self.submissions, -1 if self.metric in ERRORS else 1)

    def _write(self, statement: str, *values: object) -> None:
        with self._lock:
            self._records.ask(statement, *values)
            self.reread()


@lru_cache(maxsize=20_000)  # all rows are read again after each new score
def _submission(row: sqlite3.Row) -> Submission:
    fields = dict(row)
    for name in ("summary", "failure"):
        packed = fields.pop(f"{name}_message")
        fields[name] = fields[name] and unpacked_text(fields[name], packed)
    return Submission(**fields)


def _ranked(submissions: list[Submission], sign: int) -> list[LeaderboardRow]:
    """By test score where there is one, then by validation score, then by who was first. `sign` is -1 for errors."""
    tries = defaultdict(list)
    for each in submissions:
        if each.validation is not None:
            tries[each.learner].append(each)
    bests = [max(own, key=lambda each: sign * (each.validation or 0)) for own in tries.values()]
    bests.sort(key=lambda best: (best.test is None, -sign * (best.test or 0), -sign * (best.validation or 0), best.id))
    return [
        LeaderboardRow(
            best,
            len(tries[best.learner]),
            1 + sum(sign * (other.validation or 0) > sign * (best.validation or 0) for other in bests),
            None
            if best.test is None
            else 1 + sum(o.test is not None and sign * o.test > sign * best.test for o in bests),
        )
        for best in bests
    ]
