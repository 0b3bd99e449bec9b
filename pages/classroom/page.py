"""The class, as its teacher or as a learner sees it."""

import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.classroom.school import open_school
from lab.i18n.text import _
from pages.classroom.learner import learner_view
from pages.classroom.teacher import teacher_view
from pages.shared.display import heading
from pages.shared.membership import current_member, membership

heading()
if (member := current_member()) and member.teaches:
    teacher_view(open_school(), member)
elif here := membership():
    learner_view(here)
elif HOSTING.demo:
    st.markdown(
        _(
            "This demo has no classes. With Holdout Lab on your own computer, you can invite a class, set lessons, "
            "follow the learners' answers and mark them."
        )
    )
elif HOSTING.members_only:
    st.markdown(_("You are no longer in this class. Reload the page to join again."))
else:
    st.markdown(
        _(
            "Here a teacher starts a class, sets lessons and marks them. Only the browser that the lab opened can do "
            "that. Start the lab again to open it, or use the link in the lab's terminal window."
        )
    )
