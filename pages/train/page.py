"""Pick a model and watch it learn."""

import streamlit as st

from lab.data.own import Own
from lab.i18n.text import _
from lab.optional_torch import HAS_TORCH, NO_NETWORK
from lab.screening.wording import finding_notices, wording
from pages.shared.display import heading, next_page
from pages.shared.live_view import live_view
from pages.shared.messages import escaped, show_notices
from pages.shared.state import current_workspace
from pages.shared.verdict import show_verdict
from pages.train.explanations import show_explanations
from pages.train.loss_explorer import loss_explorer
from pages.train.settings import model_settings, presets

workspace = current_workspace()
workspace.refit_if_quick()
state, spec = workspace.state, workspace.spec

heading()
with st.container():
    show_notices(
        [
            *([] if state.stale else [n for n in state.notices if n.level != "info"]),
            *(n for n in spec.parts.notices if n.code == "no-validation"),
            *(n for n in finding_notices(spec.dataset, spec.split) if n.level == "warning"),
        ]
    )
with st.container(key="stage-train"):
    live_view(state)
    with st.container(key="aside-settings", gap="xsmall"):
        model_settings()

with st.container():  # below the view, so that the map does not move when a run ends
    show_notices([] if state.stale else [n for n in state.notices if n.level == "info"])
    if spec.split.by != "random":
        rows = wording(spec.dataset, spec.split).new
        next_page("split", escaped(_("The validation score is on {rows} only. See why", rows=rows)))
verdict = st.container()
presets()
st.caption(f"**{escaped(spec.model.title)}.** {escaped(spec.model.explanation)}")
if not HAS_TORCH and spec.model.can_train:
    st.caption(escaped(NO_NETWORK))
explanations = st.container()
loss_explorer()
if not isinstance(spec.data, Own):
    st.caption(escaped(_("Data: {credit}", credit=spec.data.credit)))

if not state.project.trained:
    with verdict:
        next_page("lessons", _("New to this? Take a five-minute lesson"))
elif state.finished and (result := workspace.result):
    if state.looking_back:  # the verdict would be of another model than the scores above
        text = _(
            "The verdict is on {model}. Go back there, or keep this one, to see it.",
            model=spec.model.at_step(result.step),
        )
        verdict.caption(escaped(text))
    else:
        with verdict:
            show_verdict(result)
        with explanations:
            show_explanations(result)
