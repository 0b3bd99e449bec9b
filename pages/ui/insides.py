"""How the model in hand decides."""

import streamlit as st

from lab.figures.insides import MOST_BARS, bar_chart, levels, tree_diagram
from lab.models.insides import Bars, Branch, Fact
from lab.workspace.run import Run
from pages.ui.chart import chart
from pages.ui.display import ink
from pages.ui.messages import plain


def show_insides(run: Run) -> None:
    classes = run.spec.dataset.classes
    insides = run.answer(run.model_step, None, "insides")
    if insides:
        st.header("Inside the model")
    for inside in insides:
        match inside:
            case Fact():
                st.markdown(plain(inside.text))
            case Bars():
                cut = f" These are the {MOST_BARS} strongest of {len(inside.inputs):,}." * (
                    len(inside.inputs) > MOST_BARS
                )
                st.markdown(f"**{inside.title}.** {plain(inside.caption)}{cut}")
                chart(bar_chart(inside, classes), f"{inside.title}, as bars")
            case Branch():
                most = levels(inside)
                depth = st.slider("Levels shown", 1, most, 3, width=300) if most > 3 else most
                st.graphviz_chart(tree_diagram(inside, classes, depth, ink()), alt="The tree's questions and answers")
