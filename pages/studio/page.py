"""Photos and sentences: collect, train and try."""

import streamlit as st

from lab.data.dataset import Medium
from lab.i18n.text import _
from lab.project.locks import KIND
from lab.project.project import Project
from pages.shared.display import heading
from pages.shared.state import bound, change, current_project, current_session, project_name
from pages.shared.uploads import where_files_go
from pages.studio.collecting import collect_examples
from pages.studio.features import show_features
from pages.studio.fooling import show_fooling
from pages.studio.opening import offer_other_data, show_opening
from pages.studio.training import show_training
from pages.studio.trying import show_trying


def show_page() -> None:
    heading()
    if project_name() != current_session().own_key:
        st.info(_("The studio belongs to your own work. Press 'Back to your own work' to use it."))
        return
    if current_project().locks.is_locked("data", KIND):
        st.info(_("The link that you opened locks the data. To use the studio, start a new project under My work."))
        return
    kind = current_project().studio_kind
    with st.container(key="stage-studio"):
        with st.container(key="studio-collect", gap="xsmall"):
            _show_collecting(kind)
        with st.container(key="studio-model", gap="xsmall"):
            with st.container(gap="xsmall"):
                result = show_training(kind)
            if result:
                show_trying(result)
            else:
                st.header(_("3. Try it"))
                st.caption(_("After training, the model answers your new examples here."))
        if result:
            with st.container(key="studio-features", gap="xsmall"):
                show_features(result)
    if result:
        show_fooling(result)


def _show_collecting(kind: Medium) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(_("1. Collect examples"), width="content")
        names = {"photos": _("Photos"), "sentences": _("Sentences")}
        tie = bound("studio kind", kind, lambda chosen: change(Project.having, studio_kind=chosen), "default")
        st.segmented_control(
            _("Kind of examples"),
            list(names),
            format_func=names.__getitem__,
            required=True,
            label_visibility="collapsed",
            **tie,
        )
        offer_other_data()
    with st.container():  # always there, so that the cards keep their place and their camera
        show_opening()
    collect_examples(kind)
    with st.container(key="aside-studio-notes", gap=None):
        if kind == "photos":
            st.caption(
                _(
                    "The photos of one recording are almost the same, so they stay together. "
                    "The model learns from some recordings, and is checked on others."
                )
            )
        where_files_go()


show_page()
