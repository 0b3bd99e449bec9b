"""The ROC, precision-recall and calibration curves."""

import streamlit as st

from lab.evaluate.curves import threshold_curves
from lab.experiment.result import Result
from lab.figures.scores import threshold_curve
from lab.i18n.text import _
from pages.shared.chart import chart
from pages.shared.messages import escaped


def show_curves(result: Result, part: str) -> None:
    spec, outputs = result.spec, result.outputs(part)
    positive, targets = spec.decision.positive, spec.rows(part).targets
    name = spec.dataset.classes[positive]
    if (curves := threshold_curves(outputs, targets, positive)) is None:
        st.markdown(escaped(_("These curves need some rows that are '{name}' and some that are not.", name=name)))
        return
    st.caption(escaped(_("These curves compare '{name}' with all other rows.", name=name)))
    actual, said = targets == positive, spec.decision.labels(outputs) == positive
    recall = said[actual].mean()
    now = {
        "roc": (said[~actual].mean(), recall),
        "precision-recall": (recall, actual[said].mean()) if said.any() else None,
    }
    words = {
        "roc": (_("ROC curve"), _("The area under it (AUC) is {area:.3f}.", area=curves["roc"].area)),
        "precision-recall": (
            _("Precision and recall"),
            _("The average precision is {area:.3f}.", area=curves["precision-recall"].area),
        ),
        "calibration": (_("Calibration"), _("Does 80% sure mean 80% right?")),
    }
    for column, (kind, curve) in zip(st.columns(3), curves.items(), strict=True):
        with column:
            title, finding = words[kind]
            st.markdown(f"**{title}**  \n{finding}")
            if kind == "calibration" and not spec.model.gives_probabilities:
                st.caption(_("This model gives no probabilities, so it has no such curve."))
            else:
                marked = now.get(kind) if outputs.shape[1] == 2 else None
                chart(threshold_curve(kind, curve, part, actual.mean(), marked), title)
