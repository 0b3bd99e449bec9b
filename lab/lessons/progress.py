"""How far a learner has come, read from their notebook."""

from collections.abc import Iterable
from dataclasses import dataclass

from lab.lessons.catalog import load_lessons
from lab.lessons.lesson import Lesson
from lab.project.notebook import Notebook


@dataclass(frozen=True)
class LessonProgress:
    lesson: Lesson
    done: tuple[bool, ...]  # for each step
    step: int  # the one to go on with, counted from 1

    @property
    def started(self) -> bool:
        return any(self.done) or self.step > 1

    @property
    def finished(self) -> bool:
        return all(self.done)

    @property
    def query(self) -> dict[str, str]:
        """For the Lessons page's address."""
        return {"lesson": self.lesson.key, "step": str(self.step)}


@dataclass(frozen=True)
class CourseProgress:
    lessons: tuple[LessonProgress, ...]
    next: LessonProgress | None  # None once all are finished

    @property
    def finished(self) -> int:
        return sum(each.finished for each in self.lessons)


def lesson_progress(notebook: Notebook, lesson: Lesson) -> LessonProgress:
    numbers = range(1, len(lesson.steps) + 1)
    answered = [number for number in numbers if f"{lesson.key}/{number}" in notebook.answers]
    return progress_from(lesson, answered, notebook.places.get(lesson.key, 0))


def progress_from(lesson: Lesson, answered: list[int], place: int) -> LessonProgress:
    """A question is done once it is answered, and any other step once the learner has got that far."""
    place = min(place, len(lesson.steps))
    furthest = max([place, *answered])
    done = tuple(n in answered if step.question else n <= furthest for n, step in enumerate(lesson.steps, 1))
    if all(done):
        return LessonProgress(lesson, done, 1)
    skipped = place > 0 and all(done[place - 1 :])  # only earlier steps are left
    return LessonProgress(lesson, done, done.index(False) + 1 if skipped else max(place, 1))


def course_progress(notebook: Notebook, lessons: Iterable[Lesson] | None = None) -> CourseProgress:
    """The next lesson is the unfinished one that was worked on last, or else the first unfinished one."""
    every = [lesson_progress(notebook, each) for each in (load_lessons()[0].values() if lessons is None else lessons)]
    unfinished = {each.lesson.key: each for each in every if not each.finished}
    begun = [unfinished[key] for key in reversed(notebook.places) if key in unfinished and unfinished[key].started]
    return CourseProgress(tuple(every), next(iter([*begun, *unfinished.values()]), None))
