"""The verdict on the model in hand, and its remedies."""

import streamlit as st

from lab.instruments.diagnosis import FINE, Cure
from lab.workspace import judging
from lab.workspace.run import Run
from pages.ui.messages import plain, refusals_shown
from pages.ui.state import act, workspace
from pages.ui.studies import follow


def show_verdict(run: Run, offer_cures: bool = True) -> None:
    lab = workspace()
    study = judging.examination(lab, run)
    follow(study, lambda: None, "Looking for overfitting")
    if study.cancelled:
        st.button("Diagnose it", on_click=lab.studies.forget, args=(study,))
    if not (verdict := study.parts[0].verdict):
        return
    box = st.success if verdict.title == FINE else {"info": st.info, "warning": st.warning}.get(verdict.level, st.error)
    box(f"**Verdict: {verdict.title.lower()}.** {plain(verdict.evidence)}")
    key = f"cure {run.number} {run.model_step}"
    if verdict.cures and offer_cures:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("Try a remedy:", width="content")
            for cure in verdict.cures:
                st.button(plain(cure.label), on_click=st.session_state.__setitem__, args=(key, cure))
    if st.session_state.get(key) in verdict.cures:
        with refusals_shown():
            show_treatment(run, st.session_state[key])


def show_treatment(run: Run, cure: Cure, keepable: bool = True) -> None:
    lab = workspace()
    study = judging.treatment(lab, run, cure)
    follow(study, lambda: None, "Trying it")
    if study.cancelled:
        st.button("Try it again", on_click=lab.studies.forget, args=(study,))

    def keep() -> None:
        lab.edit(cure.spec)
        lab.train()

    if study.parts[0].showings:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(f"**{plain(cure.label)}.** {plain(study.parts[0].sentence)}")
            if keepable:
                st.button("Keep this remedy", on_click=act, args=(keep,))
