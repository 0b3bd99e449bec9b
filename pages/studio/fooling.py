"""'Now try to fool it': new examples that are kept apart from training, and scored apart."""

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _, ngettext
from lab.project.examples import ExampleSet, SetName, kind_of_set
from lab.trying.check import checking
from lab.trying.fooling import set_names, with_new_examples_added
from pages.shared.fooling import show_check
from pages.shared.state import current_project, current_workspace, guarded
from pages.studio.collecting import collect_examples
from pages.studio.training import train

_ADDED = "new examples just added"


def _add(own: SetName, new: SetName) -> None:
    workspace = current_workspace()
    before = len(getattr(workspace.project, new).examples)
    workspace.change(with_new_examples_added, own, new)
    after: ExampleSet = getattr(workspace.project, new)
    st.session_state[_ADDED] = getattr(workspace.project, own).version, after.version, before - len(after.examples)
    train(kind_of_set(own))


def _say_what_was_added(own: ExampleSet, new: ExampleSet) -> None:
    """For as long as neither set changes, which Undo does too."""
    *versions, count = st.session_state.get(_ADDED, (0,))
    if versions != [own.version, new.version]:
        return
    if count:
        st.info(
            ngettext(
                "{count:,} example was added. It is no longer a fair check. To check again, collect new ones.",
                "{count:,} examples were added. They are no longer a fair check. To check again, collect new ones.",
                count,
            )
        )
    if new.examples:
        st.warning(_("Some examples stay here, because their class or the studio is full."))


def show_fooling(result: Result) -> None:
    if not (names := set_names(result)):
        return
    st.header(_("4. Now try to fool it"))
    st.markdown(
        _("Show it the same things in another place or another light. Make several short recordings of each class.")
        if result.spec.dataset.medium == "photos"
        else _("Write new sentences for each class, about another topic or in other words.")
    )
    st.caption(_("These new examples are kept apart. The model does not learn from them."))
    collect_examples(names[1], classes=result.spec.dataset.classes)
    own, new = (getattr(current_project(), name) for name in names)
    with st.container():
        _say_what_was_added(own, new)
    if not new.examples:
        return
    show_check(checking(current_workspace(), result, new.version, lambda: new.examples))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(_("Add them to the training examples"), on_click=guarded, args=(_add, *names))
        st.caption(_("The model can then learn from them, so they are no longer a fair check."), width="content")
