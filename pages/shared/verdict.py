"""The verdict on a model: a headline, a picture of the gap, and the best remedy."""

from html import escape

import streamlit as st

from lab.experiment.result import Result
from lab.figures.gap import gap_picture
from lab.i18n.text import _, translated
from lab.instruments.remedy import Remedy
from lab.project.project import Project
from lab.views.verdict import verdict_html
from lab.workspace import analyses
from pages.shared.display import why
from pages.shared.messages import escaped
from pages.shared.state import current_workspace, guarded
from pages.shared.tasks import follow


def show_verdict(result: Result, offer_remedies: bool = True, without: str = "") -> None:
    """`without` is a kind of remedy that the page offers elsewhere."""
    task = analyses.verdict(current_workspace(), result)
    follow(task, _("Checking the model"), again=_("Check the model"))
    if not (verdict := task.value):
        return
    remedies = [remedy for remedy in verdict.remedies if offer_remedies and remedy.kind != without]
    key = f"remedy {result.run.number} {result.step}"
    tried = st.session_state[key] if st.session_state.get(key) in remedies else None

    def offer(remedy: Remedy, label: str) -> None:
        st.button(escaped(label), on_click=st.session_state.__setitem__, args=(key, remedy))

    with st.container(key="verdict", gap="xsmall"):
        with st.container(key="verdict-row", horizontal=True, vertical_alignment="center"):
            st.html(verdict_html(verdict))
            if tried:  # in the button's place, as the row may be the last thing on the screen
                with st.container(key="trial"):
                    show_remedy(result, tried)
            elif verdict.gap:
                st.html(gap_picture(verdict.gap, result.spec.scorer))
            if remedies and not tried:
                offer(remedies[0], remedies[0].action)
        with st.container(key="aside-verdict"), st.expander(_("Why?"), type="compact"):
            st.html("".join(f"<p>{escape(translated(reason))}</p>" for reason in verdict.reasons))
            if others := [remedy for remedy in remedies if remedy != (tried or remedies[0])]:
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                    st.markdown(_("You can also try:"), width="content")
                    for remedy in others:
                        offer(remedy, remedy.description)


def show_remedy(result: Result, remedy: Remedy, keepable: bool = True) -> None:
    workspace = current_workspace()
    task = analyses.remedy_trial(workspace, result, remedy)
    follow(task, _("Trying it"), again=_("Try it again"))

    def keep() -> None:
        workspace.change(Project.with_remedy, remedy.spec)
        workspace.train_to_the_end()

    if outcome := task.value:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            with st.container(gap="xsmall"):
                st.markdown(f"**{escaped(outcome.sentence)}**")
                st.caption(escaped(remedy.description))
                if outcome.details:
                    why(*outcome.details)
            if keepable:
                st.button(_("Keep this change"), on_click=guarded, args=(keep,))
