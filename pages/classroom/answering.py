"""A learner's side of an assignment: recording answers, handing in, and the marks. For a teacher, all of it is idle."""

import re
from datetime import datetime, timedelta, timezone
from html import escape

import streamlit as st

from lab.classroom.assignments import Assignment
from lab.classroom.gradebook import Gradebook
from lab.classroom.marked_work import answers_html, mark_html, step_name
from lab.classroom.work import Receipt, Work
from lab.i18n.formats import day
from lab.i18n.language import current_language
from lab.i18n.text import _, ngettext
from lab.lessons.answers import typed_answer
from lab.project.notebook import Answer
from pages.shared.membership import Membership, membership, watched
from pages.shared.messages import escaped
from pages.shared.state import guarded

_TEXT_BOX = re.compile(r"st-key-typed--assignment-(\d{1,9})-(\d{1,3})")  # the CSS class that its key gives it


def record_answer(assignment: Assignment, step: int, answer: Answer) -> None:
    if here := _learner_in(assignment):
        guarded(here.room.record_answer, assignment, here.member, step, answer)


def record_interrupted(typed: object) -> None:
    """What a text box held when the teacher moved the class on. assets/live/notes.js sends it."""
    match typed, membership():
        case {"box": str(box), "text": str(text)}, Membership() as here if found := _TEXT_BOX.search(box):
            assignment, number = here.room.assignments.get(int(found[1])), int(found[2])
            step = assignment.lesson.steps[number - 1] if assignment and number in _work(assignment).opened else None
            if assignment and step and step.kind == "written":
                record_answer(assignment, number, typed_answer(step, text))


def note_step(assignment: Assignment, step: int) -> None:
    """Also makes the page run again when the teacher collects, gives back or returns the work."""
    if here := _learner_in(assignment):
        here.room.gradebooks.note_step(assignment, here.member, step)
        _watch(here)


def recorded_answer(assignment: Assignment, step: int) -> Answer | None:
    return _work(assignment).answer(step)


def recorded_steps(assignment: Assignment) -> set[int]:
    return set(_work(assignment).answered)


def is_handed_in(assignment: Assignment) -> bool:
    return _work(assignment).receipt is not None


def marks_returned(assignment: Assignment) -> bool:
    return _work(assignment).is_returned


def status_text(assignment: Assignment) -> str:
    """For a list of assignments."""
    if not (here := _learner_in(assignment)):
        return ""
    _watch(here)
    book, work = here.room.gradebooks.of(assignment), _work(assignment)
    if work.is_returned and book.full_total:
        return _("Marked: {points:g} out of {most}", points=book.total(work), most=book.full_total)
    if work.receipt:
        return _("Handed in")
    return _("Answered: {done} of {count}", done=len(work.answered), count=len(book.questions))


def show_mark(assignment: Assignment, step: int) -> None:
    here, work = _learner_in(assignment), _work(assignment)
    if here and work.is_returned and (mark := mark_html(here.room.gradebooks.of(assignment), work, step)):
        st.html(mark)


def hand_in_button(assignment: Assignment) -> None:
    """For the top of every step."""
    if _learner_in(assignment):
        work = _work(assignment)
        label = _("My marks") if work.is_returned else _("My receipt") if work.receipt else _("Hand in")
        with st.popover(label, key=f"hand-in popover {assignment.id}"):
            show_hand_in(assignment, "menu")


def show_hand_in(assignment: Assignment, place: str = "page") -> None:
    """The button, or after it the receipt, or at last the marks. `place` tells two on one page apart."""
    if not (here := _learner_in(assignment)):
        return
    _watch(here)
    book = here.room.gradebooks.of(assignment)
    work = book.work(here.member.id)
    if work.receipt:
        _show_receipt(book, work, work.receipt)
        return
    if missing := book.unanswered(work):
        count = ngettext("{count} question has no answer yet:", "{count} questions have no answer yet:", len(missing))
        titles = (f"- {escaped(step_name(book, step))}" for step in missing)
        st.warning("\n".join([count, *titles]))
    else:
        st.markdown(_("You have answered every question."))
    st.caption(_("After you hand in, you cannot change your answers."))
    st.button(
        _("Hand in anyway") if missing else _("Hand in my answers"),
        f"hand in {place} {assignment.id}",
        type="secondary" if missing else "primary",
        on_click=guarded,
        args=(book.hand_in, here.member.id),
    )


def _show_receipt(book: Gradebook, work: Work, receipt: Receipt) -> None:
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    made = datetime.fromisoformat(receipt.made).astimezone(zone)
    values = {"time": f"{day(made, current_language())} {made:%H:%M}", "code": receipt.code}
    told = {
        "learner": _("You handed in at {time}. Your receipt code is **{code}**.", **values),
        "collected": _("Your teacher collected your work at {time}. Your receipt code is **{code}**.", **values),
        "homework": _("Your teacher added your homework at {time}. Your receipt code is **{code}**.", **values),
    }
    if receipt.returned and book.full_total:
        total = _("**Your total is {points:g} out of {most}.**", points=book.total(work), most=book.full_total)
        st.success(f"{total} {_('Some answers are not marked yet.') if book.unmarked(work) else ''}")
        st.caption(told[receipt.source])
    else:
        st.success(told[receipt.source], icon=":material/check_circle:")
    answers = answers_html(book, work, receipt.returned)
    title = _("Your answers and marks") if receipt.returned else _("What you handed in")
    opened = " open" * receipt.returned
    st.html(f'<details class="receipt"{opened}><summary>{escape(title)}</summary>{answers}</details>')


def _learner_in(assignment: Assignment) -> Membership | None:
    here = membership()
    return here if here and here.member.class_id == assignment.class_id else None


def _work(assignment: Assignment) -> Work:
    here = _learner_in(assignment)
    return here.room.gradebooks.of(assignment).work(here.member.id) if here else Work()


def _watch(here: Membership) -> None:
    watched(lambda: here.room.gradebooks.news_for(here.member))
