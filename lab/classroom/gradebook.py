"""The answers, hand-ins and marks of one assignment. Steps are counted from 1, and learners are known by their ids."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from threading import RLock

from lab.classroom.credentials import new_code
from lab.classroom.records import Records
from lab.classroom.work import HandInSource, Receipt, RecordedAnswer, Work, is_same
from lab.classroom.work_tables import read_work, statements
from lab.i18n.language import current_language, in_current_language
from lab.i18n.text import Message, msg, verbatim
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.catalog import for_reader
from lab.lessons.lesson import Lesson, Step
from lab.lessons.marking import key_text, mark
from lab.notices import UserError
from lab.project.notebook import Answer
from lab.workspace.tasks import BackgroundTask

LONGEST_COMMENT, HIGHEST_FULL_MARK = 2000, 100
_FULL_MARKS = {"text": 0, "guess": 0, "choice": 1, "number": 1, "goal": 1, "written": 2}
_NO_WORK = Work()


class Gradebook:
    def __init__(self, records: Records, assignment: int, lesson: Lesson, executor: Executor) -> None:
        self.id, self._lesson = assignment, lesson
        self._by_language: dict[str, Lesson] = {}
        self._records, self._executor = records, executor
        self._work = read_work(records, assignment)  # each is replaced whole, so reading needs no lock
        self._locks: dict[int, RLock] = {}  # one for each learner, so that nobody waits for another's write
        self._checks: dict[tuple[int, int], BackgroundTask[None]] = {}
        self._keys: dict[tuple[int, str], BackgroundTask[Message]] = {}
        changed = records.ask("SELECT step, points FROM full_marks WHERE assignment = ?", assignment)
        self.full_marks = {n: _FULL_MARKS[step.kind] for n, step in self.steps.items()} | dict(map(tuple, changed))
        for learner in list(self._work):
            self._start_checks(learner)

    @property
    def lesson(self) -> Lesson:
        """In the reader's language. Its steps and right answers are the same in each."""
        if (language := current_language()) not in self._by_language:
            self._by_language[language] = for_reader(self._lesson)
        return self._by_language[language]

    @property
    def steps(self) -> dict[int, Step]:
        return dict(enumerate(self.lesson.steps, 1))

    @property
    def questions(self) -> list[int]:
        return [number for number, step in self.steps.items() if step.kind != "text"]

    @property
    def full_total(self) -> int:
        return sum(self.full_marks.values())

    def work(self, learner: int) -> Work:
        return self._work.get(learner, _NO_WORK)

    def points(self, work: Work, step: int) -> float | None:
        return work.points(step, self.full_marks[step])

    def total(self, work: Work) -> float:
        return sum(self.points(work, step) or 0 for step in self.steps)

    def unanswered(self, work: Work) -> list[int]:
        return [step for step in self.questions if step not in work.answered]

    def unmarked(self, work: Work) -> list[int]:
        return [step for step in work.answered if self.full_marks[step] and self.points(work, step) is None]

    def is_checking(self, learner: int, step: int) -> bool:
        return (learner, step) in self._checks and self._checks[learner, step].running

    def key(self, step: int) -> Message:
        """The right answer in words. Empty while the step's experiment still runs for it."""
        if (name := (step, current_language())) not in self._keys:
            work = in_current_language(lambda progress: key_text(self.steps[step], self._executor))
            self._keys[name] = BackgroundTask(work)
        return self._keys[name].value or verbatim("")

    def record_answer(self, learner: int, step: int, answer: Answer) -> None:
        """The first guess stands. Other answers can change until the work is handed in."""

        def answered(work: Work) -> Work:
            earlier = work.answer(step)
            if is_same(earlier, answer if answer.chosen else None) or (earlier and self.steps[step].kind == "guess"):
                return work
            if work.receipt:
                raise UserError(msg("This work is handed in, so its answers cannot change. Ask your teacher for it."))
            return self._with_answer(work, step, answer)

        self._change_at_once(learner, answered)
        self._start_checks(learner)

    def note_step(self, learner: int, step: int) -> None:
        self._change_at_once(learner, lambda work: replace(work, step=step, opened=work.opened | {step}))

    def hand_in(self, learner: int, source: HandInSource = "learner") -> None:
        self._change(learner, lambda work: replace(work, receipt=work.receipt or Receipt(_now(), new_code(), source)))

    def take_homework(self, learner: int, answers: Mapping[int, Answer]) -> None:
        """They replace earlier answers to the same steps, and count as handed in."""

        def taken(work: Work) -> Work:
            new = {step: answer for step, answer in answers.items() if not is_same(work.answer(step), answer)}
            for step, answer in new.items():
                work = self._with_answer(work, step, answer)
            return replace(work, receipt=Receipt(_now(), new_code(), "homework")) if new or not work.receipt else work

        self._change(learner, taken)
        self._start_checks(learner)

    def give_back(self, learner: int) -> None:
        self._change(learner, partial(replace, receipt=None))

    def return_marks(self, learner: int) -> None:
        """Only for work that is handed in, as the learner then sees the right answers."""
        self._change(learner, lambda work: replace(work, receipt=work.receipt and replace(work.receipt, returned=True)))

    def set_points(self, learner: int, step: int, revision: int, points: float | None) -> None:
        """`revision` is that of the answer which the teacher saw. None leaves the mark to the lab."""
        if points is not None and not (self.full_marks[step] and 0 <= points <= self.full_marks[step]):
            raise UserError(msg("A mark for step {step} goes from 0 to {most}.", step=step, most=self.full_marks[step]))
        self._change_mark(learner, step, points=points, revision=revision)

    def set_comment(self, learner: int, step: int, comment: str) -> None:
        self._change_mark(learner, step, comment=comment[:LONGEST_COMMENT])

    def set_full_mark(self, step: int, points: int) -> None:
        if not self.steps[step].is_marked:
            raise UserError(msg("This step is not marked."))
        if (highest := max([0, *(work.teachers_points(step) or 0 for work in list(self._work.values()))])) > points:
            raise UserError(msg("You have given {points:g} marks for this question. Lower that first.", points=highest))
        self._records.ask("REPLACE INTO full_marks VALUES (?, ?, ?)", self.id, step, points)
        self.full_marks = self.full_marks | {step: points}

    def forget(self, learner: int) -> None:
        """One who was removed from the records."""
        self._work.pop(learner, None)

    def _with_answer(self, work: Work, step: int, answer: Answer) -> Work:
        verdict = None if self._may_train(step) else mark(self.steps[step], answer, self._executor)
        recorded = RecordedAnswer(answer, _now(), work.revision(step) + 1, verdict)
        return replace(work, answers={**work.answers, step: recorded})

    def _may_train(self, step: int) -> bool:
        return self.steps[step].kind in ("number", "goal") and self.steps[step].link is not None

    def _start_checks(self, learner: int) -> None:
        """In the background, so that the answer is stored first. One that a restart cut short starts again."""
        for step, recorded in self.work(learner).answers.items():
            if self._may_train(step) and not recorded.verdict:
                self._checks[learner, step] = BackgroundTask(partial(self._check, learner, step, recorded))

    def _check(self, learner: int, step: int, recorded: RecordedAnswer, _progress: Progress) -> None:
        checked = replace(recorded, verdict=mark(self.steps[step], recorded.answer, self._executor))

        def with_verdict(work: Work) -> Work:
            return (
                replace(work, answers={**work.answers, step: checked}) if work.answers.get(step) == recorded else work
            )

        self._change_at_once(learner, with_verdict)

    def _change_mark(self, learner: int, step: int, **fields: object) -> None:
        def marked(work: Work) -> Work:
            return replace(work, marks={**work.marks, step: replace(work.mark(step), **fields)})  # type: ignore[arg-type]

        self._change(learner, marked)

    def _change(self, learner: int, update: Callable[[Work], Work]) -> None:
        """On disk before it shows, so a receipt or a saved mark can be trusted. A full disk refuses it."""
        with self._locks.setdefault(learner, RLock()):
            new = update(old := self.work(learner))
            self._records.write_all(statements(self.id, learner, old, new))
            self._work[learner] = new

    def _change_at_once(self, learner: int, update: Callable[[Work], Work]) -> None:
        """On a full disk it waits in memory, so that the lesson can go on."""
        with self._locks.setdefault(learner, RLock()):
            new = update(old := self.work(learner))
            for statement, values in statements(self.id, learner, old, new):
                self._records.write_when_possible(statement, *values)
            self._work[learner] = new


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
