"""Pick a model and watch it learn."""

import streamlit as st

from lab.data.own import Own
from lab.experiment.presets import PRESETS
from lab.project.project import Project
from lab.screening.wording import finding_notices, wording
from pages.shared.controls import controls, folded_controls, model_picker, view_controls
from pages.shared.display import heading, next_page
from pages.shared.live_view import live_view
from pages.shared.messages import escaped, show_notices
from pages.shared.state import change_project_of, current_workspace, guarded
from pages.shared.verdict import show_verdict
from pages.train.explanations import show_explanations
from pages.train.loss_explorer import loss_explorer

workspace = current_workspace()
workspace.refit_if_quick()
state, spec = workspace.state, workspace.spec
stage, settings = st.columns([3.6, 1], gap="medium")

with stage:
    heading()
    with st.container():
        show_notices(
            [
                *([] if state.stale else state.notices),
                *(n for n in spec.parts.notices if n.code == "no-validation"),
                *(n for n in finding_notices(spec.dataset, spec.split) if n.level == "warning"),
            ]
        )
    live_view(state)
    if spec.split.by != "random":
        next_page("split", escaped(f"Validation is on {wording(spec.dataset, spec.split).new} only. See why"))

with settings:
    model_picker()
    controls("model", "shown")
    folded_controls("model")
    view_controls()
    presets = [
        each
        for each in PRESETS
        if each.task == spec.dataset.task and (not workspace.project.locks or each.spec == spec)
    ]
    if presets and not isinstance(spec.data, Own):  # they look like settings, but would replace the learner's data
        with st.container(gap="xsmall"):
            st.caption("Ready-made experiments")
            with st.container(horizontal=True, gap="xsmall"):
                for preset in presets:
                    icon = ":material/check:" if preset.spec == spec else None
                    st.button(
                        preset.title,
                        icon=icon,
                        on_click=guarded,
                        args=(change_project_of, preset.spec.data, Project.with_spec, preset.spec),
                        width="stretch",
                    )
    for preset in PRESETS:
        if preset.spec == spec:
            st.caption(f"**{preset.title}.** {preset.promise}")
    st.caption(f"**{spec.model.title}.** {spec.model.explanation}")

with stage:
    inside = st.container()
    if not state.project.trained:
        next_page("lessons", "New to this? Take a five-minute lesson")
    loss_explorer()
    if state.finished and (result := workspace.result):
        with inside:
            if state.looking_back:  # the verdict would be of another model than the cards above
                step = f"{spec.model.step_name.lower()} {result.step:,}"
                st.caption(f"The verdict is on the model of {step}. Go back there, or keep this one, to see it.")
            else:
                show_verdict(result)
                next_page("evaluate", "Next: look at its mistakes")
                show_explanations(result)
    if not isinstance(spec.data, Own):
        st.caption(escaped(f"Data: {spec.data.credit}"))
