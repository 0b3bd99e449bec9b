"""One slider from too simple to too flexible, for a noisy example or for the learner's own experiment."""

import time
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from lab.figures.flexibility import flexibility_drawing
from lab.i18n.language import current_language
from lab.i18n.templates import render_html
from lab.i18n.text import _
from lab.instruments.flexibility import EXAMPLE, Flexibility
from lab.notices import UserError
from lab.project.project import Project
from lab.workspace import analyses
from pages.shared.component import component
from pages.shared.display import why
from pages.shared.messages import errors_shown, escaped
from pages.shared.state import bound, change, change_project_of, current_project, current_workspace, guarded
from pages.shared.tasks import follow

_SHOWN, _ADOPTED = "flexibility of", "flexibility adopted"
_SECONDS_WITHOUT_PROGRESS = 1
_DRAWINGS = WeakKeyDictionary[Flexibility, dict[tuple[str, int], dict[str, Any]]]()


def show_slider() -> None:
    workspace, shown = current_workspace(), st.session_state.get(_SHOWN, "example")
    is_example, names = shown == "example", {"example": _("Example"), "own": _("Your experiment")}
    top = st.container(horizontal=True, vertical_alignment="center", key="aside-choice")
    with top:
        st.segmented_control(
            _("What to show"),
            list(names),
            format_func=names.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bound("flexibility choice", shown, lambda new: st.session_state.update({_SHOWN: new}), "default"),
        )
    with errors_shown():
        task = analyses.flexibility(workspace, EXAMPLE if is_example else workspace.spec)
        found = task.value
        assert found
        top.markdown(escaped(_introduction(found, is_example)), width="stretch")
        with top:
            _explain()
        task.wait(task.started + _SECONDS_WITHOUT_PROGRESS - time.monotonic())
        follow(task, _("Training a model for each position"), lambda: _draw(found, is_example), _("Start again"))
        if found.projection.remark:
            st.caption(escaped(found.projection.remark))


def _introduction(found: Flexibility, is_example: bool) -> str:
    if is_example:
        return _(
            "A model learns Singapore's coast, but {share:.0%} of the labels are wrong. Move the slider.",
            share=dict(EXAMPLE.data)["label_noise"],
        )
    if found.stands_in:
        return _("Your model is slow to train, so a smaller one is used here. Move the slider.")
    return _("This is your data and your model. The slider changes only “{setting}”.", setting=found.planned.label)


def _draw(found: Flexibility, is_example: bool) -> None:
    project, version = current_project(), (current_language(), len(found.stops))
    drawings = _DRAWINGS.setdefault(found, {})
    if version not in drawings:
        drawings[version] = flexibility_drawing(found)
    models = [stop.model for stop in found.stops]
    own = models.index(project.spec.model) if project.spec.model in models else None
    in_use = own if project.spec.same_rows(found.spec) else None
    action = _("Work with this example") if is_example else _("Use this model")

    def adopt() -> None:
        place = st.session_state["flexibility"].get("adopted")
        if isinstance(place, int) and 0 <= place < len(models):
            if is_example:
                guarded(change_project_of, EXAMPLE.data, Project.with_spec, EXAMPLE.having(model=models[place]))
            else:
                change(Project.with_adopted, models[place])
            st.session_state[_ADOPTED] = True

    if st.session_state.pop(_ADOPTED, False):  # a click in here reruns only this part
        st.rerun()
    data = {
        "key": f"{id(found)} {version}",
        "drawing": drawings[version],
        "start": drawings[version]["opening"] if in_use is None else in_use,
        "inUse": in_use,
        "action": action if _may_adopt(project, found) else "",
    }
    component("flexibility", html=render_html("flexibility.html"))(
        key="flexibility", data=data, on_adopted_change=adopt
    )


def _may_adopt(project: Project, found: Flexibility) -> bool:
    """Both ends are tried, as one of them may be the very value that is locked."""
    try:
        for stop in (*found.stops[:1], *found.stops[-1:]):
            for part, settings in (("data", found.spec.data), ("split", found.spec.split), ("model", stop.model)):
                project.locks.check(part, project.settings(part), settings)
    except UserError:
        return False
    return True


def _explain() -> None:
    why(
        _(
            "Each position of the slider is a real model. All of them learned from the same training rows, which are "
            "the dots in the picture. A flexible model can bend around single dots, even the wrong ones."
        ),
        _(
            "The best fit is the one with the best validation score. That score is a little too good, because it was "
            "picked from many. The test rows are not used on this page."
        ),
        _(
            "The truth is the score on fresh points. It exists only for data that the lab makes. Fresh points have "
            "wrong labels as often as the others, so even a perfect model gets some of them wrong."
        ),
        _("The model in the example is a support vector machine. Its setting gamma makes it more flexible."),
    )
