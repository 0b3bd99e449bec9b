"""A learner's answers, marks and comments as they read them: on their own screen, or on paper."""

from html import escape

from markupsafe import Markup

from lab.classroom.gradebook import Gradebook
from lab.classroom.grid import words_of
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.stored_work import sheet_key
from lab.classroom.work import Work
from lab.i18n.templates import render_html
from lab.i18n.text import _
from lab.lessons.prose import plain_text
from lab.project.notebook import Answer, Notebook


def with_recorded_answers(room: Classroom, learner: Member, notebook: Notebook) -> Notebook:
    """The class's records hold the answers that are marked. They replace any copy that an opened file brought."""
    recorded: dict[str, Answer | None] = {}
    for assignment in reversed(room.assignments.all):
        book = room.gradebooks.of(assignment)
        work = book.work(learner.id)
        for number, step in book.steps.items():
            answer, words = work.answer(number), {"question": step.question, "chosen": words_of(book, work, number)}
            recorded[f"{sheet_key(assignment.id)}/{number}"] = answer and answer.model_copy(update=words)
    return notebook.updated(answers=recorded)


def marks_to_print(room: Classroom, book: Gradebook) -> bytes:
    """A page for each learner who has handed in, as those who only do homework never sign in."""
    pages = [
        {
            "name": learner.nickname,
            "total": _("Marked: {points:g} out of {most}", points=book.total(work), most=book.full_total),
            "answers": Markup(answers_html(book, work, with_marks=True)),
        }
        for learner in room.learners_by_name
        if (work := book.work(learner.id)).receipt
    ]
    return render_html("sheets/marks.html.jinja", title=plain_text(book.lesson.title), pages=pages).encode()


def answers_html(book: Gradebook, work: Work, with_marks: bool) -> str:
    answers = "".join(
        f"<dt>{escape(step_name(book, step))}</dt><dd><p>{escape(plain_text(book.steps[step].question))}</p>"
        f'<p dir="auto"><i>{escape(words_of(book, work, step) or _("No answer"))}</i></p>'
        f"{mark_html(book, work, step) if with_marks else ''}</dd>"
        for step in book.questions
    )
    return f"<dl>{answers}</dl>"


def mark_html(book: Gradebook, work: Work, step: int) -> str:
    lines, most = [], book.full_marks[step]
    if step in book.unmarked(work):
        lines.append(escape(_("Your teacher has not marked this yet.")))
    elif most:
        mark = _("Your mark: {points:g} out of {most}", points=book.points(work, step) or 0, most=most)
        lines.append(f"<b>{escape(mark)}</b>")
    if comment := work.mark(step).comment.strip():
        lines.append(escape(_("Your teacher writes: {comment}", comment=comment)))
    return f'<div class="teacher-mark">{"".join(f"<p>{line}</p>" for line in lines)}</div>' if lines else ""


def step_name(book: Gradebook, step: int) -> str:
    return _("Step {step}: {title}", step=step, title=plain_text(book.steps[step].title))
