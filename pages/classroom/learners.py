"""Looking after a class: its learners' codes, its records, its name and its end."""

from functools import partial

import streamlit as st

from lab.classroom.credentials import LONGEST_NAME
from lab.classroom.room import Classroom
from lab.classroom.school import open_school
from lab.i18n.text import _
from pages.classroom.records import show_records
from pages.shared.display import confirmed
from pages.shared.membership import Membership
from pages.shared.messages import escaped
from pages.shared.state import bound, guarded


def learners_section(here: Membership) -> None:
    records, side = st.columns([2, 1], gap="large")
    with records:
        show_records(here.room)
    with side:
        if here.room.learners:
            with st.container(border=True):
                _one_learner(here.room)
        with st.container(border=True):
            _whole_class(here.room)


def _one_learner(room: Classroom) -> None:
    chosen = st.selectbox(
        _("Find a learner's code, or remove a learner"),
        room.learners,
        None,
        lambda each: each.nickname,
        placeholder=_("Choose a learner"),
        key=f"learner of {room.id}",
    )
    if not chosen:
        return
    nickname = escaped(chosen.nickname)
    with st.container(horizontal=True):
        if not room.ended:
            # Folded, as this page may be on the projector.
            with st.popover(_("Personal code"), key=f"code {chosen.id}"):
                code = room.roster.codes[chosen]
                st.markdown(_("{nickname} can sign in again with **{code}**", nickname=nickname, code=code))
                renewing = _("The old code stops working, and this learner is signed out on every device.")
                st.button(_("Give a new code"), on_click=guarded, args=(room.roster.renew_code, chosen), help=renewing)
        warning = _("This signs {nickname} out, and deletes their work, answers and marks.", nickname=nickname)
        confirmed(_("Remove"), warning, _("Remove forever"), partial(room.remove, chosen), f"remove {chosen.id}")


def _whole_class(room: Classroom) -> None:
    school = open_school()
    name = bound(f"name of {room.id}", room.name, partial(school.rename, room))
    st.text_input(_("Name of the class"), max_chars=LONGEST_NAME, **name)
    with st.container(horizontal=True):
        if not room.ended:
            warning = _("The old code and QR code stop working. Learners who have joined stay in the class.")
            confirmed(_("New join code"), warning, _("Make a new code"), room.renew_code, f"after {hash(room.code)}")
            warning = _("Everyone is signed out for good, and the codes stop working. The records and marks stay.")
            confirmed(_("End this class"), warning, _("End it for good"), room.end, f"end {room.id}")
        warning = _("This deletes its learners, with their work, answers and marks. You cannot undo it.")
        delete = partial(school.delete, room)
        confirmed(_("Delete this class"), warning, _("Delete forever"), delete, f"delete {room.id}")
