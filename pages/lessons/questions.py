"""A step's question: asking it, and saying what came of the answer."""

import math
from dataclasses import dataclass
from html import escape

import streamlit as st

from lab.i18n.text import _, pmsg, translated
from lab.instruments.instrument import Findings
from lab.lessons import experiment, goals
from lab.lessons.answers import answer_to, place_chosen, typed_answer
from lab.lessons.claims import all_hold, figures_in, filled
from lab.lessons.feedback import earlier_answer, guess_remarks
from lab.lessons.figure_names import condition_text, figure_text
from lab.lessons.lesson import Option, Step
from lab.lessons.marking import key_text, mark, readings_of, remember_figures
from lab.lessons.prose import inline_html, plain_text
from lab.lessons.shows import result_on_show
from lab.project.notebook import MOST_ANSWER_CHARACTERS, Answer
from pages.lessons.findings import Reading
from pages.lessons.sheets import SHOWN, AnswerSheet
from pages.shared.messages import escaped
from pages.shared.prose import show_prose
from pages.shared.state import current_workspace


@dataclass(frozen=True)
class Question:
    sheet: AnswerSheet
    number: int
    withheld: bool  # whether the right answer and the reasons must stay on the server
    shown: bool  # whether they are shown without an answer, as on the projector

    @property
    def step(self) -> Step:
        return self.sheet.lesson.steps[self.number - 1]

    @property
    def key(self) -> str:
        return f"{self.sheet.key}/{self.number}"

    @property
    def answer(self) -> Answer | None:
        """None also for one that was given to an earlier version of the step, and no longer fits."""
        answer = self.sheet.answer(self.number)
        if self.step.options:
            return answer if self.chosen else None
        return answer if answer and answer.option is None else None

    @property
    def chosen(self) -> Option | None:
        place = place_chosen(self.step, self.key, self.sheet.answer(self.number))
        return None if place is None else self.step.options[place]

    @property
    def is_closed(self) -> bool:
        return self.sheet.is_closed(self.number)

    @property
    def shows_key(self) -> bool:
        return not self.withheld and bool(self.answer or self.shown or self.is_closed)

    def is_right(self) -> bool:
        return (answer := self.answer) is not None and mark(self.step, answer, current_workspace().executor) == "right"

    def record(self, answer: Answer) -> None:
        self.sheet.record(self.number, answer)


def show_question(question: Question, reading: Reading) -> None:
    step = question.step
    st.html(f'<p class="lesson-question" dir="auto">{inline_html(step.question)}</p>')
    if step.options:
        _options(question, reading)
    else:
        {"number": _number, "written": _written, "goal": _goal}[step.kind](question, reading)
    if question.sheet.can_skip and not (question.shows_key or question.withheld):
        shown = st.session_state.setdefault(SHOWN, set())  # only projector mode shows this: the room answers aloud
        st.button(_("Show the answer"), "key-next-answer", on_click=shown.add, args=(question.key,), type="tertiary")


def _box(label: str, words: str, reason: str = "", mood: str = "") -> None:
    """`words` and `reason` are HTML."""
    reason = f'<p dir="auto">{reason}</p>' if reason else ""
    st.html(f'<div class="answer-box {mood}"><small>{escape(label)}</small><b dir="auto">{words}</b>{reason}</div>')


def _verdict(is_right: bool, words: str, reason: str = "") -> None:
    label = _("Your answer is right") if is_right else _("Your answer is not right")
    _box(label, words, reason, "right" if is_right else "wrong")


def _say_it_waits(question: Question) -> None:
    if question.is_closed:
        st.caption(_("You have handed this in. Your teacher will show the answer."))
    elif question.answer:
        st.caption(_("Your answer is saved, and you can still change it. Your teacher will show the right one."))


# Options


def _options(question: Question, reading: Reading) -> None:
    step, chosen = question.step, question.chosen
    if question.shows_key:
        (_guess_feedback if step.link else _choice_feedback)(step, chosen, reading)
    elif chosen and question.sheet.awaits_reveal(question.number):
        _box(_("Your guess") if step.link else _("Your answer"), inline_html(chosen.text))
        st.markdown(_("Wait for your teacher."))
    else:
        with st.container(gap="xsmall", key="options"):
            for place, option in enumerate(step.options):
                st.button(
                    escaped(plain_text(option.text)) or "…",
                    f"option {question.key} {place}",
                    on_click=question.record,
                    args=(answer_to(step, place),),
                    type="primary" if option is chosen else "secondary",
                    icon=":material/radio_button_checked:" if option is chosen else None,
                    disabled=question.is_closed,
                    width="stretch",
                )
        if step.link:
            st.container(key="aside-guess").caption(_("Choose your guess. Then the lab runs the experiment."))
        elif question.withheld:
            _say_it_waits(question)


def _guess_feedback(step: Step, chosen: Option | None, reading: Reading) -> None:
    if reading.own is None:
        if chosen:
            _box(_("Your guess"), inline_html(chosen.text))
    elif reading.changed:
        st.caption(escaped(plain_text(earlier_answer(step, reading.own))))
    else:
        for remark in guess_remarks(step, chosen, reading.own):
            _box(remark.label, inline_html(remark.answer), inline_html(remark.reason), remark.mood)


def _choice_feedback(step: Step, chosen: Option | None, _reading: Reading) -> None:
    right = next(option for option in step.options if option.right)
    if chosen:
        _verdict(chosen is right, inline_html(chosen.text), inline_html(chosen.reason))
    if chosen is not right:
        _box(_("The right answer"), inline_html(right.text), inline_html(right.reason), "result")


