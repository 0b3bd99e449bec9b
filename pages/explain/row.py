"""Why the model gives one row its answer, and what it would say with other values."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.explain.importance import NOT_CAUSES
from lab.explain.rows import find_row, open_row
from lab.explain.what_if import Question, RowExplanation, explain_row
from lab.i18n.text import _, joined
from lab.settings import digest
from pages.explain.common import VIEW, class_picker, worked_out
from pages.explain.waterfall import waterfall_data
from pages.shared.component import component
from pages.shared.display import next_page, why
from pages.shared.messages import errors_shown, escaped
from pages.shared.state import bound, guarded

_LINKED, _ASKED, _TYPED, _WATERFALL = "linked row", "explained row", "typed row", "waterfall"
_LAST = "row explained last"


def read_link() -> None:
    """`?row=N` names a row by its position in the data set. The address loses it at the end of this rerun."""
    if (row := st.query_params.get("row")) is not None:
        st.session_state.update({VIEW: "row", _LINKED: int(row) if row.isdecimal() and len(row) < 12 else -1})


def _ask(spec: Spec, question: Question) -> None:
    st.session_state[_ASKED] = digest(spec.data, spec.split), question


def _question(spec: Spec) -> Question:
    """Other data or another split starts with its first held-out row."""
    rows, question = st.session_state.get(_ASKED, (None, None))
    return question if rows == digest(spec.data, spec.split) else Question(int(spec.parts.parts[spec.scored_part][0]))


def _go_to(spec: Spec, position: int) -> None:
    if position != _question(spec).position:
        _ask(spec, Question(position))


def _step(spec: Spec, positions: np.ndarray, by: int) -> None:
    """To the next of those rows, or back. After the last comes the first."""
    positions = np.sort(positions)
    place = np.searchsorted(positions, _question(spec).position, "right" if by > 0 else "left") - (by < 0)
    _go_to(spec, int(positions[place % len(positions)]))


def _row_picker(result: Result) -> None:
    spec, part = result.spec, result.spec.scored_part
    held = spec.parts.parts[part]

    def typed() -> None:
        if text := st.session_state[_TYPED].strip():
            _go_to(spec, find_row(spec, text))
            st.session_state[_TYPED] = ""

    st.button(_("Previous row"), key="key-back-row", on_click=_step, args=(spec, held, -1))
    st.button(_("Next row"), key="key-next-row", on_click=_step, args=(spec, held, 1))
    if spec.dataset.classes:
        wrong = held[spec.decision.labels(result.outputs(part)) != spec.rows(part).targets]
        st.button(_("Next mistake"), disabled=not len(wrong), on_click=_step, args=(spec, wrong, 1))
    with st.container(key="aside-find", width=200):
        label = _("Find a row by id or number")
        look = {"placeholder": label, "label_visibility": "collapsed"}
        st.text_input(label, key=_TYPED, on_change=guarded, args=(typed,), **look)  # type: ignore[call-overload]


def show_row(result: Result, moving: bool) -> None:
    spec = result.spec
    with st.container(), errors_shown():
        if (linked := st.session_state.pop(_LINKED, None)) is not None:
            _ask(spec, Question(open_row(spec, linked)))
    question = _question(spec)
    with (picker := st.container(horizontal=True, vertical_alignment="center", key="explain-rows")):
        _row_picker(result)
    work = partial(explain_row, result, question)
    found = worked_out("row explanation", result, question, work, _("Sharing out the answer"), moving)
    # While a slow what-if is worked out, its sliders stay.
    subject, last = st.session_state.get(_LAST, (None, None))
    if not (found := found or (last if subject == (result.key, question.position) else None)):
        return
    st.session_state[_LAST] = (result.key, question.position), found
    if len(spec.dataset.classes) > 2:
        with picker:
            choice = bound(
                "row class", found.shown.scale.label, lambda new: _ask(spec, replace(_question(spec), label=new))
            )
            class_picker(spec.dataset.classes, label_visibility="collapsed", **choice)
    _waterfall(found, question)
    with st.container(key="aside-row"):
        st.caption(escaped(joined([_("Change a value to ask: what if?"), NOT_CAUSES])))
        why(*found.method)
        if spec.dataset.texts:
            next_page("predict", _("See which words of a text count"))


def _waterfall(found: RowExplanation, question: Question) -> None:
    spec = found.spec

    def changed() -> None:
        match st.session_state[_WATERFALL].get("asked"):
            case {"row": row, "changes": list(changes), "added": list(added)} if row == _question(spec).position:
                known = {line.name for line in found.lines} | set(found.others)
                pairs = sorted((name, int(place)) for name, place in changes if name in known)
                more = tuple(name for name in added if name in known)
                _ask(spec, replace(_question(spec), changes=tuple(pairs), added=more))

    data = waterfall_data(found) | {"waiting": found.question != question}
    component("waterfall", html='<div class="waterfall"></div>')(key=_WATERFALL, data=data, on_asked_change=changed)
