"""Where a learner's answers to a lesson go: their notebook, a class's records, or nowhere for a teacher's preview."""

import streamlit as st

from lab.classroom.assignments import Assignment
from lab.classroom.stored_work import sheet_key
from lab.lessons.lesson import Lesson
from lab.lessons.progress import LessonProgress, progress_from
from lab.project.notebook import Answer, Notebook
from lab.project.project import Project
from lab.workspace.user import LESSON
from pages.classroom import answering
from pages.lessons.guesses import awaiting_reveal, note_guess
from pages.shared.membership import membership, watched
from pages.shared.state import current_session

SHOWN = "steps shown without a guess"
_UNSAVED = "answers that are not saved"


class AnswerSheet:
    """A lesson that someone takes by themselves."""

    can_forget = can_skip = True

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.key = lesson, lesson.key  # `key` names its answers and its project
        self.query = {"lesson": lesson.key}

    @property
    def project(self) -> str:
        return LESSON + self.key

    @property
    def notebook(self) -> Notebook:
        return current_session().answers.project.notebook

    def update(self, **fields: object) -> None:
        current_session().answers.change(Project.with_notebook, **fields)

    def answer(self, number: int) -> Answer | None:
        return self.notebook.answers.get(f"{self.key}/{number}")

    def record(self, number: int, answer: Answer) -> None:
        """An answer without words takes the earlier one away."""
        self.update(answers={f"{self.key}/{number}": answer if answer.chosen else None})
        if answer.option is not None and "lesson" in self.query:
            note_guess(self.key, number, answer.option)

    def forget(self) -> None:
        answers = {f"{self.key}/{number}": None for number in range(1, len(self.lesson.steps) + 1)}
        self.update(answers=answers)
        if answers.keys() & (own := current_session().own).project.notebook.answers:  # an opened file brought them
            own.change(Project.with_notebook, answers=answers)
        st.session_state.pop(SHOWN, None)

    def note_place(self, number: int) -> None:
        if list(self.notebook.places.items())[-1:] != [(self.key, number)]:
            self.update(places={self.key: number})

    def progress(self) -> LessonProgress:
        answered = [number for number in range(1, len(self.lesson.steps) + 1) if self.answer(number)]
        return progress_from(self.lesson, answered, self.notebook.places.get(self.key, 0))

    def go(self, number: int) -> None:
        st.query_params.from_dict(self.query | {"step": str(number)})

    def nearest_open(self, number: int) -> int:
        return number

    def is_closed(self, number: int) -> bool:
        """Whether that step takes no more answers."""
        return False

    def awaits_reveal(self, number: int) -> bool:
        """Whether the teacher has sent this step to the class, and holds its answer back."""
        return awaiting_reveal(self.key, number)

    def withholds_key(self, number: int) -> bool:
        """The listed copy of a lesson must not give away what an assignment withholds, however that was edited."""
        question = self.lesson.steps[number - 1].question
        return any(
            each.lesson.key == self.key or step.question == question
            for each in own_assignments()
            for place, step in enumerate(each.lesson.steps, 1)
            if AssignmentSheet(each).withholds_key(place)
        )


class AssignmentSheet(AnswerSheet):
    """A learner's own copy of an assignment."""

    can_forget = can_skip = False

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.lesson, self.key = assignment, assignment.lesson, sheet_key(assignment.id)
        self.query = {"assignment": str(assignment.id)}

    def answer(self, number: int) -> Answer | None:
        answer = answering.recorded_answer(self.assignment, number)
        return answer if answer and answer.chosen else None

    def record(self, number: int, answer: Answer) -> None:
        answering.record_answer(self.assignment, number, answer)

    def note_place(self, number: int) -> None:
        super().note_place(number)
        answering.note_step(self.assignment, number)

    def nearest_open(self, number: int) -> int:
        return self.assignment.nearest_open(number)

    def is_closed(self, number: int) -> bool:
        is_revealed = number in self.assignment.revealed and self.lesson.steps[number - 1].kind != "written"
        return is_revealed or answering.is_handed_in(self.assignment)

    def awaits_reveal(self, number: int) -> bool:
        return False

    def withholds_key(self, number: int) -> bool:
        released = number in self.assignment.revealed or answering.marks_returned(self.assignment)
        return self.lesson.steps[number - 1].is_marked and not released


class PreviewSheet(AnswerSheet):
    """A teacher's look at a draft or an assignment. Her answers last as long as the tab, and are not her progress."""

    def __init__(self, lesson: Lesson, query: dict[str, str], assignment: Assignment | None = None) -> None:
        self.lesson, self.query, self.assignment = lesson, query, assignment
        self.key = ".preview-" + "-".join(query.values())

    @property
    def project(self) -> str:
        return f"{LESSON}.preview"

    @property
    def notebook(self) -> Notebook:
        return st.session_state.get(_UNSAVED, Notebook())

    def update(self, **fields: object) -> None:
        st.session_state[_UNSAVED] = self.notebook.updated(**fields)

    def awaits_reveal(self, number: int) -> bool:
        return False

    def withholds_key(self, number: int) -> bool:
        return False


def forget_previews() -> None:
    """Once the lesson has been edited, they no longer fit its steps."""
    for name in (_UNSAVED, SHOWN):
        st.session_state.pop(name, None)


def own_assignments() -> tuple[Assignment, ...]:
    """A learner's. The page runs again when they change."""
    here = membership()
    return watched(lambda: here.room.assignments.all) if here and not here.member.teaches else ()
