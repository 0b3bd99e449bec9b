"""The Train page's own controls. The sliders and the network's buttons are part of the live view."""

import streamlit as st

from lab.data.own import Own
from lab.evaluate.view import drawable_features
from lab.experiment.presets import PRESETS
from lab.i18n.text import _
from lab.project.project import Project
from pages.shared.controls import controls, model_picker, offered, view_controls
from pages.shared.messages import escaped
from pages.shared.state import change_project_of, current_project, guarded


def model_settings() -> None:
    """The kind of model and one setting. The others are drawn only when asked for, as they would slow every rerun."""
    shown = offered("model", "shown")
    chief = [name for name in shown if name != "layers"][:1]  # the layers have buttons on the network's drawing
    others = offered("model", "shown", "folded").keys() - set(chief)
    has_more = others or len(drawable_features(current_project().spec.dataset)) > 2
    with st.container(horizontal=True, vertical_alignment="bottom", key="train-chief"):
        model_picker()
        controls("model", "shown", names=chief)
        is_open = has_more and st.toggle(_("More settings"), key="more model")
    if is_open:
        with st.container(key="train-more"):
            view_controls(folded=False)
            for place in ("shown", "folded"):
                controls("model", place, names=others)


def presets() -> None:
    project = current_project()
    spec = project.spec
    suited = [each for each in PRESETS if each.task == spec.dataset.task and (not project.locks or each.spec == spec)]
    suited = [each for each in suited if each.spec.model.can_train]
    if not suited or isinstance(spec.data, Own):  # they look like settings, but would replace the learner's data
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(_("Ready-made experiments"), width="content")
        for preset in suited:
            st.button(
                escaped(preset.title),
                icon=":material/check:" if preset.spec == spec else None,
                on_click=guarded,
                args=(change_project_of, preset.spec.data, Project.with_spec, preset.spec),
            )
    for preset in suited:
        if preset.spec == spec:
            st.caption(f"**{escaped(preset.title)}.** {escaped(preset.promise)}")
