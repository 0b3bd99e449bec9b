"""One step of a lesson: predict, run, explain."""

from collections.abc import Callable

import streamlit as st

from lab.i18n.text import _, translated
from lab.lessons import experiment
from lab.lessons.answers import answer_to, place_chosen
from lab.lessons.claims import CONDITION, FIGURE, filled
from lab.lessons.lesson import Lesson, Option, Step
from lab.lessons.shows import SHOWS
from lab.optional_torch import NO_NETWORK
from lab.project.project import Project
from pages.lessons.experiments import draw_show, preview
from pages.lessons.findings import Reading, StepVisit, visit_to
from pages.lessons.guesses import awaiting_reveal, note_guess, teacher_panel, teachers_sending
from pages.shared.controls import controls, model_picker
from pages.shared.glossary import explain_terms
from pages.shared.messages import errors_shown
from pages.shared.state import current_session, current_workspace

SHOWN = "steps shown without a guess"


def show_step(lesson: Lesson, number: int, onward: Callable[[], None]) -> bool:
    """Returns whether the step is past its question. `onward` is drawn once it is explained."""
    step, key = lesson.steps[number - 1], f"{lesson.key}/{number}"
    place = place_chosen(step, key, current_session().answers.project.notebook.answers.get(key))
    chosen = None if place is None else step.options[place]
    sent = teachers_sending(lesson.key, number)
    waiting = awaiting_reveal(lesson.key, number)
    shown = bool(sent and sent.revealed) or key in st.session_state.get(SHOWN, ())
    runs = (bool(chosen) or shown or not step.options) and not waiting
    visit = visit_to(step, number) if step.link else None
    reading = Reading({}, {}) if not visit else visit.read() if runs else Reading()
    if step.link and SHOWS[step.show].trains and not step.link.spec.model.can_train:
        st.warning(translated(NO_NETWORK))
    words, picture = st.columns([5, 9], gap="medium") if step.link else (st.container(width=720), None)
    with words, st.container(key="stage-words"):
        if step.options and step.before.strip():
            with st.container(key="aside-lesson-opening" if runs else "lesson-opening"):
                st.markdown(step.before)
        with st.container(key="lesson-question"):
            if step.options:
                st.markdown(f"**{step.question}**")
            if runs:
                _feedback(step, chosen, reading)
            elif waiting and sent:
                pass  # the teacher sees the class's guesses in place of the options
            elif not chosen:
                _ask(lesson, number, key, can_skip=not waiting)
            else:
                st.info(_("Your guess: {guess}. Wait for your teacher.", guess=chosen.text))
            if runs:
                _finding(step, reading, visit)
        with st.container(key="lesson-closing"):
            with st.container(horizontal=True):
                if runs and (reading.changed or reading.findings is not None):
                    onward()
                if visit and reading.changed:
                    st.button(_("Undo my changes"), "aside-restore", on_click=visit.restore, icon=":material/replay:")
            teacher_panel(lesson, number, sent, runs)
            with st.container(key="aside-terms"):
                explain_terms(step.text)
    if picture and visit:
        with picture, st.container(key="stage-picture"), errors_shown():
            if runs:
                _controls(step)
                draw_show(step)
                if reading.findings is None and visit.read().findings is not None:  # it ended while the page was drawn
                    st.rerun()
            elif step.show != "loss":
                preview()
    return runs


def _ask(lesson: Lesson, number: int, key: str, can_skip: bool) -> None:
    step = lesson.steps[number - 1]

    def commit(place: int) -> None:
        current_session().answers.change(Project.with_notebook, answers={key: answer_to(step, place)})
        note_guess(lesson.key, number, place)

    with st.container(gap="xsmall", key="options"):
        for place, option in enumerate(step.options):
            st.button(option.text, key=f"option {key} {place}", on_click=commit, args=(place,), width="stretch")
    if step.link:
        st.container(key="aside-guess").caption(_("Choose your guess. Then the lab runs the experiment."))
    if can_skip:  # only projector mode shows this button: there the room guesses aloud
        shown = st.session_state.setdefault(SHOWN, set())
        st.button(_("Show the answer"), "key-next-answer", on_click=shown.add, args=(key,), type="tertiary")


def _feedback(step: Step, chosen: Option | None, reading: Reading) -> None:
    if not (right := next((option for option in step.options if option.right), None)):
        return
    if reading.changed and reading.own is not None:
        st.caption(_("Before your change, the answer was: {answer}.", answer=filled(right.text, reading.own)))
    elif reading.own is None:
        if chosen:
            st.info(_("Your guess: {guess}.", guess=chosen.text))
    elif chosen is right:
        st.success(filled(_("**Right: {answer}.** {reason}", answer=right.text, reason=right.reason), reading.own))
    else:
        answer = _("**The answer: {answer}.** {reason}", answer=right.text, reason=right.reason)
        if chosen:
            guess = _("You said: {guess}. {reason}", guess=chosen.text, reason=chosen.reason)
            st.warning(filled(f"{guess}\n\n{answer}", reading.own))
        else:
            st.success(filled(answer, reading.own))


def _finding(step: Step, reading: Reading, visit: StepVisit | None) -> None:
    """About the model on show, whatever the learner has done to it."""
    with st.container(key="lesson-finding", gap="xsmall"):
        if (findings := reading.findings) is not None:
            if text := experiment.explanation(step, findings, reading.changed):
                st.markdown(text)
            elif reading.changed:
                st.markdown(_("The lesson's explanation does not fit the model that you see now."))
        else:
            if not (step.options or FIGURE.search(step.before) or CONDITION.search(step.before)):
                st.markdown(step.before)
            _say_why_not(step, reading, visit)


def _say_why_not(step: Step, reading: Reading, visit: StepVisit | None) -> None:
    workspace = current_workspace()
    if workspace.state.training or any(task.running for task in workspace.tasks):
        st.markdown(_("Watch the picture. The explanation comes when the experiment ends."))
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
