"""Score the model, and look at its mistakes."""

import streamlit as st

from lab.experiment.result import Result
from lab.project.project import Project
from pages.evaluate.classification import show_classes
from pages.evaluate.regression import show_amounts
from pages.shared.display import heading, next_page
from pages.shared.messages import escaped
from pages.shared.result import shown_result
from pages.shared.scoring import score_picker
from pages.shared.state import change, current_project, current_workspace, guarded
from pages.shared.verdict import show_verdict


def offer_test(result: Result) -> None:
    spec, project = result.spec, current_project()
    if others := [each.spec for each in project.openings if each.has_weights_of(spec, result.step)]:
        threshold = spec.format_threshold(others[0].scoring.threshold)
        st.info(f"You opened the test set for this run at a threshold of {threshold}. You have moved it since.")
        st.button(
            f"Go back to {threshold}",
            on_click=change,
            args=(Project.with_scoring, others[0].scoring.changed(score=spec.scoring.score)),
        )
    st.markdown(
        f"**The test set is sealed.** Its {len(spec.parts.test):,} rows have played no part in training. "
        "Open it once, for the model that you have settled on."
    )
    if earlier := project.times_opened(spec):
        st.warning(
            f"Openings so far on this data: {earlier}. What you saw may have steered your choices, "
            "so another score will no longer be a fair estimate."
        )
    label, arguments = "Open the test set for this model", (current_workspace().open_test_set, result)
    st.button(label, type="primary", icon=":material/lock_open:", on_click=guarded, args=arguments)


def evaluate(result: Result) -> None:
    spec, project = result.spec, current_project()
    parts = [part for part in ("validation", "training", "test") if spec.rows(part)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        part = st.segmented_control(
            "Rows to judge it on",
            parts,
            default=parts[0],
            format_func=str.capitalize,
            required=True,
            label_visibility="collapsed",
            key=f"part {parts}",
        )
        score_picker(spec, 400)
        test = f" · Test openings: {count}" if (count := project.times_opened(spec)) else " · Test set sealed"
        st.caption(escaped(f"Run {result.run.number}: {result.name}{test * ('test' in parts)}"), width="content")
    if part == spec.scored_part:
        show_verdict(result)
    if part == "training":
        st.caption("The model has seen these rows, so they flatter it.")
    if part == "test":
        if not (opening := project.opening(spec, result.step)):
            return offer_test(result)
        with st.container(horizontal=True, vertical_alignment="center"):
            if opening.fair:
                st.success("First opening: these scores are a fair estimate of how the model does on new data.")
            else:
                st.warning(f"Opening number {opening.number}: these scores are no longer a fair estimate.")
            next_page("share", "Next: make a report", show="report")
    with st.spinner("Asking the model…"):
        result.outputs(part)
    return (show_classes if spec.dataset.classes else show_amounts)(result, part)


heading()
if shown := shown_result():
    evaluate(shown)
