"""The box in which the teacher adds homework: files or codes from take-home lessons."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from lab.classroom.gradebook import Gradebook
from lab.classroom.homework import Outcome, add_as_new_learner, add_to_learner, take_in
from lab.classroom.room import Classroom
from lab.i18n.text import _, msg
from lab.lessons.returned import MOST_BYTES, codes_in
from lab.notices import shortened
from pages.shared.messages import escaped
from pages.shared.state import guarded

_ICONS = {"ask": "help", "refused": "error", "same": "content_copy", "added": "check_circle"}  # in the order shown
_ROUND = "homework round"  # a new one empties the boxes
_Decision = Callable[[Classroom, Gradebook, Outcome], Outcome]


def homework_box(room: Classroom, book: Gradebook) -> None:
    turn = st.session_state.setdefault(_ROUND, 0)
    files_key, codes_key = f"homework files {turn}", f"homework codes {turn}"

    def take(given: list[tuple[str, bytes | str]]) -> None:
        open_questions = [each for each in _outcomes(book) if each.kind == "ask"]
        _outcomes(book)[:] = [*open_questions, *(take_in(room, book, *each) for each in given)]
        st.session_state[_ROUND] += 1

    def take_files() -> None:
        take([(shortened(file.name), file.getvalue()) for file in st.session_state[files_key]])

    def take_codes() -> None:
        text = st.session_state[codes_key]
        take([(msg("Code {number}", number=n), code) for n, code in enumerate(codes_in(text) or [text], 1)])

    files, codes = st.columns(2)
    files.file_uploader(
        _("Drop the learners' answer files here, all at once"),
        accept_multiple_files=True,
        max_upload_size=MOST_BYTES // 2**20,
        key=files_key,
        on_change=take_files,
    )
    with codes.form(f"homework form {turn}", border=False):
        st.text_area(_("Or paste their codes"), placeholder="HL1-…-HL9", height=68, key=codes_key)
        st.form_submit_button(_("Add the codes"), on_click=guarded, args=(take_codes,))
    _show_outcomes(room, book)


def _outcomes(book: Gradebook) -> list[Outcome]:
    return st.session_state.setdefault(f"homework outcomes {book.id}", [])


def _show_outcomes(room: Classroom, book: Gradebook) -> None:
    if not (outcomes := _outcomes(book)):
        return

    def decide(place: int, action: _Decision) -> None:
        if outcomes[place].kind == "ask":
            outcomes[place] = action(room, book, outcomes[place])

    added = sum(each.kind == "added" for each in outcomes)
    st.markdown(_("**Added to the grid: {added} of {count}.**", added=added, count=len(outcomes)))
    with st.container(gap="xxsmall", height=300 if len(outcomes) > 8 else "content", key="homework-outcomes"):
        for place, each in sorted(enumerate(outcomes), key=lambda pair: list(_ICONS).index(pair[1].kind)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f":material/{_ICONS[each.kind]}: **{escaped(each.source)}** · {escaped(each.text)}")
                if each.kind == "ask":
                    for number, (label, action) in enumerate(_choices(each).items()):
                        key = f"homework {st.session_state[_ROUND]} {place} {number}"
                        st.button(label, key, on_click=guarded, args=(decide, place, action))


def _choices(asked: Outcome) -> dict[str, _Decision]:
    choices: dict[str, _Decision] = {
        escaped(_("Use it for {name}", name=each.nickname)): partial(add_to_learner, each) for each in asked.candidates
    }
    return choices | {_("It is another learner"): add_as_new_learner, _("Leave it out"): _left_out}


def _left_out(_room: Classroom, _book: Gradebook, asked: Outcome) -> Outcome:
    return replace(asked, kind="same", text=msg("You left this out."))
