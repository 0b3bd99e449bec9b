"""Judge the model in hand."""

import streamlit as st

from lab.figures.maps import Map
from lab.workspace.run import Run
from pages.ui.display import chart, heading, ink
from pages.ui.judged import Judged, chosen_decision
from pages.ui.judged_amounts import show_amounts
from pages.ui.judged_classes import show_classes
from pages.ui.messages import plain, show_notices
from pages.ui.state import act, workspace

lab = workspace()
lab.refit_if_quick()
heading("Evaluate")


@st.fragment(run_every=0.4)
def await_model(run: Run) -> None:
    if not run.running:
        st.rerun()
    model = run.spec.model
    st.progress(run.step / model.steps, f"Still training: {model.step_name.lower()} {run.step:,} of {model.steps:,}")
    st.button("Stop here and evaluate", on_click=run.pause)


def offer_training() -> None:
    show_notices(lab.run.notices if lab.run else [])
    st.markdown("There is no model to judge yet. It first has to learn from these training rows.")
    st.button("Train it now", type="primary", on_click=act, args=(lab.train,))
    drawing = Map(lab.spec.dataset, lab.plane(lab.spec), ink())
    drawing.rows(lab.spec.rows("training"))
    chart(drawing.figure, "The training rows")


def offer_test(run: Run, step: int) -> None:
    rows, earlier = len(run.spec.parts.test), lab.seal.count(run.spec)
    st.markdown(
        f"**The test set is sealed.** Its {rows:,} rows have played no part in training. "
        "Open it once, for the model that you have settled on."
    )
    if earlier:
        st.warning(
            f"Openings so far on this data: {earlier}. What you saw may have steered your choices, "
            "so another score will no longer be a fair estimate."
        )
    arguments = (lab.seal.open, run, step, chosen_decision(run.spec))
    st.button(
        "Open the test set for this model", type="primary", icon=":material/lock_open:", on_click=act, args=arguments
    )


def judge(run: Run) -> None:
    spec, step = run.spec, run.model_step
    opening = lab.seal.opening(run, step)
    parts = [part for part in ("validation", "training", "test") if len(spec.parts.parts[part])]
    with st.container(horizontal=True, vertical_alignment="center"):
        part = st.segmented_control(
            "Rows to judge it on",
            parts,
            default=parts[0],
            format_func=str.capitalize,
            required=True,
            label_visibility="collapsed",
            key=f"part {parts}",
        )
        at = f", {spec.model.step_name.lower()} {step:,}" if spec.model.steps > 1 else ""
        seal = f"Test openings: {count}" if (count := lab.seal.count(spec)) else "Test set sealed"
        st.caption(plain(f"Run {run.number}{at}" + (f" · {seal}" if "test" in parts else "")), width="content")
    if lab.stale:
        changes = "; ".join(lab.spec.differences(spec))
        st.warning(plain(f"These results are stale: they belong to run {run.number}. Changed since: {changes}."))
    show_notices(notice for notice in run.notices if notice.level != "info")
    if part == "training":
        st.caption("The model has seen these rows, so they flatter it.")
    if part != "test":
        with st.spinner("Asking the model…"):
            outputs = run.answer(step, part, "predict", spec.rows(part).features)
        judged = Judged(run, step, part, outputs, chosen_decision(spec))
    elif opening is None:
        offer_test(run, step)
        return
    else:
        judged = Judged(run, step, part, opening.outputs, opening.decision)
        if opening.fair:
            st.success("First opening: these scores are a fair estimate of how the model does on new data.")
        else:
            st.warning(f"Opening number {opening.number}: these scores are no longer a fair estimate.")
    (show_classes if spec.dataset.classes else show_amounts)(judged)


if lab.run and lab.run.running:
    await_model(lab.run)
elif lab.run and lab.run.step and not lab.run.failure:
    judge(lab.run)
else:
    offer_training()
