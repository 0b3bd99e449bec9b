"""How the model decides."""

import streamlit as st

from lab.experiment.result import Result
from lab.figures.explanations import MOST_BARS, bar_chart, levels, tree_diagram
from lab.i18n.text import _, joined, msg
from lab.models.explanations import Bars, Fact, TreeNode
from pages.shared.chart import chart
from pages.shared.messages import escaped


def show_explanations(result: Result) -> None:
    classes = result.spec.dataset.classes
    explanations = result.ask(None, "explanations")
    if explanations:
        st.header(_("Inside the model"))
    for explanation in explanations:
        match explanation:
            case Fact():
                st.markdown(escaped(explanation.text))
            case Bars():
                title, caption, inputs = explanation.title, explanation.caption, len(explanation.inputs)
                if inputs > MOST_BARS:
                    cut = msg("These are the {shown} strongest of {inputs:,}.", shown=MOST_BARS, inputs=inputs)
                    caption = joined([caption, cut])
                st.markdown(f"**{escaped(title)}.** {escaped(caption)}")
                chart(bar_chart(explanation, classes), _("{title}, as bars", title=title))
            case TreeNode():
                most = levels(explanation)
                depth = st.slider(_("Levels shown"), 1, most, 3, width=300) if most > 3 else most
                st.graphviz_chart(tree_diagram(explanation, classes, depth), alt=_("The tree's questions and answers"))
