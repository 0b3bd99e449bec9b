"""The class cards, in which a learner collects photos or sentences."""

from collections.abc import Sequence

import streamlit as st

from lab.figures.colours import CLASSES
from lab.i18n.text import _, joined, ngettext
from lab.notices import listed
from lab.project.examples import LONGEST_NAME, ExampleSet, SetName, kind_of_set
from pages.shared.component import component
from pages.shared.messages import escaped
from pages.shared.state import current_project, project_name


def collect_examples(name: SetName, classes: Sequence[str] | None = None) -> None:
    """The browser stores each change itself, and then reruns the page. With `classes`, those cannot be changed."""
    examples, project = current_project().examples(name), project_name()
    data = {
        "name": name,
        "project": project,
        "kind": kind_of_set(name),
        "version": examples.version,
        "fixed": None if classes is None else list(classes),
        "colours": CLASSES,
        "longestName": LONGEST_NAME,
        "hints": _hints(examples) if classes is None else [],
    }
    cards = component("collect", html='<div class="studio-collect"></div>')
    cards(key=f"collect-{name}-{project}", data=data, on_changed_change=lambda: None)
    with st.container():
        _warn_of_contradictions(examples)


def _warn_of_contradictions(examples: ExampleSet) -> None:
    if not (found := examples.in_several_classes):
        return
    text, classes = found[-1][0].text, listed(each.label for each in found[-1])
    finding = (
        _("{sentence} is in more than one class: {classes}.", sentence=listed([text]), classes=classes)
        if text
        else _("The same photo is in more than one class: {classes}.", classes=classes)
    )
    more = ngettext("So is {count:,} other example.", "So are {count:,} other examples.", len(found) - 1)
    advice = _("A model can give only one answer for it. Remove it from the wrong class.")
    st.warning(escaped(joined([finding, more if len(found) > 1 else "", advice])))


def _hints(examples: ExampleSet) -> list[tuple[str, str]]:
    """For classes with too few recordings or examples to be checked."""
    recorded, hints = {example.label for example in examples.examples if example.group}, []
    for label, count in examples.group_counts.items():
        if label in recorded and count == 1:
            text = _("Record this class again, from another side. The lab needs a second recording to check the model.")
        elif label in recorded and count == 2:
            text = _("Add a third recording. Then the lab can keep one for the final test.")
        elif count < 5 and label not in recorded:
            text = _("Add more examples. Ten for each class is a good start.")
        else:
            continue
        hints.append((label, text))
    return hints
