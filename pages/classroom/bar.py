"""What the teacher has sent. A learner who arrives at Home is taken to it. On other pages it is only offered."""

import time
from collections.abc import Callable

import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.classroom.room import Classroom
from lab.classroom.school import open_school
from lab.classroom.sendings import Broadcast
from lab.i18n.text import _, msg, ngettext
from lab.lessons.catalog import load_lessons
from lab.notices import Notice
from lab.project.project import Project
from lab.server.class_updates import page_version
from lab.sharing.link import read_link
from pages.classroom.answering import record_interrupted
from pages.classroom.looks import look_notice
from pages.shared.address import follow_link
from pages.shared.component import component
from pages.shared.membership import WATCHED, Membership, membership, watched
from pages.shared.messages import errors_shown, escaped
from pages.shared.sitemap import current_address
from pages.shared.state import current_session

_ARRIVED = "arrived at home"


def class_bar() -> None:
    if here := membership():
        st.session_state[WATCHED] = []
        with st.container(key="class-bar"):
            _bar(here)
    elif HOSTING.demo and (visitor := HOSTING.demo.visitor(st.session_state.token)):
        st.caption(
            ngettext(
                "This is a demo. Your work is deleted in {count} minute. To keep it, download it under My work.",
                "This is a demo. Your work is deleted in {count} minutes. To keep it, download it under My work.",
                max(1, round((visitor.ends - time.monotonic()) / 60)),
            )
        )


@st.fragment
def _bar(here: Membership) -> None:
    """News reruns only this, unless the page has asked to be told."""
    room, member = here.room, here.member
    mount = component("class", "stamp", '<i class="stamp" hidden></i>')
    mount(
        key="class-news",
        data={"stamp": page_version(room, member)},
        on_news_change=lambda: None,
        on_interrupted_change=lambda: record_interrupted(st.session_state["class-news"].get("interrupted")),
    )
    if any(look_up() != answer for look_up, answer in st.session_state[WATCHED]):
        st.rerun()
    if member.teaches:
        _paused_classes(here)
    else:
        look_notice(here)
    if (sent := room.sendings.last) and _has_arrived(room, sent):
        room.sendings.note_answered(member, sent)
    for sent in room.sendings.on_offer(member):
        if not _is_listed_here(sent):
            _offer(here, sent)


def _offer(here: Membership, sent: Broadcast) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=f"class-offer-{sent.id}"):
        st.markdown(description(sent), width="stretch")
        taken = st.button(_("Open it"), type="primary", key=f"take the offer {sent.id}")
        put_off, later = here.room.sendings.note_answered, _("You can open it later on the Class page.")
        st.button(_("Later"), f"put off {sent.id}", on_click=put_off, args=(here.member, sent), help=later)
    if taken:
        with errors_shown():
            take(here, sent)


def _paused_classes(here: Membership) -> None:
    """All of hers, so that she cannot overlook one."""
    for room in open_school().classes_of(here.member):
        if room.paused:
            with st.container(horizontal=True, vertical_alignment="center", key=f"class-offer-paused-{room.id}"):
                st.markdown(_("The screens of **{name}** are paused.", name=escaped(room.title)), width="stretch")
                if st.button(_("Let them go on"), f"resume {room.id}", type="primary", icon=":material/play_arrow:"):
                    room.set_paused(False)
                    st.rerun()


def _is_listed_here(sent: Broadcast) -> bool:
    return "assignment" in sent.query and current_address() in ("", "class")


def _has_arrived(room: Classroom, sent: Broadcast) -> bool:
    """Whether the learner got there by themselves."""
    if room.challenge and sent.kind == "challenge":
        return current_session().active == current_session().key_for(room.challenge.data)
    if "picture" in sent.query:
        return current_address() == "class"
    return sent.kind == "lesson" and sent.query.items() <= st.query_params.to_dict().items()


def land_on_what_was_sent() -> None:
    """For Home. Only on arrival: what is sent while a learner is there must not pull them away from it."""
    arrives, st.session_state[_ARRIVED] = _ARRIVED not in st.session_state, True
    here = membership() if arrives else None
    if here and (sent := here.room.sendings.last) and sent in here.room.sendings.on_offer(here.member):
        with errors_shown():
            if sent.is_experiment:
                _set_own_work_aside(here.room, sent)
            take(here, sent)


def _set_own_work_aside(room: Classroom, sent: Broadcast) -> None:
    """The learner was not asked, so the experiment gets a new project, and theirs stays just as it is."""
    session, link = current_session(), read_link(sent.query, room.data_for(sent))
    text = msg("Your teacher sent this experiment.")
    if session.key_for(link.spec.data) == session.own_key and session.own.project != Project():
        session.open(session.add(Project()))
        text = msg("Your teacher sent this experiment. Your earlier work is safe under My work.")
    session.notice = Notice("sent", "info", text)


def show_sent(wanted: Callable[[Broadcast], bool] = lambda sent: True) -> None:
    """Lines with a button, for a learner. None for what the bar at the top or the list of lessons offers."""
    if not (here := membership()) or here.member.teaches:
        return
    offered = watched(lambda: here.room.sendings.on_offer(here.member))
    for sent in filter(wanted, here.room.sendings.available):
        if sent in offered or "assignment" in sent.query:
            continue
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(description(sent), width="content")
            taken = st.button(_("Open it"), key=f"take again {sent.id}")
        if taken:
            with errors_shown():
                take(here, sent)


def title_of(sent: Broadcast) -> str:
    """A lesson's step is named from the reader's own copy of the lesson, as that is in their language."""
    lesson = load_lessons()[0].get(sent.query["lesson"]) if "lesson" in sent.query else None
    if lesson and (number := int(sent.query["step"])) <= len(lesson.steps):
        return lesson.step_title(number)
    return sent.title


def description(sent: Broadcast) -> str:
    title = escaped(title_of(sent))
    if "picture" in sent.query:
        return _("**Your teacher sent you a sample for the class picture:** {title}", title=title)
    if sent.kind == "experiment":
        return _("**Your teacher sent an experiment:** {title}", title=title)
    if "assignment" in sent.query:
        return _("**Your teacher set a lesson:** {title}", title=title)
    if sent.kind == "lesson":
        return _("**Your teacher sent a lesson step:** {title}", title=title)
    return _("**Your teacher started a challenge:** {title}", title=title)


def take(here: Membership, sent: Broadcast) -> None:
    """The learner's runs stay in their history."""
    challenge = here.room.challenge
    here.room.sendings.note_answered(here.member, sent)
    if sent.kind == "lesson":
        st.switch_page("pages/lessons/page.py", query_params=sent.query)
    if challenge and sent.kind == "challenge":
        challenge.open_in(current_session())
        st.switch_page("pages/classroom/page.py")
    if "picture" in sent.query:
        st.switch_page("pages/classroom/page.py")
    follow_link(sent.query, *here.room.data_for(sent))
    st.switch_page("pages/train/page.py")
