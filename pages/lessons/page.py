"""Guided lessons: the path of all of them, or one step of a lesson, an assignment or a teacher's draft."""

import streamlit as st

from lab.i18n.text import _, msg
from lab.lessons.catalog import load_lessons
from lab.lessons.drafts import add_draft, copy_of, find_draft, lesson_of
from lab.lessons.progress import course_progress
from lab.lessons.prose import plain_text
from lab.notices import UserError, listed
from lab.project.project import Project
from lab.sharing.link import Link
from pages.classroom.answering import hand_in_button, show_hand_in
from pages.classroom.setting import set_button
from pages.lessons.path import go, show_path, step_marks
from pages.lessons.sheets import AnswerSheet, AssignmentSheet, PreviewSheet, own_assignments
from pages.lessons.step import show_step
from pages.shared.display import heading, next_page, show_waiting_notices, undo_buttons
from pages.shared.membership import is_teacher, membership, watched
from pages.shared.messages import errors_shown, escaped, show_notices
from pages.shared.state import change_project_of, current_session, current_workspace, show_project
from pages.shared.take_home import take_home

own = current_session().own
lessons, mistakes = load_lessons()
teaches = is_teacher()


def asked_sheet() -> AnswerSheet | None:
    """That which the address names. Raises `UserError` if it is not there, or not for this user."""
    if asked := st.query_params.get("assignment"):
        here, number = membership(), int(asked) if asked.isdecimal() and len(asked) < 10 else 0
        if not (assignment := here and watched(lambda: here.room.assignments.get(number))):
            raise UserError(msg("This lesson is not set for your class. Your teacher may have deleted it."))
        if teaches:
            return PreviewSheet(assignment.lesson, {"assignment": str(number)}, assignment)
        return AssignmentSheet(assignment)
    if key := st.query_params.get("draft"):
        if not (draft := find_draft(current_session(), key)):
            raise UserError(msg("That lesson is not one of yours."))
        return PreviewSheet(lesson_of(draft), {"draft": key})
    if (key := st.query_params.get("lesson")) and key not in lessons:
        raise UserError(msg("There is no lesson called {name} here. These are the lessons.", name=listed([key])))
    return AnswerSheet(lessons[key]) if key else None


def following_key(sheet: AnswerSheet) -> str | None:
    keys = list(lessons)
    return keys[keys.index(sheet.key) + 1] if sheet.key in keys[:-1] else None


def show_ending(sheet: AnswerSheet) -> None:
    progress, links = sheet.progress(), [step.link for step in sheet.lesson.steps if step.link]
    with st.container(key="stage-ending"):
        if isinstance(sheet, AssignmentSheet):
            show_hand_in(sheet.assignment)
        elif isinstance(sheet, PreviewSheet):
            st.info(_("This is the end of the lesson."))
        elif progress.finished:
            text = _("You have finished this lesson. Your answers go into the report on the Share page.")
            st.success(text, icon=":material/check_circle:")
        else:
            st.info(_("This is the last step, but some questions have no answer yet."))
        with st.container(horizontal=True):
            is_elsewhere = sheet.nearest_open(progress.step) == progress.step != len(sheet.lesson.steps)
            if is_elsewhere and not (progress.finished or sheet.is_closed(progress.step)):
                st.button(_("Go to step {step}", step=progress.step), on_click=sheet.go, args=(progress.step,))
            if following := following_key(sheet):
                label = escaped(_("Next lesson: {title}", title=plain_text(lessons[following].title)))
                st.button(label, "key-next-lesson", type="primary", on_click=go, args=(following,))
            if links and st.button(_("Open this experiment in the full lab"), "aside-open"):
                open_in_own_project(links[-1])
                if instrument := links[-1].instrument:
                    st.switch_page("pages/overfitting/page.py", query_params={"instrument": instrument.key})
                st.switch_page("pages/train/page.py")
            if sheet.can_forget:
                st.button(_("Forget my answers and start again"), "aside-forget", on_click=start_again, args=(sheet,))


def open_in_own_project(link: Link) -> None:
    """With the lesson's run, so that it need not train again."""
    in_lesson = current_workspace()
    change_project_of(link.spec.data, link.opened_in)
    if (run := in_lesson.state.run) and run.spec == link.spec.for_training and not own.project.current:
        own.models.copy_from(in_lesson.models, run.spec)
        own.change(Project.with_new_run, run)


def start_again(sheet: AnswerSheet) -> None:
    sheet.forget()
    sheet.go(1)


