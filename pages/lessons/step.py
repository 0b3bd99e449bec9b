"""One step of a lesson: its prose, its question and its experiment."""

from collections.abc import Callable

import streamlit as st

from lab.i18n.text import _, translated
from lab.lessons import experiment
from lab.lessons.claims import CONDITION, FIGURE, filled
from lab.lessons.lesson import Step
from lab.lessons.prose import inline_html
from lab.lessons.shows import SHOWS
from lab.optional_torch import NO_NETWORK
from pages.classroom.answering import show_mark
from pages.classroom.pacing import pace_panel
from pages.lessons.experiments import draw_show, preview
from pages.lessons.findings import Reading, StepVisit, visit_to
from pages.lessons.guesses import teacher_panel, teachers_sending
from pages.lessons.questions import Question, show_question
from pages.lessons.sheets import SHOWN, AnswerSheet, AssignmentSheet, PreviewSheet
from pages.shared.controls import controls, model_picker
from pages.shared.glossary import explain_terms
from pages.shared.membership import membership
from pages.shared.messages import errors_shown
from pages.shared.prose import show_prose
from pages.shared.state import current_workspace


def show_step(sheet: AnswerSheet, number: int, onward: Callable[[], None]) -> bool:
    """Returns whether the step is past its question. `onward` is drawn once it is explained."""
    lesson, step = sheet.lesson, sheet.lesson.steps[number - 1]
    sent, waiting = teachers_sending(sheet.key, number), sheet.awaits_reveal(number)
    shown = bool(sent and sent.revealed) or f"{sheet.key}/{number}" in st.session_state.get(SHOWN, ())
    question = Question(sheet, number, waiting or (step.is_marked and sheet.withholds_key(number)), shown)
    # Only a guess comes before its experiment.
    runs = question.shows_key if step.kind == "guess" else bool(step.question) or not waiting
    visit = visit_to(step, number) if step.link else None
    reading = Reading({}, {}) if not visit else visit.read() if runs else Reading()
    if step.link and SHOWS[step.show].trains and not step.link.spec.model.can_train:
        st.warning(translated(NO_NETWORK))
    words, picture = st.columns([5, 9], gap="medium") if step.link else (st.container(width=720), None)
    with words, st.container(key="stage-words"):
        if step.question and step.before.strip():
            with st.container(key="aside-lesson-opening" if step.options and question.shows_key else "lesson-opening"):
                show_prose(step.before, lesson)
        with st.container(key="lesson-question"):
            if waiting and sent and step.options:  # the teacher sees the class's guesses in place of the options
                st.html(f'<p class="lesson-question">{inline_html(step.question)}</p>')
            elif step.question:
                show_question(question, reading)
            elif waiting:
                st.markdown(_("Wait for your teacher."))
            if runs:
                _finding(question, reading, visit)
            if isinstance(sheet, AssignmentSheet):
                show_mark(sheet.assignment, number)
        is_past = question.shows_key or bool(question.answer and not waiting) if step.question else runs
        with st.container(key="lesson-closing"):
            with st.container(horizontal=True):
                if step.kind == "written" or (is_past and (reading.changed or reading.findings is not None)):
                    onward()
                if visit and reading.changed:
                    st.button(_("Undo my changes"), "aside-restore", on_click=visit.restore, icon=":material/replay:")
            if not isinstance(sheet, PreviewSheet):
                teacher_panel(lesson, number, sent, question.shows_key)
            elif sheet.assignment and (here := membership()):
                pace_panel(here, sheet.assignment, number)
            with st.container(key="aside-terms"):
                explain_terms((step.without_key() if question.withheld else step).text)
    if picture and visit:
        with picture, st.container(key="stage-picture"), errors_shown():
            if runs:
                _controls(step)
                draw_show(step)
                if reading.findings is None and visit.read().findings is not None:  # it ended while the page was drawn
                    st.rerun()
            elif step.show != "loss":
                preview()
    return is_past


def _finding(question: Question, reading: Reading, visit: StepVisit | None) -> None:
    """About the model on show, whatever the learner has done to it."""
    step, lesson = question.step, question.sheet.lesson
    with st.container(key="lesson-finding", gap="xsmall"):
        if (findings := reading.findings) is None:
            if not (step.question or FIGURE.search(step.before) or CONDITION.search(step.before)):
                show_prose(step.before, lesson)
            _say_why_not(step, reading, visit)
        elif step.kind == "written" or (step.question and not question.shows_key):
            pass
        elif step.kind == "goal":  # its claims are about the model that it starts with
            show_prose(filled(step.after, findings), lesson)
        elif text := experiment.explanation(step, findings, reading.changed):
            show_prose(text, lesson)
        elif reading.changed and step.explanation.strip():
            st.markdown(_("The lesson's explanation does not fit the model that you see now."))


def _say_why_not(step: Step, reading: Reading, visit: StepVisit | None) -> None:
    workspace = current_workspace()
    if workspace.state.training or any(task.running for task in workspace.tasks):
        waits = _("Watch the picture. The explanation comes when the experiment ends.")
        st.markdown(_("Watch the picture until the experiment ends.") if step.asks else waits)
    elif reading.changed:
        st.markdown(_("There is no result for these settings yet."))
    else:
        st.markdown(_("The experiment has stopped before its end."))
        if visit and SHOWS[step.show].trains:
            st.button(_("Finish the experiment"), on_click=visit.restore)


def _controls(step: Step) -> None:
    """The live view has its own sliders."""
    with st.container(horizontal=True, vertical_alignment="bottom", key="lesson-controls"):
        model_picker()
        for part in ("data", "split", "model", "folds"):
            controls(part, "shown", "folded", *(() if step.show == "train" else ("dial",)))
