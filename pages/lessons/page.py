"""Guided lessons: the path of all of them, or one step."""

import streamlit as st

from lab.i18n.text import _, msg
from lab.lessons.catalog import load_lessons
from lab.lessons.lesson import Lesson
from lab.lessons.progress import course_progress, lesson_progress
from lab.notices import UserError, listed
from lab.project.project import Project
from lab.sharing.link import Link
from lab.workspace.user import LESSON
from pages.lessons.path import go, show_path, step_marks
from pages.lessons.step import SHOWN, show_step
from pages.shared.display import heading, show_waiting_notices, undo_buttons
from pages.shared.messages import escaped, show_notices
from pages.shared.state import change_project_of, current_session, current_workspace, show_project

own, answers = current_session().own, current_session().answers
lessons, mistakes = load_lessons()


def show_ending(lesson: Lesson) -> None:
    progress, keys = lesson_progress(answers.project.notebook, lesson), list(lessons)
    links = [step.link for step in lesson.steps if step.link]
    following = lessons[keys[keys.index(lesson.key) + 1]] if lesson.key != keys[-1] else None
    with st.container(key="stage-ending"):
        if progress.finished:
            text = _("You have finished this lesson. Your answers go into the report on the Share page.")
            st.success(text, icon=":material/check_circle:")
        else:
            st.info(_("This is the last step, but some questions have no answer yet."))
        with st.container(horizontal=True):
            if not progress.finished:
                st.button(_("Go to step {step}", step=progress.step), on_click=go, args=(lesson.key, progress.step))
            if following:
                label = escaped(_("Next lesson: {title}", title=following.title))
                st.button(label, "key-next-lesson", type="primary", on_click=go, args=(following.key,))
            if links and st.button(_("Open this experiment in the full lab"), "aside-open"):
                open_in_own_project(links[-1])
                if instrument := links[-1].instrument:
                    st.switch_page("pages/overfitting/page.py", query_params={"instrument": instrument.key})
                st.switch_page("pages/train/page.py")
            st.button(_("Forget my answers and start again"), "aside-forget", on_click=forget, args=(lesson,))


def open_in_own_project(link: Link) -> None:
    """With the lesson's run, so that it need not train again."""
    in_lesson = current_workspace()
    change_project_of(link.spec.data, link.opened_in)
    if (run := in_lesson.state.run) and run.spec == link.spec.for_training and not own.project.current:
        own.models.copy_from(in_lesson.models, run.spec)
        own.change(Project.with_new_run, run)


def forget(lesson: Lesson) -> None:
    for workspace in (answers, own):  # an opened file brings answers into the project
        workspace.change(
            Project.with_notebook, answers={f"{lesson.key}/{n}": None for n in range(1, len(lesson.steps) + 1)}
        )
    st.session_state.pop(SHOWN, None)
    go(lesson.key)


def show_lesson(lesson: Lesson, number: int) -> None:
    show_project(LESSON + lesson.key)
    if list(answers.project.notebook.places.items())[-1:] != [(lesson.key, number)]:
        answers.change(Project.with_notebook, places={lesson.key: number})
    step, last, progress = (
        lesson.steps[number - 1],
        len(lesson.steps),
        lesson_progress(answers.project.notebook, lesson),
    )
    top = st.container(horizontal=True, vertical_alignment="center", key="stage-title")
    with top:
        st.title(step.title, width="content")
        where = _("{lesson} · step {step} of {steps}", lesson=lesson.title, step=number, steps=last)
        st.html(step_marks(progress, where, number))
    with st.container(key="lesson-top"):  # a new step or an answer changes the script's text, which runs it
        place = list(lessons).index(lesson.key), number, progress.done[number - 1]
        script = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
        st.html(f"<script>{script} // {place}</script>", unsafe_allow_javascript=True)
    with st.container():
        show_waiting_notices()

    def onward() -> None:
        if number < last:
            st.button(_("Next step"), "aside-onward", type="primary", on_click=go, args=(lesson.key, number + 1))

    runs = show_step(lesson, number, onward)
    # A presenter's clicker first shows the answer, then goes on to the next step, and at last to the next lesson.
    next_key = "next" if not runs or (number == last and lesson.key != list(lessons)[-1]) else "key-next"
    with top, st.container(horizontal=True, width="content", gap="xsmall", wrap=False, key="aside-lesson-buttons"):
        if step.controls:
            undo_buttons()
        st.button(_("All lessons"), type="tertiary", on_click=go, args=(None,))
        st.button(_("Back"), "key-back", disabled=number == 1, on_click=go, args=(lesson.key, number - 1))
        st.button(_("Next"), next_key, disabled=number == last, on_click=go, args=(lesson.key, number + 1))
    if runs and number == last:
        show_ending(lesson)


if (key := st.query_params.get("lesson")) in lessons:
    asked = st.query_params.get("step", "1")[:4]
    show_lesson(lessons[key], min(max(int(asked) if asked.isdecimal() else 1, 1), len(lessons[key].steps)))
else:
    heading()
    unknown = msg("There is no lesson called {name} here. These are the lessons.", name=listed([key]))
    show_notices([UserError(unknown).notice, *mistakes] if key else mistakes)
    show_path(course_progress(answers.project.notebook, lessons.values()))
