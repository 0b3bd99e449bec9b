"""One draft: its title, its steps in a list, and the form of the chosen one."""

from contextlib import suppress

import streamlit as st

from lab.file_names import file_name
from lab.i18n.text import _, msg
from lab.lessons import editing, files
from lab.lessons.checking import Outcomes, checking
from lab.lessons.claims import all_hold
from lab.lessons.drafts import experiment_of, lesson_of, markdown_of, step_of
from lab.lessons.lesson import Lesson
from lab.lessons.marking import experiment_key, known_figures
from lab.lessons.prose import plain_text
from lab.notices import Notice, UserError, shortened
from lab.project.draft import Draft, DraftStep
from pages.classroom.setting import set_button
from pages.lessons.sheets import forget_previews
from pages.shared.messages import escaped
from pages.shared.state import ERROR, current_workspace
from pages.shared.take_home import take_home
from pages.shared.tasks import follow
from pages.write.fields import edit, go_to_step, line_box, open_draft
from pages.write.lab_bar import stop_choosing
from pages.write.step_form import show_step_form


def show_editor(key: str) -> None:
    stop_choosing()
    forget_previews()
    draft, asked = open_draft(), st.query_params.get("step", "1")[:4]
    number = min(max(int(asked) if asked.isdecimal() else 1, 1), len(draft.steps))
    _top(key, draft, number)
    steps, form = st.columns([1, 3], gap="medium")
    with form:
        if draft.steps:
            show_step_form(draft, number)
        else:
            st.info(_("This lesson has no step yet."))
    with steps:
        _step_list(draft, number)
    _markdown(key, draft)


def _top(key: str, draft: Draft, number: int) -> None:
    lesson, why_not = None, ""
    try:
        lesson = lesson_of(draft)
    except UserError as error:
        why_not = escaped(error.text)
    with st.container(horizontal=True, vertical_alignment="bottom", key="editor-top"):
        line_box(
            _("Title of the lesson"),
            f"title {key}",
            draft.title,
            lambda text: edit(Draft.having, title=text),
            placeholder=_("New lesson"),
        )
        summary = _("One line about it")
        line_box(summary, f"summary {key}", draft.summary, lambda text: edit(Draft.having, summary=text))
        if st.button(_("Preview"), type="primary", icon=":material/visibility:", disabled=not lesson, help=why_not):
            st.switch_page("pages/lessons/page.py", query_params={"draft": key, "step": str(number)})
        with st.popover(_("Use it"), icon=":material/send:", disabled=not lesson, help=why_not):
            if lesson:
                _uses(lesson)
        if lesson:
            take_home(lesson)
        st.button(_("Your lessons"), type="tertiary", on_click=st.query_params.clear)


def _uses(lesson: Lesson) -> None:
    set_button(lesson)
    name = file_name("lesson", plain_text(lesson.title), files.SUFFIX)
    label = _("Download it for a colleague")
    st.download_button(label, lambda: files.to_bytes(lesson), name, on_click="ignore", icon=":material/download:")
    st.caption(_("That file holds the right answers, your pictures and all the rows of your data."))


def _step_list(draft: Draft, number: int) -> None:
    experiments = []
    for step in draft.steps:
        if step.show and step.claims:
            with suppress(UserError):  # the step's own form says why
                experiments.append(experiment_of(draft, step))
    task = checking(current_workspace(), "all claims", experiments)
    with st.container(gap="xsmall", key="editor-steps"):
        for place, step in enumerate(draft.steps, 1):
            trouble = _trouble(draft, step, task.value or {})
            title = shortened(plain_text(step.title), 50) or _("No title yet")
            st.button(
                escaped(_("{number} · {title}", number=place, title=title))
                + (f"  \n:red[{trouble}]" if trouble else ""),
                f"open step {step.id}" if place != number else "chosen-step",
                on_click=go_to_step,
                args=(place,),
                width="stretch",
            )
    after = draft.steps[number - 1].id if draft.steps else ""
    with st.container(horizontal=True, gap="xsmall"):
        st.button(_("Add a step"), icon=":material/add:", on_click=_add_step, args=(after, number))
    follow(task, _("Checking the claims"), again=_("Check the claims"))
    st.caption(_("The lab saves your lesson while you write."))


def _trouble(draft: Draft, step: DraftStep, outcomes: Outcomes) -> str:
    try:
        parsed = step_of(draft, step)
    except UserError:
        return _("Not ready")
    found = (known_figures(parsed) or outcomes.get(experiment_key(parsed))) if parsed.link else None
    if isinstance(found, Notice):
        return _("The experiment fails")
    return _("A claim is false") if found and not all_hold(step.claims, found) else ""


def _add_step(after: str, number: int) -> None:
    edit(editing.with_new_step, DraftStep(), after)
    if ERROR not in st.session_state:
        go_to_step(number + 1)


def _markdown(key: str, draft: Draft) -> None:
    """What is typed here stays in the box while it has a mistake."""
    box, shown = f"markdown {key}", f"markdown shown {key}"
    with st.expander(_("The whole lesson as Markdown"), key="lesson markdown", on_change="rerun"):
        if not st.session_state["lesson markdown"]:
            return
        if box not in st.session_state or st.session_state.get(shown) is not draft:
            st.session_state[box], st.session_state[shown] = markdown_of(draft), draft
        with st.form("markdown form", border=False):
            st.text_area(_("Markdown"), height=420, key=box, label_visibility="collapsed")
            if st.form_submit_button(_("Use this text")):
                edit(editing.with_markdown, st.session_state[box])
                if not (mistake := st.session_state.pop(ERROR, None)):
                    st.rerun()
                st.error(escaped(msg("Nothing was changed. Look at {mistake}", mistake=mistake.text)))
