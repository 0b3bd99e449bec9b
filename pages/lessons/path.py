"""The lessons in their order, each with its picture and the learner's progress."""

from html import escape

import streamlit as st

from lab.i18n.text import _, ngettext
from lab.lessons.pictures import picture_of
from lab.lessons.progress import CourseProgress, LessonProgress
from lab.lessons.prose import plain_text
from pages.shared.messages import escaped


def go(key: str | None, number: int = 1) -> None:
    st.query_params.from_dict({"lesson": key, "step": str(number)} if key else {})


def show_path(course: CourseProgress, teaches: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-next"):
        if following := course.next:
            names = {"number": course.lessons.index(following) + 1, "title": plain_text(following.lesson.title)}
            label = (
                _("Go on with lesson {number}: {title}", **names)
                if following.started
                else _("Start lesson {number}: {title}", **names)
            )
            place = following.lesson.key, following.step
            st.button(escaped(label), "key-next", on_click=go, args=place, type="primary", icon=":material/play_arrow:")
        st.markdown(_standing(course), width="stretch")
        if teaches:
            st.page_link("pages/write/page.py", label=_("Write your own lesson"), icon=":material/edit:")
    with st.container(key="stage-path"):
        for number, each in enumerate(course.lessons, 1):
            with st.container(key=f"lesson-card-{number}"):
                st.html(_card(each, number, is_next=each is course.next))
                # The button lies unseen over the whole card.
                label = _("Open lesson {number}: {title}", number=number, title=plain_text(each.lesson.title))
                st.button(escaped(label), f"open {each.lesson.key}", on_click=go, args=(each.lesson.key, each.step))


def _standing(course: CourseProgress) -> str:
    if not course.next:
        return _("**You have finished all the lessons.** You can open any of them again.")
    if not course.finished:
        return _("Each lesson takes five to ten minutes.")
    return ngettext(
        "You have finished **{finished} of {count}** lesson.",
        "You have finished **{finished} of {count}** lessons.",
        len(course.lessons),
        finished=course.finished,
    )


def _card(progress: LessonProgress, number: int, is_next: bool) -> str:
    lesson, steps = progress.lesson, len(progress.done)
    if progress.finished:
        standing = _("Finished")
    elif progress.started:
        standing = ngettext(
            "{done} of {count} step done", "{done} of {count} steps done", steps, done=sum(progress.done)
        )
    else:
        standing = ngettext("{count} step", "{count} steps", steps)
    state = "finished" if progress.finished else "up-next" if is_next else ""
    return (
        f'<div class="lesson-card {state}"><span class="lesson-stop">{"✓" if progress.finished else number}</span>'
        f'<div class="lesson-tile"><img src="{picture_of(lesson)}" alt=""><b>{escape(plain_text(lesson.title))}</b>'
        f'<p class="aside">{escape(plain_text(lesson.summary))}</p>{step_marks(progress, standing)}</div></div>'
    )


def step_marks(progress: LessonProgress, caption: str, present: int | None = None) -> str:
    """A mark for each step, filled once it is done."""
    marks = "".join(
        f'<i class="{"done" * done} {"present" * (number == present)}"></i>'
        for number, done in enumerate(progress.done, 1)
    )
    return f'<div class="step-marks"><span aria-hidden="true">{marks}</span>{escape(caption)}</div>'