def say_where(sheet: AnswerSheet, number: int) -> None:
    """If this is not the plain lesson that it may seem to be."""
    if key := sheet.query.get("draft"):
        with st.container(horizontal=True, vertical_alignment="center", key="aside-banner"):
            st.markdown(_("**This is a preview.** You see what a learner sees, and your answers are not kept."))
            next_page("write", _("Back to editing"), draft=key, step=str(number))
    elif assigned := next((each for each in own_assignments() if each.lesson.key == sheet.key), None):
        with st.container(horizontal=True, vertical_alignment="center", key="aside-banner"):
            st.markdown(_("**Your teacher has set this lesson.** What you answer here does not reach your teacher."))
            next_page("lessons", _("Open your teacher's lesson"), assignment=str(assigned.id))


def show_tools(sheet: AnswerSheet) -> None:
    if isinstance(sheet, AssignmentSheet):
        hand_in_button(sheet.assignment)
    if not isinstance(sheet, AssignmentSheet) or sheet.assignment.pace == "free":  # the file holds every step
        take_home(sheet.lesson)
    if teaches and "lesson" in sheet.query:
        with st.popover(_("Teach"), type="tertiary"):
            set_button(sheet.lesson)
            with errors_shown():
                if st.button(_("Make your own copy"), icon=":material/edit:"):
                    key = add_draft(current_session(), copy_of(sheet.lesson))
                    st.switch_page("pages/write/page.py", query_params={"draft": key})


def show_lesson(sheet: AnswerSheet, number: int) -> None:
    show_project(sheet.project)
    sheet.note_place(number)
    lesson, progress = sheet.lesson, sheet.progress()
    step, last = lesson.steps[number - 1], len(lesson.steps)
    can_go = {to: 1 <= to <= last and sheet.nearest_open(to) == to for to in (number - 1, number + 1)}
    with st.container():
        say_where(sheet, number)
    top = st.container(horizontal=True, vertical_alignment="center", key="stage-title")
    with top:
        st.title(escaped(plain_text(step.title)), anchor=False, width="content")
        where = _("{lesson} · step {step} of {steps}", lesson=plain_text(lesson.title), step=number, steps=last)
        st.html(step_marks(progress, where, number))
    with st.container(key="lesson-top"):  # a new step or a guess changes the script's text, which runs it
        place = hash(sheet.key), number, step.kind == "guess" and progress.done[number - 1]
        script = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
        st.html(f"<script>{script} // {place}</script>", unsafe_allow_javascript=True)
    with st.container():
        show_waiting_notices()

    def onward() -> None:
        if can_go[number + 1]:
            st.button(_("Next step"), "aside-onward", type="primary", on_click=sheet.go, args=(number + 1,))
        elif number < last:
            st.caption(_("Your teacher will open the next step."))

    is_past = show_step(sheet, number, onward)
    # A presenter's clicker first shows the answer, then goes on to the next step, and at last to the next lesson.
    next_key = "next" if not is_past or (number == last and following_key(sheet)) else "key-next"
    with top, st.container(horizontal=True, width="content", gap="xsmall", key="aside-lesson-buttons"):
        if step.controls:
            undo_buttons()
        st.button(_("All lessons"), type="tertiary", on_click=go, args=(None,))
        show_tools(sheet)
        st.button(_("Back"), "key-back", disabled=not can_go[number - 1], on_click=sheet.go, args=(number - 1,))
        st.button(_("Next"), next_key, disabled=not can_go[number + 1], on_click=sheet.go, args=(number + 1,))
    if number == last and (is_past or isinstance(sheet, AssignmentSheet)):
        show_ending(sheet)


def asked_step(sheet: AnswerSheet) -> int:
    """An assignment goes on where the learner was."""
    asked = st.query_params.get("step", "" if "assignment" in sheet.query else "1")[:4]
    number = int(asked) if asked.isdecimal() else 1 if asked else sheet.progress().step
    number = sheet.nearest_open(min(max(number, 1), len(sheet.lesson.steps)))
    if "assignment" in sheet.query and asked != str(number):
        sheet.go(number)
    return number


try:
    open_sheet, notices = asked_sheet(), mistakes
except UserError as error:
    open_sheet, notices = None, [error.notice, *mistakes]
if open_sheet:
    show_lesson(open_sheet, asked_step(open_sheet))
else:
    heading()
    show_notices(notices)
    for each in own_assignments():
        title = escaped(_("Your teacher has set: {title}", title=plain_text(each.lesson.title)))
        next_page("lessons", title, assignment=str(each.id))
    show_path(course_progress(current_session().answers.project.notebook, lessons.values()), teaches)
