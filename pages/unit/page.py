"""The unit's plans, worksheets and keys. Only a teacher gets it, as the keys hold the answers."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from lab.classroom.room import Classroom
from lab.file_names import file_name
from lab.i18n.language import current_language, in_current_language
from lab.i18n.text import _, joined, translated
from lab.lessons.drafts import lessons_of
from lab.lessons.files import identity
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.notices import shortened
from lab.unit.periods import Period, load_periods
from lab.unit.sheets import answer_key, plan_sheet, worksheet
from lab.workspace.tasks import BackgroundTask
from pages.shared.component import component
from pages.shared.display import heading, next_page
from pages.shared.membership import is_teacher, membership
from pages.shared.messages import escaped
from pages.shared.state import current_session, current_workspace, guarded, selectbox
from pages.shared.tasks import follow

_ANY_LESSON = 0


def show_unit() -> None:
    lessons = lessons_of(current_session())
    periods = {period.number: period for period in load_periods(lessons)}
    side, main = st.columns([2, 5], gap="large")
    with side:
        names = {number: escaped(period.name) for number, period in periods.items()}
        names[_ANY_LESSON] = _("A worksheet for any lesson")
        number = st.radio(_("Period"), names, format_func=names.__getitem__, label_visibility="collapsed")
        if period := periods.get(number):
            _offer_to_set(period)
        else:
            titles = {key: plain_text(lesson.title) for key, lesson in lessons.items()}
            selectbox(_("Lesson"), titles, value=next(iter(titles)), format_func=titles.__getitem__, key="unit lesson")
    with main:
        if period:
            _sheets(period.name, period.lessons, period.homework, period)
        else:
            key = st.session_state["unit lesson"]
            _sheets(titles[key], [lessons[key]])


def _offer_to_set(period: Period) -> None:
    if not (here := membership()) or here.room.ended:
        next_page("classroom", _("Start a class to set these lessons"))
        return
    name = escaped(shortened(translated(here.room.title)))
    if missing := _not_yet_set(here.room, period):
        st.button(_("Set for {name}", name=name), type="primary", on_click=guarded, args=(_set, here.room, period))
        titles = joined((plain_text(lesson.title) for lesson in missing), ", ")
        st.caption(escaped(_("The class gets these lessons: {lessons}", lessons=titles)))
    else:
        st.success(_("The lessons of this period are set for {name}.", name=name))


def _not_yet_set(room: Classroom, period: Period) -> list[Lesson]:
    known = {assignment.lesson.key for assignment in room.assignments.all}
    return [lesson for lesson in (*period.lessons, *period.homework) if lesson.key not in known]


def _set(room: Classroom, period: Period) -> None:
    for lesson in reversed(_not_yet_set(room, period)):  # the last one set heads the learners' list, and is offered
        room.set_lesson(lesson)


def _sheets(
    title: str, lessons: Sequence[Lesson], homework: Sequence[Lesson] = (), period: Period | None = None
) -> None:
    kinds = {"plan": _("Plan")} if period else {}
    kinds |= {"worksheet": _("Worksheet"), "key": _("Answer key")}
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.segmented_control(
            _("Sheet"),
            kinds,
            default=next(iter(kinds)),
            required=True,
            format_func=kinds.__getitem__,
            label_visibility="collapsed",
        )
    if period and kind == "plan":
        sheet: bytes | None = plan_sheet(period)
    else:
        workspace = current_workspace()
        if kind == "key":
            work = in_current_language(partial(answer_key, title, lessons, homework, workspace.executor))
        else:
            work = in_current_language(lambda progress: worksheet(title, lessons, homework))
        key = kind, title, current_language(), *map(identity, (*lessons, *homework))
        task = workspace.tasks.get("sheet", key, partial(BackgroundTask, work))
        doing = _("Running the experiments") if kind == "key" else _("Drawing the pictures")
        follow(task, doing, again=_("Start again"))
        sheet = task.value
    if sheet:
        mount = component("sheet", html='<div class="printable"></div>')
        mount(key=f"sheet {hash(sheet)}", data={"html": sheet.decode(), "name": file_name(kind, title, ".html")})


heading()
if is_teacher():
    show_unit()
else:
    st.markdown(_("This page holds the answers, so it is only for the teacher."))
