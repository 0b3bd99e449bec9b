"""Guided lessons."""

import streamlit as st

from lab.lessons.catalog import load_lessons
from lab.lessons.lesson import Lesson
from lab.notices import UserError, listed
from lab.project.project import Project
from lab.sharing.link import Link
from lab.workspace.user import LESSON
from pages.lessons.step import show_step
from pages.shared.display import heading, undo_buttons
from pages.shared.messages import show_notices
from pages.shared.state import change_project_of, current_session, current_workspace, show_project

own, answers = current_session().own, current_session().answers
lessons, mistakes = load_lessons()


def go(key: str | None, number: int = 1) -> None:
    st.query_params.from_dict({"lesson": key, "step": str(number)} if key else {})


def answered(lesson: Lesson) -> list[bool]:
    return [
        f"{lesson.key}/{n}" in answers.project.notebook.answers
        for n, step in enumerate(lesson.steps, 1)
        if step.options
    ]


def show_catalog() -> None:
    heading()
    show_notices(mistakes)
    st.markdown("Each takes five to ten minutes. You guess first, and then the lab runs the experiment for real.")
    with st.container(horizontal=True, key="shelf-of-lessons"):
        for place, lesson in enumerate(lessons.values(), 1):
            done = answered(lesson)
            with st.container(border=True, width=310, height="stretch", gap="xsmall", vertical_alignment="distribute"):
                st.markdown(f"**{place}. {lesson.title}**  \n{lesson.summary}")
                label = "Start" if not any(done) else "Done ✓ Look again" if all(done) else "Go on"
                at = 1 if all(done) else answers.project.notebook.places.get(lesson.key, 1)
                first = not all(done) and all(all(answered(each)) for each in list(lessons.values())[: place - 1])
                kind = "primary" if first else "secondary"
                st.button(label, key=f"open {lesson.key}", on_click=go, args=(lesson.key, at), type=kind)  # type: ignore[arg-type]


def show_ending(lesson: Lesson) -> None:
    st.success(f"That is the end of '{lesson.title}'. Your answers go into the report on the Share page.")
    keys, links = list(lessons), [step.link for step in lesson.steps if step.link]
    with st.container(horizontal=True):
        if lesson.key != keys[-1]:
            following = lessons[keys[keys.index(lesson.key) + 1]]
            st.button(f"Next lesson: {following.title}", type="primary", on_click=go, args=(following.key,))
        if links and st.button("Open this experiment in the full lab"):
            open_in_own_project(links[-1])
            st.switch_page("pages/overfitting/page.py" if links[-1].instrument else "pages/train/page.py")
        st.button("Forget my answers and start again", on_click=forget, args=(lesson,))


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
    go(lesson.key)


def show_lesson(lesson: Lesson, number: int) -> None:
    show_project(LESSON + lesson.key)
    if answers.project.notebook.places.get(lesson.key) != number:
        answers.change(Project.with_notebook, places={lesson.key: number})
    last = len(lesson.steps)
    top = st.container(horizontal=True, vertical_alignment="center", key="lesson-bar")
    with top:
        st.title(lesson.steps[number - 1].title, width="content")
        st.caption(f"{lesson.title} · step {number} of {last}")
    with st.container(key="lesson-top"):  # a new step or an answer changes the script's text, which runs it
        place = list(lessons).index(lesson.key), number, f"{lesson.key}/{number}" in answers.project.notebook.answers
        script = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
        st.html(f"<script>{script} // {place}</script>", unsafe_allow_javascript=True)

    def onward() -> None:
        if number < last:
            st.button("Next step", type="primary", on_click=go, args=(lesson.key, number + 1))

    done = show_step(lesson, number, onward)
    with top, st.container(horizontal=True, width="content", gap="xsmall", wrap=False):
        if lesson.steps[number - 1].controls:
            undo_buttons()
        st.button("All lessons", type="tertiary", on_click=go, args=(None,))
        st.button("Back", disabled=number == 1, on_click=go, args=(lesson.key, number - 1))
        st.button("Next", disabled=number == last, on_click=go, args=(lesson.key, number + 1))
    if done and number == last:
        show_ending(lesson)


if (key := st.query_params.get("lesson")) in lessons:
    asked = st.query_params.get("step", "1")[:4]
    show_lesson(lessons[key], min(max(int(asked) if asked.isdecimal() else 1, 1), len(lessons[key].steps)))
else:
    if key:
        show_notices([UserError(f"There is no lesson called {listed([key])} here. These are the lessons.").notice])
    show_catalog()
