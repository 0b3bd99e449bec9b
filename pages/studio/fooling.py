"""'Now try to fool it': new examples that are kept apart from training, and scored apart."""

import streamlit as st

from lab.data.collection import checksum
from lab.experiment.result import Result
from lab.i18n.text import _, ngettext
from lab.pretrained import status
from lab.project.examples import ExampleSet, SetName, kind_of_set
from lab.trying.check import checking
from lab.trying.fooling import as_the_model_names, present_names, set_names, with_new_examples_added
from pages.shared.fooling import show_check
from pages.shared.state import current_project, current_workspace, guarded
from pages.studio.collecting import collect_examples
from pages.studio.training import train

_ADDED = "new examples just added"


def _add(own: SetName, new: SetName) -> None:
    workspace = current_workspace()
    before = len(workspace.project.examples(new).examples)
    workspace.change(with_new_examples_added, own, new)
    after = workspace.project.examples(new)
    st.session_state[_ADDED] = workspace.project.examples(own).version, after.version, before - len(after.examples)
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
    if names := set_names(result):
        with st.container(key="stage-fooling"):
            _show(result, *names)


def _show(result: Result, own_name: SetName, new_name: SetName) -> None:
    own, new = (current_project().examples(name) for name in (own_name, new_name))
    st.header(_("4. Now try to fool it"))
    st.markdown(
        _("Show it the same things in another place or another light. Make several short recordings of each class.")
        if result.spec.dataset.medium == "photos"
        else _("Write new sentences for each class, about another topic or in other words.")
    )
    st.caption(_("These new examples are kept apart. The model does not learn from them."))
    collect_examples(new_name, classes=list(present_names(result, own).values()))
    with st.container():
        _say_what_was_added(own, new)
    if not new.examples:
        return
    if (kind := result.spec.dataset.pretrained) and not status(kind).installed:
        st.info(_("The model cannot answer these yet. It needs the pretrained model, as step 3 says."))
        return
    examples = as_the_model_names(result, own, new)
    show_check(checking(current_workspace(), result, checksum(examples), lambda: examples))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(_("Add them to the training examples"), on_click=guarded, args=(_add, own_name, new_name))
        st.caption(_("The model can then learn from them, so they are no longer a fair check."), width="content")
