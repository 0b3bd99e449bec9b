"""Bringing a zip of pictures or messages into the studio."""

import streamlit as st

from lab.data.dataset import Source
from lab.data.own import Shots
from lab.i18n.text import _, ngettext
from lab.notices import Notice, shortened
from lab.sharing.link import file_id
from lab.workspace.studio import OPENING, ZIPS, start_opening
from pages.shared.messages import escaped, show_notices
from pages.shared.state import SECONDS_WITHOUT_PROGRESS, current_project, current_workspace, guarded
from pages.shared.tasks import follow


def open_in_studio(source: Source | None) -> None:
    guarded(lambda: start_opening(current_workspace(), source).wait(SECONDS_WITHOUT_PROGRESS))


def offer_other_data() -> None:
    sources = (each for each in reversed(current_project().sources) if type(each) in ZIPS)
    latest = {each.shots if isinstance(each, Shots) else file_id(each): each for each in sources}
    if latest:
        with st.popover(_("Add from a file"), icon=":material/folder_zip:"):
            for number, source in enumerate(reversed(latest.values())):
                label = escaped(_("Add the examples of {file}", file=shortened(source.name)))
                st.button(label, f"open in studio {number}", on_click=open_in_studio, args=(source,))


def show_opening() -> None:
    workspace = current_workspace()
    if task := workspace.tasks.find(OPENING):
        ended = not task.running
        if not task.cancelled:
            follow(task, _("Adding the examples"))
        if ended:
            show_notices(Notice("not-added", "warning", text) for text in task.value or ())
            workspace.tasks.forget(task)
        elif not task.running:  # it ended while the page was drawn, so nothing polls
            st.rerun()
    if count := len(workspace.project.new_pictures):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                ngettext(
                    "You collected {count:,} picture on the Data page before. It is small, so it looks blurred.",
                    "You collected {count:,} pictures on the Data page before. They are small, so they look blurred.",
                    count,
                )
            )
            st.button(_("Add them here"), on_click=open_in_studio, args=(None,))
