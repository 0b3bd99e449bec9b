"""A teacher's own lessons: the list of them, or one in the editor."""

import streamlit as st

from lab.i18n.text import _
from lab.lessons.drafts import find_draft
from pages.shared.display import heading, next_page
from pages.shared.membership import is_teacher
from pages.shared.state import current_session, show_project
from pages.write.editor import show_editor
from pages.write.shelf import show_shelf

key = st.query_params.get("draft", "")
if not is_teacher():
    heading()
    st.markdown(
        _(
            "Only a teacher can write lessons. If you started this lab, open it with the link in its terminal window, "
            "or start it again."
        )
    )
    next_page("lessons", _("Go to the lessons"))
elif find_draft(current_session(), key):
    show_project(key)
    heading()
    show_editor(key)
else:
    heading()
    show_shelf()