# A number


def _number(question: Question, reading: Reading) -> None:
    step, executor = question.step, current_workspace().executor
    if step.link and reading.own is not None:
        remember_figures(step, reading.own)
    is_ready = not step.figure or step.figure in (reading.own or {})  # the run has ended, and has not failed
    is_other = bool(step.figure) and reading.changed  # the figure on show is not the one that is marked
    if not question.shows_key:
        _ask_number(question, is_ready and not (step.figure and reading.findings is None), is_other)
    elif is_ready:
        is_right = question.is_right()
        if question.answer:
            _verdict(is_right, escape(question.answer.chosen))
        if is_other:
            st.caption(escaped(_("Before your change, the answer was: {answer}.", answer=key_text(step, executor))))
        elif not is_right or step.tolerance:
            _box(_("The right answer"), escape(translated(key_text(step, executor))), mood="result")
    elif question.answer:
        _box(_("Your answer"), escape(question.answer.chosen))


def _ask_number(question: Question, is_ready: bool, is_other: bool) -> None:
    """A figure is marked on the step's own experiment, so it can be given only while that is on show."""
    step, workspace, saved = question.step, current_workspace(), question.answer
    name, closed = f"number {question.key}", question.is_closed or is_other

    def submit() -> None:
        has_changed_since = step.figure and experiment.is_changed(workspace, step)
        if readings_of(text := st.session_state[name]) and not has_changed_since:
            question.record(typed_answer(step, text))

    with st.form(f"form {name}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        label = _("Your answer, in percent") if step.value.endswith("%") else _("Your answer, as a number")
        typed = st.text_input(label, saved.chosen if saved else "", 60, name, disabled=closed, width=200)
        sent = st.form_submit_button(
            translated(pmsg("button", "Answer")), type="primary", on_click=submit, disabled=closed or not is_ready
        )
    if is_other and not question.is_closed:
        st.markdown(_("This question is about the experiment as it starts. Undo your changes to answer it."))
    elif (sent or typed) and not readings_of(typed):
        st.warning(_("The lab cannot read that as a number. Type one number, such as 12 or 0.5."))
    elif question.withheld:
        _say_it_waits(question)


# A written answer


def _written(question: Question, reading: Reading) -> None:
    _text_box(question, reading, _page_state(question))


def _page_state(question: Question) -> object:
    return question.answer is None, question.is_closed, st.query_params.to_dict()


@st.fragment
def _text_box(question: Question, reading: Reading, page_state: object) -> None:
    """assets/live/notes.js sends the text while it is typed, so that leaving the step loses nothing."""
    name, saved = f"typed {question.key}", answer.chosen if (answer := question.answer) else ""
    # A quick tap on Next or Hand in arrives together with the text, and Streamlit then reruns only this fragment.
    if _page_state(question) != page_state:
        st.rerun()
    if name not in st.session_state or st.session_state[name].strip() != saved:
        st.session_state[name] = saved

    def save() -> None:
        question.record(typed_answer(question.step, st.session_state[name]))

    closed = question.is_closed
    st.text_area(
        _("Your answer"), height=150, max_chars=MOST_ANSWER_CHARACTERS, key=name, on_change=save, disabled=closed
    )
    if not closed:
        st.caption(_("Your answer is saved.") if saved else _("The lab saves your answer while you type."))
    if question.shows_key and reading.own is not None and (text := filled(question.step.after, reading.own).strip()):
        with st.expander(_("Compare it with the lesson's answer"), expanded=question.shown):
            show_prose(text, question.sheet.lesson)


# A goal


def _goal(question: Question, reading: Reading) -> None:
    """The figures are those of the model that the server has trained for this learner."""
    step, workspace = question.step, current_workspace()
    result = result_on_show(workspace) if reading.findings is not None else None
    allowed = result if result and goals.is_allowed(step, result.spec) else None
    _conditions(step, goals.goal_figures(allowed) if allowed else {})
    if result and not allowed:
        st.warning(_("This model does not count, as you changed more than the goal allows. Undo your changes."))
    with st.spinner(_("Checking your model…")):
        answer, is_met = question.answer, question.is_right()
    can_answer = bool(allowed) and not is_met and not question.is_closed
    is_a_try = question.withheld and reading.changed  # the teacher sees who keeps missing the goal
    if allowed and can_answer and (is_a_try or goals.meets(step, allowed)):
        question.record(goals.goal_answer(step, allowed))
        if question.answer != answer:
            st.rerun()
    if answer:
        label = _("You have reached the goal") if is_met else _("Your answer does not reach the goal yet")
        _box(label, "", escape(answer.text), "right" if is_met else "")
    if allowed and can_answer and (offered := goals.goal_answer(step, allowed)) != answer:
        label = _("Stop here, and keep this model as my answer")
        st.button(label, "aside-keep-model", on_click=question.record, args=(offered,))


def _conditions(step: Step, figures: Findings) -> None:
    lines = []
    for goal in step.goals:
        holds = all_hold([goal], figures)
        values = ", ".join(translated(figure_text(step, n, figures.get(n, math.nan))) for n in figures_in([goal]))
        now = f"<small>{escape(_('Now: {value}', value=values))}</small>" if figures else ""
        sign = f'<i role="img" aria-label="{escape(_("Reached") if holds else _("Not reached"))}">{"✓" * holds}</i>'
        words = escape(translated(condition_text(step, goal)))
        lines.append(f'<li class="{"met" * holds}">{sign}<span>{words}</span>{now}</li>')
    st.html(f'<ul class="goal">{"".join(lines)}</ul>')
