"""What a lesson needs from the class. Outside a class, none of it does anything."""

import time
from html import escape

import streamlit as st

from lab.classroom.room import Classroom
from lab.classroom.sendings import Broadcast, step_query
from lab.i18n.text import _, ngettext
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.server.waiting import Watch
from pages.shared.membership import membership, watched
from pages.shared.state import guarded
from pages.shared.waiting import wait_for

_REDRAW_SECONDS = 0.5


def note_guess(lesson_key: str, step: int, option_index: int) -> None:
    if (here := membership()) and not here.member.teaches:
        guarded(here.room.sendings.note_guess, here.member, lesson_key, step, option_index)


def awaiting_reveal(lesson_key: str, step: int) -> bool:
    """True while the teacher has sent this step and not revealed it. The page reruns when that ends."""
    if not (here := membership()):
        return False
    room = here.room
    return watched(lambda: bool((sent := room.sendings.sent_step(lesson_key, step)) and not sent.revealed))


def teachers_sending(lesson_key: str, step: int) -> Broadcast | None:
    """For the teacher alone, if they have ever sent this step to this class."""
    here = membership()
    return here.room.sendings.last_sending_of(lesson_key, step) if here and here.member.teaches else None


def teacher_panel(lesson: Lesson, number: int, sent: Broadcast | None, answer_is_shown: bool) -> None:
    if not (here := membership()) or not here.member.teaches:
        return
    room, options = here.room, [option.text for option in lesson.steps[number - 1].options]
    with st.container(border=True, gap="xsmall", key="lesson-class"):
        if sent and options:
            _histogram(room, lesson, number, answer_is_shown)
        with st.container(horizontal=True, vertical_alignment="center"):
            if sent and sent == room.sendings.last and not sent.revealed:
                st.button(
                    _("Reveal"), "key-next-reveal", type="primary", on_click=guarded, args=(room.sendings.reveal,)
                )
                remark = _("Learners who have guessed wait for this.")
            else:
                broadcast = (
                    room.sendings.send,
                    "lesson",
                    lesson.step_title(number),
                    step_query(lesson.key, number),
                    options,
                )
                label, key = (_("Send again"), "aside-send") if sent else (_("Send to class"), "send")
                st.button(label, key, on_click=guarded, args=broadcast)
                remark = _("Revealed to the class.") if sent and sent.revealed and options else _("Sent to the class.")
            if sent:
                st.container(key="aside-sent", width="content").caption(remark)


@st.fragment
def _histogram(room: Classroom, lesson: Lesson, number: int, marks_answer: bool) -> None:
    def version() -> tuple[int, int]:
        return room.sendings.guesses_noted, len(room.learners)

    drawn, soonest = version(), time.monotonic() + _REDRAW_SECONDS
    counts, bars = room.sendings.guesses(lesson.key, number), []
    for place, option in enumerate(lesson.steps[number - 1].options):
        mood = "" if not marks_answer else "right" if option.right else "other"
        tick = f'<b role="img" aria-label="{escape(_("The right answer"))}">✓</b> ' if mood == "right" else ""
        width = 0.8 * counts[place] / max([1, *counts.values()])
        bars.append(
            f'<span class="{mood}">{tick}{escape(plain_text(option.text))}</span>'
            f'<span class="{mood}"><i style="width: {width:.0%}"></i>{counts[place]}</span>'
        )
    st.markdown(
        ngettext(
            "**{guesses} of {count}** learner has guessed.",
            "**{guesses} of {count}** learners have guessed.",
            len(room.learners),
            guesses=counts.total(),
        )
    )
    st.html(f'<div class="guesses">{"".join(bars)}</div>')
    wait_for(Watch(lambda: time.monotonic() > soonest and version() != drawn))
