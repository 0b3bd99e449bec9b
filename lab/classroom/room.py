"""One class. Everything is written to the records first, and answered from memory."""

import math
import time

from lab.classroom.assignments import Assignment, Assignments, Pace
from lab.classroom.challenge import Challenge
from lab.classroom.challenges import Challenges
from lab.classroom.credentials import new_code, new_key
from lab.classroom.gradebooks import Gradebooks
from lab.classroom.handouts import data_sent_with, store_handout
from lab.classroom.looks import Looks
from lab.classroom.members import Member, Roster
from lab.classroom.origins import note_given
from lab.classroom.records import Records
from lab.classroom.samples import SampleRounds, picture_title
from lab.classroom.sendings import Broadcast, Sendings, assignment_query
from lab.data.dataset import Source
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.jobs.executor import Executor
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.notices import UserError
from lab.project.notebook import Answer
from lab.project.project import Project
from lab.sharing.link import Link

LONGEST_PAUSE_SECONDS = 3600  # a forgotten pause must not keep learners from their homework
GRACE_SECONDS = 2  # for what a learner was typing as their screen was covered


class Classroom:
    def __init__(self, records: Records, class_id: int, executor: Executor) -> None:
        self.records, self.id = records, class_id
        [row] = records.ask("SELECT * FROM classes WHERE id = ?", class_id)
        self.teacher: str = row["teacher"]  # her user
        self.code: str = row["code"]
        self.invitation: str = row["invitation"]  # the key in the QR code
        self.name: str = row["name"]
        self.ended = bool(row["ended"])
        self._paused_at = -math.inf
        self.roster = Roster(records, class_id)
        self.sendings = Sendings(records, class_id)
        self.assignments = Assignments(records, class_id)
        self.gradebooks = Gradebooks(records, executor)
        self.samples = SampleRounds(records, class_id)
        self.looks = Looks(records, class_id)
        self.challenges = Challenges(records, class_id, executor)

    @property
    def title(self) -> str:
        return self.name or msg("Class {number}", number=self.id)

    @property
    def learners(self) -> list[Member]:
        """In the order of joining."""
        return list(self.roster.codes)

    @property
    def learners_by_name(self) -> list[Member]:
        return sorted(self.learners, key=lambda learner: learner.nickname.casefold())

    @property
    def challenge(self) -> Challenge | None:
        return self.challenges.latest

    @property
    def paused(self) -> bool:
        return time.time() - self._paused_at < LONGEST_PAUSE_SECONDS

    @property
    def holds_input(self) -> bool:
        """Whether what learners send must wait for the end of a pause."""
        return GRACE_SECONDS <= time.time() - self._paused_at < LONGEST_PAUSE_SECONDS

    def set_paused(self, paused: bool) -> None:
        self._paused_at = time.time() if paused else -math.inf
        self.gradebooks.restart_clocks()

    def invitation_link(self, address: str) -> str:
        return f"{address}/join?key={self.invitation}"

    def renew_code(self) -> None:
        """Those who have joined stay signed in."""
        code, invitation = new_code(), new_key()
        self.records.ask("UPDATE classes SET code = ?, invitation = ? WHERE id = ?", code, invitation, self.id)
        self.code, self.invitation = code, invitation

    def set_lesson(self, lesson: Lesson, pace: Pace = "free") -> Assignment:
        """It is also offered at the top of the learners' pages."""
        for data in lesson.sources:
            self.challenges.check_not_secret(data)
        for data in lesson.sources:
            note_given(self.records, self.id, data)
        assignment = self.assignments.add(lesson, pace)
        self.sendings.send("lesson", plain_text(lesson.title), assignment_query(assignment.id))
        return assignment

    def delete_assignment(self, assignment: Assignment) -> None:
        self.sendings.withdraw(assignment_query(assignment.id))
        self.assignments.delete(assignment)

    def send_experiment(self, project: Project) -> None:
        """Data that a link cannot carry is sent whole."""
        link = Link.to_share(project)
        self.challenges.check_not_secret(link.spec.data)
        handout = None
        if link.needs_file:
            note_given(self.records, self.id, link.spec.data)
            handout = store_handout(self.records, self.id, link.spec)
        self.sendings.send("experiment", project.spec.summary, link.query(), handout=handout)

    def start_picture(self, spec: Spec, same_samples: bool = False) -> None:
        self.challenges.check_not_secret(spec.data)
        started = self.samples.start(spec, same_samples)
        note_given(self.records, self.id, spec.data)
        self.sendings.send("experiment", picture_title(started.spec), {"picture": str(started.id)})

    def data_for(self, sent: Broadcast) -> list[Source]:
        """What its link may name but cannot carry."""
        return [*data_sent_with(self.records, sent.id), *([self.challenge.data] if self.challenge else [])]

    def start_challenge(self, spec: Spec) -> None:
        self.challenges.start(spec)
        self.sendings.send("challenge", spec.data.name, {})

    def record_answer(self, assignment: Assignment, learner: Member, step: int, answer: Answer) -> None:
        """Written text is taken even after a reveal, as it may have been typed before."""
        book, now = self.gradebooks.of(assignment), self.assignments.get(assignment.id)
        if now and step in now.revealed and book.steps[step].kind != "written":
            raise UserError(msg("Your teacher has already shown the answer to this question."))
        book.record_answer(learner.id, step, answer)

    def remove(self, learner: Member) -> None:
        """With their stored work, answers and submissions."""
        self.roster.remove(learner)
        self.gradebooks.forget(learner)
        self.challenges.reread_submissions()
        self.samples.forget(learner.id)

    def end(self) -> None:
        """Its learners are signed out for good. Its records and their work stay."""
        self.records.ask("UPDATE classes SET ended = 1 WHERE id = ?", self.id)
        self.ended = True
